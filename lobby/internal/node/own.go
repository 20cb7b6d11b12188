package node

import (
	"errors"
	"slices"
	"time"

	"github.com/instep-netcode/instep/lobby/internal/board"
	"github.com/instep-netcode/instep/lobby/internal/chat"
)

const (
	// maxWaiting is the most commands, and the most lines, that wait for the keeper.
	maxWaiting = 512
	// A member may say a line in every sayEvery, or sayAtOnce of them after a pause.
	sayEvery  = 500 * time.Millisecond
	sayAtOnce = 10
)

// ErrTooFast is exported by package lobby.
var ErrTooFast = errors.New("lobby: too much at once; try again in a moment")

// own is what a node's own member has said. Commands and lines wait in it until they
// come back from a keeper, so that a change of keeper loses none.
type own struct {
	card     board.Card
	commands []board.Command
	lines    []chat.Line
	serial   uint32        // of the latest command
	said     uint32        // the number of the latest line
	saidTill time.Duration // when the lines so far are paid for
}

func (o *own) obeyed(serial uint32) {
	o.commands = slices.DeleteFunc(o.commands, func(c board.Command) bool { return c.Serial <= serial })
}

func (o *own) echoed(number uint32) {
	o.lines = slices.DeleteFunc(o.lines, func(l chat.Line) bool { return l.Number <= number })
}

// Card returns what this member says of itself, which the board may not show yet.
func (n *Node) Card() board.Card { return n.own.card }

// SetCard changes that. The node sets the Version.
func (n *Node) SetCard(card board.Card) {
	card.Version = n.own.card.Version
	if card != n.own.card {
		card.Version++
		n.own.card = card
	}
}

// Check returns why the board, as this node has it, does not allow a command.
func (n *Node) Check(c board.Command) error {
	if n.err != nil {
		return n.err
	}
	return n.Board.Check(n.rules(), n.Self, &c)
}

// Command has the keeper obey a command, at once if that is this node. It takes the
// place of one of the same kind that is last in line, as from a slider or a held key.
func (n *Node) Command(c board.Command) error {
	if err := n.Check(c); err != nil {
		return err
	}
	o := &n.own
	last := len(o.commands) - 1
	switch {
	case last >= 0 && o.commands[last].Verb == c.Verb && o.commands[last].Peer == c.Peer && c.Verb != board.SetSeats:
		o.commands = o.commands[:last]
	case len(o.commands) >= maxWaiting:
		return ErrTooFast
	}
	o.serial++
	c.Serial = o.serial
	o.commands = append(o.commands, c)
	if k, keeps := n.role.(*keeper); keeps {
		k.obeySelf()
	}
	return nil
}

// Say adds a line to the chat. It is Heard here too once the keeper has put it in order.
func (n *Node) Say(text string) error {
	o := &n.own
	paid := max(o.saidTill, n.now) + sayEvery
	switch {
	case n.err != nil:
		return n.err
	case paid > n.now+sayAtOnce*sayEvery || len(o.lines) >= maxWaiting:
		return ErrTooFast
	}
	o.saidTill = paid
	o.said++
	o.lines = append(o.lines, chat.Line{From: n.Self, Number: o.said, Text: text})
	return nil
}
