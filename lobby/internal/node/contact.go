package node

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/instep-netcode/instep/lobby/internal/board"
	"github.com/instep-netcode/instep/state"
	"github.com/instep-netcode/instep/transport"
)

const (
	// beat is the longest pause between packets to a peer that is needed.
	beat = 2 * time.Second
	// overdue is the silence after which such a peer is asked to answer.
	overdue = beat + 500*time.Millisecond
	// silence is how long a peer goes unheard before it is given up on.
	silence = 5 * time.Second
	// maxEchoAge is how old the stamp may be that a packet echoes, for it to be believed.
	maxEchoAge = silence + beat
	// askEvery is the pace of asking, until quickAsks have gone unanswered. Then it is beat.
	askEvery  = 250 * time.Millisecond
	quickAsks = 10
	// hostWeight is the weight of a node that is to keep the board come what may.
	hostWeight = math.MaxUint16
)

// rank decides which of two keepers gives way.
type rank struct {
	weight    uint16 // rises when a node takes over because it links with both sides of a split
	followers uint16
}

// contact is another peer of the room.
type contact struct {
	peer    transport.Peer
	present bool               // the Conn can reach it
	gone    bool               // it has said goodbye
	dropped bool               // this node has timed it out
	differs []state.Difference // the terms that it does not share
	refusal board.Reason       // why it was not admitted

	talkedTill time.Duration // when the lines that it has sent are paid for

	// What its latest packet that was believed says.
	keeps bool
	turn  int64
	rank  rank

	stamp, stampAt time.Duration // the latest of its stamps, and when that came
	proven         time.Duration // the latest stamp of this node that it has echoed
	heardAt        time.Duration // when it was last believed
	heardAwake     time.Duration // the same by the clock of Node.Awake
	keepsSince     time.Duration // since when it has been heard as a keeper without a break
	trips          [4]time.Duration
	tripCount      int

	sentAt   time.Duration // the stamp of the latest packet to it
	owed     bool          // it waits for an answer
	doubtful bool          // its latest packet was not believed
	asks     int           // how many times it has been asked since it was heard
}

// hear notes the times in a packet that is later than all before it, and reports
// whether to believe the rest. That takes the echo of a recent stamp, which proves
// that the link works both ways and that the packet has not lain in a queue for long.
func (c *contact) hear(p *packet, now, awake time.Duration) bool {
	c.stamp, c.stampAt = p.stamp, now
	c.owed = c.owed || p.is(flagAsk) || p.is(flagChunk)
	c.doubtful = p.echo == 0 || p.echo > c.sentAt || now-p.echo > maxEchoAge
	if c.doubtful {
		return false
	}
	if !c.keeps || p.turn != c.turn || now-c.heardAt > silence {
		c.keepsSince = now
	}
	c.keeps, c.turn = p.is(flagKeeps), p.turn
	if !p.is(flagLinked) {
		c.rank = p.rank
	}
	c.proven, c.heardAt, c.heardAwake, c.asks = p.echo, now, awake, 0
	c.trips[c.tripCount%len(c.trips)] = max(now-p.echo-p.hold, 0)
	c.tripCount++
	return true
}

// trip returns the quickest of the latest round trips, which leaves out those that a freeze has stretched.
func (c *contact) trip() time.Duration {
	return slices.Min(c.trips[:max(1, min(c.tripCount, len(c.trips)))])
}

// outranks reports whether a keeper of another rank should give way to the contact.
func (c *contact) outranks(r rank, peer transport.Peer) bool {
	return cmp.Or(cmp.Compare(c.rank.weight, r.weight), cmp.Compare(c.rank.followers, r.followers), cmp.Compare(peer, c.peer)) > 0
}

// due says whether a peer that is needed should get a packet now, and whether that asks
// for an answer. The node's role dates from turnedAt.
func (c *contact) due(now, turnedAt time.Duration) (send, ask bool) {
	ask = c.proven < turnedAt || now-c.heardAt > overdue
	pause := beat
	switch {
	case c.sentAt < turnedAt:
		pause = 0
	case ask && c.asks < quickAsks:
		pause = max(askEvery, c.trip())
	}
	return now-c.sentAt >= pause, ask
}

// contacts is the peers of the room, ascending by number.
type contacts []*contact

// maxContacts is the most peers of a room that a node takes notice of.
const maxContacts = 1024

func (cs contacts) search(peer transport.Peer) (int, bool) {
	return slices.BinarySearchFunc(cs, peer, func(c *contact, p transport.Peer) int { return cmp.Compare(c.peer, p) })
}

// find returns the contact for a peer, or nil.
func (cs contacts) find(peer transport.Peer) *contact {
	if i, found := cs.search(peer); found {
		return cs[i]
	}
	return nil
}

// meet returns the contact for a peer, which it adds if there is room.
func (cs *contacts) meet(peer transport.Peer, now time.Duration) *contact {
	i, found := cs.search(peer)
	if !found {
		if len(*cs) >= maxContacts {
			return nil
		}
		*cs = slices.Insert(*cs, i, &contact{peer: peer, present: true, stampAt: now, sentAt: now - beat})
	}
	return (*cs)[i]
}

// reachable reports whether a peer is in the room and has not said goodbye.
func (cs contacts) reachable(peer transport.Peer) bool {
	c := cs.find(peer)
	return c != nil && c.present && !c.gone
}
