// Package node keeps one board and one chat in step among the peers of a room.
//
// One node, the keeper, puts every change in order and tells the others, its
// followers. Being keeper is a chore, not a right: the owner of the lobby is a fact on
// the board, and its commands go through the keeper like anybody's chat.
//
// A node that hears no keeper becomes one, and a keeper that hears one of higher rank
// follows it. Whoever starts to follow hands over all that it knows, and the keeper
// merges that in. So the start, a crash, a hidden tab and a split are all one case.
package node

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/lobby/internal/board"
	"github.com/instep-netcode/instep/lobby/internal/chat"
	"github.com/instep-netcode/instep/state"
	"github.com/instep-netcode/instep/transport"
)

const (
	// tendEvery is the pace of all that need not happen on every update.
	tendEvery = 100 * time.Millisecond
	// longestStep is the most that one update adds to Awake.
	longestStep = 1500 * time.Millisecond
	// maxPerUpdate is the most packets that one update reads.
	maxPerUpdate = 4096
)

// The errors of a node that is not admitted. Package lobby exports them.
var (
	ErrKicked   = errors.New("lobby: this peer was kicked")
	ErrFull     = errors.New("lobby: there is no room for another member")
	ErrConnUsed = errors.New("lobby: this Conn has left the lobby before; join the room again")
)

var refusals = [...]error{board.Quit: ErrConnUsed, board.Kicked: ErrKicked, board.Twin: instep.ErrTokenInUse, board.Full: ErrFull}

// Config is what a node is told once.
type Config struct {
	Terms    Terms
	Secret   roster.Secret
	Host     bool          // it is always the keeper, and believes no other's board
	Timeout  time.Duration // the silence after which a member that is still in the room is dropped
	Settings string        // of a lobby that it founds
}

// role is what a node does now: it is a keeper or a follower.
type role interface {
	// take handles a packet that is believed.
	take(from *contact, p *packet)
	// tend acts on the passing of time.
	tend()
	// work acts on what the node's own member has changed, and fills idle pipes.
	work()
	// needs reports whether the contact must hear from this node regularly.
	needs(c *contact) bool
	// pipeTo returns the pipe to the contact, or nil if they are not linked.
	pipeTo(c *contact) *pipe
}

// Node is one peer's part in a lobby.
type Node struct {
	Self transport.Peer
	// Board is replaced, never changed.
	Board *board.Board
	// Heard and Refused gather what has happened, until the caller empties them.
	Heard   []chat.Line
	Refused []instep.Refused

	cfg      Config
	conn     transport.Conn
	contacts contacts
	sender   sender
	own      own
	log      chat.Log
	in       packet // the one that is being read, kept to save an allocation

	// awaySince is when each member that is away was first shown so, by the clock of Awake.
	// A new keeper counts on from there, or its Timeout would start anew with each.
	awaySince map[transport.Peer]time.Duration

	role     role
	turn     int64
	turnedAt time.Duration
	weight   uint16
	bridged  int  // how often it has taken over to join two sides
	company  bool // it has been in a lobby with others

	updatedAt time.Time
	now       time.Duration // in whole milliseconds; it takes in freezes
	elapsed   time.Duration // the same, exactly
	awake     time.Duration
	refresh   time.Duration // the time between the last two updates
	tendAt    time.Duration
	err       error
}

// New returns a node that is alone in its lobby until it hears of others.
func New(conn transport.Conn, cfg Config, card board.Card) *Node {
	// Time starts late enough for 0 to mean long ago.
	const start = 2 * maxEchoAge
	n := &Node{Self: conn.Self(), cfg: cfg, conn: conn, own: own{card: card}, now: start, elapsed: start}
	n.sender.node, n.awaySince = n, map[transport.Peer]time.Duration{}
	n.Board = &board.Board{
		Head:    board.Head{Settings: cfg.Settings},
		Members: []board.Member{{Peer: n.Self, Badge: cfg.Secret.Badge(), Card: card}},
	}
	if cfg.Host {
		n.weight = hostWeight
	}
	n.become(newKeeper(n))
	return n
}

func (n *Node) rules() board.Rules { return n.cfg.Terms.Rules }

// Awake returns the time for which the node has been updated. Others' silence is
// measured by it, so that they are not blamed for this node's own freezes.
func (n *Node) Awake() time.Duration { return n.awake }

// Err returns why the node has stopped, if it has.
func (n *Node) Err() error { return n.err }

// Update exchanges packets. An error is final.
func (n *Node) Update(now time.Time) error {
	if n.err != nil {
		return n.err
	}
	n.advance(now)
	tending := n.now >= n.tendAt
	if tending {
		n.tendAt = n.now + tendEvery
		n.survey()
	}
	n.receive()
	if tending && n.err == nil {
		n.role.tend()
	}
	if n.err == nil {
		n.role.work()
		n.sender.send()
	}
	return n.err
}

