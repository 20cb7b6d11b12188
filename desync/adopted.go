package desync

import (
	"fmt"
	"reflect"

	"github.com/instep-netcode/instep"
)

// stage lets the worlds of an adopted game take turns. They may all stand for one
// game in package variables, so each is loaded again when another has played since.
type stage[I any] struct {
	playing *instep.Adopted[I]
}

// admit returns a world that behaves as if it had the game to itself. Any world
// but an adopted one does that already.
func admit[I any](s *stage[I], world instep.Game[I]) instep.Game[I] {
	game, isAdopted := world.(*instep.Adopted[I])
	if !isAdopted || game == nil {
		return world
	}
	saved, _ := game.AppendBinary(nil) // which never fails
	var guest *instep.Adopted[I]
	guest = instep.Adopt(instep.Callbacks[I]{
		Step: func(f instep.Frame[I]) {
			if s.playing != guest {
				s.playing = guest
				if err := game.UnmarshalBinary(saved); err != nil {
					panic(fmt.Errorf("desync: the game does not load what it has saved: %w", err))
				}
			}
			game.Step(f)
			saved, _ = game.AppendBinary(saved[:0])
		},
		Save: func(dst []byte) []byte {
			if s.playing == guest {
				saved, _ = game.AppendBinary(saved[:0])
			}
			return append(dst, saved...)
		},
		Load: func(src []byte) error {
			s.playing, saved = guest, append(saved[:0], src...)
			return game.UnmarshalBinary(src)
		},
		Describe: game.DescribeBinary,
	})
	s.playing = guest
	return guest
}

// adoptedCause is cause for an adopted game, whose insides cannot be experimented on.
func (t *tester[I]) adoptedCause(f *failure) (text string, applies bool) {
	if t.worldType != reflect.TypeFor[instep.Adopted[I]]() {
		return "", false
	}
	switch f.fault {
	case unrepeatable:
		return `Save writes one state in more than one way, as in the order of a map; or newWorld does not reset all of the game; or Step reads the clock or random numbers that are not from Frame.Rand. Try "instep vet" for the line.`, true
	case guessCrashed, rolledBack, reloaded:
		return "Save leaves out something that Step reads, or Load does not put all of it back. Look at what the first difference is computed from.", true
	}
	return "", f.fault == networked
}
