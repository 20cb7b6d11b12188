package node

import (
	"maps"
	"slices"
	"time"

	"github.com/instep-netcode/instep/lobby/internal/board"
	"github.com/instep-netcode/instep/lobby/internal/chat"
	"github.com/instep-netcode/instep/transport"
)

const (
	// settling is how long a new keeper only listens: for a better one, and to what its
	// followers know.
	settling = time.Second
	// lingering is how long a keeper that has been kicked stays to tell its followers.
	lingering = 3 * time.Second
	// talkAhead is how far a follower's lines may run ahead of the rate of Say. That
	// leaves room for those that have waited for a link.
	talkAhead = 64 * sayEvery
)

// keeper is the role of a node that changes the board, and tells its followers.
type keeper struct {
	node    *Node
	links   map[transport.Peer]*link
	heard   map[transport.Peer]time.Duration // when each member last was, by the clock of Node.Awake
	rank    rank
	since   time.Duration // when it became keeper, by that clock
	settled bool

	pingedAt time.Duration // when pings were last put on the board
	memberAt time.Duration // when it last found itself on the board
}

// link is a keeper's side of one follower.
type link struct {
	*contact
	pipe      pipe
	offer     *offer        // what it has offered, until it is admitted
	offeredAt time.Duration // by the clock of Node.Awake
	admitted  bool
	told      *board.Board // the board that it has been sent; nil before the first news
	reader    chat.Reader
}

func newKeeper(n *Node) *keeper {
	return &keeper{
		node: n, rank: rank{weight: n.weight}, since: n.awake, memberAt: n.awake,
		links: map[transport.Peer]*link{}, heard: maps.Clone(n.awaySince),
	}
}

func (k *keeper) needs(c *contact) bool { return k.node.eligible(c) }

func (k *keeper) pipeTo(c *contact) *pipe {
	if l := k.links[c.peer]; l != nil {
		return &l.pipe
	}
	return nil
}

// edit changes a copy of the board, and shows that if it differs.
func (k *keeper) edit(change func(*board.Board)) {
	n := k.node
	next := n.Board.Clone()
	change(next)
	if next.Head.Founder != 0 {
		next.FillSeats(n.rules())
	}
	if !next.Equal(n.Board) {
		n.show(next)
	}
}

func (k *keeper) take(from *contact, p *packet) {
	n := k.node
	if !p.is(flagLinked) || p.is(flagKeeps) || p.seenTurn != n.turn {
		delete(k.links, from.peer)
		k.yieldTo(from)
		return
	}
	l := k.links[from.peer]
	if l == nil || l.pipe.turn != p.turn {
		l = &link{contact: from, pipe: pipe{turn: p.turn}}
		k.links[from.peer] = l
	}
	limit := messageLimit(n.rules().Members)
	if n.cfg.Host {
		limit = messageLimit(0)
	}
	if from.talkedTill > n.now+talkAhead { // it repeats the chunk until its turn has come
		p.flags &^= flagChunk
	}
	message, broken := l.pipe.take(p, limit)
	if broken || message != nil && !k.read(l, message) {
		k.unlink(from)
	} else if l.admitted {
		k.heard[from.peer] = n.awake
	}
}

// unlink forgets a follower, and has it told so.
func (k *keeper) unlink(c *contact) {
	delete(k.links, c.peer)
	c.owed = true
}

// yieldTo follows a contact if it is a keeper of higher rank.
func (k *keeper) yieldTo(c *contact) {
	n := k.node
	if !n.cfg.Host && n.rival(c) && c.outranks(k.rank, n.Self) {
		n.become(newFollower(n, c))
	}
}

// read takes a follower's message, and reports whether it is sound.
func (k *keeper) read(l *link, message []byte) bool {
	n := k.node
	if !l.admitted {
		l.offer, l.offeredAt = new(offer), n.awake
		if offerCodec.Decode(l.offer, message) != nil || !l.offer.Card.Sound() || !l.offer.Board.Sound(n.rules()) {
			return false
		}
		k.consider(l)
		return true
	}
	var in report
	if reportCodec.Decode(&in, message) != nil || len(in.Card) > 1 || len(in.Commands) > commandsAtOnce || len(in.Lines) > linesAtOnce ||
		len(in.Card) == 1 && !in.Card[0].Sound() || n.Board.Member(l.peer) == nil {
		return false
	}
	k.obey(l.peer, in.Card, in.Commands)
	for _, line := range in.Lines {
		if line.From == l.peer {
			l.talkedTill = max(l.talkedTill, n.now) + sayEvery
		}
		if line.From == l.peer || !n.cfg.Host && line.From != n.Self {
			n.hear(line)
		}
	}
	return true
}

