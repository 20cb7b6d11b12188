package budget

import (
	"time"

	"github.com/instep-netcode/instep/transport"
)

// A round has at least so many samples, of probes sent over at least so long.
const roundSamples, roundSpan = 2, 60 * time.Millisecond

// totals is what has been sent so far. The bytes include Overhead.
type totals struct {
	packets, bytes, spare int64
}

func (t totals) since(earlier totals) totals {
	return totals{t.packets - earlier.packets, t.bytes - earlier.bytes, t.spare - earlier.spare}
}

// sample is what the echo of one probe showed.
type sample struct {
	peer   transport.Peer
	sentAt time.Duration
	sent   totals        // before the probe
	queue  time.Duration // how long the probe waited on its way
	target time.Duration // how long a wait is no trouble on its path
	loss   loss          // since the last sample of its path

	// doubtful says that the queue may be at the far end, which a sample of another path would show.
	doubtful bool
	// yielding says that bulk may be the cause of the queue, and gives way first.
	yielding bool
}

// round collects the samples of probes that were sent since a governor last
// decided, so that each decision is judged by its own effect. Jitter only ever
// adds delay, so the sample that waited least stands for the round.
type round struct {
	began       time.Duration
	mixed       bool // its samples are of several paths
	samples     int
	first, best sample
	latest      [2]sample // the last two, the newer first
	loss        loss
}

// add takes a sample, and reports whether the round is complete.
func (r *round) add(s *sample) bool {
	if s.sentAt < r.began {
		return false
	}
	if r.samples == 0 {
		r.first = *s
	}
	if r.samples == 0 || s.queue-s.target <= r.best.queue-r.best.target {
		r.best = *s
	}
	r.latest = [2]sample{*s, r.latest[0]}
	r.samples++
	r.loss.add(s.loss)
	r.mixed = r.mixed || s.peer != r.first.peer
	span := s.sentAt - r.first.sentAt
	if s.doubtful && !r.mixed && r.best.queue > r.best.target {
		return span >= 2*calmProbes
	}
	return r.samples >= roundSamples && span >= roundSpan
}

// rising reports whether a queue has begun to stand at the end of a round.
func (r *round) rising(usual time.Duration) bool {
	return r.latest[0].queue-usual > r.latest[0].target && r.latest[1].queue-usual > r.latest[1].target
}

// growing reports whether the queue grew during the round, as it does on a line that is given too much.
func (r *round) growing() bool {
	last := &r.latest[0]
	return last.queue-r.first.queue > (last.sentAt-r.first.sentAt)/8
}

// clearing reports whether the queue went as fast as after a radio's pause, which
// holds up packets on a line that has room for them all.
func (r *round) clearing() bool {
	last := &r.latest[0]
	return r.first.queue-last.queue > (last.sentAt-r.first.sentAt)/2
}

// rates is the bytes a second between two samples.
type rates struct {
	sent, spare float64
	// carried is what left the queue. It is the line's capacity if the queue never ran empty.
	carried float64
}

func ratesBetween(from, to *sample) rates {
	span := max(to.sentAt-from.sentAt, roundSpan)
	leaving := min(max(span+to.queue-from.queue, span/2), 4*span)
	bytes := float64(to.sent.bytes - from.sent.bytes)
	return rates{sent: bytes / span.Seconds(), spare: float64(to.sent.spare-from.sent.spare) / span.Seconds(), carried: bytes / leaving.Seconds()}
}
