package node

import "time"

const (
	// Messages get so many bytes a second for each peer of the room, and at least
	// leastShares times that, counting the headers of their packets.
	lobbyShare, matchShare, leastShares = 4096, 256, 16
	headers                             = 90
	// startTime is how long a match keeps the lobby's share, so that all hear of its start.
	startTime = 5 * time.Second
	// burst is the most time for which unused bytes are saved up.
	burst = 250 * time.Millisecond
	// goodbyes is how many copies go out of the last packet.
	goodbyes = 3
)

// sender decides which contacts get a packet, at most one each in an update.
type sender struct {
	node    *Node
	credit  float64 // the bytes of messages that may be sent
	paidAt  time.Duration
	idleAt  time.Duration // when no match was last being played
	first   int           // the index of the contact that is first in line for the credit
	out     packet
	encoded []byte
}

func (s *sender) send() {
	n := s.node
	s.earn()
	start := s.first
	for i := range n.contacts {
		at := (start + i) % len(n.contacts)
		c := n.contacts[at]
		// Each packet to a contact needs a later stamp than the last.
		if !c.present || c.sentAt >= n.now {
			continue
		}
		p := n.role.pipeTo(c)
		chunk := p != nil && s.credit > 0 && p.due(n.now, c.trip())
		due, ask := c.due(n.now, n.turnedAt)
		due = due && n.role.needs(c)
		if !chunk && !due && !c.owed {
			continue
		}

		s.address(c, p)
		if due && ask || c.doubtful {
			s.out.flags |= flagAsk
			c.asks++
		}
		if chunk {
			p.load(&s.out, n.now)
			s.credit -= float64(len(s.out.chunk) + headers)
			s.first = at + 1
		}
		s.post(c)
	}
}

func (s *sender) earn() {
	n := s.node
	share := lobbyShare
	if !n.Board.Running() {
		s.idleAt = n.now
	} else if n.now-s.idleAt > startTime {
		share = matchShare
	}
	rate := float64(share * max(len(n.contacts), leastShares))
	s.credit = min(s.credit+rate*(n.now-s.paidAt).Seconds(), rate*burst.Seconds())
	s.paidAt = n.now
}

// address starts a packet for a contact: a beacon, unless there is a pipe to it.
func (s *sender) address(c *contact, p *pipe) {
	n := s.node
	s.out = packet{stamp: n.now, echo: c.stamp, hold: n.now - c.stampAt, turn: n.turn}
	if p != nil {
		s.out.flags, s.out.seenTurn, s.out.ack = flagLinked, p.turn, p.received
	} else {
		s.out.terms, s.out.refusal = n.cfg.Terms, n.refusalOf(c)
	}
	if k, keeps := n.role.(*keeper); keeps {
		s.out.flags |= flagKeeps
		s.out.rank = k.rank
	}
}

// post sends the packet. One that cannot be sent is one more that is lost.
func (s *sender) post(c *contact) {
	c.sentAt, c.owed = s.node.now, false
	s.encoded = s.out.append(s.encoded[:0])
	_ = s.node.conn.Send(c.peer, s.encoded)
}

func (s *sender) sayGoodbye() {
	for _, c := range s.node.contacts {
		s.address(c, nil)
		s.out.flags |= flagGoodbye
		for range goodbyes {
			s.post(c)
		}
	}
}