// obey takes a member's card, if one is given, and then its commands.
func (k *keeper) obey(from transport.Peer, card []board.Card, commands []board.Command) {
	n := k.node
	k.edit(func(b *board.Board) {
		if len(card) > 0 {
			b.Member(from).Card = card[0]
			b.FillSeats(n.rules())
		}
		for i := range commands {
			b.Obey(n.rules(), from, n.Self, &commands[i])
		}
	})
}

// obeySelf acts on what this node's own member has said.
func (k *keeper) obeySelf() {
	n := k.node
	me := n.Board.Member(n.Self)
	if !k.settled || me == nil {
		return
	}
	if me.Card != n.own.card || len(n.own.commands) > 0 {
		k.obey(n.Self, []board.Card{n.own.card}, n.own.commands)
	}
	if len(n.own.lines) > 0 {
		for _, line := range slices.Clone(n.own.lines) {
			n.hear(line)
		}
	}
}

func (k *keeper) work() {
	if !k.settled {
		return
	}
	k.obeySelf()
	for _, c := range k.node.contacts {
		l := k.links[c.peer]
		switch {
		case l == nil || !l.admitted:
		case k.node.Board.Member(c.peer) == nil:
			k.unlink(c)
		case l.pipe.idle():
			k.tell(l)
		}
	}
}

// tell sends a follower what it lacks, if anything.
func (k *keeper) tell(l *link) {
	n := k.node
	out := news{Lines: l.reader.Read(&n.log, linesAtOnce)}
	if l.told == n.Board && len(out.Lines) == 0 {
		return
	}
	if l.told == nil {
		l.told, out.Marks = &board.Board{}, n.log.Marks()
	}
	out.Patch, l.told = n.Board.Diff(l.told), n.Board
	l.pipe.unsent = encode(newsCodec, out)
}

func (k *keeper) tend() {
	n := k.node
	k.settled = k.settled || n.awake-k.since >= settling || n.cfg.Host || n.turn == 1 && k.earliest(n.Self)
	k.rank.followers = 0
	for _, c := range n.contacts {
		l := k.links[c.peer]
		switch {
		case l == nil:
		case !n.eligible(c) || !l.admitted && n.now-c.heardAt > silence:
			k.unlink(c)
		case l.offer != nil:
			k.consider(l)
		case k.settled && n.now-c.heardAt < silence:
			k.rank.followers++
		}
	}
	k.callRoll()
	if k.settled {
		k.found()
	}

	if n.Board.Member(n.Self) != nil {
		k.memberAt = n.awake
	} else if n.awake-k.memberAt > lingering {
		n.Fail(refusals[max(n.Board.Barred(n.Self, n.cfg.Secret.Badge()), board.Kicked)])
	}
}

// earliest reports whether nobody in the room who could be a member came before a peer.
func (k *keeper) earliest(peer transport.Peer) bool {
	n := k.node
	return !slices.ContainsFunc(n.contacts, func(c *contact) bool { return c.peer < peer && c.present && n.eligible(c) })
}

// found names the first owner. It waits for an earlier arrival that is in the room but
// silent, which is most likely the one who made the room, pasting its code in another tab.
func (k *keeper) found() {
	n := k.node
	if n.Board.Head.Founder != 0 || n.Board.Member(n.Self) == nil {
		return
	}
	first := n.Board.Members[0].Peer
	switch {
	case n.cfg.Host:
		first = n.Self
	case !k.earliest(first) && n.awake < n.cfg.Timeout:
		return
	}
	k.edit(func(b *board.Board) {
		b.Found(b.Member(first))
		if n.cfg.Host {
			b.Head.Host = n.Self
		}
	})
}
