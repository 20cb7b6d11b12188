package p2p

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/p2p/ledger"
	"github.com/instep-netcode/instep/internal/session/hello"
	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/transport"
)

// gatherer is the role of a peer that has no match. It looks for one to join, or
// for the players to start one with. It deals in hellos alone.
type gatherer struct {
	*Peer
}

func (g *gatherer) Tend() {
	g.RefuseMismatches()
	for _, c := range g.Room.Contacts {
		invited := g.playable(c) && c.Status.Tick == 0 && c.Status.Counts(g.Room.Nonce)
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
	if !g.Config.Spectate && g.nameLeader() == g.Self {
		g.lead()
	}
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

// lead starts the match once enough players have named this peer.
func (g *gatherer) lead() {
	g.screenCandidates()
	g.screenSeats()
	contacts, start := g.Room.Founders(g.Self, g.Config.Local, g.Config.MaxLatency, g.Now())
	if start && !g.Failed() {
		g.start(g.Room.Nonce, cmp.Or(g.Config.Seed, g.drawSeed()), g.Secret.Pass(g.Room.Nonce), g.deal(contacts))
	}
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
	for i, seats := range make(roster.Claims, g.Config.MaxPlayers).Deal(requests, 0) {
		founders[i].Seats, founders[i].Named = uint8(len(seats)), roster.SeatsOf(seats)
	}
	return founders
}

// screenSeats turns away those who name seats that go to another. That may be this peer.
func (g *gatherer) screenSeats() {
	candidates := slices.DeleteFunc(slices.Clone(g.Room.Contacts), func(c *hello.Contact) bool { return !c.Candidate(g.Now()) })
	for _, a := range g.deal(candidates) {
		switch c := g.Room.Contact(a.Peer); {
		case a.Seats > 0:
		case a.Peer == g.Self && g.Hello.Named != 0:
			g.Fail(instep.ErrSeatTaken)
		case c != nil && c.Status.Named != 0:
			g.Refuse(c, roster.SeatTaken)
		}
	}
}

// screenCandidates turns away those who could not be admitted to any match.
func (g *gatherer) screenCandidates() {
	badges := []roster.Badge{g.Hello.Badge}
	for _, c := range g.Room.Contacts {
		if !c.Candidate(g.Now()) {
			continue
		}
		application := roster.Application{Distance: c.Distance(g.Config.MaxLatency)}
		if slices.Contains(badges, c.Status.Badge) {
			application.Twin = roster.LivingTwin
		}
		if action, why := application.Answer(); action == roster.Refuse {
			g.Refuse(c, why)
		}
		badges = append(badges, c.Status.Badge)
	}
}

// drawSeed returns the seed of a match that was given none. Unlike a nonce it
// owes nothing to the token, so a match in virtual time repeats.
func (g *gatherer) drawSeed() uint64 {
	epoch := binary.LittleEndian.AppendUint64(nil, uint64(g.Epoch.UnixNano()))
	return max(xxh3.HashSeed(epoch, uint64(g.Self)), 1)
}

// startWith starts the match that a leader has put this peer in. That takes the
// match's pass, without which this peer could admit nobody.
func (g *gatherer) startWith(leader *hello.Status) bool {
	if leader.Pass == 0 {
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
	return slices.ContainsFunc(founders, isMe) && g.start(leader.Match, leader.Seed, leader.Pass, founders)
}

// start makes this peer a member of a new match, unless the founders do not fit in it.
func (g *gatherer) start(id wire.Nonce, seed uint64, pass roster.Pass, founders []ledger.Applicant) bool {
	founded := ledger.Found(g.rules, founders)
	if founded == nil {
		return false
	}
	m := unknownMatch(g.Peer)
	m.id, m.pass, m.ledger = id, pass, founded
	g.Reseed(seed)
	takeSeats(m, 0)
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
}

func (g *gatherer) Leave(why error) { g.SayGoodbye(why, g.Room.Contacts...) }

// Without a match there is nothing to receive, run, send, show or control.

func (*gatherer) Handle(transport.Packet) bool  { return false }
func (*gatherer) Simulate(int)                  {}
func (*gatherer) Send()                         {}
func (*gatherer) Activity() instep.Phase        { return instep.PhaseGathering }
func (*gatherer) Measure(*instep.Stats)         {}
func (*gatherer) Awaited() transport.Peer       { return 0 }
func (*gatherer) Local() []instep.Player        { return nil }
func (*gatherer) Alpha() float64                { return 1 }
func (*gatherer) Pause()                        {}
func (*gatherer) Unpause()                      {}
func (*gatherer) Kick(seat instep.Player) error { return errNoSeat(seat) }
