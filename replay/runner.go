package replay

import (
	"bytes"
	"fmt"
	"io"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/state"
)

// runner applies a reader's entries to a game, and compares the game with them.
type runner[I any] struct {
	*Reader
	game  state.Value
	sim   *instep.Sim[I]
	codec state.Codec[I]

	decoded []I // by seat; decoded only when it changes
	// Step gets copies, so that one that writes to its frame spoils no later tick.
	inputs []I
	seats  []instep.Seat
	zero   *I

	agreed  instep.Tick // the state was as recorded when this tick was next to run
	encoded []byte
}

func newRunner[I any](game instep.Game[I], src io.Reader) (*runner[I], error) {
	value, err := state.Of(game)
	if err != nil {
		return nil, err
	}
	codec, err := state.For[I]()
	if err != nil {
		return nil, err
	}
	r, err := NewReader(src)
	if err != nil {
		return nil, err
	}
	h := r.Header()
	if err := h.fits(value.Schema(), codec.Schema()); err != nil {
		return nil, err
	}
	return &runner[I]{
		Reader: r, game: value, codec: codec,
		sim:     instep.NewSim(game, instep.Match{Seed: h.Seed, TickRate: h.TickRate}),
		decoded: make([]I, h.MaxPlayers), inputs: make([]I, h.MaxPlayers),
		seats: make([]instep.Seat, h.MaxPlayers), zero: new(I),
	}, nil
}

// load puts an entry's state into the game.
func (r *runner[I]) load(e *Entry) error {
	if err := r.game.Decode(e.State); err != nil {
		return fmt.Errorf("replay: cannot load the state of tick %d: %w", e.Tick, err)
	}
	r.sim.SetTick(e.Tick)
	r.agreed = e.Tick
	return nil
}

// step runs a turn. The reader must not have moved on from it.
func (r *runner[I]) step(e *Entry) (instep.Outcome, error) {
	for i, fresh := range r.turns.fresh {
		if fresh {
			r.turns.fresh[i] = false
			if !e.Turn.Seats[i].Held() {
				r.codec.Copy(&r.decoded[i], r.zero)
			} else if err := r.codec.Decode(&r.decoded[i], e.Turn.Inputs[i]); err != nil {
				return instep.Outcome{}, fmt.Errorf("replay: cannot load the input of seat %d at tick %d: %w", i, e.Tick, err)
			}
		}
		r.codec.Copy(&r.inputs[i], &r.decoded[i])
		r.seats[i] = e.Turn.Seats[i]
	}
	return r.sim.StepLagged(r.inputs, r.seats, e.Turn.Lag), nil
}

// checkHash compares the game with the hash of the turn that it has just run.
func (r *runner[I]) checkHash(e *Entry) *DivergedError {
	if r.game.Hash() != e.Hash {
		return r.diverged()
	}
	r.agreed = r.sim.Tick()
	return nil
}

// compare returns the fields in which the game differs from a keyframe.
func (r *runner[I]) compare(e *Entry) ([]state.Difference, error) {
	r.encoded = r.game.Append(r.encoded[:0])
	if bytes.Equal(r.encoded, e.State) {
		return nil, nil
	}
	fields, err := r.game.Schema().Diff(r.encoded, e.State)
	if err != nil {
		return nil, damaged(r.offset, err)
	}
	return fields, nil
}

// diverged describes a difference that shows after the tick that ran last.
func (r *runner[I]) diverged() *DivergedError {
	last := r.sim.Tick() - 1
	return &DivergedError{From: min(r.agreed, last), Tick: last, Version: r.info.Version}
}
