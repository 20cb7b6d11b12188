// Package lockstep runs a game as strategy games do. Each tick runs once, when
// every player's input for it has arrived; a local input is sampled a few ticks
// early to give it time to travel.
//
// It suits worlds too large to run again and again. For input that shows at once
// see package rollback.
package lockstep

import (
	"cmp"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/p2p"
	"github.com/instep-netcode/instep/internal/sequenced/client"
	"github.com/instep-netcode/instep/internal/session"
	"github.com/instep-netcode/instep/internal/session/terms"
	"github.com/instep-netcode/instep/transport"
)

// Config holds a session's settings. Peers may differ in InputDelay.
type Config struct {
	instep.Match
	// InputDelay is the ticks between sampling a local input and running it, up to 96.
	// By default, at 0, it follows the measured latency, jitter and loss.
	InputDelay int
	// HashEvery makes a session with a huge state save and hash it only once in so
	// many ticks: 1, 2, 4, 8, 16 or 32. Peers must agree on it. The default is 1.
	//
	// A desync is reported no later for it, but one that heals between two hashes is
	// missed. To find its tick, each peer runs up to 32 ticks again, which works if the
	// cause repeats. Once the game has called Previous, every tick is saved after all.
	HashEvery int
}

// New returns a session that will start or join the match in conn's room. With
// a nil conn, every seat is local.
//
// The game must be in its first state, the same on every peer. Update calls
// input exactly once for each local seat and tick, and keeps no part of the
// result. A spectator's may be nil.
func New[I any](game instep.Game[I], input func(instep.Player) I, conn transport.Conn, cfg Config) (*Session[I], error) {
	policy := session.Policy{Mode: terms.Lockstep, InputDelay: cmp.Or(cfg.InputDelay, instep.AutoDelay), HashEvery: cmp.Or(cfg.HashEvery, 1)}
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
