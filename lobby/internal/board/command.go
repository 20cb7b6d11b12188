package board

import (
	"errors"
	"fmt"

	"github.com/instep-netcode/instep/transport"
)

// The reasons why a command is not obeyed. Package lobby exports them.
var (
	ErrNotOwner = errors.New("lobby: only the owner may do that")
	ErrNoMember = errors.New("lobby: no such member")
	ErrSeats    = errors.New("lobby: those seats cannot be given")
	ErrPlaying  = errors.New("lobby: a match is being played")
	ErrTooFew   = errors.New("lobby: too few players")
	ErrNotReady = errors.New("lobby: not every player is ready")
	ErrTooLarge = errors.New("lobby: too large")
)

// Verb is what a Command does.
type Verb uint8

// The verbs.
const (
	SetSettings Verb = iota
	SetSeats
	SetTeam
	Kick
	Promote
	Start
	Resume
	Stop
)

// Command is one decision of the owner.
type Command struct {
	Serial   uint32 // counts its sender's commands, from 1
	Verb     Verb
	Peer     transport.Peer
	Seats    Seats
	Team     uint8
	Settings string
}

// Check returns why a member's command cannot be obeyed now, if it cannot.
func (b *Board) Check(r Rules, from transport.Peer, c *Command) error {
	if from != b.Owner() {
		return ErrNotOwner
	}
	target := b.Member(c.Peer)
	switch {
	case c.Verb == Start || c.Verb == Resume:
		return b.checkStart(r, from, c.Verb == Resume)
	case c.Verb == SetSettings && len(c.Settings) > MaxSettings:
		return fmt.Errorf("%w: the settings encode to %d bytes, and may to %d", ErrTooLarge, len(c.Settings), MaxSettings)
	case c.Verb == SetSettings || c.Verb == Stop:
		return nil
	case target == nil:
		return fmt.Errorf("%w: peer %d", ErrNoMember, c.Peer)
	case c.Verb == Kick && c.Peer == from:
		return errors.New("lobby: the owner cannot kick itself; call Close")
	case c.Verb == SetSeats:
		return b.checkSeats(r, target, c.Seats)
	}
	return nil
}

func (b *Board) checkSeats(r Rules, m *Member, seats Seats) error {
	var none seatSet
	switch {
	case b.Running():
		return ErrPlaying
	case seats == "":
		return nil
	case m.Card.Spectate:
		return fmt.Errorf("%w: peer %d wants to spectate", ErrSeats, m.Peer)
	case len(seats) != int(m.Card.Local):
		return fmt.Errorf("%w: peer %d needs %d, not %d", ErrSeats, m.Peer, m.Card.Local, len(seats))
	case !none.take(seats, r):
		return fmt.Errorf("%w: they must differ, and be from 0 to %d", ErrSeats, r.Seats-1)
	}
	return nil
}

func (b *Board) checkStart(r Rules, owner transport.Peer, resume bool) error {
	if b.Running() {
		return ErrPlaying
	}
	if host := b.Member(b.Head.Host); host != nil && host.Away {
		return fmt.Errorf("%w: the host is away", ErrNotReady)
	}
	if resume && b.Member(owner).Place.Seats == "" {
		return fmt.Errorf("%w: the owner must have a seat to bring a saved game", ErrTooFew)
	}
	players := 0
	for i := range b.Members {
		m := &b.Members[i]
		if m.Away || m.Place.Seats == "" {
			continue
		}
		if m.Peer != owner && !b.Ready(&m.Card) {
			return ErrNotReady
		}
		players += len(m.Place.Seats)
	}
	if players < int(r.Players) {
		return ErrTooFew
	}
	return nil
}

// Obey carries out a member's command, unless it has been dealt with before or
// fails its Check. A match that it starts has the given host, and it starts none with
// another than Head names.
func (b *Board) Obey(r Rules, from, host transport.Peer, c *Command) {
	sender := b.Member(from)
	if sender == nil || c.Serial <= sender.Done {
		return
	}
	sender.Done = c.Serial
	withoutHost := (c.Verb == Start || c.Verb == Resume) && host != b.Head.Host && b.Member(b.Head.Host) != nil
	if withoutHost || b.Check(r, from, c) != nil {
		return
	}
	b.Head.Edits++
	switch target := b.Member(c.Peer); c.Verb {
	case SetSettings:
		b.Head.Settings = c.Settings
	case SetSeats:
		b.reseat(target, c.Seats)
	case SetTeam:
		target.Place.Team = c.Team
	case Kick:
		b.Expel(Out{Peer: target.Peer, Badge: target.Badge, Why: Kicked})
	case Promote:
		b.Head.Owner = target.Badge
	case Start:
		b.start(host, 0)
	case Resume:
		b.start(host, from)
	case Stop:
		b.Match.Stopped = true
	}
	b.FillSeats(r)
}
