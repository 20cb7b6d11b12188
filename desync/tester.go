package desync

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"testing"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/desync/internal/census"
	"github.com/instep-netcode/instep/desync/internal/shape"
	"github.com/instep-netcode/instep/state"
)

// tester plays one game under one Config.
//
// The game's struct is not a type parameter. If it were, the compiler would build
// nearly all of this package again for each game that a test names.
type tester[I any] struct {
	settings[I]
	label     string // tells its files from those of other games and configs in the same test
	newWorld  func() instep.Game[I]
	worldType reflect.Type

	input      state.Codec[I]
	inputShape *shape.Shape
	worldShape *shape.Shape
	predicts   bool // I is a Predictor
	scrambled  I    // differs from the zero I in every part

	longest  int // ticks in an explored match
	census   *census.Census
	watching bool // the census is to see the straight run
	reach    reach

	trace    trace
	deadline time.Time // for shrinking and explaining a failure

	// Scratch space.
	saved        state.Value
	encoded      []byte
	spare        [2]I
	guessed      [instep.MaxSeats]I
	guessedSeats [instep.MaxSeats]instep.Seat
}

// testers returns a tester for each config, or for the default one. It ends the
// test if the game or a config cannot be used.
func testers[W, I any, G Game[W, I]](tb testing.TB, newWorld func() G, configs []Config[W, I], runs int) []*tester[I] {
	tb.Helper()
	if len(configs) == 0 {
		configs = make([]Config[W, I], 1)
	}
	all := make([]*tester[I], len(configs))
	for i, config := range configs {
		t := &tester[I]{settings: settingsOf[W, I, G](config), worldType: reflect.TypeFor[W]()}
		t.label = fileName(t.worldType.Name())
		t.longest, t.census = cmp.Or(config.Ticks, exploredTicks), census.New()
		if i > 0 {
			t.label += fmt.Sprint(".", i+1)
		}
		turns := new(stage[I])
		t.newWorld = func() instep.Game[I] { return admit(turns, newWorld()) }
		if err := errors.Join(t.settle(runs), t.prepare()); err != nil {
			tb.Fatalf("desync: %v", err)
		}
		all[i] = t
	}
	return all
}

func (t *tester[I]) prepare() error {
	world := t.newWorld()
	value, worldErr := state.Of(world)
	input, inputErr := state.For[I]()
	if err := errors.Join(worldErr, inputErr); err != nil {
		return err
	}
	if t.newWorld() == world && t.worldType.Size() > 0 {
		return errors.New("newWorld returned the same pointer twice; it must make a new world each time")
	}
	t.input, t.saved = input, value.New()
	t.inputShape, t.worldShape = shape.Of(reflect.TypeFor[I]()), shape.Of(t.worldType)
	t.inputShape.Scramble(reflect.ValueOf(&t.scrambled).Elem())
	_, t.predicts = any(&t.scrambled).(instep.Predictor[I])
	t.trace.keepFrom = start
	return nil
}
