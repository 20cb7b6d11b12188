package node

import (
	"time"

	"github.com/instep-netcode/instep/lobby/internal/board"
	"github.com/instep-netcode/instep/lobby/internal/chat"
)

// strayPatience is how long a follower hears a second keeper before it concludes
// that the two cannot hear each other. It doubles with each time, up to 16 times.
const strayPatience = 2 * time.Second

// follower is the role of a node that takes the board from a keeper.
type follower struct {
	node   *Node
	keeper *contact
	pipe   pipe

	copied      *board.Board // the keeper's board; nil until its first news
	reader      chat.Reader
	cardVersion uint32 // of the latest card that was sent
	serial      uint32 // of the latest command that was sent
}

func newFollower(n *Node, keeper *contact) *follower {
	first := offer{Secret: n.cfg.Secret, Card: n.own.card, Marks: n.log.Marks()}
	if keeper.rank.weight != hostWeight {
		first.Board = *n.Board
	}
	return &follower{
		node: n, keeper: keeper, cardVersion: first.Card.Version,
		pipe: pipe{turn: keeper.turn, unsent: offerCodec.Append(nil, &first)},
	}
}

func (f *follower) needs(c *contact) bool { return c == f.keeper }

func (f *follower) pipeTo(c *contact) *pipe {
	if c != f.keeper {
		return nil
	}
	return &f.pipe
}

func (f *follower) take(from *contact, p *packet) {
	n := f.node
	switch {
	case from != f.keeper:
	case !from.keeps || from.turn != f.pipe.turn:
		f.giveUp()
	case !p.is(flagLinked) || p.seenTurn != n.turn:
		if f.pipe.acked > 0 { // the keeper has dropped this node
			f.giveUp()
		}
	default:
		message, broken := f.pipe.take(p, messageLimit(n.rules().Members))
		if broken || message != nil && !f.read(message) {
			f.giveUp()
		}
	}
}

// read takes the keeper's news, and reports whether they are sound.
func (f *follower) read(message []byte) bool {
	n := f.node
	var in news
	if newsCodec.Decode(&in, message) != nil || len(in.Lines) > linesAtOnce {
		return false
	}
	if f.copied == nil {
		f.copied, f.reader.Has = &board.Board{}, chat.MarksOf(in.Marks)
	}
	next := f.copied.Patched(n.rules(), &in.Patch)
	if next == nil || next.Member(n.Self) == nil {
		return false
	}
	f.copied = next
	n.show(next)
	for _, line := range in.Lines {
		f.reader.Has.Advance(line, &n.log)
		n.hear(line)
	}
	return true
}

// giveUp makes the node a keeper, which follows the next better one that it hears.
func (f *follower) giveUp() {
	k := newKeeper(f.node)
	k.heard[f.keeper.peer] = f.keeper.heardAwake
	f.node.become(k)
}

func (f *follower) tend() {
	n := f.node
	if n.awake-f.keeper.heardAwake > silence || !n.eligible(f.keeper) {
		f.giveUp()
		return
	}
	// A second keeper that stays one cannot hear the first, as at the points of a star.
	// This node hears both, so it takes over.
	for _, c := range n.contacts {
		stray := c != f.keeper && n.rival(c) && c.heardAt-max(c.keepsSince, n.turnedAt) > strayPatience<<min(n.bridged, 4)
		heavier := max(c.rank.weight, f.keeper.rank.weight, n.weight)
		if stray && heavier < hostWeight-1 && n.now-f.keeper.heardAt < overdue {
			n.weight = heavier + 1
			n.bridged++
			f.giveUp()
			return
		}
	}
}

func (f *follower) work() {
	if f.copied == nil || !f.pipe.idle() {
		return
	}
	n := f.node
	var out report
	if n.own.card.Version != f.cardVersion {
		out.Card, f.cardVersion = []board.Card{n.own.card}, n.own.card.Version
	}
	for _, c := range n.own.commands {
		if c.Serial > f.serial && len(out.Commands) < commandsAtOnce {
			out.Commands, f.serial = append(out.Commands, c), c.Serial
		}
	}
	// Lines that an earlier keeper put in order go before those that wait.
	out.Lines = f.reader.Read(&n.log, linesAtOnce)
	for _, line := range n.own.lines {
		if len(out.Lines) < linesAtOnce && f.reader.Has.Advance(line, &n.log) {
			out.Lines = append(out.Lines, line)
		}
	}
	if len(out.Card)+len(out.Commands)+len(out.Lines) > 0 {
		f.pipe.unsent = encode(reportCodec, out)
	}
}
