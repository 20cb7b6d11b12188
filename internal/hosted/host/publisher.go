package host

import (
	"slices"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/hosted"
	"github.com/instep-netcode/instep/internal/hosted/snapshot"
	"github.com/instep-netcode/instep/internal/link/budget"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/session"
	"github.com/instep-netcode/instep/internal/sim"
)

const (
	// smallPacket is the size up to which an update takes a snapshot along. A
	// congested link drops large packets first, and the update must get through.
	smallPacket = 250
	// maxSharedInput is the largest input that is shown to clients, for them to
	// guess the next from. It bounds what one seat can add to everyone's snapshots.
	maxSharedInput = 256
)

// publisher sends each client its updates, news and snapshots.
type publisher struct {
	driver *session.Driver
	peer   *hosted.Peer
	match  *match

	period instep.Tick        // counts rounds of snapshots, as of the last
	shared *snapshot.Snapshot // the latest, which every client may see unless the game hides things
	first  int                // the index of the client that is first in line for the budget
	update hosted.Update      // the message that is being built, kept to save an allocation
}

// publish sends snapshots at their rate, and updates in between if that is low. If
// the budget does not allow a client's, it gets a later one as soon as it does.
func (p *publisher) publish() {
	period := p.driver.Tick() * instep.Tick(p.peer.SnapshotRate) / instep.Tick(p.driver.Config.TickRate)
	if p.driver.Live.Speed != 0 {
		period = instep.Tick(float64(p.driver.Tick()) / p.peer.SnapshotGap())
	}
	round := period != p.period || p.match.newStatus
	p.period, p.match.newStatus = period, false
	count, first, passed := len(p.match.guests), p.first, false
	if round && count > 0 { // a full queue drops the last of a burst, so that is not always the same
		p.first = (first + 1) % count
	}
	for i := 0; i < count && !p.driver.Failed(); i++ {
		at := (first + i) % count
		g := p.match.guests[at]
		g.owed = g.owed || round
		if !p.serve(g, p.driver.Budget.Path(g.Peer)) && !passed {
			p.first, passed = at, true
		}
	}
}

// serve sends a client what it is due, and reports whether the budget allowed all of that.
func (p *publisher) serve(g *guest, path *budget.Path) (allowed bool) {
	waited := p.driver.Now() - g.sentAt
	hurries := g.owed && !g.snapshots.Offering() && !path.Silent()
	beat := hosted.Heartbeat
	if g.snapshots.Offering() { // the chunks need the room, and show that the host is there
		beat = hosted.SlowestHeartbeat
	}
	allowed = true
	if hurries || waited >= beat {
		var starved time.Duration // only a small snapshot goes out of turn
		if g.snapshots.Small() {
			starved = p.driver.Now() - g.pushedAt
		}
		allowed = path.Allows(budget.Feed, starved)
		if allowed && (g.owed || p.match.status != hosted.Running) && g.snapshots.Wants(p.driver.Tick()) && !path.Silent() {
			p.capture(g)
		}
		if !p.driver.Failed() && (allowed || waited >= hosted.SlowestHeartbeat) {
			p.sendUpdate(g, path, allowed)
		}
	}
	var segment wire.Segment
	for !p.driver.Failed() && g.sender.More(&segment, &g.news, path) {
		p.sendNews(g, budget.Repair, segment)
	}
	return allowed
}

// capture gives a client's sender the present, as that client may see it. The
// snapshot also says how many of the client's inputs have been used, which is how
// the client knows which are still to predict.
func (p *publisher) capture(g *guest) {
	snap := p.shared
	if snap == nil || snap.Tick != p.driver.Tick() || p.peer.View.Hide != nil {
		p.match.pool.Drop(snap)
		snap = p.match.pool.Take(p.driver.Tick())
		snap.Row, snap.State = p.appendRow(snap.Row, g), p.appendState(snap.State, g)
		p.shared = snap
	}
	if len(snap.State) > instep.MaxState {
		p.driver.Fail(instep.ErrStateTooLarge)
		return
	}
	g.snapshots.Add(snap, snapshot.Head{Used: g.buffer.used, Final: p.match.status == hosted.Over}, p.driver.Now())
}

// appendState lets the game erase from its own struct, where it has its level
// data at hand, and then puts everything back.
func (p *publisher) appendState(buf []byte, g *guest) []byte {
	if p.peer.View.Hide == nil {
		return p.driver.Timeline.Settled().Append(buf)
	}
	p.peer.View.Hide(g.viewpoint())
	buf = p.driver.Game.AppendLive(buf)
	p.driver.Timeline.Settled().Restore()
	return buf
}

// appendRow appends the last tick's row, with the zero input in place of those
// that a client may not know, and none in place of those that are too large.
func (p *publisher) appendRow(row sim.Row, g *guest) sim.Row {
	r := wire.NewReader(p.match.table.row)
	for seat := range instep.Player(len(p.match.table.seats)) {
		status, input, lag := sim.NextSeat(&r)
		if p.peer.View.Hide != nil && status.Held() && !slices.Contains(g.seats, seat) {
			lag = 0
			if p.peer.View.RevealsInput == nil || !p.peer.View.RevealsInput(seat, g.viewpoint()) {
				input = p.driver.Game.Zero()
			}
		}
		if len(input) > maxSharedInput {
			input = nil
		}
		row = row.AddLagged(status, input, lag)
	}
	return row
}

// sendUpdate sends a client an update and its news. withSnapshot adds its newest
// unacknowledged snapshot.
func (p *publisher) sendUpdate(g *guest, path *budget.Path, withSnapshot bool) {
	u, b := &p.update, &g.buffer
	*u = hosted.Update{
		Status: p.match.status, Serial: g.rewinder.ping(p.driver.Now(), p.driver.Tick()), Tick: p.driver.Tick(), By: p.match.table.ownSeat(),
		Inputs: b.stream.Len(), Horizon: b.stream.Horizon(), Depth: int64(b.depth()),
	}
	u.HasReport = g.timing.Send(&u.Report, &p.driver.Pulse)
	g.sentAt = p.driver.Now()

	var segment wire.Segment
	switch repair := g.sender.Next(&segment, &g.news, path); {
	case len(segment.Data) <= smallPacket/2:
		u.News = segment
	case repair:
		p.sendNews(g, budget.Repair, segment)
	default:
		p.sendNews(g, budget.Feed, segment)
	}

	packet, parts := u.Append(p.driver.Buf), 0
	if withSnapshot {
		g.owed, g.pushedAt = false, p.driver.Now()
		parts = g.snapshots.Parts(p.driver.Now(), path.Patience())
	}
	if parts == 1 && len(packet)+len(g.snapshots.Part(0).Data) <= smallPacket-10 {
		packet, parts = g.snapshots.Part(0).Append(packet), 0
	}
	p.driver.Post(&g.Address, budget.Feed, packet)
	for i := range parts {
		p.driver.Post(&g.Address, budget.Feed, g.snapshots.Part(i).Append(append(p.driver.Buf[:0], byte(wire.KindPart))))
	}
}

func (p *publisher) sendNews(g *guest, purpose budget.Purpose, segment wire.Segment) {
	p.driver.Post(&g.Address, purpose, segment.Append(append(p.driver.Buf[:0], byte(wire.KindNews))))
}