func (n *Node) advance(now time.Time) {
	if !n.updatedAt.IsZero() {
		n.refresh = min(max(now.Sub(n.updatedAt), 0), time.Hour)
	}
	n.updatedAt = now
	n.elapsed += n.refresh
	n.now = n.elapsed.Truncate(time.Millisecond)
	n.awake += min(n.refresh, longestStep)
	if n.keeps() && n.refresh > silence { // its followers have moved on
		n.become(newKeeper(n))
	}
}

func (n *Node) keeps() bool {
	_, keeps := n.role.(*keeper)
	return keeps
}

func (n *Node) become(next role) {
	for _, c := range n.contacts {
		c.owed = c.owed || n.role.pipeTo(c) != nil
	}
	n.role, n.turnedAt = next, n.now
	n.turn++
}

// survey brings the contacts in line with the Conn. It keeps those of members, which
// shows that they were once within reach.
func (n *Node) survey() {
	if err := n.conn.Send(0, nil); errors.Is(err, transport.ErrClosed) {
		n.Fail(fmt.Errorf("lobby: %w", err))
	}
	peers := n.conn.Peers()
	n.contacts = slices.DeleteFunc(n.contacts, func(c *contact) bool {
		_, c.present = slices.BinarySearch(peers, c.peer)
		return !c.present && n.now-c.stampAt > maxEchoAge && n.Board.Member(c.peer) == nil && n.role.pipeTo(c) == nil
	})
	for _, peer := range peers {
		n.contacts.meet(peer, n.now)
	}
}

func (n *Node) receive() {
	for range maxPerUpdate {
		received, ok := n.conn.Receive()
		if !ok || n.err != nil {
			return
		}
		if !n.in.parse(received.Data) {
			continue
		}
		if c := n.contacts.meet(received.From, n.now); c != nil {
			n.take(c, &n.in)
		}
	}
}

func (n *Node) take(c *contact, p *packet) {
	if !p.is(flagLinked) {
		n.compareTerms(c, p)
	}
	switch {
	case c.differs != nil:
		c.owed = p.is(flagAsk) && n.now-c.sentAt >= askEvery
	case p.is(flagGoodbye):
		c.gone, n.tendAt = true, 0
	case p.stamp <= c.stamp && !c.gone: // a straggler; a second lobby on a Conn starts its stamps anew
	case !c.hear(p, n.now, n.awake) || n.refusalOf(c) != 0:
	case p.refusal != 0 && !n.cfg.Host:
		n.Fail(refusals[p.refusal])
	default:
		n.role.take(c, p)
	}
}

// compareTerms turns away a peer on other terms. Of the two, a later arrival that has
// met nobody else fails.
func (n *Node) compareTerms(c *contact, p *packet) {
	known := c.differs != nil
	c.differs = n.cfg.Terms.compare(p)
	if n.cfg.Host && p.rank.weight == hostWeight {
		c.differs = append(c.differs, state.Difference{Path: "Host, which only one may set", A: "true", B: "true"})
	}
	if c.differs == nil || known {
		return
	}
	err := &instep.MismatchError{Peer: c.peer, Terms: c.differs}
	if c.peer < n.Self && !n.company && !n.cfg.Host {
		n.Fail(err)
	} else {
		n.Refused = append(n.Refused, instep.Refused{Peer: c.peer, Err: err})
	}
}

// refusalOf returns why a contact has no part in this lobby, or 0.
func (n *Node) refusalOf(c *contact) board.Reason {
	if why := n.Board.Barred(c.peer, roster.Badge{}); why != 0 {
		return why
	}
	if c.gone {
		return board.Quit
	}
	return c.refusal
}

// eligible reports whether a contact is or could be a member.
func (n *Node) eligible(c *contact) bool { return c.differs == nil && n.refusalOf(c) == 0 }

// rival reports whether a contact has lately said that it is a keeper, knowing of this
// node's present role.
func (n *Node) rival(c *contact) bool {
	return c.keeps && c.proven >= n.turnedAt && n.now-c.heardAt < silence && n.eligible(c)
}

// show replaces the board.
func (n *Node) show(b *board.Board) {
	n.Board = b
	n.company = n.company || len(b.Members) > 1
	maps.DeleteFunc(n.awaySince, func(peer transport.Peer, _ time.Duration) bool {
		m := b.Member(peer)
		return m == nil || !m.Away
	})
	for i := range b.Members {
		if m := &b.Members[i]; m.Away {
			n.awaySince[m.Peer] = cmp.Or(n.awaySince[m.Peer], n.awake)
		}
	}
	if me := b.Member(n.Self); me != nil {
		n.own.obeyed(me.Done)
	}
}

// hear adds a line to the chat, if it is new.
func (n *Node) hear(line chat.Line) {
	if n.log.Add(line) {
		n.Heard = append(n.Heard, line)
		n.own.echoed(n.log.Latest(n.Self))
	}
}

// Fail stops the node for good and says goodbye, unless it has stopped already.
func (n *Node) Fail(err error) {
	if n.err == nil {
		n.err = err
		n.sender.sayGoodbye()
	}
}

// Close makes one attempt to send what waits, and leaves the lobby.
func (n *Node) Close(why error) {
	if n.err == nil {
		n.role.work()
		n.sender.send()
	}
	n.Fail(why)
}
