// Package hosted is what a host and its clients have in common: their settings,
// their messages, and the parts of a session that do not depend on its role.
// docs/authority.md describes the protocol.
package hosted

import (
	"errors"
	"fmt"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/session"
	"github.com/instep-netcode/instep/internal/session/terms"
	"github.com/instep-netcode/instep/internal/sim"
	"github.com/instep-netcode/instep/state"
	"github.com/instep-netcode/instep/transport"
)

// Source is the role of a peer in a hosted match.
type Source interface {
	session.Source
	// Previous returns the state to draw from, towards the game's own.
	Previous() state.Value
	// Interpolated returns the two states to draw the other players between, and how far.
	Interpolated() (from, to state.Value, alpha float64)
	// Rewound returns the amount, in [sim.LagStep]s, that a seat's latest input was given.
	Rewound(seat instep.Player) uint16
	// Guessed returns for how many ticks the input of a seat's holder came too late.
	Guessed(seat instep.Player) int64
}

// Peer is what a session of a hosted match keeps, whichever role it has.
type Peer struct {
	*session.Driver
	Settings
	Types Effects
	Off   Features // those that this peer has switched off
}

// Sieve sees the effects of each Step, and returns those that count.
type Sieve func([]instep.AnyEffect) []instep.AnyEffect

// sieved is a game whose effects pass through a Sieve.
type sieved struct {
	sim.Game
	sieve Sieve
}

func (s sieved) Step(tick instep.Tick, row sim.Row) instep.Outcome {
	outcome := s.Game.Step(tick, row)
	outcome.Effects = s.sieve(outcome.Effects)
	return outcome
}

// NewPeer returns a peer that has no role yet, for a match with its defaults filled in.
func NewPeer(game sim.Game, conn transport.Conn, match instep.Match, settings Settings, sieve Sieve) (*Peer, error) {
	driver, err := session.New(sieved{game, sieve}, conn, terms.Authority, match, 0)
	if err != nil {
		return nil, err
	}
	p := &Peer{Driver: driver, Settings: settings}
	for i, e := range settings.Effects {
		if e == nil {
			return nil, fmt.Errorf("%w: Effects[%d] is nil; list each type as instep.Effect[E]{}", instep.ErrConfig, i)
		}
		if err := p.Types.Learn(e); err != nil {
			return nil, fmt.Errorf("%w: %w", instep.ErrConfig, err)
		}
	}
	return p, nil
}

// Role returns the peer's present role.
func (p *Peer) Role() Source { return p.Source().(Source) }

// Ticks returns a duration in ticks, at the present speed of play.
func (p *Peer) Ticks(d time.Duration) float64 { return d.Seconds() * p.rate() }

func (p *Peer) rate() float64 { return float64(p.Config.TickRate) * p.Clock.Speed }

// Hurry returns the speed of play, or 1 if that is slower. A margin in ticks that
// has to cover both some time and some ticks grows by it.
func (p *Peer) Hurry() float64 {
	if p.Clock.Speed > 1 {
		return p.Clock.Speed
	}
	return 1
}

// DelayTicks returns a delay of interpolation in ticks.
func (p *Peer) DelayTicks(d time.Duration) float64 {
	return d.Seconds() * float64(p.Config.TickRate) * p.Hurry()
}

// SnapshotGap returns the ticks between two snapshots, which keep their rate at any speed of play.
func (p *Peer) SnapshotGap() float64 {
	return min(max(p.rate()/float64(p.SnapshotRate), 1), MaxPending/2)
}

// SampleValid appends a seat's next input, or says why it cannot be used.
func (p *Peer) SampleValid(buf []byte, seat instep.Player) ([]byte, error) {
	start := len(buf)
	buf, err := p.Game.Sample(buf, seat)
	switch {
	case errors.Is(err, instep.ErrInputTooLarge):
		return buf, instep.ErrInputTooLarge // bare, as programs may compare it with ==
	case err == nil && !p.Game.Valid(buf[start:]):
		return buf, sim.ErrUndecodable
	}
	return buf, err
}
