package host

import (
	"cmp"
	"slices"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/hosted"
	"github.com/instep-netcode/instep/internal/hosted/snapshot"
	"github.com/instep-netcode/instep/internal/link/budget"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/session"
	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/internal/session/terms"
	"github.com/instep-netcode/instep/transport"
)

const (
	// maxBacklog is the bytes of news that a client may leave unacknowledged.
	maxBacklog = 1 << 20
	// maxLoad is the longest that the start or the end of a match waits for a download.
	maxLoad = time.Minute
)

// match is who is in a host's match, and how it stands.
type match struct {
	*hosted.Peer
	table   table
	guests  []*guest                        // ascending by Peer
	retired map[transport.Peer]wire.Nonce   // the nonce under which each client was last dropped
	awaited map[roster.Badge]transport.Peer // the interrupted peers that new processes are replacing
	banned  roster.Bans
	pool    snapshot.Pool // the memory of the snapshots that are under way

	wanted     terms.Live // those that hold after the next tick
	begun      bool       // the first seats are given out, and ticks run once their holders have loaded
	status     hosted.Status
	statusAt   time.Duration
	spareUntil time.Duration // nobody times out before, as the match has been paused
	newStatus  bool          // the clients have yet to be told of it
	bye        hosted.Bye    // the message that is being sent, kept to save an allocation
}

func newMatch(peer *hosted.Peer) *match {
	return &match{Peer: peer, table: newTable(peer), pool: snapshot.NewPool(peer.Header().State), retired: map[transport.Peer]wire.Nonce{}, awaited: map[roster.Badge]transport.Peer{}}
}

func (m *match) setStatus(status hosted.Status) {
	m.status, m.statusAt, m.newStatus = status, m.Now(), true
}

// allHave reports whether every client has the snapshot of a tick, or has had
// Timeout to fetch it. One that is still fetching gets up to maxLoad for it.
func (m *match) allHave(tick instep.Tick) bool {
	waited := m.Now() - m.statusAt
	awaited := func(g *guest) bool {
		fetching := waited < maxLoad && m.Now()-g.wantedAt < session.InterruptAfter
		return g.snapshots.Acked() < tick && (waited < m.Config.Timeout || fetching)
	}
	return !slices.ContainsFunc(m.guests, awaited)
}

func byPeer(g *guest, peer transport.Peer) int { return cmp.Compare(g.Peer, peer) }

// guest returns the client that a peer is, or nil.
func (m *match) guest(peer transport.Peer) *guest {
	if i, found := slices.BinarySearchFunc(m.guests, peer, byPeer); found {
		return m.guests[i]
	}
	return nil
}

// add makes a peer a client, and gives it its seats.
func (m *match) add(g *guest) {
	at, _ := slices.BinarySearchFunc(m.guests, g.Peer, byPeer)
	m.guests = slices.Insert(m.guests, at, g)
	m.table.seatGuest(g)
}

// callRoll drops the clients that have gone, and tells the game's loop of those that are silent.
func (m *match) callRoll() {
	if m.status == hosted.Paused {
		m.spareUntil = m.Now() + session.AfterPause
	}
	for _, g := range slices.Backward(m.guests) {
		silence, c := m.Now()-g.heard, m.Room.Contact(g.Peer)
		movedOn := c != nil && c.Nonce != 0 && c.Nonce != g.Nonce
		timedOut := silence >= m.Config.Timeout && (m.Now() >= m.spareUntil || g.watches())
		g.missed = m.Interrupted(g.Peer) || g.watches() || m.status != hosted.Running || g.buffer.stream.Closed()
		switch quit := g.buffer.stream.Closed(); {
		case quit && (m.status != hosted.Running || g.watches() || timedOut):
			m.drop(g, instep.Quit)
		case quit: // its last inputs are being played
		case timedOut || g.news.Len()-g.sender.Acked > maxBacklog || movedOn:
			m.drop(g, instep.TimedOut)
		case m.replaces(g):
		case !g.watches() && m.status != hosted.Over:
			m.TellSilence(g.Peer, g.seats, silence >= session.InterruptAfter, max(m.Config.Timeout-silence, 0))
		}
	}
}

// replaces reports whether a client is a new process of a peer that the game's loop
// waits for. Once it has loaded the match, that peer is told of as back.
func (m *match) replaces(g *guest) bool {
	if len(m.awaited) == 0 {
		return false
	}
	old, awaited := m.awaited[g.who.Badge]
	if awaited && g.snapshots.Acked() >= 0 {
		m.TellSilence(old, g.seats, false, 0)
		delete(m.awaited, g.who.Badge)
	}
	return awaited
}

// stopAwaiting is for when ticks run again. Those who are not back by now are Left.
func (m *match) stopAwaiting() {
	if len(m.awaited) == 0 {
		return
	}
	for _, g := range m.guests {
		if old, awaited := m.awaited[g.who.Badge]; awaited {
			m.TellSilence(old, g.seats, false, 0)
		}
	}
	for _, peer := range m.awaited {
		m.ForgetSilence(peer)
	}
	clear(m.awaited)
}

// drop removes a client. Its seats are Leaving on the next tick. A backward walk
// over the guests may drop the one that it is at.
func (m *match) drop(g *guest, why instep.LeaveReason) {
	m.Config.Logger.Info("a client leaves", "peer", g.Peer, "reason", why)
	m.guests = slices.DeleteFunc(m.guests, func(other *guest) bool { return other == g })
	m.retired[g.Peer] = g.Nonce
	switch paused := m.status == hosted.Paused; {
	case !m.Interrupted(g.Peer):
	case why == instep.TimedOut && (g.joined || paused): // it may be replaced before another tick runs
		m.awaited[g.who.Badge] = g.Peer
	case !g.joined || paused && why == instep.Quit: // no Left will come, or not while the game's loop waits for it
		m.TellSilence(g.Peer, g.seats, false, 0)
	default:
		m.ForgetSilence(g.Peer)
	}
	m.table.vacate(g, why)
	g.snapshots.Close()

	var bye hosted.Bye
	if why == instep.Kicked || why == instep.Faulty {
		bye.Refusal = roster.Banned
		m.banned.Add(g.who)
		if c := m.Room.Contact(g.Peer); c != nil {
			c.Refuse(roster.Banned)
		}
	}
	if why != instep.Quit {
		m.dismiss(&g.Address, bye, session.Goodbyes)
	}
}

// dismiss tells a peer that it is not in the match.
func (m *match) dismiss(to *session.Address, bye hosted.Bye, copies int) {
	m.bye = bye
	for range copies {
		m.PostSealed(to.Peer, budget.Vote, wire.Pack(m.Buf, wire.KindBye, to.Out, hosted.ByeCodec, &m.bye))
	}
}
