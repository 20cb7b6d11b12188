package sequencer

import (
	"cmp"
	"slices"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/sequenced"
	"github.com/instep-netcode/instep/internal/sequenced/book"
	"github.com/instep-netcode/instep/internal/session"
	"github.com/instep-netcode/instep/internal/session/hello"
	"github.com/instep-netcode/instep/internal/session/roster"
)

const (
	// beaconEvery is the pace at which other sequencers are told of the match.
	beaconEvery = 200 * time.Millisecond
	// yieldAfter is how long another sequencer must have had more of the players for this one to give way.
	yieldAfter = time.Second
	// A match whose state no player can be heard to have is given up after lostAfter. If
	// one that has it is still in the room, that is after awayAfter, or in a pause after pausedAfter.
	lostAfter, awayAfter, pausedAfter = 5 * time.Second, 2 * time.Minute, time.Hour
	// closeAfter is the longest that the clients may take over the last verdict, and then over the log's end.
	closeAfter = 15 * time.Second
	// lingerFor is how long a silent client is waited for then.
	lingerFor = 2 * time.Second
)

// warden drops the members that are gone, and ends the run when its time has come.
type warden struct {
	*run
	deaf bool // no member is heard, so the fault may be here, and the match stands still

	excusedUntil time.Duration // nobody times out before
	quietUntil   time.Duration // nobody is said to be silent before
	heldAt       time.Duration // when a member was last heard that has the state
	beaconDue    time.Duration
	leadAt       time.Duration // when no other sequencer last had more of the players
	stage        book.Stage
	stageAt      time.Duration
}

func (w *warden) init() { w.heldAt, w.leadAt, w.stageAt = w.now(), w.now(), w.now() }

func (w *warden) tend() {
	w.watch()
	w.pauser.tend()
	if w.stage != w.book.Stage {
		w.stage, w.stageAt = w.book.Stage, w.now()
	}
	switch {
	case w.stage == book.Closed:
		if !w.awaits(func(g *guest) bool { return g.complete }) {
			w.standBy()
		}
	case w.stage == book.Ending:
		w.station.Hello.Phase = hello.Ending
		recording := w.scribe != nil && w.scribe.wants() && len(w.players) > 0 && w.now()-w.stageAt < closeAfter
		if !recording && !w.awaits(func(g *guest) bool { return g.done }) {
			w.write(book.Event{Kind: book.Close})
			w.end(Finished)
		}
	case w.outranked():
		w.end(Superseded)
		w.standBy()
	case len(w.players) == 0 || w.stateLost():
		w.end(Abandoned)
		w.standBy()
	}
}

// awaits reports whether a guest that is there has yet to do something, and may still.
func (w *warden) awaits(has func(*guest) bool) bool {
	return w.now()-w.stageAt < closeAfter && slices.ContainsFunc(w.door.guests, func(g *guest) bool {
		return !has(g) && w.now()-g.heard < lingerFor && !w.gone(&g.Address)
	})
}

// watch writes who has fallen silent, come back or gone.
func (w *warden) watch() {
	now := w.now()
	w.deaf = !slices.ContainsFunc(w.players, func(p *player) bool { return !p.silent(now) })
	if w.deaf || w.book.Paused {
		w.excusedUntil = now + session.AfterPause
	}
	if w.deaf {
		w.quietUntil = now + session.QuietAfter
	}
	for i := len(w.players) - 1; i >= 0; i-- {
		if event := w.news(w.players[i], &w.book.Members[i]); event.Kind != book.Nothing {
			w.write(event)
		}
	}
}

// news returns the event that a member is due, or Nothing.
func (w *warden) news(p *player, m *book.Member) book.Event {
	now := w.now()
	switch silent := p.silent(now); {
	case w.gone(&session.Address{Peer: m.Peer, Nonce: m.Nonce}) || w.elsewhere(m):
		return book.Event{Kind: book.Leave, Member: m.ID, Why: instep.Quit}
	case p.buffer.faulty:
		if c := w.station.Room.Contact(m.Peer); c != nil && c.Nonce == m.Nonce {
			c.Refuse(roster.Banned)
		}
		return book.Event{Kind: book.Leave, Member: m.ID, Why: instep.Faulty}
	case silent && !m.Silent && now >= w.quietUntil:
		return book.Event{Kind: book.Silence, Member: m.ID}
	case !silent && m.Silent && p.guest != nil:
		return book.Event{Kind: book.Return, Member: m.ID}
	case now-p.heard >= m.Timeout && now >= w.excusedUntil:
		return book.Event{Kind: book.Leave, Member: m.ID, Why: instep.TimedOut}
	}
	return book.Event{Kind: book.Nothing}
}

// elsewhere reports whether a member has taken up another match, as when two sequencers start one at once.
func (w *warden) elsewhere(m *book.Member) bool {
	c := w.station.Room.Contact(m.Peer)
	return c != nil && c.Nonce == m.Nonce && c.Status.Match != 0 && uint64(c.Status.Match) != w.book.Match && c.Heard > w.began
}

// outranked tells the other sequencers of the match, and reports whether this one should leave it
// to one of them. Whatever they say, it stays while it hears more members than it has lost.
func (w *warden) outranked() bool {
	heard := 0
	for _, p := range w.players {
		if p.holds() && !p.silent(w.now()) {
			heard++
		}
	}
	own := sequenced.Beacon{Match: w.book.Match, Heard: uint16(heard), Firm: int64(heard) > w.book.Lost+int64(len(w.players)-heard)}
	if w.now() >= w.beaconDue && len(w.junction.rivals) > 0 {
		w.beaconDue = w.now() + beaconEvery
		w.junction.signal(own, w.station.Buf)
	}
	other := w.junction.strongest(w.book.Match)
	order := cmp.Or(other.beacon.Compare(own), cmp.Compare(w.station.Self, other.peer))
	if other.peer == 0 || order < 0 || own.Firm {
		w.leadAt = w.now()
	}
	return w.now()-w.leadAt >= yieldAfter
}

// stateLost reports whether no member has been heard to have the state for too long.
func (w *warden) stateLost() bool {
	patience := lostAfter
	for i, p := range w.players {
		m := &w.book.Members[i]
		if p.holds() && !p.silent(w.now()) {
			w.heldAt = w.now()
			return false
		}
		if c := w.station.Room.Contact(m.Peer); p.holds() && c != nil && c.Present && !w.door.succeeded(p, m) {
			patience = awayAfter
		}
	}
	hasOwn := func(g *guest) bool { return g.advice == sequenced.Wait && g.Place.Held && g.Place.Seated }
	switch {
	case slices.ContainsFunc(w.door.guests, hasOwn): // from the other side of a split; the match can be taken over from it
		patience = lostAfter
	case patience == awayAfter && w.book.Paused:
		patience = pausedAfter
	}
	return w.now()-w.heldAt > patience
}
