// Package client plays in a match that a host runs. It sends inputs, predicts
// what they will do, and takes the host's word for what they did.
package client

import (
	"cmp"
	"errors"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/hosted"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/session/node"
	"github.com/instep-netcode/instep/internal/sim/game"
	"github.com/instep-netcode/instep/state"
	"github.com/instep-netcode/instep/transport"
)

// Client is the session of a player or spectator.
type Client struct {
	hosted.Node

	host  node.Address // the one peer that is believed; Peer is 0 until it is chosen
	heard time.Duration
	asked time.Duration
	stay  *stay // nil until the host has let this peer in

	started     bool // Started has been emitted
	ended       bool
	paused      bool // as the game's loop has been told
	interrupted bool // likewise
	waiting     bool // the history is full
	warned      bool // of an effect that it cannot decode

	playhead playhead
	row      game.Row
	encoded  []byte
	effects  []instep.AnyEffect
	news     hosted.News
	command  hosted.Command
	update   hosted.Update
	join     hosted.Join
	bye      hosted.Bye
}

// New returns a client that has yet to find its host.
func New(g game.Game, conn transport.Conn, s hosted.Settings) (*Client, error) {
	c := &Client{playhead: playhead{like: g.State()}}
	err := c.Init(g, conn, s, c.watch)
	c.Status.Seats = uint8(s.Local)
	return c, err
}

// watch drops the effects of a prediction that the host could never confirm.
func (c *Client) watch(outcome instep.Outcome) instep.Outcome {
	kept := outcome.Effects[:0]
	for _, e := range outcome.Effects {
		if c.Types.Learn(e) == nil && (c.View.Hide == nil || c.View.RevealsEffect != nil) {
			kept = append(kept, e)
		}
	}
	outcome.Effects = kept
	return outcome
}

// Update exchanges packets and runs the ticks that are due.
func (c *Client) Update(now time.Time) error {
	if c.Err != nil {
		return c.Err
	}
	due := c.Advance(now)
	c.Receive(c.handle)
	if c.stay != nil && c.Err == nil {
		c.reconcile()
		c.play(due)
	}
	if c.stay != nil && c.Err == nil {
		c.report()
		c.playhead.advance(&c.Node, c.stay)
	}
	if c.Err == nil && c.ChoresDue() {
		c.chores()
	}
	return c.Err
}

// fail ends the session for good.
func (c *Client) fail(err error) {
	if c.Err != nil {
		return
	}
	c.Logger.Info("session ends", "peer", c.Self, "reason", err)
	c.Err = err
	if s := c.stay; s != nil && !errors.Is(err, hosted.ErrHostLost) { // that one keeps its claim on its seats
		s.inputs.Close(wire.Quit)
		for range node.Goodbyes {
			c.sendCommand()
		}
	}
	c.sayGoodbye(err)
}

// Close leaves the match.
func (c *Client) Close() error {
	c.fail(instep.ErrClosed)
	return nil
}

// Tick returns the next tick to run.
func (c *Client) Tick() instep.Tick { return min(c.Timeline.Tick(), c.Timeline.Over()) }

// Confirmed returns the tick of the newest snapshot.
func (c *Client) Confirmed() instep.Tick { return c.Timeline.Confirmed() }

// shown reports whether the game's struct holds the match.
func (c *Client) shown() bool { return c.stay != nil && c.stay.loaded }

// Local returns this machine's seats.
func (c *Client) Local() []instep.Player {
	if !c.shown() {
		return nil
	}
	return c.stay.seats
}

// predicts reports whether the game's struct runs ahead of the newest snapshot.
func (c *Client) predicts() bool {
	return len(c.Local()) > 0 && c.Off&hosted.Prediction == 0 && !c.paused && !c.ended
}

// Alpha returns how far now lies between the previous state and the current one.
func (c *Client) Alpha() float64 {
	switch {
	case !c.predicts():
		return c.playhead.sinceNewest(&c.Node)
	case c.waiting || c.stay.hold > 0 || c.Timeline.Tick() >= c.Timeline.Over():
		return 1
	}
	return c.Clock.Alpha()
}

// Previous returns the state one tick before the game's current one or, without
// prediction, the snapshot before.
func (c *Client) Previous() state.Value {
	if shots := c.playhead.shots; !c.predicts() && len(shots) > 1 {
		return shots[len(shots)-2].state
	}
	return c.Timeline.Previous()
}

// Interpolated returns the two snapshots to draw between, and how far.
func (c *Client) Interpolated() (from, to state.Value, alpha float64) { return c.playhead.pair() }

// Rewound returns the amount, in game.LagSteps, that a seat had in the newest snapshot.
func (c *Client) Rewound(p instep.Player) uint16 {
	if !c.shown() || p < 0 || int(p) >= len(c.stay.last) {
		return 0
	}
	return c.stay.last[p].lag
}

// Guessed returns 0: only the host knows.
func (c *Client) Guessed(instep.Player) int64 { return 0 }

// Pause does nothing: only the host can.
func (c *Client) Pause() {}

// Unpause does nothing: only the host can.
func (c *Client) Unpause() {}

// Kick fails: only the host can.
func (c *Client) Kick(instep.Player) error { return errors.New("authority: only the host can kick") }

// Stats returns the session's figures.
func (c *Client) Stats() instep.Stats {
	stats := c.BaseStats()
	switch {
	case c.ended:
		stats.Phase = instep.PhaseEnded
	case c.Err != nil:
		stats.Phase = instep.PhaseFailed
	case c.stay == nil && !c.started:
		stats.Phase = instep.PhaseGathering
	case !c.shown():
		stats.Phase = instep.PhaseLoading
	case c.paused:
		stats.Phase = instep.PhasePaused
	case c.waiting || c.interrupted:
		stats.Phase = instep.PhaseWaiting
	default:
		stats.Phase = instep.PhaseRunning
	}
	if s := c.stay; s != nil {
		host := node.LinkStats(c.host.Peer, &s.link)
		host.Interrupted = c.interrupted
		stats.Depth, stats.TargetDepth = host.Depth, cmp.Or(s.dilation.Target, stats.TargetDepth)
		stats.Peers = []instep.PeerStats{host}
	}
	return stats
}
