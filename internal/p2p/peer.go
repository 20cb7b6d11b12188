// Package p2p runs a match between equal peers. Lockstep is this with no room
// to guess, and rollback is this with some.
//
// A peer is in one of three roles, each a [session.Source]. A gatherer has no
// match yet. A follower is fed one by a member, as a spectator or on its way to
// a seat. A member holds seats, and exchanges streams with the other members.
package p2p

import (
	"errors"
	"fmt"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/p2p/ledger"
	"github.com/instep-netcode/instep/internal/session"
	"github.com/instep-netcode/instep/internal/session/offline"
	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/internal/session/terms"
	"github.com/instep-netcode/instep/internal/sim"
	"github.com/instep-netcode/instep/internal/sim/timeline"
	"github.com/instep-netcode/instep/transport"
)

// Peer is what a session between equals keeps, whichever role it has.
type Peer struct {
	*session.Driver
	policy   session.Policy
	rules    ledger.Rules
	first    sim.Save // the state before any match, kept until one is shown
	attempts uint32   // how often this peer has asked a member to feed it
}

// New returns a peer that has yet to meet anyone. conn may be nil.
func New[I any](g instep.Game[I], input func(instep.Player) I, conn transport.Conn, match instep.Match, policy session.Policy) (*Peer, error) {
	match, err := terms.Resolve(match, instep.MaxSeats, conn == nil)
	if err = errors.Join(err, policy.Check()); err != nil {
		return nil, err
	}
	if match.Spectate && match.Resume != nil {
		return nil, terms.ErrSpectatorResumes
	}
	game, err := sim.Bind(g, input, &match)
	if err != nil {
		return nil, err
	}
	if conn == nil {
		conn = offline.Conn()
	}

	driver, err := session.New(game, conn, policy.Mode, match, match.DesyncHistory)
	if err != nil {
		return nil, err
	}
	p := &Peer{Driver: driver, policy: policy, first: game.NewSave()}
	p.first.Capture()
	p.Terms.HashEvery = uint8(policy.HashEvery)
	p.Timeline.SetInterval(max(policy.HashEvery, 1))
	p.rules = ledger.Rules{
		Seats: match.MaxPlayers, Inputs: game,
		Lead: p.Terms.Ticks(time.Second) + 8, Reserve: p.Terms.Ticks(match.Reserve),
	}
	p.Hello.Seats, p.Hello.Badge = uint8(match.Local), p.Secret.Badge()
	p.Hello.Named, p.Hello.JoinOnly = roster.SeatsOf(match.Seats), match.JoinOnly
	p.Become(&gatherer{Peer: p})
	return p, nil
}

// SetInputDelay changes this peer's input delay to a number of ticks, or to instep.AutoDelay.
func (p *Peer) SetInputDelay(ticks int) error {
	if err := session.CheckDelay(ticks); err != nil {
		return err
	}
	p.policy.InputDelay = ticks
	if m, seated := p.Source().(*member); seated {
		m.pacer.resetDelay()
	}
	return nil
}

// applicant returns this peer as a ledger would admit it.
func (p *Peer) applicant() ledger.Applicant {
	return ledger.Applicant{
		Identity: roster.Identity{Peer: p.Self, Nonce: p.Room.Nonce, Badge: p.Hello.Badge},
		Seats:    p.Hello.Seats,
		Named:    p.Hello.Named,
	}
}

// gatherAgain forgets a match that vanished before the game's loop heard of it.
func (p *Peer) gatherAgain() {
	p.Load(0, p.first, timeline.Endless)
	p.SetLive(terms.Live{})
	p.Hello.Leader = 0
	p.Renew()
	p.Become(&gatherer{Peer: p})
}

// errNoSeat is the answer to a Kick from a peer that has no say in the match.
func errNoSeat(seat instep.Player) error {
	return fmt.Errorf("instep: cannot kick player %d: this peer holds no seat in a running match", seat)
}
