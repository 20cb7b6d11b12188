package lobby

import (
	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/lobby/internal/board"
)

// view is the lobby as the game was last told of it.
type view[P, S any] struct {
	board    *board.Board
	card     board.Card // this member's own, which may be ahead of the board
	members  []Member[P]
	settings S
}

// publish turns all that the node has learnt into events, and brings the view up to date.
func (l *Lobby[P, S]) publish() {
	n, old := l.node, l.view.board
	for _, refused := range n.Refused {
		l.events.push(Refused{Peer: refused.Peer, Err: refused.Err})
	}
	if n.Board != old {
		l.tellArrivals(old)
		l.reviewReady(old)
	}
	l.tellChat(old)
	n.Refused, n.Heard = n.Refused[:0], n.Heard[:0]
	if n.Board != old {
		l.tellDepartures(old)
	}

	if reason, over := l.stage.over(); over {
		l.stage.leave()
		l.events.push(Ended{Reason: reason})
	}
	l.stage.tendLeft()
	if conn := l.stage.enter(); conn != nil {
		l.events.push(l.started(conn))
	}
	if n.Board != old || n.Card() != l.view.card {
		l.redraw()
		l.events.pushChanged()
	}
}

func (l *Lobby[P, S]) redraw() {
	b := l.node.Board
	l.view = view[P, S]{board: b, card: l.node.Card(), settings: l.settings.decode(b.Head.Settings)}
	for _, m := range b.Members {
		if m.Peer == l.Self() {
			m.Card = l.view.card
		}
		l.view.members = append(l.view.members, l.describe(b, &m))
	}
}

func (l *Lobby[P, S]) tellArrivals(old *board.Board) {
	b := l.node.Board
	for i := range b.Members {
		if m := &b.Members[i]; old.Member(m.Peer) == nil {
			l.events.push(Joined[P]{Member: l.describe(b, m)})
		}
	}
}

// reviewReady lowers this member's flag when the settings change. One that was raised
// before the lobby was heard of stands for whatever settings that has.
func (l *Lobby[P, S]) reviewReady(old *board.Board) {
	b, card := l.node.Board, l.node.Card()
	switch {
	case card.ReadyFor == 0 || b.Ready(&card):
	case b.Head.Founder != old.Head.Founder || old.Head.Founder == 0:
		card.ReadyFor = b.Head.Stamp()
	default:
		card.ReadyFor = 0
	}
	l.node.SetCard(card)
}

func (l *Lobby[P, S]) tellChat(old *board.Board) {
	for _, line := range l.node.Heard {
		said := Said[P]{From: Member[P]{Peer: line.From}, Text: cleanText(line.Text, false)}
		for _, b := range [...]*board.Board{l.node.Board, old} {
			if m := b.Member(line.From); m != nil {
				said.From = l.describe(b, m)
				break
			}
		}
		l.events.push(said)
	}
}

func (l *Lobby[P, S]) tellDepartures(old *board.Board) {
	b := l.node.Board
	for i := range old.Members {
		m := &old.Members[i]
		if b.Member(m.Peer) != nil || m.Peer == l.Self() {
			continue
		}
		left := Left[P]{Member: l.describe(old, m), Reason: instep.TimedOut}
		switch b.Barred(m.Peer, roster.Badge{}) {
		case board.Quit:
			left.Reason = instep.Quit
		case board.Kicked:
			left.Reason = instep.Kicked
		}
		l.events.push(left)
	}
	if b.Owner() != old.Owner() {
		l.events.push(OwnerChanged{Owner: b.Owner()})
	}
}

// started describes the match that this member has just entered.
func (l *Lobby[P, S]) started(conn *matchConn) Started[P, S] {
	m := &l.node.Board.Match
	e := Started[P, S]{
		Match: l.stage.describe(l.match), Conn: conn,
		ID: m.ID, Number: int(m.Number), Settings: l.settings.decode(m.Settings), Host: m.Host, Resumed: m.Saver != 0,
	}
	then := board.Board{Head: board.Head{Settings: m.Settings}}
	for i := range m.Founders {
		founder := l.describe(&then, &m.Founders[i])
		founder.Playing = true
		e.Members = append(e.Members, founder)
	}
	return e
}
