package client

import (
	"bytes"
	"errors"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/hosted"
	"github.com/instep-netcode/instep/internal/hosted/snapshot"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/sim/game"
	"github.com/instep-netcode/instep/internal/sim/timeline"
	"github.com/instep-netcode/instep/pace"
)

var errUnsound = errors.New("authority: the host sent a snapshot or news that makes no sense; run the same build on both, with a Hide that leaves a state which decodes")

// reconcile takes the host's word. A snapshot is taken together with the news of
// the ticks before it, so that events, effects and state always agree.
func (c *Client) reconcile() {
	s := c.stay
	for c.Err == nil && !c.ended {
		f, head := s.snapshots.Take(s.news.Horizon())
		if f == nil {
			break
		}
		s.owes = true
		if !c.adopt(f, head) {
			c.fail(errUnsound)
		}
	}
	switch paused := s.latest.Status == hosted.Paused && s.latest.Tick == c.Confirmed(); {
	case !s.loaded || c.ended || paused == c.paused:
	case paused:
		c.paused = true
		c.Queue.Push(instep.Paused{Tick: c.Confirmed(), By: s.latest.By})
	default:
		c.unpause()
	}
}

func (c *Client) unpause() {
	if c.paused {
		c.paused = false
		c.Queue.Push(instep.Unpaused{Tick: c.Confirmed()})
	}
}

// adopt makes a snapshot the confirmed state, and reports whether it was sound.
func (c *Client) adopt(f *snapshot.Frame, head snapshot.Head) bool {
	s := c.stay
	c.unpause()
	value := c.playhead.take()
	if head.Taken < s.taken || head.Taken > s.inputs.Horizon() || value.Decode(f.State) != nil ||
		!c.readNews(f.Tick) || !s.welcomed || !c.readRow(f.Row) {
		return false
	}
	s.taken, s.predicted, c.Counts.Hash = head.Taken, false, xxh3.Hash(f.State)

	switch guess, guessed := c.Timeline.Guessed(f.Tick); {
	case !s.loaded:
		c.playhead.clear()
		c.Game.Reseed(s.seed)
		c.Timeline.Load(f.Tick, value, timeline.Endless)
		c.show()
	case guessed && c.Timeline.Over() > f.Tick && c.encodes(guess.Append(c.encoded[:0]), f.State):
		c.Timeline.Accept(f.Tick)
	default:
		c.Timeline.Adopt(f.Tick, value)
	}
	c.playhead.add(f.Tick, value, c.Pulse.Now)

	if head.Final {
		c.ended = true
		c.Timeline.Cut(f.Tick)
		c.Queue.Push(instep.Ended{Tick: f.Tick - 1, Hash: c.Counts.Hash})
	}
	return true
}

func (c *Client) encodes(guess, truth []byte) bool {
	c.encoded = guess
	return bytes.Equal(guess, truth)
}

// show tells the game's loop that its struct now holds the match.
func (c *Client) show() {
	s := c.stay
	s.loaded = true
	if c.started {
		c.Queue.Push(instep.Resynced{Tick: c.Confirmed(), Local: slices.Clone(s.seats)})
	} else {
		c.started = true
		c.Queue.Push(instep.Started{Tick: c.Confirmed(), Seed: s.seed, Local: slices.Clone(s.seats)})
	}
}

// readNews acts on the news of the ticks before one, and reports whether it was sound.
func (c *Client) readNews(before instep.Tick) bool {
	s := c.stay
	for {
		at, ok := s.cursor.Upcoming(&s.news)
		if !ok || at > before {
			s.news.Trim(s.cursor.Position)
			return true
		}
		step := s.cursor.Read(&s.news, at, 0)
		if step.Faulty || hosted.NewsCodec.Decode(&c.news, step.Note) != nil || len(c.news.Welcome) > 0 && !c.takeWelcome(&c.news.Welcome[0]) {
			return false
		}
		if s.loaded && !c.announce(at-1) {
			return false
		}
	}
}

func (c *Client) takeWelcome(w *hosted.Welcome) bool {
	s := c.stay
	for i, p := range w.Seats {
		if p < 0 || int(p) >= c.MaxPlayers || i > 0 && p <= w.Seats[i-1] {
			return false
		}
	}
	if s.welcomed || len(w.Seats) != c.Settings.Local && len(w.Seats) != 0 {
		return false
	}
	within := func(millionths int64, most float64) float64 { return min(max(float64(millionths)/1e6, 0), most) }
	s.welcomed, s.seats, s.seed, s.delay = true, append(s.seats, w.Seats...), w.Seed, min(max(w.Delay, 0), hosted.MaxDelay)
	s.dilation = pace.Dilation{Target: within(w.Dilation[0], 32), Gain: within(w.Dilation[1], 1), Max: within(w.Dilation[2], 0.5)}.WithDefaults()
	return true
}

// announce tells the game's loop what happened in a tick.
func (c *Client) announce(tick instep.Tick) bool {
	for _, change := range c.news.Changes {
		if int(change.Player) >= c.MaxPlayers {
			return false
		}
		c.Queue.Push(change.Event(tick))
	}
	c.effects = c.effects[:0]
	for _, encoded := range c.news.Effects {
		if e, ok := c.Types.Decode(encoded); ok {
			c.effects = append(c.effects, e)
		} else if !c.warned {
			c.warned = true
			c.Logger.Warn("ignoring effects of a type that is not in Config.Effects", "tick", tick)
		}
	}
	c.Timeline.Vouch(tick, c.effects)
	return true
}

// readRow keeps the last row of a snapshot to guess from, and reports whether it was sound.
func (c *Client) readRow(row []byte) bool {
	s, r := c.stay, wire.NewReader(row)
	if s.last == nil {
		s.last = make([]seat, c.MaxPlayers)
	}
	for p := range s.last {
		last := &s.last[p]
		status, input, lag := game.NextSeat(&r)
		if !status.Held() || !bytes.Equal(input, last.input) && !c.Game.Valid(input) || len(input) == 0 {
			input = c.Game.Zero()
		}
		last.status, last.input, last.lag = status, append(last.input[:0], input...), lag
	}
	return r.OK()
}
