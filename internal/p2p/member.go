package p2p

import (
	"slices"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/stream"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/p2p/ledger"
	"github.com/instep-netcode/instep/internal/session"
	"github.com/instep-netcode/instep/internal/session/hashcheck"
	"github.com/instep-netcode/instep/internal/session/hello"
	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/internal/sim"
	"github.com/instep-netcode/instep/transport"
)

// member is the role of a peer that holds seats. Its parts each do one job over
// its mesh of links to the other members.
type member struct {
	*mesh
	local []instep.Player // a copy for the game's loop, which may reorder it

	author   author   // writes this member's stream
	courier  courier  // sends that stream, and receives those of the others
	pacer    pacer    // steers the clock and the input delay
	voter    voter    // notices silence, and votes on it
	pauser   pauser   // pauses the match
	feeder   feeder   // serves followers
	splitter splitter // finds the other side of a split

	window     int         // how many ticks may run on guesses at the present speed
	directedBy instep.Tick // this member's notes on the live terms are all confirmed by this tick
}

var (
	_ session.Rows     = (*member)(nil)
	_ session.Director = (*member)(nil)
	_ session.Seater   = (*member)(nil)
	_ session.Guesser  = (*ledger.Ledger)(nil)
)

// takeSeats makes a peer the member that its ledger has it as. The other members
// are known to have confirmed the ticks below stable.
func takeSeats(of *match, stable instep.Tick) *member {
	own := of.ownTrack()
	own.Stream = stream.New(stream.Position{Tick: own.From}, own.From)
	d, links := of.Driver, newMesh(of, own, stable)

	m := &member{mesh: links, local: own.Seats.Players()}
	m.author = author{driver: d, match: of, own: own, writer: stream.NewWriter(&own.Stream)}
	m.pacer = pacer{driver: d, match: of, mesh: links}
	m.courier = courier{driver: d, match: of, mesh: links, author: &m.author, steering: &m.pacer.steering}
	m.voter = voter{driver: d, match: of, mesh: links}
	m.pauser = pauser{driver: d, match: of, mesh: links, author: &m.author}
	m.feeder = feeder{driver: d, match: of, mesh: links, author: &m.author, pauser: &m.pauser}
	m.splitter = splitter{driver: d, match: of, mesh: links, seatedAt: of.Now(), caughtUpAt: of.Now()}

	m.fitSpeed()
	m.Become(m)
	m.Room.GreetSoon()
	m.Config.Logger.Info("seated", "peer", m.Self, "players", own.Players, "from", own.From)
	return m
}

func (m *member) Handle(p transport.Packet) bool { return m.dispatch(p.From, p.Data, true) }

// dispatch takes a packet that came directly, or through a relay.
func (m *member) dispatch(peer transport.Peer, packet []byte, direct bool) bool {
	kind := wire.KindOf(packet)
	if kind == wire.KindInputs {
		l := m.linkTo(peer)
		return l != nil && m.courier.take(l, packet, direct)
	}

	from, known := m.lookUp(peer)
	body, sound := wire.Open(packet, from.In)
	if !known || !sound {
		return false
	}
	if from.link != nil {
		from.link.hear(m.Now(), direct)
	}
	switch kind {
	case wire.KindFollow:
		return m.feeder.takeRequest(&from, body)
	case wire.KindWant:
		return m.feeder.takeWant(from, body)
	case wire.KindChunk:
		return m.referee.takeChunk(peer, body)
	case wire.KindBallot:
		return from.link != nil && m.voter.takeBallot(from.link, body)
	case wire.KindHold:
		return from.link != nil && m.pauser.take(from.link, body)
	case wire.KindForward:
		return from.link != nil && m.voter.takeForward(from.link, body)
	case wire.KindRoutes:
		return from.link != nil && m.router.takeNotices(body)
	case wire.KindRelay:
		return from.link != nil && direct && m.router.takeRelay(body, m.dispatch)
	}
	return false
}

func (m *member) Tend() {
	if !m.ending() {
		m.RefuseMismatches()
	}
	m.voter.callRoll()
	m.pauser.tend()
	m.router.gossip()
	m.voter.castBallot()
	m.pacer.followDelay()
	m.feeder.tend()
	m.feeder.reopen()
	if side := m.splitter.strongerSide(); side != nil {
		m.yield(side)
	} else if rival := m.splitter.strongerRival(); rival != nil {
		m.yield(rival)
		m.id, m.pass = rival.Status.Match, 0
	}
}

