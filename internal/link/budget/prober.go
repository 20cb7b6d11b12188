package budget

import (
	"cmp"
	"time"

	"github.com/instep-netcode/instep/internal/link/clocksync"
	"github.com/instep-netcode/instep/internal/link/wire"
)

const (
	// The pace of probes: while all is calm, and while either end has something to watch.
	calmProbes, eagerProbes = 190 * time.Millisecond, 30 * time.Millisecond
	// eagerFor is how long one reason to watch lasts.
	eagerFor = 600 * time.Millisecond
	// baseMemory is how long the quickest round trip is remembered, at least.
	baseMemory = 30 * time.Second
	// outage is the gap between echoes beyond which what was lost says nothing of the rate.
	outage = time.Second

	// calmQueue is the queueing that a steady line is held to, as in LEDBAT (RFC 6817).
	// On a line with jitter it is more, by up to maxNoise.
	calmQueue, maxNoise = 20 * time.Millisecond, 60 * time.Millisecond
)

// prober sends the probes of one path, echoes those of the peer, and turns the
// peer's echoes into samples.
type prober struct {
	due        time.Duration // when the next probe goes
	eagerUntil time.Duration // until when this end has something to watch
	marks      [wire.ProbeNumbers]mark
	next       uint8 // the number of the next probe
	awaited    uint8 // how many of the latest probes could still be echoed

	// What the next probe echoes.
	received    int64 // bytes that have come from the peer
	theirs      wire.Probe
	theirsAt    time.Duration
	theirsAfter int64 // the bytes that had come before it
	hasTheirs   bool

	// What the echoes have shown.
	expected     time.Duration // the round trip without queues, as known before the first sample, or 0
	samples      int
	last         echo
	trip, jitter time.Duration    // the round trip, and its usual change between samples
	bases        [2]time.Duration // the quickest round trip in this period and in the last
	periodAt     time.Duration
	queue        time.Duration // the queueing on the way to the peer
}

// mark is when a probe went, and what had been sent before it.
type mark struct {
	at           time.Duration
	path, uplink totals
}

// echo is what one echo said.
type echo struct {
	at, trip time.Duration
	outward  time.Duration // the way to the peer, plus the offset between the two clocks
	sent     totals
	received int64
}

// hurry has both ends probe at the fast pace for a while.
func (p *prober) hurry(now time.Duration) {
	p.eagerUntil = now + eagerFor
	p.due = min(p.due, p.lastSent()+p.eagerPace())
}

func (p *prober) lastSent() time.Duration { return p.marks[(p.next-1)%wire.ProbeNumbers].at }

// eagerPace is slower on a long path, so that no number is used twice in a round trip.
func (p *prober) eagerPace() time.Duration {
	if p.samples == 0 {
		return calmProbes / 2
	}
	return max(eagerProbes, p.trip/(wire.ProbeNumbers/4))
}

// send returns the next probe, given what has been sent so far on the path and the uplink.
func (p *prober) send(now time.Duration, path, uplink totals) wire.Probe {
	probe := wire.Probe{Number: p.next, Eager: now < p.eagerUntil}
	if held := now - p.theirsAt; p.hasTheirs && held <= wire.MaxHeld {
		probe.HasEcho, probe.Echo = true, p.theirs.Number
		probe.Held, probe.Arrived, probe.Received = held, p.theirsAt, p.theirsAfter
	}
	p.marks[p.next] = mark{at: now, path: path, uplink: uplink}
	p.next = (p.next + 1) % wire.ProbeNumbers
	p.awaited = min(p.awaited+1, wire.ProbeNumbers-1)
	p.due = now + calmProbes
	if probe.Eager || p.theirs.Eager || p.samples == 0 {
		p.due = now + p.eagerPace()
	}
	return probe
}

