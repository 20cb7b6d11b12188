package host

import (
	"slices"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/hosted"
	"github.com/instep-netcode/instep/internal/hosted/snapshot"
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
	update hosted.Update      // the one that is being built
}

// publish sends snapshots at their rate, and updates in between if that is low.
func (p *publisher) publish() {
	period := p.Tick() * instep.Tick(p.SnapshotRate) / instep.Tick(p.Match.TickRate)
	round := period != p.period || p.newStatus
	p.period, p.newStatus = period, false
	for _, g := range p.guests {
		if p.Failed() || !round && p.Now()-g.told < hosted.Heartbeat {
			continue
		}
		if (round || p.status != hosted.Running) && g.snapshots.Wants(p.Tick()) {
			p.capture(g)
		}
		if !p.Failed() {
			p.tell(g)
		}
	}
}

// capture gives a client's sender the present, as that client may see it.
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
	g.snapshots.Add(snap, snapshot.Head{Taken: g.buffer.taken, Final: p.status == hosted.Over}, p.Now())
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

// tell sends a client an update, its news, and its newest unacknowledged snapshot.
func (p *publisher) tell(g *guest) {
	g.told = p.Now()
	u, b := &p.update, &g.buffer
	*u = hosted.Update{
		Status: p.status, Serial: g.rewinder.ping(p.Now(), p.Tick()), Tick: p.Tick(), By: p.table.ownSeat(),
		Inputs: b.stream.Len(), Horizon: b.stream.Horizon(), Depth: int64(b.depth()),
	}
	u.HasReport = g.link.Send(&u.Report, &p.Pulse)
	for range g.sender.Burst(&g.news) {
		var segment wire.Segment
		g.sender.Next(&segment, &g.news)
		if len(segment.Data) <= smallPacket/2 && u.News.Horizon == 0 {
			u.News = segment
		} else {
			p.Post(&g.Address, segment.Append(append(p.Buf[:0], byte(wire.KindNews))))
		}
	}

	packet, parts := u.Append(p.Buf), g.snapshots.Parts(p.Now())
	if parts == 1 && len(packet)+len(g.snapshots.Part(0).Data) <= smallPacket-10 {
		packet, parts = g.snapshots.Part(0).Append(packet), 0
	}
	p.Post(&g.Address, packet)
	for i := range parts {
		p.Post(&g.Address, g.snapshots.Part(i).Append(append(p.Buf[:0], byte(wire.KindPart))))
	}
}
