package p2p

import (
	"cmp"
	"slices"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/p2p/ledger"
	"github.com/instep-netcode/instep/internal/session"
	"github.com/instep-netcode/instep/internal/session/hello"
	"github.com/instep-netcode/instep/internal/sim/timeline"
	"github.com/instep-netcode/instep/transport"
)

// follower is the role of a peer that is fed a match by a member, its feeder: as
// a spectator, or on its way to a seat. It only ever runs confirmed ticks.
type follower struct {
	*match
	feed     feed
	playback playback // how a spectator is paced
}

var _ session.Rows = (*follower)(nil)

// follow makes a peer follow a match through a member, from a fresh snapshot.
func follow(m *match, feeder *hello.Contact) {
	f := &follower{match: m, feed: feed{driver: m.Driver, match: m, download: download{driver: m.Driver}, heard: m.Now()}}
	f.feed.request.Seats, f.feed.request.Named = m.Hello.Seats, m.Hello.Named
	if !m.Config.Spectate {
		f.feed.request.Secret = m.Secret
	}
	f.feed.turnTo(feeder)
	m.Room.GreetSoon()
	m.Become(f)
}

func (f *follower) Handle(p transport.Packet) bool {
	from, known := f.Acquaintance(p.From)
	body, sound := wire.Open(p.Data, from.In)
	if !known || !sound {
		return false
	}
	switch wire.KindOf(p.Data) {
	case wire.KindFeed:
		return f.feed.take(p.From, body)
	case wire.KindChunk:
		return f.feed.takeChunk(p.From, body) || f.referee.takeChunk(p.From, body)
	}
	return false
}

// Tend keeps the follower supplied with a feeder, and tells that what is needed.
func (f *follower) Tend() {
	f.RefuseMismatches()
	c := f.Room.Contact(f.feed.feeder.Peer)
	if err := f.feed.refusal(c); err != nil {
		f.Fail(err)
		return
	}
	if f.feed.broken(c) && !f.finish.done {
		c = f.nextFeeder()
		if c == nil {
			f.doWithoutFeeder()
			return
		}
		f.feed.turnTo(c)
	}
	f.feed.checkSupply()
	if f.feed.loaded() {
		f.tellSilences(f.feed.silentSeats())
		f.ledger.Trim(f.ledger.Confirmed() - f.Terms.Ticks(keepPast))
	}
	f.feed.request.Ready = !f.Config.Spectate && f.feed.caughtUp() && (f.Started() || f.closeEnough(c))
	if f.feed.askDue() && !f.Failed() && !f.finish.silent(f.Now()) {
		f.feed.ask()
	}
}

// nextFeeder returns a member to turn to, or nil. One that has helped with the
// snapshot comes first, as the download can then go on where it stands.
func (f *follower) nextFeeder() *hello.Contact {
	helps := func(c *hello.Contact) bool {
		return f.couldFeed(c) && f.feed.download.helpedBy(c.Peer, f.Now()) && c.Peer != f.feed.feeder.Peer
	}
	turn := f.feed.request.Attempt
	return cmp.Or(f.chooseFeeder(turn, helps), f.chooseFeeder(turn, f.couldFeed))
}

// couldFeed reports whether a contact has a match that this follower may take up.
func (f *follower) couldFeed(c *hello.Contact) bool {
	lastTicks := f.feed.loaded() && c.Status.Phase == hello.Ending && c.Fresh(f.Now())
	switch {
	case !f.playable(c) && !lastTicks:
		return false
	case !f.Started():
		return true
	case f.Config.Spectate || f.pass == 0: // without a pass, it has given up a match of its own for this one
		return c.Status.Match == f.id
	}
	return f.hasPlayed(c)
}

