package p2p

import (
	"cmp"
	"slices"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/p2p/ledger"
	"github.com/instep-netcode/instep/internal/session"
	"github.com/instep-netcode/instep/internal/session/hello"
	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/transport"
)

// gatherer is the role of a peer that has no match. It looks for one to join, or
// for the players to start one with.
type gatherer struct {
	*Peer
}

func (g *gatherer) Tend() {
	g.RefuseMismatches()
	for _, c := range g.Room.Contacts {
		invited := g.playable(c) && c.Status.Tick == g.Resume.Name().Tick && c.Status.Counts(g.Room.Nonce)
		if invited && g.startWith(&c.Status) {
			return
		}
	}
	if c := g.chooseFeeder(0, g.playable); c != nil {
		follow(unknownMatch(g.Peer), c)
		return
	}
	if err := g.obstacle(); err != nil {
		g.Fail(err)
		return
	}
	if !g.Config.Spectate {
		settled := g.Resume.Seek(func(c *hello.Contact) bool { return c.Gathers(g.Now()) })
		if g.nameLeader() == g.Self && settled && g.lead() {
			return
		}
	}
	g.tellWhoIsThere()
}

// tellWhoIsThere tells the game's loop of those who wait to play.
func (g *gatherer) tellWhoIsThere() {
	var present []instep.Arrival
	missing := g.Config.Players - g.Config.Local
	if !g.Config.Spectate {
		present = append(present, instep.Arrival{Peer: g.Self, Seats: g.Config.Local})
	}
	for _, c := range g.Room.Contacts {
		if c.Gathers(g.Now()) {
			present = append(present, instep.Arrival{Peer: c.Peer, Seats: int(c.Status.Seats)})
			missing -= int(c.Status.Seats)
		}
	}
	slices.SortFunc(present, func(a, b instep.Arrival) int { return cmp.Compare(a.Peer, b.Peer) })
	g.TellGathering(present, max(missing, 0))
}

// nameLeader decides whom this peer will start with, and has its hellos say so.
func (g *gatherer) nameLeader() transport.Peer {
	self := g.Self
	if g.Config.JoinOnly {
		self = 0
	}
	leader := g.Room.Leader(self, g.Now())
	if c := g.Room.Contact(leader); c != nil && !g.closeEnough(c) {
		leader = 0
	}
	if leader != g.Hello.Leader {
		g.Hello.Leader = leader
		g.Room.GreetSoon()
	}
	return leader
}

// lead starts the match once enough players have named this peer, and all hold the
// same saved game or none. It reports whether the gathering is over.
func (g *gatherer) lead() bool {
	if g.screenCandidates() {
		return false
	}
	g.screenSeats()
	if g.Failed() {
		return true
	}
	contacts, start := g.Room.Founders(g.Self, g.Config.Local, g.Config.MaxLatency, g.Now())
	fetching := func(c *hello.Contact) bool { return c.Gathers(g.Now()) && c.Status.Save != g.Resume.Name() }
	if !start || slices.ContainsFunc(g.Room.Contacts, fetching) {
		return false
	}
	own := hello.Status{Match: g.Room.Nonce, Seed: cmp.Or(g.Config.Seed, g.DrawSeed(0)), Pass: g.Secret.Pass(g.Room.Nonce)}
	own.Doubt = g.Room.Doubt(g.Self, g.Now())
	if g.Resume.Exists() {
		own.Doubt |= hello.FromSave
	}
	return g.start(&own, g.deal(contacts))
}

// deal returns this peer and some contacts in Peer order, each named with the seats
// that it would start in. One that does not fit has none.
func (g *gatherer) deal(contacts []*hello.Contact) []ledger.Applicant {
	founders := []ledger.Applicant{g.applicant()}
	for _, c := range contacts {
		identity := roster.Identity{Peer: c.Peer, Nonce: c.Nonce, Badge: c.Status.Badge}
		founders = append(founders, ledger.Applicant{Identity: identity, Seats: c.Status.Seats, Named: c.Status.Named})
	}
	slices.SortFunc(founders, func(a, b ledger.Applicant) int { return cmp.Compare(a.Peer, b.Peer) })
	requests := make([]roster.Request, len(founders))
	for i, a := range founders {
		requests[i] = a.Request()
	}
	opening := g.Resume.Opening()
	for i, seats := range opening.Claims.Deal(requests, opening.Tick) {
		founders[i].Seats, founders[i].Named = uint8(len(seats)), roster.SeatsOf(seats)
	}
	return founders
}

