package host

import (
	"slices"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/hosted"
	"github.com/instep-netcode/instep/internal/hosted/snapshot"
	"github.com/instep-netcode/instep/internal/link/budget"
	"github.com/instep-netcode/instep/internal/link/wire"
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
	*match
	period instep.Tick        // counts rounds of snapshots, as of the last
	shared *snapshot.Snapshot // the latest, which every client may see unless the game hides things
	first  int                // the index of the client that is first in line for the budget
	update hosted.Update      // the one that is being built
}

// publish sends snapshots at their rate, and updates in between if that is low. If
// the budget does not allow a client's, it gets a later one as soon as it does.
func (p *publisher) publish() {
	period := p.Tick() * instep.Tick(p.SnapshotRate) / instep.Tick(p.Match.TickRate)
	round := period != p.period || p.newStatus
	p.period, p.newStatus = period, false
	count, first, passed := len(p.guests), p.first, false
	for i := 0; i < count && !p.Failed(); i++ {
		at := (first + i) % count
		g := p.guests[at]
		g.owed = g.owed || round
		if !p.serve(g, p.Budget.Path(g.Peer)) && !passed {
			p.first, passed = at, true
		}
	}
}

// serve sends a client what it is due, and reports whether the budget allowed all of that.
func (p *publisher) serve(g *guest, path *budget.Path) (allowed bool) {
	waited := p.Now() - g.sentAt
	hurries := g.owed && !g.snapshots.Offering() && !path.Silent()
	allowed = true
	if hurries || waited >= hosted.Heartbeat {
		var starved time.Duration // only a small snapshot goes out of turn
		if g.snapshots.Small() {
			starved = p.Now() - g.pushedAt
		}
		allowed = path.Allows(budget.Feed, starved)
		if allowed && (g.owed || p.status != hosted.Running) && g.snapshots.Wants(p.Tick()) && !path.Silent() {
			p.capture(g)
		}
		if !p.Failed() && (allowed || waited >= hosted.SlowestHeartbeat) {
			p.sendUpdate(g, path, allowed)
		}
	}
	var segment wire.Segment
	for !p.Failed() && g.sender.More(&segment, &g.news, path) {
		p.sendNews(g, budget.Repair, segment)
	}
	return allowed
}

// capture gives a client's sender the present, as that client may see it. The
// snapshot also says how many of the client's inputs have been used, which is how
// the client knows which are still to predict.
func (p *publisher) capture(g *guest) {
	snap := p.shared
	if snap == nil || snap.Tick != p.Tick() || p.View.Hide != nil {
		p.pool.Drop(snap)
		snap = p.pool.Take(p.Tick())
		snap.Row, snap.State = p.appendRow(snap.Row, g), p.appendState(snap.State, g)
		p.shared = snap
	}
	if len(snap.State) > instep.MaxState {
		p.Fail(instep.ErrStateTooLarge)
		return
	}
	g.snapshots.Add(snap, snapshot.Head{Used: g.buffer.used, Final: p.status == hosted.Over}, p.Now())
}

// appendState lets the game erase from its own struct, where it has its level
// data at hand, and then puts everything back.
func (p *publisher) appendState(buf []byte, g *guest) []byte {
	if p.View.Hide == nil {
		return p.Timeline.Settled().Append(buf)
	}
	p.View.Hide(g.viewpoint())
	buf = p.Game.AppendLive(buf)
	p.Timeline.Settled().Restore()
	return buf
}

// appendRow appends the last tick's row, with the zero input in place of those
// that a client may not know, and none in place of those that are too large.
func (p *publisher) appendRow(row sim.Row, g *guest) sim.Row {
	r := wire.NewReader(p.table.row)
	for seat := range instep.Player(len(p.table.seats)) {
		status, input, lag := sim.NextSeat(&r)
		if p.View.Hide != nil && status.Held() && !slices.Contains(g.seats, seat) {
			lag = 0
			if p.View.RevealsInput == nil || !p.View.RevealsInput(seat, g.viewpoint()) {
				input = p.Game.Zero()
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
		Status: p.status, Serial: g.rewinder.ping(p.Now(), p.Tick()), Tick: p.Tick(), By: p.table.ownSeat(),
		Inputs: b.stream.Len(), Horizon: b.stream.Horizon(), Depth: int64(b.depth()),
	}
	u.HasReport = g.timing.Send(&u.Report, &p.Pulse)
	g.sentAt = p.Now()

	var segment wire.Segment
	switch repair := g.sender.Next(&segment, &g.news, path); {
	case len(segment.Data) <= smallPacket/2:
		u.News = segment
	case repair:
		p.sendNews(g, budget.Repair, segment)
	default:
		p.sendNews(g, budget.Feed, segment)
	}

	packet, parts := u.Append(p.Buf), 0
	if withSnapshot {
		g.owed, g.pushedAt = false, p.Now()
		parts = g.snapshots.Parts(p.Now(), path.Patience())
	}
	if parts == 1 && len(packet)+len(g.snapshots.Part(0).Data) <= smallPacket-10 {
		packet, parts = g.snapshots.Part(0).Append(packet), 0
	}
	p.Post(&g.Address, budget.Feed, packet)
	for i := range parts {
		p.Post(&g.Address, budget.Feed, g.snapshots.Part(i).Append(append(p.Buf[:0], byte(wire.KindPart))))
	}
}

func (p *publisher) sendNews(g *guest, purpose budget.Purpose, segment wire.Segment) {
	p.Post(&g.Address, purpose, segment.Append(append(p.Buf[:0], byte(wire.KindNews))))
}