// doWithoutFeeder waits for one to turn up, but not for ever.
func (f *follower) doWithoutFeeder() {
	// outagePatience is how many timeouts a spectator waits for players who are silent but still in the room.
	const outagePatience = 12
	if f.feed.loaded() {
		f.tellSilences(f.feed.silentSeats())
	}
	waited := f.Now() - f.feed.heard
	hasTicksLeft := f.feed.loaded() && f.Ready() && !f.Halted()
	isPlayer := func(c *hello.Contact) bool {
		return c.Present && c.Status.Seats > 0 && c.Status.Match == f.id && c.Status.Phase < hello.Ending
	}
	switch {
	case !f.Started() && f.obstacle() != nil:
		f.Fail(f.obstacle())
	case !f.Started() && f.feed.download.begun() && waited < f.Config.Timeout: // what has come may yet be of use
	case !f.Started():
		f.gatherAgain()
	case hasTicksLeft || waited < f.Config.Timeout:
	case !f.Config.Spectate:
		f.secede()
	case waited >= outagePatience*f.Config.Timeout || !slices.ContainsFunc(f.Room.Contacts, isPlayer):
		f.Fail(instep.ErrAbandoned)
	}
}

// secede carries the match on alone, from the last state that this peer has.
func (f *follower) secede() {
	f.Config.Logger.Info("the side that this peer gave way to is gone; playing on alone")
	f.Renew()
	f.ledger.Secede(f.applicant())
	f.hold = hold{}
	if f.pass == 0 { // it never had a seat in that match, so this is a new one
		f.id, f.pass, f.ledger.Doubt = f.Room.Nonce, f.Secret.Pass(f.Room.Nonce), hello.Unanswered
	}
	f.referee, f.finish = newReferee(f.match), finish{}
	f.Confirm(f)
	if f.ownTrack() == nil {
		f.Fail(instep.ErrKicked)
		return
	}
	f.sitDown()
}

// sitDown makes this peer the member that the ledger has it as.
func (f *follower) sitDown() {
	m := takeSeats(f.match, min(f.ledger.Confirmed(), f.feed.stable))
	f.showMatch(m.local)
}

func (f *follower) Simulate(due int) {
	if data, arrived := f.feed.download.advance(&f.feed.feeder); arrived {
		f.load(data)
	}
	f.tellUnpause()
	if f.hold.on() && f.feed.stable <= f.ledger.Confirmed() {
		f.tellHold()
	}
	f.referee.tend(f)
	if !f.feed.loaded() {
		return
	}
	f.runDue(f, session.Guessing{}, due, f.pace)
	switch {
	case f.expected():
		f.sitDown()
	case f.concluding():
		f.finish.done, f.finish.doneAt = true, f.Now()
		f.feed.ask()
		f.tellOutcome()
	}
}

// load takes up the match from a snapshot. If that is unsound, the download times out.
func (f *follower) load(data []byte) {
	var snap snapshot
	if snapshotCodec.Decode(&snap, data) != nil || f.Started() && snap.Match != f.id {
		return
	}
	restored, saved := ledger.Restore(f.rules, &snap.Ledger), f.Game.NewSave()
	if restored == nil || saved.Decode(snap.State) != nil {
		return
	}
	f.referee.startOver()
	f.hideMatch()
	f.id, f.ledger, f.finish = snap.Match, restored, finish{}
	f.Reseed(snap.Seed)
	f.SetLive(restored.Live)
	f.Load(restored.Confirmed(), saved, timeline.Endless)
	f.feed.beginStreams()
	f.playback.starving = true
	if f.Config.Spectate {
		f.showMatch(nil)
	}
}

func (f *follower) pace(due int) int {
	if f.Config.Spectate {
		return f.playback.pace(&f.feed, due)
	}
	return f.hurry(due)
}

// expected reports whether this peer has been admitted, and every member is known to expect it.
func (f *follower) expected() bool {
	if f.Config.Spectate || !f.feed.admitted || f.ending() {
		return false
	}
	own := f.ownTrack()
	return own != nil && !own.Stream.Closed() && f.feed.stable >= own.Admitted && f.ledger.Confirmed() <= own.From
}

// Sample does nothing, as a follower gives no input.
func (*follower) Sample(instep.Tick) {}

func (f *follower) Announce(tick instep.Tick) {
	for _, c := range f.ledger.Changes {
		f.tellChange(c, tick)
	}
}

func (f *follower) Review(tick instep.Tick, hash uint64) {
	if f.pausesAfter(tick) {
		f.tellPause()
		f.tellUnpause()
	}
	f.recordHash(tick, hash)
	if f.ledger.Check.Due() {
		f.referee.judge(f, false)
	}
}

// Send does nothing, as a follower's requests go at the pace of Tend.
func (*follower) Send() {}