// receive keeps a probe of the peer to echo, and reports whether it is newer than the last.
func (p *prober) receive(probe *wire.Probe, now time.Duration) bool {
	ahead := (probe.Number - p.theirs.Number) % wire.ProbeNumbers
	if p.hasTheirs && now-p.theirsAt < outage && (ahead == 0 || ahead > wire.ProbeNumbers/2) {
		return false
	}
	p.theirs, p.theirsAt, p.theirsAfter, p.hasTheirs = *probe, now, p.received, true
	if probe.Eager {
		p.due = min(p.due, p.lastSent()+p.eagerPace())
	}
	return true
}

// measure returns the sample in a probe's echo, and the mark of the probe that it
// echoes. There is none if a later one has been echoed already.
func (p *prober) measure(probe *wire.Probe, pulse *clocksync.Pulse) (s sample, m *mark, timed bool) {
	const rounding = 2 * time.Millisecond
	m = &p.marks[probe.Echo]
	newer := (p.next - 1 - probe.Echo) % wire.ProbeNumbers
	e := echo{at: pulse.Now, trip: pulse.Now - m.at - probe.Held, outward: probe.Arrived - m.at, sent: m.path, received: probe.Received}
	if !probe.HasEcho || newer >= p.awaited || e.trip < -rounding || m.at < pulse.Lapsed {
		return s, nil, false
	}
	p.awaited = newer
	if p.samples == 0 {
		base := min(e.trip, cmp.Or(p.expected, e.trip))
		p.last, p.trip, p.bases, p.periodAt = e, e.trip, [2]time.Duration{base, base}, e.at
		p.queue = e.trip - base // whose it is cannot be known yet, so both ends own up to it
	}
	p.samples++
	p.time(&e)

	// A packet also waits for the updates at both ends, which is no fault of the line.
	slowUpdates := max(pulse.Refresh-time.Second/60, 0)
	s = sample{sentAt: m.at, queue: p.queue, target: p.target() + slowUpdates}
	if e.at-p.last.at < outage {
		s.loss.totals = e.sent.since(p.last.sent)
		s.loss.lost = max(s.loss.bytes-wrap(e.received-p.last.received, wire.ProbeBytes), -s.loss.bytes)
	}
	p.last = e
	return s, m, true
}

// rebase takes the latest round trip as the quickest that there is, since the route has become longer.
func (p *prober) rebase() {
	p.bases, p.periodAt, p.queue = [2]time.Duration{p.last.trip, p.last.trip}, p.last.at, 0
}

// target returns the queueing that is no trouble on this path.
func (p *prober) target() time.Duration { return calmQueue + min(p.jitter*5/4, maxNoise) }

// time updates the round trip, and the share of its queueing that is on the way out.
//
// The two clocks differ by an unknown offset that drifts, so only changes of the
// way out can be seen. The round trip bounds their sum: it cannot be less than
// nothing, nor more than all the queueing that there is.
func (p *prober) time(e *echo) {
	if e.at-p.periodAt > baseMemory {
		p.bases, p.periodAt = [2]time.Duration{e.trip, p.bases[0]}, e.at
	}
	p.bases[0] = min(p.bases[0], e.trip)
	queued := e.trip - min(p.bases[0], p.bases[1])
	likeliest := (e.trip - p.last.trip) / 2 // the peer's clock wraps, so of the changes that fit, the nearest to this counts
	change := likeliest + wrap(e.outward-p.last.outward-likeliest, wire.ProbeClock)
	p.queue = min(max(p.queue+change, 0), queued)

	step := min((e.trip - p.last.trip).Abs(), 2*p.jitter+calmQueue) // a queue that grows is no jitter
	p.jitter += (step - p.jitter) / time.Duration(min(p.samples+3, 16))
	if e.trip > p.trip {
		p.trip += (e.trip - p.trip) / 2
	} else {
		p.trip += (e.trip - p.trip) / 8
	}
}

// wrap returns the smallest change, up or down, that a count modulo period can have made.
func wrap[N ~int64](change, period N) N {
	return ((change+period/2)%period+period)%period - period/2
}
