package client

import (
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/transfer"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/sequenced"
	"github.com/instep-netcode/instep/internal/sequenced/book"
	"github.com/instep-netcode/instep/internal/session/hashcheck"
	"github.com/instep-netcode/instep/internal/session/hello"
	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/transport"
)

// downloadPatience is how long a snapshot may stand still before the client applies anew.
const downloadPatience = 5 * time.Second

// applicant is the role of a client that has no state of a match. It waits for one to
// start, or fetches a snapshot.
type applicant struct {
	*Client
	fetch *transfer.Fetch // of the snapshot, once one is offered
	visit uint32          // in which it was offered
}

func (a *applicant) Handle(p transport.Packet) bool {
	if a.match == 0 && a.Resume.Handle(p) {
		return true
	}
	body, sound := a.line.open(p)
	switch kind := wire.KindOf(p.Data); {
	case !sound:
		return false
	case kind == wire.KindAnswer:
		return a.line.takeAnswer(body)
	case kind == wire.KindChunk && a.fetch != nil:
		in := wire.NewReader(body)
		return transfer.ReadKey(&in) == a.fetch.Key && a.fetch.Receive(p.From, &in, a.Now())
	}
	return true
}

func (a *applicant) Tend() {
	a.RefuseMismatches()
	if err := a.line.tend(); err != nil {
		a.lose(err)
		return
	}
	to := a.Room.Contact(a.line.to.Peer)
	if a.match == 0 {
		a.Resume.Seek(func(c *hello.Contact) bool { return c == to && c.Status.Phase == hello.Gathering })
	}
	distance := roster.Near
	if to != nil && !a.Started() {
		distance = to.Distance(a.Config.MaxLatency)
	}
	switch {
	case distance == roster.Far:
		a.Fail(instep.ErrLatency)
	case a.fetch != nil && a.Now()-a.fetch.Progressed > downloadPatience:
		a.fetch = nil
		a.line.reapply()
	case distance == roster.Near && a.line.applyDue():
		a.line.apply(sequenced.Place{})
	}
}

func (a *applicant) Simulate(int) {
	if answer := a.line.news(); answer != nil {
		a.follow(answer)
	}
	if a.match == 0 {
		a.Resume.Fetch()
	}
	if a.visit != a.line.visit {
		a.fetch = nil
	}
	if a.fetch == nil || a.Failed() {
		return
	}
	a.Want(&a.line.to, a.fetch)
	a.TellLoading(a.fetch)
	if data, arrived := a.fetch.Data(); arrived && a.line.answer.Advice == sequenced.Load {
		a.load(data)
	}
}

// follow does what the sequencer advises.
func (a *applicant) follow(answer *sequenced.Answer) {
	switch answer.Advice {
	case sequenced.Gather:
		a.tellWhoIsThere(answer)
	case sequenced.Wait:
		if answer.Match == a.match {
			a.line.served = a.Now()
		}
	case sequenced.Begin:
		if a.match == 0 {
			a.begin(answer)
		}
	case sequenced.Load:
		a.line.served = a.Now()
		key := transfer.Key{Kind: sequenced.LoadingKind, A: answer.Snapshot}
		if a.fetch == nil || a.fetch.Key != key || a.visit != a.line.visit {
			a.fetch, a.visit = transfer.NewFetch(key, a.Now()), a.line.visit
		}
	case sequenced.Unknown:
		a.line.reapply()
	case sequenced.Refused:
		a.lose(a.line.refusal(answer))
	}
}

func (a *applicant) tellWhoIsThere(answer *sequenced.Answer) {
	if a.match != 0 {
		return
	}
	present := make([]instep.Arrival, len(answer.Arrivals))
	for i, arrival := range answer.Arrivals {
		present[i] = instep.Arrival{Peer: arrival.Peer, Seats: int(arrival.Seats)}
	}
	a.TellGathering(present, int(answer.Missing))
}

// begin takes up a match at its start.
func (a *applicant) begin(answer *sequenced.Answer) {
	opening := a.Resume.Opening()
	a.Resume.Begin(answer.Seed)
	b := book.New(a.Terms, book.Opening{
		Match: answer.Match, Seed: a.Seed(), Resumed: a.Resume.Exists(), Tick: opening.Tick, Held: opening.Held, Claims: opening.Claims,
	})
	participate(a.Client, b, hashcheck.Padding(b.Tick))
}

// load takes up a match from a snapshot. If that is unsound, the download times out.
func (a *applicant) load(data []byte) {
	var loading sequenced.Loading
	var snapshot sequenced.Snapshot
	if sequenced.LoadingCodec.Decode(&loading, data) != nil || sequenced.SnapshotCodec.Decode(&snapshot, loading.Snapshot) != nil {
		return
	}
	b, saved := book.Decode(loading.Book, &a.Terms), a.Game.NewSave()
	if b == nil || a.match != 0 && b.Match != a.match || !snapshot.Sound(b.Tick) || saved.Decode(snapshot.State) != nil {
		return
	}
	a.Reseed(b.Seed)
	a.Load(b.Tick, saved, snapshot.Over)
	participate(a.Client, b, snapshot.Hashes)
}

func (a *applicant) Activity() instep.Phase {
	if a.match != 0 || a.line.answer.Advice == sequenced.Load {
		return instep.PhaseLoading
	}
	return instep.PhaseGathering
}

// Without a match there is nothing to send on each tick, to show or to control.

func (*applicant) Send()                         {}
func (*applicant) Local() []instep.Player        { return nil }
func (*applicant) Alpha() float64                { return 1 }
func (*applicant) Pause()                        {}
func (*applicant) Unpause()                      {}
func (*applicant) Kick(seat instep.Player) error { return errNoSeat(seat) }
