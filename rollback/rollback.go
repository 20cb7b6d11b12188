// Package rollback runs a game as fighting games do. A local input takes effect
// at once, or after a small delay; the inputs of the others are guessed, and when
// a guess proves wrong the game is restored and the ticks since are run again.
//
// It suits games whose Step is cheap enough to run several times in one refresh.
// For larger ones see package lockstep.
package rollback

import (
	"cmp"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/p2p"
	"github.com/instep-netcode/instep/internal/sequenced/client"
	"github.com/instep-netcode/instep/internal/session"
	"github.com/instep-netcode/instep/internal/session/terms"
	"github.com/instep-netcode/instep/transport"
)

// Config holds a session's settings. Peers may differ in those beside Match.
type Config struct {
	instep.Match
	// InputDelay is the ticks between sampling a local input and running it, up to 96,
	// or [instep.AutoDelay]. More delay means shorter rollbacks. The default is 0.
	InputDelay int
	// MaxPrediction is how many ticks may run on guesses before the session waits, up
	// to 64. The default is 8.
	MaxPrediction int
}

// New returns a session that will start or join the match in conn's room. With
// a nil conn, every seat is local.
//
// The game must be in its first state, the same on every peer. Update calls
// input exactly once for each local seat and tick, and keeps no part of the
// result. A spectator's may be nil.
func New[I any](game instep.Game[I], input func(instep.Player) I, conn transport.Conn, cfg Config) (*Session[I], error) {
	window := cmp.Or(cfg.MaxPrediction, 8)
	if err := terms.Within("MaxPrediction", window, 1, session.MaxPrediction); err != nil {
		return nil, err
	}
	policy := session.Policy{Mode: terms.Rollback, MaxPrediction: window, InputDelay: cfg.InputDelay}
	if cfg.Sequenced && conn != nil {
		c, err := client.New(game, input, conn, cfg.Match, policy)
		if err != nil {
			return nil, err
		}
		return &Session[I]{peer: c.Driver, delay: c}, nil
	}
	p, err := p2p.New(game, input, conn, cfg.Match, policy)
	if err != nil {
		return nil, err
	}
	return &Session[I]{peer: p.Driver, delay: p}, nil
}
