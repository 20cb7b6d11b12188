package netsim

import (
	"math/rand/v2"
	"time"
)

// Line describes one direction of a peer's own connection, its uplink or its
// downlink. All the peer's packets share it, whoever they are for or from, and
// pass it one at a time. The zero Line has no limit. A value out of range counts
// as the nearest one in range.
type Line struct {
	// Rate is the bits that pass in a second. At 0 a packet passes in no time.
	Rate int
	// QueueBytes is how many bytes fill the queue, with Overhead and the packet
	// that is passing. A full queue drops whatever comes, small packets as well as
	// large ones. At 0 only QueuePackets limits the queue.
	QueueBytes int
	// QueuePackets is the most packets that wait or are passing, up to 4,096,
	// which is also the default.
	QueuePackets int
	// Overhead is the bytes that a packet costs besides its own, up to 65,535.
	// See [HeaderBytes].
	Overhead int
	// Hold is how long the line passes nothing, once in every HoldEvery, at a
	// random moment. A radio does that while it scans or changes cells. Packets
	// wait in the queue meanwhile. A peer's two lines are held at the same
	// moments if they agree in both fields.
	Hold, HoldEvery time.Duration
}

// HeaderBytes is about how many bytes IP, UDP, DTLS and SCTP add to a packet of WebRTC.
const HeaderBytes = 90

// Narrow returns a line of so many bits a second, with a queue that takes the
// given time to drain, on which a packet costs [HeaderBytes] besides its own bytes.
func Narrow(rate int, queue time.Duration) Line {
	const most = 1<<31 - 1
	bytes := float64(rate) * queue.Seconds() / 8
	return Line{Rate: rate, QueueBytes: int(min(max(bytes, 1), most)), Overhead: HeaderBytes}
}

// Load is what a [Line] has been given, and what became of it. The bytes include
// Line.Overhead. What is neither delivered nor dropped is in the queue.
type Load struct {
	Offered, Delivered, Dropped Traffic
	// Wait is how long a packet would now queue before its turn.
	Wait time.Duration
}

const maxOverhead = 1<<16 - 1

// line is a [Line] at work. It decides when a packet will have passed as soon as
// it is offered, so it needs no events of its own. Its callers' times never go back.
type line struct {
	Line
	seed   uint64        // of the moments of its holds
	free   time.Duration // when all that it has accepted will have passed
	queue  []queued      // those from head on, in order
	head   int
	queued int // the bytes in the queue
	load   Load
}

// queued is a packet that has yet to pass a line.
type queued struct {
	passed time.Duration
	bytes  int
}

// set changes the line for packets that are offered from now on.
func (l *line) set(to Line) {
	to.Rate = max(to.Rate, 0)
	to.Overhead = min(max(to.Overhead, 0), maxOverhead)
	if to.QueuePackets <= 0 || to.QueuePackets > maxQueued {
		to.QueuePackets = maxQueued
	}
	to.HoldEvery = min(max(to.HoldEvery, 0), maxDelay)
	to.Hold = min(max(to.Hold, 0), to.HoldEvery)
	l.Line = to
}

// hold puts off by d all that is offered from now on.
func (l *line) hold(now, d time.Duration) {
	l.free = max(l.free, now) + min(max(d, 0), maxDelay)
}

// offer returns when a packet begins to pass and when it has passed, or false if
// the queue has no room for it.
func (l *line) offer(now time.Duration, size int) (begins, passed time.Duration, ok bool) {
	bytes := size + l.Overhead
	l.load.Offered.add(bytes)
	if l.Rate == 0 && l.Hold == 0 && l.free <= now {
		l.load.Delivered.add(bytes)
		return now, now, true
	}
	l.drain(now)
	if len(l.queue)-l.head >= l.QueuePackets || l.QueueBytes > 0 && l.queued >= l.QueueBytes {
		l.load.Dropped.add(bytes)
		return 0, 0, false
	}
	begins = l.turn(now)
	l.free = begins
	if l.Rate > 0 {
		l.free += time.Duration(bytes) * 8 * time.Second / time.Duration(l.Rate)
	}
	l.queue = append(l.queue, queued{l.free, bytes})
	l.queued += bytes
	return begins, l.free, true
}

// turn returns when a packet that is offered now would begin to pass.
func (l *line) turn(now time.Duration) time.Duration {
	turn := max(now, l.free)
	if l.Hold == 0 {
		return turn
	}
	// Each period draws from a generator of its own, so traffic does not move the holds.
	period := turn / l.HoldEvery
	draw := rand.NewPCG(l.seed, uint64(period)).Uint64()
	held := period*l.HoldEvery + time.Duration(draw%uint64(l.HoldEvery-l.Hold+1))
	if turn < held {
		return turn
	}
	return max(turn, held+l.Hold)
}

// drain takes the packets that have passed out of the queue.
func (l *line) drain(now time.Duration) {
	for ; l.head < len(l.queue) && l.queue[l.head].passed <= now; l.head++ {
		l.queued -= l.queue[l.head].bytes
		l.load.Delivered.add(l.queue[l.head].bytes)
	}
	if l.head > len(l.queue)/2 {
		l.queue = l.queue[:copy(l.queue, l.queue[l.head:])]
		l.head = 0
	}
}

func (l *line) loadAt(now time.Duration) Load {
	l.drain(now)
	l.load.Wait = l.turn(now) - now
	return l.load
}
