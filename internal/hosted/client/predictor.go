package client

import (
	"bytes"
	"math"
	"slices"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/hosted"
	"github.com/instep-netcode/instep/internal/link/clocksync"
	"github.com/instep-netcode/instep/internal/link/stream"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/session"
	"github.com/instep-netcode/instep/internal/sim"
)

const (
	// flood is how far above its target, in ticks, the host's buffer must be for the
	// client to sit ticks out. Dilation would take seconds to drain it.
	flood = 6
	// lagFallsEvery is the pace at which a machine with time to spare predicts further again.
	lagFallsEvery = 150 * time.Millisecond
	// longestBacklog is how far beyond the round trip a client predicts. It bounds the
	// update in which Steps first prove slow, when inputs have piled up.
	longestBacklog = 2 * time.Second
)

// predictor gives a client's inputs at the pace that holds the host's buffer at
// its target, and runs those that the host has yet to use on top of the newest snapshot.
//
// Each wrong prediction runs all those inputs again. A machine that has no time
// for that leaves the latest few out, so its own inputs show later. They still
// reach the host on time.
type predictor struct {
	driver *session.Driver
	peer   *hosted.Peer
	visit  *visit

	timing *clocksync.Link

	inputs  stream.Stream
	writer  stream.Writer
	history [hosted.MaxPending][]byte // input n, for all local seats, is at n % MaxPending
	used    instep.Tick               // how many inputs the newest snapshot has used up
	waiting bool                      // the history is full
	hold    int                       // ticks to sit out
	resumed instep.Tick               // the first input after the last hold

	last      []seat
	predicted instep.Tick   // how many of the pending inputs have run on the newest snapshot
	lag       instep.Tick   // how many of them are left out
	laggedAt  time.Duration // when that last changed
	row       sim.Row       // the one being guessed
	input     []byte        // room for one seat's input
}

// seat is one seat in the last tick of the newest snapshot, and as it is guessed to go on.
type seat struct {
	status instep.Seat
	input  []byte
	lag    uint16

	guessedStatus instep.Seat
	guessedInput  []byte
}

func (p *predictor) init(v *visit, timing *clocksync.Link) {
	p.driver, p.peer, p.visit, p.timing = v.Driver, v.Peer, v, timing
	p.writer = stream.NewWriter(&p.inputs)
	p.last = make([]seat, v.Config.MaxPlayers)
}

// active reports whether the game's struct runs ahead of the newest snapshot.
func (p *predictor) active() bool {
	_, paused := p.driver.PausedAt()
	return p.driver.Shown() && len(p.visit.seats) > 0 && p.peer.Off&hosted.Prediction == 0 && !paused && !p.driver.Ended()
}

// pending returns how many inputs the newest snapshot has not used.
func (p *predictor) pending() instep.Tick { return p.inputs.Horizon() - p.used }

// rebase takes the row of a new snapshot to guess from, and how many inputs that
// snapshot has used up. It reports whether both make sense.
func (p *predictor) rebase(row sim.Row, used instep.Tick) bool {
	r := wire.NewReader(row)
	for i := range p.last {
		last := &p.last[i]
		status, input, lag := sim.NextSeat(&r)
		if !status.Held() || len(input) == 0 || !bytes.Equal(input, last.input) && !p.driver.Game.Valid(input) {
			input = p.driver.Game.Zero()
		}
		last.status, last.input, last.lag = status, append(last.input[:0], input...), lag
	}
	p.used, p.predicted = used, 0
	return r.OK()
}

// play brings the prediction up to date and gives the inputs that are due. It
// reports whether it gave any.
func (p *predictor) play(due int) (sampled bool) {
	rerun, horizon := p.driver.Timeline.Rerun, p.inputs.Horizon()
	p.fitLag()
	p.predict()
	p.driver.Clock.Factor = 1
	if len(p.visit.seats) > 0 && p.visit.latest.Status == hosted.Running && !p.driver.Ended() {
		p.driver.Tally.CountRefresh(p.give(due), p.driver.Now())
	}
	p.driver.Tally.CountRollback(int(p.driver.Timeline.Rerun - rerun))
	return p.inputs.Horizon() > horizon
}