// screenSeats turns away those who name seats that go to another, or whom a saved
// game has no seats for. That may be this peer.
func (g *gatherer) screenSeats() {
	candidates := slices.DeleteFunc(slices.Clone(g.Room.Contacts), func(c *hello.Contact) bool { return !c.Candidate(g.Now()) })
	for _, a := range g.deal(candidates) {
		switch c := g.Room.Contact(a.Peer); {
		case a.Seats > 0:
		case a.Peer == g.Self && (g.Hello.Named != 0 || g.Resume.Exists()):
			g.Fail(instep.ErrSeatTaken)
		case c != nil && (c.Status.Named != 0 || g.Resume.Exists()):
			g.Refuse(c, roster.SeatTaken)
		}
	}
}

// screenCandidates turns away those who could not be admitted to any match. It reports
// whether it has to wait, to learn if a token's earlier holder is still there.
func (g *gatherer) screenCandidates() (waits bool) {
	var earlier []*hello.Contact
	for _, c := range g.Room.Contacts {
		if !c.Candidate(g.Now()) {
			continue
		}
		application := roster.Application{Distance: c.Distance(g.Config.MaxLatency), Twin: g.judgeTwin(c, earlier)}
		if action, why := application.Answer(); action == roster.Refuse {
			g.Refuse(c, why)
		} else if application.Twin == roster.HeardTwin {
			waits = true
		}
		earlier = append(earlier, c)
	}
	return waits
}

// judgeTwin says whether this peer or an earlier candidate has a contact's token. One
// that has not spoken since the contact came may be the same player, before a restart.
func (g *gatherer) judgeTwin(c *hello.Contact, earlier []*hello.Contact) roster.Twin {
	at := slices.IndexFunc(earlier, func(other *hello.Contact) bool { return other.Status.Badge == c.Status.Badge })
	switch {
	case c.Status.Badge == g.Hello.Badge || at >= 0 && earlier[at].Heard > c.Since+session.QuietAfter:
		return roster.LivingTwin
	case at >= 0:
		return roster.HeardTwin
	}
	return roster.NoTwin
}

// startWith starts the match that a leader has put this peer in. That takes the
// match's pass, without which this peer could admit nobody.
func (g *gatherer) startWith(leader *hello.Status) bool {
	if leader.Pass == 0 || leader.Save.Sum != g.Resume.Name().Sum {
		return false
	}
	var founders []ledger.Applicant
	for _, m := range leader.Members {
		founders = append(founders, ledger.Applicant{Identity: m.Identity, Seats: uint8(m.Seats.Len()), Named: m.Seats})
	}
	me := g.applicant()
	isMe := func(a ledger.Applicant) bool {
		return a.Identity == me.Identity && a.Seats == me.Seats && (me.Named == 0 || a.Named == me.Named)
	}
	return slices.ContainsFunc(founders, isMe) && g.start(leader, founders)
}

// start makes this peer a member of its leader's new match, unless the founders do not fit in it.
func (g *gatherer) start(leader *hello.Status, founders []ledger.Applicant) bool {
	opening := g.Resume.Opening()
	founded := ledger.Found(g.rules, ledger.Opening{Tick: opening.Tick, Held: roster.SeatsOf(opening.Held), Claims: opening.Claims, Doubt: leader.Doubt}, founders)
	if founded == nil {
		return false
	}
	m := unknownMatch(g.Peer)
	m.id, m.pass, m.ledger = leader.Match, leader.Pass, founded
	g.Resume.Begin(leader.Seed)
	takeSeats(m, opening.Tick)
	return true
}

func (g *gatherer) OwesHello(c *hello.Contact) bool {
	if c.Watches() {
		return g.owesHello(c, hello.Idle)
	}
	return g.owesHello(c, hello.Seeking)
}

func (g *gatherer) Describe(*hello.Contact) {
	g.Hello.Phase, g.Hello.Match, g.Hello.Pass, g.Hello.Members = hello.Gathering, 0, 0, nil
	g.Hello.Save = g.Resume.Name()
}

func (g *gatherer) Leave(why error) { g.SayGoodbye(why, g.Room.Contacts...) }

// All that travels besides hellos is a saved game.

func (g *gatherer) Handle(p transport.Packet) bool { return g.Resume.Handle(p) }
func (g *gatherer) Simulate(int)                   { g.Resume.Fetch() }

// Without a match there is nothing to send, show or control.

func (*gatherer) Send()                         {}
func (*gatherer) Activity() instep.Phase        { return instep.PhaseGathering }
func (*gatherer) Measure(*instep.Stats)         {}
func (*gatherer) Awaited() transport.Peer       { return 0 }
func (*gatherer) Local() []instep.Player        { return nil }
func (*gatherer) Alpha() float64                { return 1 }
func (*gatherer) Pause()                        {}
func (*gatherer) Unpause()                      {}
func (*gatherer) Kick(seat instep.Player) error { return errNoSeat(seat) }
