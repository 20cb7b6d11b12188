package node

import (
	"maps"
	"math"
	"slices"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/lobby/internal/board"
	"github.com/instep-netcode/instep/lobby/internal/chat"
	"github.com/instep-netcode/instep/transport"
)

const (
	// twinPatience is how long after a newcomer's offer the holder of its token must
	// still be heard, to be taken for alive.
	twinPatience = 3 * time.Second
	// pingEvery is the pace at which pings change on the board.
	pingEvery = 4 * time.Second
)

// consider admits or refuses a follower that has made its offer, unless it must wait
// to see whether another with its token is alive.
func (k *keeper) consider(l *link) {
	n := k.node
	badge := l.offer.Secret.Badge()
	twin := n.Board.WithBadge(badge)
	why := n.Board.Barred(l.peer, badge)
	switch {
	case why != 0 || n.Board.Member(l.peer) != nil:
	case twin == nil && len(n.Board.Members) >= int(n.rules().Members):
		why = board.Full
	case twin == nil:
	case twin.Peer == n.Self || k.heard[twin.Peer] > l.offeredAt+twinPatience:
		why = board.Twin
	case k.silent(twin.Peer) <= silence && n.contacts.reachable(twin.Peer):
		return
	}
	if why == 0 {
		k.admit(l)
		return
	}
	l.refusal = why
	k.unlink(l.contact)
	n.Refused = append(n.Refused, instep.Refused{Peer: l.peer, Err: refusals[why]})
}

func (k *keeper) admit(l *link) {
	n := k.node
	k.edit(func(b *board.Board) {
		m := board.Member{Peer: l.peer, Badge: l.offer.Secret.Badge()}
		if known := b.Member(l.peer); known != nil {
			m = *known
		} else if twin := b.WithBadge(m.Badge); twin != nil {
			m.Place = twin.Place
			b.Expel(board.Out{Peer: twin.Peer, Badge: twin.Badge, Why: board.Twin})
		}
		m.Card, m.Away = l.offer.Card, false
		if m.Ping == 0 {
			m.Ping = k.ping(l)
		}
		b.Put(m)
		if !n.cfg.Host {
			b.Merge(n.rules(), &l.offer.Board, func(peer transport.Peer) bool {
				// The follower may only have missed that a silent member was dropped.
				return n.contacts.reachable(peer) && (!n.contacts.find(peer).dropped || !l.offer.Board.Member(peer).Away)
			})
		}
	})
	l.reader.Has = chat.MarksOf(l.offer.Marks)
	l.offer, l.admitted, l.dropped = nil, true, false
	k.heard[l.peer] = l.heardAwake
}

// silent returns for how long this keeper has not heard a member.
func (k *keeper) silent(peer transport.Peer) time.Duration {
	n := k.node
	if _, known := k.heard[peer]; !known || peer == n.Self {
		k.heard[peer] = n.awake
	}
	return n.awake - k.heard[peer]
}

// ping returns the round trip to a follower, less the time that packets wait for updates.
func (k *keeper) ping(l *link) uint16 {
	const longestWait = 50 * time.Millisecond
	trip := l.trip() - min(k.node.refresh, longestWait)
	return uint16(min(max(trip.Milliseconds(), 1), math.MaxUint16))
}

// callRoll removes the members that have gone, and notes who is away and how far.
func (k *keeper) callRoll() {
	n := k.node
	maps.DeleteFunc(k.heard, func(peer transport.Peer, _ time.Duration) bool { return n.Board.Member(peer) == nil })
	pinging := n.now-k.pingedAt >= pingEvery && !n.Board.Running()
	if pinging {
		k.pingedAt = n.now
	}
	var changes []func(*board.Board)
	for i := range n.Board.Members {
		if change := k.review(&n.Board.Members[i], pinging); change != nil {
			changes = append(changes, change)
		}
	}
	if changes != nil {
		k.edit(func(b *board.Board) {
			for _, change := range changes {
				change(b)
			}
		})
	}
}

// review returns what must change about a member, or nil.
func (k *keeper) review(m *board.Member, pinging bool) func(*board.Board) {
	n := k.node
	c, l, silent := n.contacts.find(m.Peer), k.links[m.Peer], k.silent(m.Peer)
	switch {
	case c != nil && c.gone:
		return func(b *board.Board) { b.Expel(board.Out{Peer: m.Peer, Badge: m.Badge, Why: board.Quit}) }
	case silent > n.cfg.Timeout || silent > silence && k.outOfRoom(c):
		if c != nil {
			c.dropped = true
		}
		return func(b *board.Board) { b.Drop(m.Peer) }
	}

	linked := l != nil && l.admitted
	away := silent > silence || m.Away && !linked && m.Peer != n.Self
	ping := m.Ping
	switch {
	case m.Peer == n.Self && k.settled:
		ping = 0
	case linked && pinging && moved(m.Ping, k.ping(l)):
		ping = k.ping(l)
	}
	if away == m.Away && ping == m.Ping {
		return nil
	}
	return setPresence(m.Peer, away, ping)
}

func setPresence(peer transport.Peer, away bool, ping uint16) func(*board.Board) {
	return func(b *board.Board) {
		m := b.Member(peer)
		m.Away, m.Ping = away, ping
	}
}

// outOfRoom reports whether the Conn has lost a member. It cannot tell of one that it
// never reached, such as another client of a star, until it reaches nobody.
func (k *keeper) outOfRoom(c *contact) bool {
	if c != nil {
		return !c.present
	}
	return !slices.ContainsFunc(k.node.contacts, func(c *contact) bool { return c.present && !c.gone })
}

// moved reports whether a ping has changed by enough to tell everybody.
func moved(was, is uint16) bool {
	return was == 0 || max(was, is)-min(was, is) > max(was/4, 15)
}
