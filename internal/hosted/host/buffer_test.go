package host

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/hosted"
	"github.com/instep-netcode/instep/internal/link/stream"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/sim"
)

// press is an input that lasts one tick, so its guess is always 0.
type press uint8

func (press) Predict() press { return 0 }

type idle[I any] struct{ Unused uint8 }

func (*idle[I]) Step(instep.Frame[I]) {}

// queue is a buffer, and the client that fills it.
type queue struct {
	buffer
	game   sim.Game
	sent   stream.Stream
	writer stream.Writer
}

// newQueue returns the buffer of a client whose inputs are one byte each.
func newQueue[I ~uint8](t *testing.T, seats int) *queue {
	t.Helper()
	game, err := sim.Bind(new(idle[I]), nil, &instep.Match{TickRate: 60, MaxPlayers: seats})
	require.NoError(t, err)
	q := &queue{buffer: newBuffer(seats, game.Zero()), game: game}
	q.writer = stream.NewWriter(&q.sent)
	return q
}

// giveBundle has a tick's inputs arrive.
func (q *queue) giveBundle(bundle []byte) {
	q.writer.Append(bundle, stream.Extras{})
	var segment wire.Segment
	q.sent.From(&segment, q.stream.Len())
	q.receive(segment)
}

// give has inputs of a lone seat arrive, one for each tick.
func (q *queue) give(inputs ...byte) {
	for _, input := range inputs {
		q.giveBundle(sim.AllSized.Append(nil, []byte{input}, true))
	}
}

// run returns the first seat's input in each of some ticks.
func (q *queue) run(ticks int) (inputs []byte) {
	for range ticks {
		q.advance(q.game)
		inputs = append(inputs, q.inputs[0]...)
	}
	return inputs
}

func TestEachTickTakesOneInputHoweverManyWait(t *testing.T) {
	q := newQueue[uint8](t, 1)
	q.give(1, 1, 2, 3)
	assert.Equal(t, []byte{1, 1}, q.run(2))
	assert.EqualValues(t, 2, q.depth())
	assert.Equal(t, []byte{2, 3}, q.run(2))
	assert.Zero(t, q.guessed)
}

func TestTicksBeforeTheFirstInputAreNoGuesses(t *testing.T) {
	q := newQueue[uint8](t, 1)
	assert.Equal(t, []byte{0, 0}, q.run(2))
	q.give(0, 0, 5)
	assert.Equal(t, []byte{0, 0, 5}, q.run(3))
	assert.Zero(t, q.guessed)
}

func TestLateInputsThatWereGuessedArePassedOver(t *testing.T) {
	q := newQueue[uint8](t, 1)
	q.give(1)
	assert.Equal(t, []byte{1, 1, 1}, q.run(3))
	assert.EqualValues(t, 2, q.guessed)
	q.give(1, 1, 1, 2)
	assert.Equal(t, []byte{1, 2}, q.run(2), "one is passed over for each guess, and no more")
	assert.Zero(t, q.depth())
}

func TestALateCommandIsDelayedAndNeverLostOrDoubled(t *testing.T) {
	q := newQueue[press](t, 1)
	q.give(1)
	assert.Equal(t, []byte{1, 0, 0}, q.run(3))
	q.give(2, 2, 0, 0, 3)
	assert.Equal(t, []byte{2, 2, 3}, q.run(3), "the idle ticks win the delay back")
	assert.Zero(t, q.depth())
}

func TestAnOutageBuysNoSpeedLater(t *testing.T) {
	q := newQueue[uint8](t, 1)
	q.give(1)
	q.run(10)
	q.give(2)
	q.run(1) // the buffer is empty, so nothing that comes later was late
	q.give(2, 2, 2)
	q.run(1)
	assert.EqualValues(t, 2, q.depth())
}

func TestAtMostAHistoryOfInputsIsPassedOver(t *testing.T) {
	q := newQueue[uint8](t, 1)
	q.give(0)
	q.run(3 * hosted.MaxPending)
	q.give(make([]byte, 2*hosted.MaxPending)...)
	q.run(1)
	assert.EqualValues(t, hosted.MaxPending-1, q.depth())
}

func TestAnInputIsPassedOverOnlyIfEverySeatWasGuessed(t *testing.T) {
	q := newQueue[uint8](t, 2)
	give := func(first, second byte) {
		q.giveBundle(sim.AllSized.Append(sim.AllSized.Append(nil, []byte{first}, false), []byte{second}, true))
	}
	give(1, 2)
	q.run(2)
	give(1, 3)
	give(4, 4)
	q.run(1)
	assert.Equal(t, [][]byte{{1}, {3}}, q.inputs)
}

func TestABundleThatMakesNoSenseIsAFault(t *testing.T) {
	sound := sim.AllSized.Append(nil, []byte{1}, true)
	for name, bundle := range map[string][]byte{
		"no input":         nil,
		"an invalid input": sim.AllSized.Append(nil, []byte{1, 2}, true),
		"a seat too many":  sim.AllSized.Append(sound, []byte{1}, true),
	} {
		q := newQueue[uint8](t, 1)
		q.giveBundle(bundle)
		assert.Equal(t, []byte{0}, q.run(1), name)
		assert.True(t, q.faulty, name)
	}
}

func TestAClientFarAheadIsNotBuffered(t *testing.T) {
	q := newQueue[uint8](t, 1)
	for range 1000 {
		q.receive(wire.Segment{Start: q.stream.Len(), Data: make([]byte, wire.MaxSegment)})
	}
	assert.InDelta(t, 2*q.limit(), q.stream.Len(), wire.MaxSegment)
}
