// Package hosted is what a host and its clients have in common: their settings,
// their messages, and the parts of a session that do not depend on its role.
// docs/authority.md describes the protocol.
package hosted

import (
	"fmt"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/clocksync"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/session/node"
	"github.com/instep-netcode/instep/internal/session/terms"
	"github.com/instep-netcode/instep/internal/sim/game"
	"github.com/instep-netcode/instep/internal/sim/timeline"
	"github.com/instep-netcode/instep/transport"
)

// Node is one peer of a hosted match.
type Node struct {
	node.Node
	Settings
	Game     game.Game
	Timeline *timeline.Timeline
	Types    Effects
	Off      Features
	Err      error
}

// watched passes the outcome of each Step through a function.
type watched struct {
	game.Game
	watch func(instep.Outcome) instep.Outcome
}

func (w watched) Step(tick instep.Tick, row game.Row) instep.Outcome {
	return w.watch(w.Game.Step(tick, row))
}

// Init prepares the node. watch sees, and may change, the outcome of each Step.
func (n *Node) Init(g game.Game, conn transport.Conn, s Settings, watch func(instep.Outcome) instep.Outcome) error {
	n.Node.Init(conn, terms.Authority, &s.Match, g)
	n.Settings, n.Game = s, g
	n.Timeline = timeline.New(watched{g, watch}, 0, &n.Queue)
	for i, e := range s.Effects {
		if e == nil {
			return fmt.Errorf("%w: Effects[%d] is nil; list each type as instep.Effect[E]{}", instep.ErrConfig, i)
		}
		if err := n.Types.Learn(e); err != nil {
			return fmt.Errorf("%w: %w", instep.ErrConfig, err)
		}
	}
	return nil
}

// Ticks returns a duration in ticks.
func (n *Node) Ticks(d time.Duration) float64 { return d.Seconds() * float64(n.TickRate) }

// Post seals a packet and sends it.
func (n *Node) Post(to *node.Address, packet []byte) { n.Send(to.Peer, wire.Seal(packet, to.Out)) }

// Sample appends a seat's next input, or says why it cannot be used.
func (n *Node) Sample(buf []byte, p instep.Player) ([]byte, error) {
	start := len(buf)
	switch buf = n.Game.Sample(buf, p); {
	case len(buf)-start > instep.MaxInput:
		return buf, instep.ErrInputTooLarge
	case !n.Game.Valid(buf[start:]):
		return buf, ErrUndecodable
	}
	return buf, nil
}

// Guess appends the guess at what follows a valid input, which may share buf's memory.
func (n *Node) Guess(buf, last []byte) []byte {
	if n.Game.Predicts() {
		return n.Game.Predict(buf, last)
	}
	return append(buf, last...)
}

// BaseStats returns the figures that do not depend on the role.
func (n *Node) BaseStats() instep.Stats {
	stats := n.Figures()
	stats.TargetDepth, stats.Rollbacks, stats.Rerun = n.Dilation.Target, n.Timeline.Rollbacks, n.Timeline.Rerun
	return stats
}

// Take gives a link the timing of a packet that has arrived on it.
func (t *Timing) Take(l *clocksync.Link, p *clocksync.Pulse) {
	l.Arrive()
	if t.HasReport {
		l.Receive(&t.Report, p)
	}
}
