// Package clocksync measures the links between peers, and from that steers the
// pace of ticks and chooses the input delay.
//
// Between two equal peers the depths of the two input buffers add up to both
// input delays less the round trip, whatever the clocks do. So dilation can only
// steer their difference, and the input delay sets their sum.
package clocksync

import (
	"math"
	"time"

	"github.com/instep-netcode/instep/internal/link/wire"
)

const (
	reportEvery = 80 * time.Millisecond
	// earlySamples is how many round trips are timed as fast as packets go, and
	// enoughSamples how many make a link Measured.
	earlySamples, enoughSamples = 12, 4

	// The memory of each average: in samples, samples, packets and ticks.
	tripMemory, jitterMemory, lossMemory, depthMemory = 48, 96, 1000, 8
)

// Pulse is how time passes on this peer.
type Pulse struct {
	Now     time.Duration // the session's own time, which never jumps
	Refresh time.Duration // the usual time between updates
	Tick    time.Duration
	// Lapsed is Now as it was when the session last left time out, after a long wait for an
	// update. A round trip that began before then seems shorter than it was.
	Lapsed time.Duration
}

// Link is the timing of the link to one peer.
type Link struct {
	// Answered is when the peer last showed that it hears this one.
	Answered time.Duration
	// Local is the peer's inputs that wait here, and Remote this one's that wait
	// there, in ticks. Both are averages.
	Local, Remote float64

	sentAt       [256]time.Duration // by report number
	number       uint8
	packets      uint8
	reportDue    time.Duration
	theirs       wire.Report // the latest
	theirsAt     time.Duration
	hasTheirs    bool
	arrived      int // packets since
	sent, missed float64

	samples        int
	weight, strays int     // samples in the average, and in a row far from it
	lastTrip, trip float64 // seconds
	variance       float64 // of the round trip
	spread         float64 // Jitter in ticks
	observed       bool
}

// Send counts an outgoing packet, and fills in its report if one is due. The
// caller adds Confirmed and Drift.
func (l *Link) Send(r *wire.Report, p *Pulse) bool {
	l.packets++
	if p.Now < l.reportDue {
		return false
	}
	l.reportDue = p.Now + reportEvery
	if l.samples < earlySamples {
		l.reportDue = p.Now + reportEvery/8
	}
	l.number++
	l.sentAt[l.number] = p.Now
	hold := time.Duration(wire.NoEcho)
	if l.hasTheirs {
		// On average, a packet waits half a refresh before an update finds it.
		hold = min(hold, (p.Now-l.theirsAt+p.Refresh/2+time.Millisecond/2)/time.Millisecond)
	}
	*r = wire.Report{
		Number: l.number, Packets: l.packets, Echo: l.theirs.Number, Hold: uint8(hold),
		Loss:    uint8(min(l.Loss()*512+0.5, 255)),
		Refresh: uint8(min((16*p.Refresh+p.Tick/2)/p.Tick, 255)),
		Depth:   int64(math.Round(l.Local * 16)),
	}
	return true
}

// Arrive counts an incoming packet.
func (l *Link) Arrive() { l.arrived++ }

// Receive takes the report of the packet that has just arrived, unless a later
// one came first.
func (l *Link) Receive(r *wire.Report, p *Pulse) {
	gap := p.Now - l.theirsAt
	if l.hasTheirs && int8(r.Number-l.theirs.Number) <= 0 && gap < time.Second {
		return
	}
	if l.hasTheirs && gap < 6*reportEvery { // a longer gap is an outage, not a rate of loss
		sent := float64(r.Packets - l.theirs.Packets)
		keep := 1 - sent/lossMemory
		l.sent, l.missed = l.sent*keep+sent, l.missed*keep+sent-float64(l.arrived)
	}
	if r.Hold != wire.NoEcho && (r.Echo != l.theirs.Echo || l.samples == 0) {
		l.Answered = p.Now
		l.time((p.Now - l.sentAt[r.Echo] - time.Duration(r.Hold)*time.Millisecond - p.Refresh/2).Seconds())
		l.spread = float64(l.Jitter()) / float64(p.Tick)
	}
	l.theirs, l.theirsAt, l.hasTheirs, l.arrived = *r, p.Now, true, 0
	l.Remote = clampDepth(float64(r.Depth) / 16)
}

// time takes one sample of the round trip. One far from the average spans a
// freeze, and is ignored; several in a row mean a new route, and start afresh.
func (l *Link) time(trip float64) {
	const leeway, newRoute = 0.04, 3 // seconds; samples
	if l.weight > 0 && math.Abs(trip-l.trip) > 4*math.Sqrt(l.variance)+leeway {
		l.strays++
		if l.strays < newRoute {
			return
		}
		l.weight = 0
	}
	l.samples, l.weight, l.strays = l.samples+1, min(l.weight+1, tripMemory), 0
	l.trip += (trip - l.trip) / float64(l.weight)
	// Jitter comes from the steps between samples, so a slow change is not taken for any.
	step := trip - l.lastTrip
	if l.weight > 1 {
		l.variance += (step*step/2 - l.variance) / float64(min(l.samples-1, jitterMemory))
	}
	l.lastTrip = trip
}

// Observe takes the depth of the peer's inputs here, after some ticks of time.
func (l *Link) Observe(depth, ticks float64) {
	weight := clamp(ticks/depthMemory, 0, 1)
	if !l.observed {
		weight, l.observed = 1, true
	}
	l.Local += (clampDepth(depth) - l.Local) * weight
}

func clampDepth(depth float64) float64 { return clamp(depth, -256, 256) }

// clamp is several times as fast as min and max, which look for NaN and the sign of 0.
func clamp(x, low, high float64) float64 {
	switch {
	case x < low:
		return low
	case x > high:
		return high
	}
	return x
}

// Measured reports whether the round trip is known.
func (l *Link) Measured() bool { return l.samples >= enoughSamples }

// RoundTrip returns the average round trip, without the waits for an update.
func (l *Link) RoundTrip() time.Duration { return seconds(max(l.trip, 0)) }

// Jitter returns the standard deviation of one trip.
func (l *Link) Jitter() time.Duration { return seconds(math.Sqrt(l.variance / 2)) }

// Loss returns the share of the peer's packets that do not arrive.
func (l *Link) Loss() float64 { return max(l.missed, 0) / max(l.sent, 30) }

// Unsteady reports whether a second copy of a packet would often arrive sooner.
func (l *Link) Unsteady() bool { return l.theirs.Loss > 0 || l.variance > 1e-5 }

func seconds(s float64) time.Duration { return time.Duration(s * 1e9) }
