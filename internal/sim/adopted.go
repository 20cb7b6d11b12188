package sim

import (
	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/state"
)

// adopted is the Game of an [instep.Adopted]. Unlike a plain struct, it can refuse
// a state that has decoded, and is in no known state after that. So from then on
// it is neither stepped nor saved, and the session ends with Err.
type adopted[I any] struct {
	*bound[I]
	live    *instep.Adopted[I]
	loading []byte
	err     error
}

func (a *adopted[I]) Err() error { return a.err }

func (a *adopted[I]) NewSave() Save { return &adoptedSave[I]{Value: a.value.New(), game: a} }

func (a *adopted[I]) Step(tick instep.Tick, row Row) instep.Outcome {
	if a.err != nil {
		return instep.Outcome{}
	}
	return a.bound.Step(tick, row)
}

// adoptedSave holds the bytes that an adopted game has saved.
type adoptedSave[I any] struct {
	state.Value
	game *adopted[I]
}

func (s *adoptedSave[I]) View() state.Value { return s.Value }

func (s *adoptedSave[I]) Capture() {
	if s.game.err == nil {
		s.CopyFrom(s.game.value)
	}
}

func (s *adoptedSave[I]) Restore() {
	if g := s.game; g.err == nil {
		g.loading, _ = s.Interface().(*instep.Adopted[I]).AppendBinary(g.loading[:0]) // which never fails
		g.err = g.live.UnmarshalBinary(g.loading)
	}
}
