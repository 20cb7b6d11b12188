package p2p

import (
	"slices"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/budget"
	"github.com/instep-netcode/instep/internal/p2p/ledger"
	"github.com/instep-netcode/instep/internal/p2p/vote"
	"github.com/instep-netcode/instep/transport"
)

// mesh is a member's links to all the other members.
type mesh struct {
	*match
	own    *ledger.Track
	links  []*link // ascending by member ID
	router router
}

// newMesh links a member to the others, which are known to have confirmed the ticks below stable.
func newMesh(of *match, own *ledger.Track, stable instep.Tick) *mesh {
	m := &mesh{match: of, own: own}
	m.router = router{driver: of.Driver, mesh: m}
	for _, t := range of.ledger.Tracks {
		if t != own {
			m.addLink(t, stable)
		}
	}
	return m
}

// addLink starts to exchange streams with a member that is known to have confirmed a tick.
func (m *mesh) addLink(t *ledger.Track, confirmed instep.Tick) {
	now := m.Now()
	l := &link{track: t, since: now, heard: now, heardDirectly: now, confirmed: max(confirmed, t.Admitted)}
	l.address = address{Address: m.AddressOf(t.Peer, t.Nonce), link: l}
	l.ID, l.timing.Answered, l.sender.Acked = t.ID, now, m.own.Read()
	l.delivery.newsAt = now
	if t.From >= confirmed {
		l.expect(now)
	}
	m.links = append(m.links, l)
}

func (m *mesh) removeLink(t *ledger.Track) {
	m.links = slices.DeleteFunc(m.links, func(l *link) bool { return l.track == t })
}

// dropReturned freezes a member that is coming back under another nonce. If the
// match has waited for it, its seats are not left in between.
func (m *mesh) dropReturned(l *link) {
	cause := vote.Silence
	if m.waiting() {
		cause = vote.Replaced
	}
	l.FreezeFor(cause)
}

// linkTo returns the link to a peer, or nil if it is no member.
func (m *mesh) linkTo(peer transport.Peer) *link {
	for _, l := range m.links {
		if l.Peer == peer {
			return l
		}
	}
	return nil
}

// lookUp returns the address of a peer that this member listens to.
func (m *mesh) lookUp(peer transport.Peer) (address, bool) {
	if l := m.linkTo(peer); l != nil && !l.frozen() {
		return l.address, true
	}
	acquaintance, known := m.Acquaintance(peer)
	return address{Address: acquaintance}, known
}

// route sends a sealed packet, by a detour too if the direct link is down.
func (m *mesh) route(to *address, purpose budget.Purpose, packet []byte) {
	m.PostSealed(to.Peer, purpose, packet)
	if to.link != nil && !m.router.table.Calm(m.Now()) {
		m.router.detour(to.link, purpose, packet)
	}
}

// troublePace returns the time, at least least, between two packets to a member that
// tell of trouble. They go to every member, so in a large match they must be rare.
func (m *mesh) troublePace(to *link, least time.Duration) time.Duration {
	switch {
	case to.arriving():
		least = max(least, 2*arrivingPace)
	case m.Budget.Path(to.Peer).Silent():
		least = max(least, 2*silentPace)
	}
	return max(least, 11*time.Millisecond*time.Duration(len(m.links)))
}

// steady reports whether no member is in doubt.
func (m *mesh) steady() bool {
	return !slices.ContainsFunc(m.links, func(l *link) bool { return l.Stance != vote.Heard && !l.track.Stream.Closed() })
}

// inTouch reports whether packets still go to a member. One whose stream is
// closed gets them while it sends any, as it may wait to see this one finish.
func (m *mesh) inTouch(l *link) bool {
	return l.counted() || !l.frozen() && m.Now()-l.heard < time.Second && !m.finish.silent(m.Now())
}

// stable returns the tick below which every member that counts has confirmed
// all. No vote can undo those ticks.
func (m *mesh) stable() instep.Tick {
	const maxBehind = 1024 // a member whose inputs came this far is no further back, whatever it reports
	tick := m.ledger.Confirmed()
	for _, l := range m.links {
		if l.counted() {
			tick = min(tick, l.confirmed)
		}
	}
	return max(tick, m.ledger.Confirmed()-maxBehind)
}
