package p2p

import (
	"cmp"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/budget"
	"github.com/instep-netcode/instep/internal/link/clocksync"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/session"
)

const (
	// slowestRepeat is the longest that a member with nothing new to say is silent.
	slowestRepeat = 60 * time.Millisecond
	// silentPace is the pace of packets to a member that is not heard, and of repeats into a long queue.
	silentPace = 100 * time.Millisecond
	// arrivingPace is the pace of packets to a member that does not know yet that it is one.
	arrivingPace = 250 * time.Millisecond
)

// courier carries inputs between members: this member's stream to each of the
// others, and theirs into the ledger.
type courier struct {
	driver *session.Driver
	match  *match
	mesh   *mesh

	author   *author
	steering *clocksync.Steering
	first    int         // the index of the link that is first in line for the budget
	packet   wire.Inputs // the packet that is being built or read
}

// delivery is what one member was last sent, and when.
type delivery struct {
	horizon instep.Tick // of this member's stream
	written int64       // the bytes in that stream
	acked   int64       // the bytes held of the other member's stream
	lifted  instep.Tick // the pause that was known to be over

	sentAt time.Duration
	newsAt time.Duration // when it was last sent a new tick
	dueAt  time.Duration // since when a packet has waited for the budget, or 0
	held   time.Duration // how long packets usually wait for it
}

// send gives each member a packet on each new tick, if the budget allows. If it
// does not, the ticks since the last packet share the next one.
func (c *courier) send() {
	twice, first, passed := c.author.takeCopy(), c.first, false
	c.first = (first + 1) % max(len(c.mesh.links), 1) // a full queue drops the last of a burst, so that is not always the same
	for i := range c.mesh.links {
		at := first + i
		if at >= len(c.mesh.links) {
			at %= len(c.mesh.links)
		}
		l := c.mesh.links[at]
		if !c.mesh.inTouch(l) {
			continue
		}
		path := c.driver.Budget.Path(l.Peer)
		switch purpose, due := c.due(l, path); {
		case !due:
		case path.Allows(purpose, c.driver.Now()-l.delivery.sentAt):
			c.sendNext(l, path, purpose)
			if twice && l.sender.Repeats(&c.mesh.own.Stream) && l.timing.Unsteady() && path.Allows(budget.Feed, 0) { // a luxury, so it has a feed's low rank
				c.sendNext(l, path, budget.Routine)
			}
		default:
			l.delivery.dueAt = cmp.Or(l.delivery.dueAt, c.driver.Now())
			if !passed {
				c.first, passed = at, true
			}
		}
		for !l.arriving() && l.sender.More(&c.packet.Segment, &c.mesh.own.Stream, path) {
			c.sendSegment(l, budget.Repair)
		}
	}
}

// due reports whether a member should be sent a packet now, and for what purpose.
func (c *courier) due(l *link, path *budget.Path) (budget.Purpose, bool) {
	own, last := &c.mesh.own.Stream, &l.delivery
	waited := c.driver.Now() - last.sentAt
	switch {
	case l.arriving():
		return budget.Routine, waited >= arrivingPace
	case path.Silent() && c.mesh.router.nextHop(l) == l:
		return budget.Routine, waited >= silentPace
	case last.written != own.Len() || last.lifted != c.match.ledger.Pause.Lifted:
		return budget.Input, true
	case last.horizon != own.Horizon() && c.match.policy.MaxPrediction == 0:
		return budget.Input, true
	case last.horizon != own.Horizon():
		return budget.Routine, true // in rollback, an unchanged input is what the others guess
	}

	// With nothing new, the last packet may have been lost, but the longer nothing
	// happens the less there is to gain by hurrying. Trouble never speeds this up.
	pace := c.driver.Pulse.Tick * 3 / 2
	if c.driver.Tally.Stalled() {
		pace = c.driver.Pulse.Tick * 7 / 8
	}
	pace = min(pace, clocksync.ResendAfter)
	if path.Congested() {
		pace = silentPace
	} else if last.acked == l.track.Stream.Len() {
		pace = max(pace, min((c.driver.Now()-last.newsAt)/4, slowestRepeat))
	}
	return budget.Routine, waited >= pace
}

// sendToAll sends to every member that is not being voted out, due or not.
func (c *courier) sendToAll() {
	for _, l := range c.mesh.links {
		if !l.frozen() {
			c.sendNext(l, c.driver.Budget.Path(l.Peer), budget.Input)
		}
	}
}

// sendNext sends a member its regular packet.
func (c *courier) sendNext(l *link, path *budget.Path, purpose budget.Purpose) {
	own, last, now := &c.mesh.own.Stream, &l.delivery, c.driver.Now()
	if last.horizon != own.Horizon() {
		last.newsAt = now
	}
	if last.dueAt != 0 || last.held != 0 {
		last.held += (now - cmp.Or(last.dueAt, now) - last.held) / 8
	}
	last.horizon, last.written, last.acked, last.lifted = own.Horizon(), own.Len(), l.track.Stream.Len(), c.match.ledger.Pause.Lifted
	last.sentAt, last.dueAt = now, 0
	if !l.sender.Continues(own) {
		return
	}
	if l.sender.Next(&c.packet.Segment, own, path) {
		purpose = budget.Repair
	}
	c.sendSegment(l, purpose)
}

// sendSegment completes the packet around its segment, and sends it.
func (c *courier) sendSegment(l *link, purpose budget.Purpose) {
	p := &c.packet
	p.Ack, p.Unpaused = l.track.Stream.Len(), 0
	if lifted := c.match.ledger.Pause.Lifted; l.confirmed <= lifted {
		p.Unpaused = lifted
	}
	p.HasReport = l.timing.Send(&p.Report, &c.driver.Pulse)
	if p.HasReport {
		p.Report.Confirmed, p.Report.Drift = c.match.ledger.Confirmed(), c.steering.Drift()
	}
	// If the receiver is sure to hold little beyond the segment's start, one byte names it.
	near := p.Segment.Start == l.sender.Acked && c.mesh.own.Stream.Len()-l.sender.Acked < 256
	c.mesh.route(&l.address, purpose, p.Append(c.driver.Buf, l.Out, near))
}

// take adds a member's packet of inputs to its stream, and reports whether it was
// sound. The ledger reads it when the driver next asks whether a tick is Ready.
func (c *courier) take(l *link, packet []byte, direct bool) bool {
	p, theirs := &c.packet, &l.track.Stream
	known := wire.Known{Acked: l.sender.Acked, Written: c.mesh.own.Stream.Len(), Received: theirs.Len(), Horizon: theirs.Horizon()}
	if l.frozen() || !p.Parse(packet, l.In, known) {
		return false
	}
	l.met = true
	l.hear(c.driver.Now(), direct)
	l.sender.Ack(p.Ack)
	l.track.Receive(&p.Segment)
	c.match.ledger.Pause.Lift(p.Unpaused)
	l.timing.Arrive()
	if p.HasReport {
		l.confirmed = max(l.confirmed, p.Report.Confirmed)
		l.timing.Receive(&p.Report, &c.driver.Pulse)
	}
	return true
}
