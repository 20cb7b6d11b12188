package budget

import (
	"time"

	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/transport"
)

const (
	// silentAfter is the silence after which a peer is sent nothing twice.
	silentAfter = 400 * time.Millisecond
	// blindFor is how long, beyond two round trips, spare traffic keeps its rate without being judged.
	blindFor = 500 * time.Millisecond
	// swampedPatience is how many times longer all but inputs wait, if the packets
	// that go out of turn are themselves too many for the line.
	swampedPatience = 3
)

// Path is the way to one peer.
type Path struct {
	// Slow and Narrow are what the peer last said of its machine and its uplink.
	Slow, Narrow bool

	budget   *Budget
	peer     transport.Peer
	governor governor
	prober   prober
	sentAt   time.Duration // when the last packet went
	heardAt  time.Duration // when the last sound packet came
}

func newPath(b *Budget, peer transport.Peer) *Path {
	return &Path{budget: b, peer: peer, governor: newGovernor(firstPathSpare, maxPathSpare), sentAt: b.pulse.Now, heardAt: b.pulse.Now}
}

// Peer returns the path's far end.
func (p *Path) Peer() transport.Peer { return p.peer }

// Now returns the session's time.
func (p *Path) Now() time.Duration { return p.budget.pulse.Now }

// Allows reports whether a packet may go now. waited is the time since the last of its kind went.
func (p *Path) Allows(purpose Purpose, waited time.Duration) bool {
	b, rule := p.budget, &rules[purpose]
	until := b.pulse.Now + b.pulse.Refresh + rule.credit // this update sends for all the time until the next
	fitsPath := p.governor.lane(rule.spare).allows(until)
	fitsUplink := b.uplink.lane(rule.spare).allows(until) && b.ceiling.allows(until)
	if !fitsUplink && !rule.spare {
		b.narrowUntil = b.pulse.Now + narrowFor
	}
	if fitsPath && fitsUplink {
		return true
	}
	if purpose > Routine && (b.uplink.lane(rule.spare).swamped(b.pulse.Now) || b.ceiling.swamped(b.pulse.Now)) {
		return waited >= swampedPatience*rule.overdue
	}
	return waited >= rule.overdue
}

// Pay charges a packet to the budget, allowed or not. It returns what to send:
// the packet, behind a probe if one is due. That is valid until the next call.
func (p *Path) Pay(purpose Purpose, packet []byte) []byte {
	b, now, spare := p.budget, p.Now(), rules[purpose].spare
	if spare {
		p.prober.hurry(now)
		p.governor.checkSight(now, 2*p.Patience()+blindFor)
	}
	if purpose == Bulk {
		b.bulkUntil = now + eagerFor
	}
	if now >= p.prober.due && purpose != Hello && len(packet)+wire.ProbeSize <= transport.MaxPacket {
		probe := p.prober.send(now, p.governor.sent, b.uplink.sent)
		probe.Slow, probe.Narrow = b.Slow, b.Narrow()
		b.wrapped = append(probe.Append(b.wrapped[:0]), packet...)
		packet = b.wrapped
	}

	cost := len(packet) + Overhead
	p.sentAt = now
	p.governor.charge(cost, spare, now)
	b.uplink.charge(cost, spare, now)
	b.ceiling.charge(cost, now)
	if purpose == Hello {
		b.hellos.charge(cost, now)
	}
	b.Sent[purpose] += int64(cost)
	return packet
}

// Receive takes note of a packet from the peer, and of its probe if the packet was sound.
func (p *Path) Receive(packet []byte, sound bool) {
	if sound {
		p.Hear()
		if wire.Probed(packet) {
			p.takeProbe(wire.ReadProbe(packet))
		}
	}
	p.prober.received += int64(len(packet) + Overhead)
}

func (p *Path) takeProbe(probe wire.Probe) {
	b, now := p.budget, p.Now()
	if !p.prober.receive(&probe, now) {
		return
	}
	p.Slow, p.Narrow = probe.Slow, probe.Narrow
	s, mark, timed := p.prober.measure(&probe, b.pulse)
	if !timed {
		return
	}
	s.peer, s.sent, s.yielding = p.peer, mark.path, now < b.bulkUntil && b.uplink.steady.rate == 0
	p.governor.add(&s, now)
	if p.governor.takeUsualQueue() > 0 { // what one path cannot be rid of is not the uplink's either
		p.prober.rebase()
		b.uplink.doubtCapacity()
		s.queue = 0
	}
	troubled := s.queue > s.target+severeQueue || p.governor.trouble.on && p.governor.queue > s.target*3/2
	if troubled || p.governor.steady.full || b.uplink.steady.full {
		p.prober.hurry(now)
	}
	if p.peer != b.sampled {
		b.sampled, b.severalUntil = p.peer, now+time.Second
	}
	s.sent, s.yielding, s.doubtful = mark.uplink, false, now < b.severalUntil
	b.uplink.add(&s, now)
}

// Expect gives the round trip as it was timed before the path was in use. Without
// it, a queue that is there by the first probe would pass for distance.
func (p *Path) Expect(trip time.Duration) {
	const waits = 30 * time.Millisecond // for the updates at both ends
	p.prober.expected = trip + p.budget.pulse.Refresh + waits
}

// Hear notes that the peer has been heard, perhaps by another way than this path.
func (p *Path) Hear() { p.heardAt = p.Now() }

// Silent reports whether the peer has not been heard for a while, so that what it
// has yet to acknowledge is not likely to have been lost by chance.
func (p *Path) Silent() bool { return p.Now()-p.heardAt >= silentAfter }

// Patience returns how long after a packet was sent its acknowledgement is overdue.
func (p *Path) Patience() time.Duration {
	const unknownTrip, ackDelay = 300 * time.Millisecond, 60 * time.Millisecond
	trip := max(unknownTrip, p.prober.expected)
	if p.prober.samples > 0 {
		trip = p.prober.trip
	}
	return trip + trip/8 + 3*p.prober.jitter + ackDelay
}

// SpareIn returns how many bytes of repairs and bulk may go in some time.
func (p *Path) SpareIn(d time.Duration) int64 {
	return int64(min(p.governor.spare.rate, p.budget.uplink.spare.rate) * d.Seconds())
}

// Congested reports whether packets stand in a long queue, on their way to the peer.
func (p *Path) Congested() bool { return p.governor.queue > p.prober.target()+severeQueue }

// OwnQueue is Queue on a line that has proved too narrow for the steady traffic, and
// else 0. Such a queue comes and goes as the budget tries higher rates.
func (p *Path) OwnQueue() time.Duration {
	if p.governor.steady.rate == 0 && p.budget.uplink.steady.rate == 0 || !p.governor.trouble.grew {
		return 0
	}
	return p.governor.queue
}

// Queue returns how long packets now wait on their way to the peer.
func (p *Path) Queue() time.Duration { return p.governor.queue }

// Idle reports whether nothing has gone to the peer for so long that a small packet may, whatever the rate.
func (p *Path) Idle() bool { return p.Now()-p.sentAt >= rules[Vote].overdue }
