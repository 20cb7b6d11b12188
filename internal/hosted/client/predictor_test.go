package client

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/hosted"
	"github.com/instep-netcode/instep/internal/session/offline"
	"github.com/instep-netcode/instep/internal/session/terms"
	"github.com/instep-netcode/instep/internal/sim"
	"github.com/instep-netcode/instep/pace"
)

const (
	tickRate = 50
	tickTime = time.Second / tickRate
)

// stride is an input whose guess is half the last.
type stride uint8

func (s stride) Predict() stride { return s / 2 }

// race is a game in which each seat moves by its input.
type race struct {
	Places [3]int
	Seats  [3]instep.Seat
}

func (r *race) Step(f instep.Frame[stride]) {
	for p, input := range f.Inputs {
		r.Places[p] += int(input)
		r.Seats[p] = f.Seats[p]
	}
}

// runner is a client in seat 0 of a running race, whose buffer has a target of 2.
type runner struct {
	*client
	world   race
	input   stride
	sampled int
}

func newRunner(t *testing.T) *runner {
	t.Helper()
	match, err := terms.Resolve(instep.Match{Players: 3, TickRate: tickRate}, hosted.MaxSeats, false)
	require.NoError(t, err)
	r := &runner{input: 1}
	game, err := sim.Bind(&r.world, func(instep.Player) stride {
		r.sampled++
		return r.input
	}, &match)
	require.NoError(t, err)
	peer, err := New(game, offline.Conn(), match, hosted.Settings{MaxExtrapolation: extrapolation * tickTime})
	require.NoError(t, err)

	r.client = newClient(peer.Source().(*applicant).visitor)
	r.seats, r.dilation, r.latest.Status = []instep.Player{0}, pace.Dilation{Target: 2}.WithDefaults(), hosted.Running
	r.Reseed(1)
	r.Show(r.seats)
	require.True(t, r.predictor.rebase(lastRow(0), 0))
	return r
}

// lastRow returns a row in which seat 1 has an input, and seat 2 is leaving.
func lastRow(other byte) sim.Row {
	return sim.Row(nil).Add(instep.Playing, []byte{0}).Add(instep.Playing, []byte{other}).Add(instep.Leaving, nil)
}

// saved returns a save of a state, and leaves the game as it is.
func (r *runner) saved(world race) sim.Save {
	save, live := r.Game.NewSave(), r.world
	r.world = world
	save.Capture()
	r.world = live
	return save
}

// snapshot takes the host's word for the state at a tick, which has used up some inputs.
func (r *runner) snapshot(t *testing.T, tick, taken instep.Tick, world race) {
	t.Helper()
	require.True(t, r.predictor.rebase(lastRow(0), taken))
	r.Adopt(tick, r.saved(world), false)
}

func TestTheFirstInputsFillTheHostsBuffer(t *testing.T) {
	r := newRunner(t)
	assert.False(t, r.predictor.play(0))
	assert.True(t, r.predictor.play(1))
	assert.Equal(t, 3, r.sampled)
	r.predictor.play(1)
	assert.Equal(t, 4, r.sampled)
	assert.Equal(t, 4, r.world.Places[0], "each takes effect at once")
}

func TestOtherSeatsAreGuessedFromTheNewestSnapshot(t *testing.T) {
	r := newRunner(t)
	require.True(t, r.predictor.rebase(lastRow(16), 0))
	r.predictor.play(1)
	r.predictor.play(1)
	assert.Equal(t, race{Places: [3]int{4, 8 + 4 + 2 + 1}, Seats: [3]instep.Seat{instep.Playing, instep.Playing}}, r.world)
}

func TestPendingInputsRunAgainOnASnapshot(t *testing.T) {
	r := newRunner(t)
	r.predictor.play(1)
	r.input = 10
	r.predictor.play(2)

	r.snapshot(t, 4, 2, race{Places: [3]int{100}}) // the host ran two ticks before the first input came
	assert.False(t, r.predictor.play(0))
	assert.Equal(t, 100+1+10+10, r.world.Places[0])
	assert.EqualValues(t, 4+3, r.Tick())
	assert.Equal(t, 5, r.sampled, "the game's loop is not asked again")
}

func TestWithoutPredictionInputsAreGivenButNotRun(t *testing.T) {
	r := newRunner(t)
	r.predictor.play(1)
	r.Off = hosted.Prediction
	assert.True(t, r.predictor.play(1))
	assert.Zero(t, r.world)

	r.Off = 0
	r.predictor.play(0)
	assert.Equal(t, 4, r.world.Places[0])
}

func TestNoInputIsGivenWithoutASeatOrARunningHost(t *testing.T) {
	for name, change := range map[string]func(*runner){
		"spectator": func(r *runner) { r.seats = nil },
		"starting":  func(r *runner) { r.latest.Status = hosted.Starting },
		"paused":    func(r *runner) { r.latest.Status = hosted.Paused },
		"ended":     func(r *runner) { r.End() },
	} {
		r := newRunner(t)
		change(r)
		assert.False(t, r.predictor.play(3), name)
		assert.Zero(t, r.sampled, name)
	}
}

func TestAClientWaitsWhileItsHistoryIsFull(t *testing.T) {
	r := newRunner(t)
	r.predictor.play(2 * hosted.MaxPending)
	assert.Equal(t, hosted.MaxPending, r.sampled)
	assert.Equal(t, instep.PhaseWaiting, r.Activity())

	r.snapshot(t, 10, 10, race{Places: [3]int{10}})
	r.input = 5
	r.predictor.play(3)
	assert.Equal(t, hosted.MaxPending+3, r.sampled)
	assert.Equal(t, 10+int(r.Terms.Ticks(longestBacklog)), r.world.Places[0], "it predicts only so far")
	assert.Equal(t, instep.PhaseRunning, r.Activity())
}

func TestAFloodedBufferIsDrainedBySittingOutOnce(t *testing.T) {
	r := newRunner(t)
	r.predictor.play(20)
	report := func(depth int64) {
		r.latest.Depth, r.latest.Horizon, r.timing.Remote = depth, 22, float64(depth)
		r.predictor.easeOff()
	}
	report(2 + flood)
	assert.Zero(t, r.predictor.hold, "dilation drains that much")

	report(12)
	assert.False(t, r.predictor.play(10))
	report(12) // which the host sent before the hold showed
	assert.True(t, r.predictor.play(1))
}

func TestTheClockFollowsTheHostsBuffer(t *testing.T) {
	r := newRunner(t)
	r.predictor.play(1)
	assert.InDelta(t, 1, r.Clock.Factor, 0, "the depth says nothing until the host has used an input")

	r.snapshot(t, 1, 1, race{})
	r.predictor.play(1)
	assert.Less(t, r.Clock.Factor, 1.0)
	r.timing.Remote = 5
	r.predictor.play(1)
	assert.Greater(t, r.Clock.Factor, 1.0)
}

func TestASnapshotsRowIsNotTrusted(t *testing.T) {
	r := newRunner(t)
	row := lastRow(16)
	assert.False(t, r.predictor.rebase(row[:len(row)-1], 0), "a seat too few")

	invalid := sim.Row(nil).Add(instep.Playing, nil).Add(instep.Playing, []byte{16, 16}).Add(instep.Playing, nil)
	require.True(t, r.predictor.rebase(invalid, 0))
	r.predictor.play(1)
	assert.Equal(t, [3]int{3, 0, 0}, r.world.Places, "an input that is invalid or withheld counts as zero")
}
