package client

import (
	"math"
	"slices"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/hosted"
	"github.com/instep-netcode/instep/internal/link/stream"
	"github.com/instep-netcode/instep/internal/link/wire"
)

// flood is how far above its target, in ticks, the host's buffer must be for the
// client to sit ticks out. Dilation would take seconds to drain it.
const flood = 6

// seat is one seat in the last tick of the newest snapshot, and as it is guessed
// to go on.
type seat struct {
	status instep.Seat
	input  []byte
	lag    uint16

	guessedStatus instep.Seat
	guessedInput  []byte
}

// play gives the inputs that are due, and brings the prediction up to date.
func (c *Client) play(due int) {
	s := c.stay
	if !s.loaded || c.Err != nil {
		return
	}
	rerun := c.Timeline.Rerun
	c.predict(0)
	c.Clock.Factor = 1
	if len(s.seats) > 0 && s.latest.Status == hosted.Running && !c.ended {
		c.give(due)
	}
	c.Counts.LastRollback = int(c.Timeline.Rerun - rerun)
	c.Counts.DeepestRollback = max(c.Counts.DeepestRollback, c.Counts.LastRollback)
}

// give samples inputs at the pace that holds the host's buffer at its target.
func (c *Client) give(due int) {
	s := c.stay
	if s.inputs.Horizon() == 0 && due > 0 {
		due += int(math.Ceil(s.dilation.Target))
	}
	if s.taken > 0 {
		c.Clock.Factor = s.dilation.Factor(s.link.Remote)
	}
	c.Counts.Refreshes++
	for range due {
		c.waiting = s.pending() >= hosted.History
		if c.waiting {
			c.Counts.Waits++
			return
		}
		if s.hold > 0 {
			s.hold--
			continue
		}
		if err := c.sample(); err != nil {
			c.fail(err)
			return
		}
		c.predict(s.pending() - 1)
	}
}

// easeOff starts a hold if the host's buffer is flooded, as after an outage. An
// update that does not yet show the effect of the last hold is no reason for another.
func (s *stay) easeOff() {
	excess := min(float64(s.latest.Depth), s.link.Remote+flood, hosted.History) - s.dilation.Target
	if s.hold == 0 && s.latest.Horizon > s.resumed && excess > flood && s.latest.Status == hosted.Running {
		s.hold, s.resumed = int(excess), s.inputs.Horizon()
	}
}

func (c *Client) sample() (err error) {
	s := c.stay
	entry := &s.history[s.inputs.Horizon()%hosted.History]
	*entry = (*entry)[:0]
	for _, p := range s.seats {
		if c.encoded, err = c.Sample(c.encoded[:0], p); err != nil {
			return err
		}
		*entry = wire.AppendSized(*entry, c.encoded)
	}
	s.writer.Append(*entry, stream.Extras{})
	s.owes = true
	return nil
}

// predict runs the pending inputs, from the n'th on, on top of the newest
// snapshot. The timeline skips the ticks that have run on the same row already.
func (c *Client) predict(n instep.Tick) {
	s, base := c.stay, c.Confirmed()
	if !c.predicts() {
		s.predicted = false
		c.Timeline.Cut(base)
		return
	}
	if n == 0 && s.predicted && c.Timeline.Tick() == base+s.pending() {
		return
	}
	for ; n < s.pending(); n++ {
		c.guessRow(n)
		c.Timeline.Run(base+n, c.row)
	}
	s.predicted = true
	c.Timeline.Cut(base + s.pending())
}

// guessRow builds the row for the n'th pending input. It is called for each n in turn.
func (c *Client) guessRow(n instep.Tick) {
	s := c.stay
	own := wire.NewReader(s.history[(s.taken+n)%hosted.History])
	c.row = c.row[:0]
	for p := range s.last {
		seat := &s.last[p]
		if n == 0 {
			seat.guessedStatus, seat.guessedInput = seat.status, append(seat.guessedInput[:0], seat.input...)
		}
		local := slices.Contains(s.seats, instep.Player(p))
		seat.guessedStatus = hosted.NextStatus(seat.guessedStatus, local || seat.guessedStatus.Held())
		if local {
			seat.guessedInput = append(seat.guessedInput[:0], own.Sized()...)
		} else if seat.guessedStatus.Held() && c.Game.Predicts() {
			seat.guessedInput = c.Game.Predict(seat.guessedInput[:0], seat.guessedInput)
		}
		c.row = c.row.AddLagged(seat.guessedStatus, seat.guessedInput, seat.lag)
	}
}
