package host

import (
	"slices"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/hosted"
	"github.com/instep-netcode/instep/internal/hosted/snapshot"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/sim/game"
)

const (
	// smallPacket is the size up to which an update takes a snapshot along. A
	// congested link drops large packets first, and the update must get through.
	smallPacket = 250
	// maxSharedInput is the largest input that is shown to clients, for them to
	// guess the next from. It bounds what one seat can add to everyone's snapshots.
	maxSharedInput = 256
)

// publish sends snapshots at their rate, and updates in between if that is low.
func (h *Host) publish() {
	period := h.Tick() * instep.Tick(h.SnapshotRate) / instep.Tick(h.TickRate)
	round := period != h.period
	h.period = period
	for _, g := range h.guests {
		if h.Err != nil || !round && h.Pulse.Now-g.told < hosted.Heartbeat {
			continue
		}
		if (round || h.status != hosted.Running) && g.snapshots.Wants(h.Tick()) {
			h.capture(g)
		}
		if h.Err == nil {
			h.tell(g)
		}
	}
}

// capture gives a client's sender the present, as that client may see it.
func (h *Host) capture(g *guest) {
	f := h.shared
	if f == nil || f.Tick != h.Tick() || h.View.Hide != nil {
		h.frames.Drop(f)
		f = h.frames.Take(h.Tick())
		h.shared, f.Row, f.State = f, h.appendRow(f.Row, g), h.appendState(f.State, g)
	}
	if len(f.State) > instep.MaxState {
		h.fail(instep.ErrStateTooLarge)
		return
	}
	g.snapshots.Add(f, snapshot.Head{Taken: g.buffer.taken, Final: h.status == hosted.Over}, h.Pulse.Now)
}

// appendState lets the game erase from its own struct, where it has its level
// data at hand, and then puts everything back.
func (h *Host) appendState(buf []byte, g *guest) []byte {
	live := h.Game.State()
	if h.View.Hide == nil {
		return live.Append(buf)
	}
	h.View.Hide(g.viewpoint())
	buf = live.Append(buf)
	live.CopyFrom(h.Timeline.Settled())
	return buf
}

// appendRow appends the last tick's row, with the zero input in place of those
// that a client may not know, and none in place of those that are too large.
func (h *Host) appendRow(row game.Row, g *guest) game.Row {
	r := wire.NewReader(h.row)
	for p := range instep.Player(len(h.seats)) {
		status, input, lag := game.NextSeat(&r)
		if h.View.Hide != nil && status.Held() && !slices.Contains(g.seats, p) {
			lag = 0
			if h.View.RevealsInput == nil || !h.View.RevealsInput(p, g.viewpoint()) {
				input = h.Game.Zero()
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
func (h *Host) tell(g *guest) {
	g.told = h.Pulse.Now
	u, b := &h.update, &g.buffer
	*u = hosted.Update{
		Status: h.status, Serial: g.rewinder.ping(h.Pulse.Now, h.Tick()), Tick: h.Tick(), By: h.pausedBy(),
		Inputs: b.stream.Len(), Horizon: b.stream.Horizon(), Depth: int64(b.depth()),
	}
	u.HasReport = g.link.Send(&u.Report, &h.Pulse)
	for range g.sender.Burst(&g.news) {
		var segment wire.Segment
		g.sender.Next(&segment, &g.news)
		if len(segment.Data) <= smallPacket/2 && u.News.Horizon == 0 {
			u.News = segment
		} else {
			h.Post(&g.Address, segment.Append(append(h.Buf[:0], byte(wire.KindNews))))
		}
	}

	packet, parts := u.Append(h.Buf), g.snapshots.Parts(h.Pulse.Now)
	if parts == 1 && len(packet)+len(g.snapshots.Part(0).Data) <= smallPacket-10 {
		packet, parts = g.snapshots.Part(0).Append(packet), 0
	}
	h.Post(&g.Address, packet)
	for i := range parts {
		h.Post(&g.Address, g.snapshots.Part(i).Append(append(h.Buf[:0], byte(wire.KindPart))))
	}
}