// yield leaves this side of a split, or this match, to join another as a latecomer.
func (m *member) yield(to *hello.Contact) {
	m.Config.Logger.Info("giving way to the other side of a split", "peer", to.Peer)
	m.closeStream(wire.Lost)
	m.hideMatch()
	m.Renew()
	m.hold, m.stopAt = hold{}, roster.Never
	follow(m.match, to)
}

func (m *member) Simulate(due int) {
	if !m.Shown() && !m.start() {
		return
	}
	m.tellUnpause()
	if m.hold.on() {
		m.pauser.stop()
	}
	m.referee.tend(m)
	m.runDue(m, session.Guessing{MaxPrediction: m.window, From: m.ledger}, due, m.pacer.pace)
	if m.concluding() {
		m.conclude()
	}
}

// start shows a new match once its founder has timed its links, and reports
// whether it has. That starts the founders together, and with the right delay. One
// that hangs is not waited for long, as the game's loop can only then act on it.
func (m *member) start() bool {
	const hangsAfter = 3 * time.Second
	untimed := func(l *link) bool { return l.counted() && !l.timing.Measured() && m.Now()-l.heard < hangsAfter }
	if slices.ContainsFunc(m.links, untimed) {
		return false
	}
	m.pacer.resetDelay()
	m.showMatch(m.local)
	return true
}

// Sample writes this member's stream as far ahead of a tick as the input delay
// says. In the epilogue the game is not asked, and the stream just runs ahead.
func (m *member) Sample(tick instep.Tick) {
	if tick >= m.Timeline.Over() {
		m.author.repeatBelow(tick + hashcheck.Window/2)
		return
	}
	m.author.sampleThrough(tick + instep.Tick(m.pacer.delay.Ticks))
}

func (m *member) Announce(tick instep.Tick) {
	for _, c := range m.ledger.Changes {
		m.tellChange(c, tick)
		switch {
		case c.Kind == ledger.Admitted:
			m.addLink(c.Track, tick+1)
		case c.Kind == ledger.Switched:
			m.fitSpeed()
		case c.Kind != ledger.Removed:
		case c.Track != m.own:
			m.removeLink(c.Track)
		case c.Why == instep.Kicked:
			m.Fail(instep.ErrKicked)
		default:
			m.Fail(sim.ErrUndecodable)
		}
	}
}

func (m *member) Review(tick instep.Tick, hash uint64) {
	if m.pausesAfter(tick) {
		m.pauser.begin()
	}
	if digest, complete := m.recordHash(tick, hash); complete && tick >= m.own.From {
		m.author.addDigest(digest)
	}
	if m.ledger.Check.Due() {
		m.referee.judge(m, m.feeder.hasSpectators())
	}
	if m.referee.repairing() {
		m.feeder.library.outdate()
		m.referee.offerState()
	} else if m.ledger.Shares {
		m.feeder.takeSharedSnapshot()
	}
}

func (m *member) Send() {
	m.courier.send()
	m.feeder.feed()
}

// conclude closes this member's stream, and ends the match once nobody needs this peer.
func (m *member) conclude() {
	const followerLinger = 2 * time.Second // the longest that the end waits for spectators
	f, now := &m.finish, m.Now()
	if !f.closed {
		f.closed, f.closedAt = true, now
		m.own.Stream.Close(wire.Quit)
	}
	if slices.ContainsFunc(m.links, m.unfinished) || now-f.closedAt < followerLinger && m.feeder.needed() {
		return
	}
	f.done, f.doneAt = true, now
	m.closeStream(wire.Quit)
	m.tellOutcome()
}

// unfinished reports whether a member may still need this one to end the match. Nobody is
// voted out any more, so one that has yet to take its seats is not awaited for long. If it
// sees the end first, it gives them up and takes another nonce.
func (m *member) unfinished(l *link) bool {
	if !l.counted() || l.silence(m.Now()) >= m.Config.Timeout {
		return false
	}
	if !l.arriving() {
		return true
	}
	coming := m.Room.Contact(l.Peer).Stays(l.track.Nonce)
	return coming && m.Now()-m.finish.closedAt < m.Config.Timeout
}

// closeStream ends this member's stream, and tells the others as surely as can be
// done without waiting. One that misses it asks the rest.
func (m *member) closeStream(why wire.Ending) {
	m.own.Stream.Close(why)
	for range session.Goodbyes {
		m.courier.sendToAll()
		m.feeder.feedAll()
	}
}

func (m *member) Leave(why error) {
	m.closeStream(wire.Quit)
	m.SayGoodbye(why, m.Room.Contacts...)
}
