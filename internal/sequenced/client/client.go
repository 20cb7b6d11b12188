// Package client plays a match through a sequencer.
//
// A client is in one of two roles, each a [session.Source]. An applicant has no state
// of the match: it gathers, or loads. A participant has one, and runs the log on it.
// Both talk to the sequencer through one line, which outlives any sequencer.
package client

import (
	"errors"
	"fmt"
	"slices"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/sequenced/book"
	"github.com/instep-netcode/instep/internal/session"
	"github.com/instep-netcode/instep/internal/session/hello"
	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/internal/session/terms"
	"github.com/instep-netcode/instep/internal/sim"
	"github.com/instep-netcode/instep/internal/sim/timeline"
	"github.com/instep-netcode/instep/transport"
)

// Client is what a sequenced session keeps, whichever role it has.
type Client struct {
	*session.Driver
	policy session.Policy
	first  sim.Save // the state before any match, kept until one is shown

	line    line
	author  author
	match   uint64 // that this client is in, or 0
	repairs int64  // how often it has been repaired
}

// New returns a client that has yet to meet a sequencer.
func New[I any](g instep.Game[I], input func(instep.Player) I, conn transport.Conn, match instep.Match, policy session.Policy) (*Client, error) {
	match, err := terms.Resolve(match, instep.MaxSequencedSeats, false)
	if err = errors.Join(err, policy.Check(), terms.Within("Local", match.Local, 0, book.MaxLocal)); err != nil {
		return nil, err
	}
	if match.Spectate && match.Resume != nil {
		return nil, terms.ErrSpectatorResumes
	}
	game, err := sim.Bind(g, input, &match)
	if err != nil {
		return nil, err
	}
	mode := terms.SequencedRollback
	if policy.Mode == terms.Lockstep {
		mode = terms.SequencedLockstep
	}
	driver, err := session.New(game, conn, mode, match, match.DesyncHistory)
	if err != nil {
		return nil, err
	}
	c := &Client{Driver: driver, policy: policy, first: game.NewSave()}
	c.first.Capture()
	c.Terms.HashEvery = uint8(policy.HashEvery)
	c.Timeline.SetInterval(max(policy.HashEvery, 1))
	c.Hello.Seats = uint8(match.Local)
	c.line.init(c, conn)
	c.author.driver = driver
	c.Become(&applicant{Client: c})
	return c, nil
}

// SetInputDelay changes this client's input delay to a number of ticks, or to instep.AutoDelay.
func (c *Client) SetInputDelay(ticks int) error {
	if err := session.CheckDelay(ticks); err != nil {
		return err
	}
	c.policy.InputDelay = ticks
	if p, playing := c.Source().(*participant); playing {
		p.pacer.resetDelay()
	}
	return nil
}

func (c *Client) identity() roster.Identity {
	return roster.Identity{Peer: c.Self, Nonce: c.Room.Nonce, Badge: c.Secret.Badge()}
}

// gatherAgain forgets a match that ended before the game's loop heard of it.
func (c *Client) gatherAgain() {
	c.Load(0, c.first, timeline.Endless)
	c.SetLive(terms.Live{})
	c.match = 0
	c.line.reapply()
	c.Become(&applicant{Client: c})
}

// lose acts on the news that the match cannot go on for this client.
func (c *Client) lose(why error) {
	if errors.Is(why, instep.ErrAbandoned) && !c.Started() && c.match != 0 {
		c.gatherAgain()
		return
	}
	c.Fail(why)
}

// The parts of a source that are the same in both roles.

// OwesHello leaves out other clients, which have nothing to say to each other.
func (c *Client) OwesHello(to *hello.Contact) bool {
	switch {
	case !to.Spoken():
		return false
	case to.Nonce == 0: // it may be the sequencer that the others turn to
		return (to.Waiting() || !c.line.steady()) && to.Due(c.Now(), hello.Seeking)
	case !to.Sequencer || c.Ended() || c.line.steady() && to.Peer == c.line.to.Peer:
		return (to.Asking() || to.Differs != nil && to.Waiting()) && to.Due(c.Now(), hello.Seeking)
	case c.line.steady():
		return to.Due(c.Now(), hello.Rare)
	case c.line.heardLately() && (c.match == 0 || to.Peer == c.line.to.Peer): // another may have its match
		return to.Due(c.Now(), hello.Idle)
	}
	return to.Due(c.Now(), hello.Seeking)
}

// Describe says whether this client has a match, and whether it needs a sequencer for it.
func (c *Client) Describe(*hello.Contact) {
	h := &c.Hello
	h.Save, h.Match = hello.Save{}, wire.Nonce(c.match)
	switch {
	case c.Ended():
		h.Phase = hello.Ending
	case c.match == 0:
		h.Phase, h.Save = hello.Gathering, c.Resume.Name()
	case c.line.steady():
		h.Phase = hello.Playing
	default:
		h.Phase = hello.Following
	}
}

// Leave says goodbye to the sequencers, and to any other peer that has spoken.
func (c *Client) Leave(why error) {
	spoken := slices.DeleteFunc(slices.Clone(c.Room.Contacts), func(to *hello.Contact) bool { return !to.Spoken() })
	c.SayGoodbye(why, spoken...)
}

// Awaited returns the sequencer, as nobody else can hold a client back.
func (c *Client) Awaited() transport.Peer { return c.line.to.Peer }

// Measure adds the link to the sequencer.
func (c *Client) Measure(stats *instep.Stats) {
	if c.line.to.Peer != 0 && c.match != 0 {
		stats.Peers = []instep.PeerStats{c.LinkStats(c.line.to.Peer, nil, &c.line.timing)}
	}
}

// errNoSeat is the answer to a Kick from a client that has no say in the match.
func errNoSeat(seat instep.Player) error {
	return fmt.Errorf("instep: cannot kick player %d: this peer holds no seat in a running match", seat)
}
