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
	stepper instep.Game[I]
	game    state.Value
	patch   patch
	sim     *instep.Sim[I]
	codec   state.Codec[I]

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
	p, err := h.patchFor(value.Schema(), codec.Schema())
	if err != nil {
		return nil, err
	}
	r.info.Changes = p.changes
	return &runner[I]{
		Reader: r, stepper: game, game: value, patch: p, codec: codec,
		sim:     instep.NewSim(game, instep.Match{Seed: h.Seed, TickRate: h.TickRate}),
		decoded: make([]I, h.MaxPlayers), inputs: make([]I, h.MaxPlayers),
		seats: make([]instep.Seat, h.MaxPlayers), zero: new(I),
	}, nil
}

// load puts an entry's state into the game.
func (r *runner[I]) load(e *Entry) error {
	if err := decodeWith(r.patch.state, r.game, e.State); err != nil {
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
			} else if err := r.decodeInput(&r.decoded[i], e.Turn.Inputs[i]); err != nil {
				if !r.info.sequenced() {
					return instep.Outcome{}, fmt.Errorf("replay: cannot load the input of seat %d at tick %d: %w", i, e.Tick, err)
				}
				r.codec.Copy(&r.decoded[i], r.zero)
			}
		}
		r.codec.Copy(&r.inputs[i], &r.decoded[i])
		r.seats[i] = e.Turn.Seats[i]
	}
	return r.sim.StepLagged(r.inputs, r.seats, e.Turn.Lag), nil
}

func (r *runner[I]) decodeInput(input *I, data []byte) error {
	if r.patch.input == nil {
		return r.codec.Decode(input, data)
	}
	v, err := state.Of(input)
	if err != nil {
		return err
	}
	return r.patch.input.Decode(v, data)
}

// checkHash compares the game with the hash of the turn that it has just run.
func (r *runner[I]) checkHash(e *Entry) *DivergedError {
	if !r.patch.checksHashes() {
		return nil
	}
	if !r.hasHash(e.Hash) {
		return r.diverged()
	}
	r.agreed = r.sim.Tick()
	return nil
}

// compare returns the fields in which the game differs from a keyframe.
func (r *runner[I]) compare(e *Entry) ([]state.Difference, error) {
	r.encoded = r.game.Append(r.encoded[:0])
	diff := r.game.Schema().Diff
	if r.patch.state != nil {
		diff = r.patch.state.Diff
	} else if bytes.Equal(r.encoded, e.State) {
		return nil, nil
	}
	fields, err := diff(r.encoded, e.State)
	switch {
	case err != nil && r.patch.state != nil:
		return nil, fmt.Errorf("%w: the state of tick %d: %w", ErrLayout, e.Tick, err)
	case err != nil:
		return nil, damaged(r.offset, err)
	}
	return fields, nil
}

// diverged describes a difference that shows after the tick that ran last.
func (r *runner[I]) diverged() *DivergedError {
	last := r.sim.Tick() - 1
	return &DivergedError{From: min(r.agreed, last), Tick: last, Version: r.info.Version}
}