// give samples and runs an input for each tick that is due. It reports whether the history was full.
func (p *predictor) give(due int) (waited bool) {
	if p.inputs.Horizon() == 0 && due > 0 {
		due += int(math.Ceil(p.visit.dilation.Target))
	}
	if p.used > 0 {
		p.driver.Clock.Factor = p.visit.dilation.Factor(p.timing.Remote / p.peer.Hurry())
	}
	for range due {
		p.waiting = p.pending() >= hosted.MaxPending
		if p.waiting {
			return true
		}
		if p.hold > 0 {
			p.hold--
			continue
		}
		if err := p.sample(); err != nil {
			p.driver.Fail(err)
			break
		}
		if p.active() && !p.driver.Affords(true) {
			p.lag, p.laggedAt = p.lag+1, p.driver.Now()
		}
		p.predict()
	}
	return false
}

// easeOff starts a hold if the host's buffer is flooded, as after an outage. An
// update that does not yet show the effect of the last hold is no reason for another.
func (p *predictor) easeOff() {
	flood, target := flood*p.peer.Hurry(), p.visit.dilation.Target*p.peer.Hurry()
	excess := min(float64(p.visit.latest.Depth), p.timing.Remote+flood, hosted.MaxPending) - target
	if p.hold == 0 && p.visit.latest.Horizon > p.resumed && excess > flood && p.visit.latest.Status == hosted.Running {
		p.hold, p.resumed = int(excess), p.inputs.Horizon()
	}
}

func (p *predictor) sample() (err error) {
	bundle := &p.history[p.inputs.Horizon()%hosted.MaxPending]
	*bundle = (*bundle)[:0]
	for i, seat := range p.visit.seats {
		if p.input, err = p.peer.SampleValid(p.input[:0], seat); err != nil {
			return err
		}
		*bundle = sim.AllSized.Append(*bundle, p.input, i == len(p.visit.seats)-1)
	}
	p.writer.Append(*bundle, stream.Extras{})
	return nil
}

// fitLag keeps a correction within the time that it may take, and takes the lag
// back while the machine has time to spare.
func (p *predictor) fitLag() {
	if p.lag > 0 && p.driver.Workload.Rested() && p.driver.Now()-p.laggedAt >= lagFallsEvery {
		p.lag, p.laggedAt = p.lag-1, p.driver.Now()
	}
	pending := p.pending()
	if p.predicted == 0 {
		p.lag = max(p.lag, pending-instep.Tick(p.driver.Workload.Deepest(int(pending))))
	}
	p.lag = min(p.lag, pending)
}

// predict runs the pending inputs that have yet to run on the newest snapshot. The
// timeline skips the ticks that have run on the same row already.
func (p *predictor) predict() {
	base := p.driver.Timeline.Confirmed()
	if !p.active() {
		p.predicted, p.lag = 0, 0
	}
	depth := min(p.pending()-p.lag, p.driver.Terms.Ticks(p.timing.RoundTrip()+longestBacklog))
	for ; p.active() && p.predicted < depth; p.predicted++ {
		p.guessRow(p.predicted)
		p.driver.Timeline.Run(base+p.predicted, p.row)
	}
	p.driver.Timeline.Cut(base + p.predicted)
}

// guessRow builds the row for the n'th pending input. It is called for each n in turn.
func (p *predictor) guessRow(n instep.Tick) {
	own := wire.NewReader(p.history[(p.used+n)%hosted.MaxPending])
	p.row = p.row[:0]
	for i := range p.last {
		s := &p.last[i]
		if n == 0 {
			s.guessedStatus, s.guessedInput = s.status, append(s.guessedInput[:0], s.input...)
		}
		local, wasHeld := slices.Contains(p.visit.seats, instep.Player(i)), s.guessedStatus.Held()
		s.guessedStatus = sim.SeatStatus(wasHeld, local || wasHeld)
		if local {
			s.guessedInput = append(s.guessedInput[:0], own.Sized()...)
		} else if wasHeld && p.driver.Game.Predicts() {
			s.guessedInput = p.driver.Game.Predict(s.guessedInput[:0], s.guessedInput)
		}
		p.row = p.row.AddLagged(s.guessedStatus, s.guessedInput, s.lag)
	}
}
