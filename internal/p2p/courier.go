package p2p

import (
	"github.com/instep-netcode/instep/internal/link/clocksync"
	"github.com/instep-netcode/instep/internal/link/wire"
)

// courier carries inputs between members: this member's stream to each of the
// others, and theirs into the ledger.
type courier struct {
	*mesh
	author   *author
	steering *clocksync.Steering
	packet   wire.Inputs // the one that is being built or read
}

// send gives each member the part of this one's stream that it has not
// acknowledged: on each new tick, and at about that pace when there is none.
func (c *courier) send() {
	patience := c.Pulse.Tick * 3 / 2
	if c.Tally.Stalled() {
		patience = c.Pulse.Tick * 3 / 4
	}
	patience = min(patience, clocksync.ResendAfter)
	twice := c.author.takeCopy()
	for _, l := range c.links {
		due := l.sentHorizon != c.own.Stream.Horizon() || c.Now()-l.sentAt >= patience
		if !due || !c.inTouch(l) {
			continue
		}
		c.sendTo(l)
		if twice && l.timing.Unsteady() {
			c.sendTo(l)
		}
	}
}

// sendToAll sends to every member that is not being voted out, due or not.
func (c *courier) sendToAll() {
	for _, l := range c.links {
		if !l.frozen() {
			c.sendTo(l)
		}
	}
}

func (c *courier) sendTo(l *link) {
	own, p := &c.own.Stream, &c.packet
	l.sentAt, l.sentHorizon = c.Now(), own.Horizon()
	p.Ack, p.Unpaused = l.track.Stream.Len(), 0
	if lifted := c.ledger.Pause.Lifted; l.confirmed <= lifted {
		p.Unpaused = lifted
	}
	near := own.Len()-l.sender.Acked < 256
	for range l.sender.Burst(own) {
		l.sender.Next(&p.Segment, own)
		p.HasReport = l.timing.Send(&p.Report, &c.Pulse)
		if p.HasReport {
			p.Report.Confirmed, p.Report.Drift = c.ledger.Confirmed(), c.steering.Drift()
		}
		c.post(&l.address, p.Append(c.Buf, l.Out, near))
	}
}

// take adds a member's packet of inputs to its stream, and reports whether it was sound.
func (c *courier) take(l *link, packet []byte, direct bool) bool {
	p, theirs := &c.packet, &l.track.Stream
	known := wire.Known{Acked: l.sender.Acked, Written: c.own.Stream.Len(), Received: theirs.Len(), Horizon: theirs.Horizon()}
	if l.frozen() || !p.Parse(packet, l.In, known) {
		return false
	}
	l.met, l.heard = true, c.Now()
	if direct {
		l.heardDirectly = c.Now()
	}
	l.sender.Ack(p.Ack)
	l.track.Receive(&p.Segment)
	c.ledger.Pause.Lift(p.Unpaused)
	l.timing.Arrive()
	if p.HasReport {
		l.confirmed = max(l.confirmed, p.Report.Confirmed)
		l.timing.Receive(&p.Report, &c.Pulse)
	}
	return true
}
