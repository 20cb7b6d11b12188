// Package sim hides a game's types from sessions, which deal in encoded inputs
// and in saves.
package sim

import (
	"errors"
	"fmt"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/state"
)

// Game is a game, with its inputs as bytes.
type Game interface {
	Inputs
	// Live returns the game's own struct, for drawing.
	Live() state.Value
	// AppendLive appends the encoding of the state that the game has now.
	AppendLive(buf []byte) []byte
	// NewSave returns room for one state.
	NewSave() Save
	// InputSchema describes the input type.
	InputSchema() *state.Schema
	// Reseed sets the match seed.
	Reseed(seed uint64)
	// Sample asks the game's loop for a seat's next input, and appends it. It
	// fails if the input is larger than [instep.MaxInput].
	Sample(buf []byte, p instep.Player) ([]byte, error)
	// Step runs a tick on a row of valid inputs. The game gets copies of them.
	Step(tick instep.Tick, row Row) instep.Outcome
	// Err returns why the game cannot go on: an adopted one has refused a state.
	Err() error
}

// Inputs is what can be known of encoded inputs.
type Inputs interface {
	// Zero returns the zero input.
	Zero() []byte
	// Valid reports whether bytes from a peer are an input.
	Valid(input []byte) bool
	// Predicts reports whether the input type has a Predict method.
	Predicts() bool
	// Predict appends the guess at what follows a valid input, which may share
	// buf's memory. Without that method, the guess is the same input again.
	Predict(buf, last []byte) []byte
}

// ErrUndecodable is the error of a peer whose own input does not decode.
var ErrUndecodable = errors.New("instep: an input of this peer does not decode; make the input's UnmarshalBinary accept all that its MarshalBinary writes")

// bound is the Game of a plain struct whose input type is I.
type bound[I any] struct {
	game     instep.Game[I]
	sample   func(instep.Player) I
	value    state.Value
	codec    state.Codec[I]
	tickRate int
	sim      *instep.Sim[I]

	zero      []byte
	scratch   I
	sampled   I
	predictor instep.Predictor[I] // scratch, if it is one
	inputs    []I
	seats     []instep.Seat
	lags      []fixed.Num
}

// Bind checks that a game's state and input are plain data. sample may be nil
// for a peer with no seats.
func Bind[I any](g instep.Game[I], sample func(instep.Player) I, match *instep.Match) (Game, error) {
	if g == nil {
		return nil, fmt.Errorf("%w: the game is nil; pass a pointer to its struct", instep.ErrConfig)
	}
	if sample == nil && match.Local > 0 {
		return nil, fmt.Errorf("%w: the input function is nil, which only a spectator's may be", instep.ErrConfig)
	}
	value, stateErr := state.Of(g)
	codec, inputErr := state.For[I]()
	if err := errors.Join(stateErr, inputErr); err != nil {
		return nil, err
	}
	if err := errors.Join(value.Check(), checkReceiver(g, match.Logger)); err != nil {
		return nil, err
	}
	b := &bound[I]{
		game: g, sample: sample, value: value, codec: codec, tickRate: match.TickRate,
		inputs: make([]I, match.MaxPlayers), seats: make([]instep.Seat, match.MaxPlayers),
		lags: make([]fixed.Num, match.MaxPlayers),
	}
	b.zero = codec.Append(nil, &b.scratch)
	if len(b.zero) > instep.MaxInput {
		return nil, fmt.Errorf("%w: even the zero input has %d bytes", instep.ErrInputTooLarge, len(b.zero))
	}
	b.predictor, _ = any(&b.scratch).(instep.Predictor[I])
	if live, isAdopted := g.(*instep.Adopted[I]); isAdopted {
		return &adopted[I]{bound: b, live: live}, nil
	}
	return b, nil
}

func (b *bound[I]) Live() state.Value            { return b.value }
func (b *bound[I]) AppendLive(buf []byte) []byte { return b.value.Append(buf) }
func (b *bound[I]) NewSave() Save                { return &structSave{Value: b.value.New(), live: b.value} }
func (b *bound[I]) InputSchema() *state.Schema   { return b.codec.Schema() }
func (b *bound[I]) Err() error                   { return nil }
func (b *bound[I]) Zero() []byte                 { return b.zero }
func (b *bound[I]) Predicts() bool               { return b.predictor != nil }

func (b *bound[I]) Reseed(seed uint64) {
	b.sim = instep.NewSim(b.game, instep.Match{Seed: seed, TickRate: b.tickRate})
}

func (b *bound[I]) Sample(buf []byte, p instep.Player) ([]byte, error) {
	start := len(buf)
	b.sampled = b.sample(p)
	buf = b.codec.Append(buf, &b.sampled)
	if size := len(buf) - start; size > instep.MaxInput {
		return buf, fmt.Errorf("%w: player %d gave %d bytes", instep.ErrInputTooLarge, p, size)
	}
	return buf, nil
}

func (b *bound[I]) Valid(input []byte) bool {
	return len(input) <= instep.MaxInput && b.codec.Decode(&b.scratch, input) == nil
}

func (b *bound[I]) Predict(buf, last []byte) []byte {
	if b.predictor == nil {
		return append(buf, last...)
	}
	b.decode(&b.scratch, last)
	b.sampled = b.predictor.Predict()
	return b.codec.Append(buf, &b.sampled)
}

func (b *bound[I]) Step(tick instep.Tick, row Row) instep.Outcome {
	for p := range b.seats {
		seat, lag := instep.Playing, uint16(0)
		input, rest, ok := row.short()
		row = rest
		if !ok {
			r := wire.NewReader(row)
			seat, input, lag = NextSeat(&r)
			if !seat.Held() {
				input = b.zero
			}
			row = r.Rest()
		}
		b.seats[p], b.lags[p] = seat, fixed.Num(lag)*LagStep
		b.decode(&b.inputs[p], input)
	}
	b.sim.SetTick(tick)
	return b.sim.StepLagged(b.inputs, b.seats, b.lags)
}

// decode reads an input that has been validated, or is a guess. A guess that an
// input's own UnmarshalBinary refuses becomes the zero input.
func (b *bound[I]) decode(into *I, input []byte) {
	if b.codec.Decode(into, input) != nil {
		var zero I
		*into = zero
	}
}
