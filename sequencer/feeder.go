package sequencer

import (
	"slices"
	"time"

	"github.com/instep-netcode/instep/internal/link/budget"
	"github.com/instep-netcode/instep/internal/sequenced"
	"github.com/instep-netcode/instep/internal/sequenced/book"
	"github.com/instep-netcode/instep/internal/session"
)

const (
	// heartbeat is the longest that a client is sent nothing. One that is silent is sent a packet as rarely as this.
	heartbeat, silentBeat = 80 * time.Millisecond, 200 * time.Millisecond
	// repeatedSteps is how many steps before the newest ride on each packet, so that a loss costs no round trip.
	repeatedSteps = 4
)

// feeder sends the log to the guests.
type feeder struct {
	*run
	// stable is the step that most members have reached. Spectators go no further, so
	// that what they have seen survives this sequencer.
	stable int64
	steps  []int64        // room for the members'
	down   sequenced.Down // the packet that is being built
}

func (f *feeder) tend() {
	f.steps = f.steps[:0]
	for _, p := range f.players {
		if p.guest != nil && p.guest.visiting && !p.silent(f.now()) {
			f.steps = append(f.steps, p.guest.step)
		}
	}
	if n := len(f.steps); n > 0 {
		slices.Sort(f.steps)
		f.stable = max(f.stable, f.steps[(n-1)/2], f.steps[n/2]-f.ticks(time.Second))
	}
}

func (f *feeder) send() {
	step := f.book.Step()
	overlap := f.book.At.Offset - f.offsetBefore(repeatedSteps)
	for _, g := range f.door.guests {
		waited, due := f.now()-g.sentAt, heartbeat
		if f.now()-g.heard >= session.InterruptAfter {
			due = silentBeat
		} else if g.sentTo != step || !g.sender.Repeats(&f.log.Stream) && waited >= heartbeat/4 {
			due = 0
		}
		if g.visiting && !g.complete && waited >= due && g.sender.Continues(&f.log.Stream) {
			g.sender.Overlap = max(overlap, 1)
			f.feed(g, waited)
		}
	}
}

func (f *feeder) feed(g *guest, waited time.Duration) {
	down, path, purpose := &f.down, f.station.Budget.Path(g.Peer), budget.Feed
	if g.player != nil {
		purpose = budget.Input
	}
	if !path.Allows(purpose, waited) {
		return
	}
	g.number++
	g.sentAt, g.sentTo = f.now(), f.book.Step()
	down.Visit, down.Number, down.HasHead, down.Head = g.Visit, g.number, true, f.headFor(g)
	down.HasReport = g.timing.Send(&down.Report, &f.station.Pulse)
	g.sender.Next(&down.Log, &f.log.Stream, path)
	f.station.Post(&g.Address, purpose, down.Append(f.station.Buf))
	down.HasHead, down.HasReport = false, false
	for g.sender.More(&down.Log, &f.log.Stream, path) {
		f.station.Post(&g.Address, budget.Repair, down.Append(f.station.Buf))
	}
}

func (f *feeder) headFor(g *guest) sequenced.Head {
	b := f.book
	head := sequenced.Head{
		Step: b.Step(), Tick: b.Tick, Halted: f.halted(), Closed: b.Stage == book.Closed,
		Fetching: f.now() < g.fetchingUntil, Voted: g.ballots.Next(),
	}
	if g.watches() && !head.Closed {
		head.Step = max(f.stable, f.marks.First())
		head.Tick = f.marks.At(head.Step).tick
	}
	if p := g.player; p != nil {
		head.Member, head.Ack, head.Used, head.Asked = p.id, p.buffer.stream.Len(), int64(p.buffer.used), b.Member(p.id).Asked
	}
	return head
}
