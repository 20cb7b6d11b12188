package campaign

import (
	"cmp"
	"time"

	"github.com/instep-netcode/instep/transport"
	"github.com/instep-netcode/instep/transport/netsim"
)

const (
	// anyRate stands for the bits a second of a line that has no limit.
	anyRate = 100_000_000
	// smallPacket is the bits that a few inputs cost on a line, and largePacket those of the largest.
	smallPacket, largePacket = 8 * (netsim.HeaderBytes + 40), 8 * (netsim.HeaderBytes + transport.MaxPacket)
)

// lines is a peer's uplink and downlink, as a script sets them.
type lines struct {
	up, down    int           // bits a second, or 0 for any
	queue       time.Duration // the default is 500 ms
	packets     int           // in the queue; if above 0, queue does not count
	hold, every time.Duration
}

func (l lines) line(rate int) netsim.Line {
	var line netsim.Line
	if rate > 0 {
		line = netsim.Narrow(rate, cmp.Or(l.queue, 500*time.Millisecond))
	}
	if rate > 0 && l.packets > 0 {
		line.QueueBytes, line.QueuePackets = 0, l.packets
	}
	line.Hold, line.HoldEvery = l.hold, l.every
	return line
}

func (p *peer) applyLines() {
	l := p.config.lines
	p.match.room.Net.SetLines(p.machine.Conn.Self(), l.line(l.up), l.line(l.down))
}

// rate returns the bits a second of the narrower line.
func (l lines) rate() int { return min(cmp.Or(l.up, anyRate), cmp.Or(l.down, anyRate)) }

// longestWait returns how long a packet waits in the narrower line when its queue is full.
func (l lines) longestWait() time.Duration {
	switch {
	case l.rate() == anyRate:
		return 0
	case l.packets > 0:
		return passing(l.packets*largePacket, l.rate())
	}
	return cmp.Or(l.queue, 500*time.Millisecond) + passing(largePacket, l.rate())
}

// passing returns how long bits take at a rate.
func passing(bits, rate int) time.Duration {
	return time.Duration(float64(bits) / float64(rate) * float64(time.Second))
}
