package sequencer

import (
	"slices"

	"github.com/instep-netcode/instep/internal/link/transfer"
	"github.com/instep-netcode/instep/internal/sequenced/book"
	"github.com/instep-netcode/instep/internal/session"
	"github.com/instep-netcode/instep/internal/session/hello"
	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/internal/session/terms"
	"github.com/instep-netcode/instep/transport"
)

// savedGame is the saved game that the next match will go on from, if there is one. The
// sequencer fetches it from a player, and its hellos offer it to the others.
type savedGame struct {
	name  hello.Save
	terms terms.Terms
	blob  *transfer.Blob
	start session.Opening

	download download
	source   *applicant // that it is being fetched from
}

func (g *savedGame) offers(key transfer.Key) bool {
	return g.blob != nil && key == session.SavedKey(g.name)
}

func (g *savedGame) forget(s *standby) {
	*g = savedGame{}
	s.station.Hello.Save = g.name
}

// seek has the latest saved game fetched that some players hold. It reports whether all of them have the same.
func (g *savedGame) seek(s *standby, players []*applicant) (settled bool) {
	if data, over := g.download.finish(s.now()); over {
		g.hold(s, data)
		return false
	}
	if g.download.active() {
		return false
	}
	if g.blob != nil && !slices.ContainsFunc(players, func(a *applicant) bool { return a.Save.Game == g.name.Game && a.Terms == g.terms }) {
		g.forget(s)
	}
	for _, a := range players {
		// A player with a save of another match learns of that from the hellos, and gives up.
		if !a.Save.Beats(g.name) || g.blob != nil && a.Save.Game != g.name.Game {
			continue
		}
		if s.config.powersOf(a.Peer)&transport.MayResume == 0 {
			s.turnAway(a, roster.NoResume)
		} else {
			g.source, g.download = a, newDownload(a.Address, session.SavedKey(a.Save), s.config.maxBlob(), s.now())
		}
		return false
	}
	return !slices.ContainsFunc(players, func(a *applicant) bool { return a.Save != g.name && (a.Save.Game == 0 || a.Save.Game == g.name.Game) })
}

// hold takes up what has been fetched, or turns its source away if that is no saved game.
func (g *savedGame) hold(s *standby, data []byte) {
	start, sound := session.OpeningOf(data, g.source.Save, &g.source.Terms)
	if !sound {
		s.turnAway(g.source, roster.NoResume)
		return
	}
	g.name, g.terms, g.blob, g.start = g.source.Save, g.source.Terms, transfer.NewBlob(data), start
	s.station.Hello.Save = g.name
	s.station.Room.GreetSoon()
}

// opening returns how a match on some terms would start.
func (g *savedGame) opening(agreed *terms.Terms) book.Opening {
	if g.blob == nil || g.terms != *agreed {
		return book.Opening{Claims: make(roster.Claims, agreed.MaxPlayers)}
	}
	return book.Opening{Resumed: true, Seed: g.start.Seed, Tick: g.start.Tick, Held: g.start.Held, Claims: g.start.Claims}
}
