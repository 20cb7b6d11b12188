package p2p

import (
	"slices"
	"time"

	"github.com/instep-netcode/instep/internal/link/budget"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/p2p/ledger"
	"github.com/instep-netcode/instep/internal/session"
	"github.com/instep-netcode/instep/internal/session/roster"
)

// levelPatience is how long a member waits for those that it hears to reach the tick of a hold.
const levelPatience = time.Second

// holdNews is what members tell each other of a hold, until each knows that the other knows.
type holdNews struct {
	Hold  hold
	Known uint32 // the Count that the receiver is known to have
}

var holdCodec = wire.Codec[holdNews]()

// holdGossip is what one member knows of this one's hold.
type holdGossip struct {
	known  uint32
	owed   bool // it has yet to learn that this member knows
	sentAt time.Duration
}

// pauser pauses the match for a member: by a note while all are heard, and by a
// hold once somebody is silent.
type pauser struct {
	driver *session.Driver
	match  *match
	mesh   *mesh
	author *author

	asked   bool // a note that asks for a pause is on its way
	revoked bool // that pause is to end as soon as it begins

	heldAt  time.Duration // when the present hold came to be known
	stopped bool          // this member has reached the tick at which it stays
	news    holdNews      // the message that is being built or read
}

func (p *pauser) pause() {
	if p.match.waiting() {
		return
	}
	p.revoked = false
	if !p.asked {
		p.asked = true
		p.author.addNote(ledger.Note{Kind: ledger.NotePause, Pauses: p.match.ledger.Pause.Count})
	}
	p.holdIfStuck()
}

func (p *pauser) unpause() {
	p.revoked = p.asked
	p.match.ledger.Pause.Lift(p.match.ledger.Pause.At)
	p.release()
}

// begin acts on a pause that the ledger has just reached.
func (p *pauser) begin() {
	p.match.tellPause()
	if p.revoked {
		p.match.ledger.Pause.Lift(p.match.ledger.Pause.At)
	}
	p.asked, p.revoked = false, false
	p.match.tellUnpause()
}

func (p *pauser) tend() {
	p.holdIfStuck()
	if p.match.hold.Count == 0 {
		return
	}
	for _, l := range p.mesh.links {
		if l.track.Stream.Ending() == wire.Quit {
			p.abandon(l.track.Seats)
		}
	}
	if p.match.ending() {
		p.release()
	}
	p.gossip()
}

// abandon ends the hold if one of some seats began it, as their holder is not coming back to do so.
func (p *pauser) abandon(seats roster.Seats) {
	if seats.Has(p.match.hold.By) {
		p.release()
	}
}

// holdIfStuck begins a hold if the pause that was asked for waits on a silent member.
func (p *pauser) holdIfStuck() {
	if p.asked && !p.revoked && !p.match.waiting() && slices.ContainsFunc(p.mesh.links, p.silent) {
		p.adopt(hold{Count: p.match.hold.Count + 1, By: p.mesh.own.Players[0]})
	}
}

func (p *pauser) silent(l *link) bool { return p.driver.Interrupted(l.Peer) }

func (p *pauser) release() {
	if p.match.hold.on() {
		p.adopt(hold{Count: p.match.hold.Count + 1})
	}
}

// adopt takes up a newer hold. One that begins stands in for the note that is on
// its way, and one that ends ends that pause too.
func (p *pauser) adopt(h hold) {
	p.match.hold, p.match.stopAt, p.heldAt, p.stopped = h, roster.Never, p.driver.Now(), false
	if h.on() && p.author.withdraw(ledger.NotePause) {
		p.asked = false
	}
	p.revoked = p.asked && !h.on()
}

// stop lets a held match run to where the silent members' inputs end, which is the
// same tick for all who hear each other, and then tells the game's loop.
func (p *pauser) stop() {
	if p.stopped {
		return
	}
	confirmed, end := p.match.ledger.Confirmed(), roster.Never
	level := true
	for _, l := range p.mesh.links {
		if p.silent(l) {
			end = min(end, l.track.Stream.Horizon())
		} else if l.counted() && l.confirmed != confirmed {
			level = false
		}
	}
	p.match.stopAt = end
	if end == roster.Never || confirmed >= end && level || p.driver.Now()-p.heldAt >= levelPatience {
		p.match.stopAt, p.stopped = confirmed, true
		p.match.tellHold()
	}
}

func (p *pauser) gossip() {
	for _, l := range p.mesh.links {
		g := &l.holdGossip
		waited := p.driver.Now() - g.sentAt
		due := (g.known < p.match.hold.Count || g.owed) && waited >= p.mesh.troublePace(l, ballotEvery)
		if due && p.mesh.inTouch(l) && p.driver.Allows(l.Peer, budget.Vote, waited) {
			g.sentAt, g.owed, p.news = p.driver.Now(), false, holdNews{Hold: p.match.hold, Known: g.known}
			p.mesh.route(&l.address, budget.Vote, wire.Pack(p.driver.Buf, wire.KindHold, l.Out, holdCodec, &p.news))
		}
	}
}

// take reports whether a member's news of a hold was sound.
func (p *pauser) take(from *link, body []byte) bool {
	n := &p.news
	if holdCodec.Decode(n, body) != nil || n.Hold.By < 0 || int(n.Hold.By) >= p.driver.Config.MaxPlayers {
		return false
	}
	g := &from.holdGossip
	g.known, g.owed = max(g.known, n.Hold.Count), g.owed || n.Known < n.Hold.Count
	if n.Hold.Count > p.match.hold.Count {
		p.adopt(n.Hold)
	}
	return true
}
