package authority

import (
	"fmt"
	"reflect"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/hosted"
)

// Hider is a game with secrets. Its clients get only the state that Hide leaves.
// They get no match seed, no input of another client unless the game is an
// [InputRevealer], and no effect unless it is an [EffectRevealer].
type Hider interface {
	// Hide erases what the client with these seats must not know; a spectator has
	// none. The host calls it on the game's own struct before each snapshot, and
	// restores the state afterwards. Step must be able to run on what is left.
	Hide(from []instep.Player)
}

// InputRevealer is a [Hider] that lets clients see some inputs of the others,
// which makes their predictions better.
type InputRevealer interface {
	RevealsInput(of instep.Player, to []instep.Player) bool
}

// EffectRevealer is a [Hider] that lets clients hear of some effects. It is asked
// right after the Step that emitted one.
type EffectRevealer interface {
	RevealsEffect(e instep.AnyEffect, to []instep.Player) bool
}

// viewOf returns a game's view.
func viewOf[I any](game instep.Game[I]) (view hosted.View, err error) {
	if g, ok := game.(Hider); ok {
		view.Hide = g.Hide
	}
	if g, ok := game.(InputRevealer); ok {
		view.RevealsInput = g.RevealsInput
	}
	if g, ok := game.(EffectRevealer); ok {
		view.RevealsEffect = g.RevealsEffect
	}
	// A slip here would send every secret, and nothing would look wrong.
	_, named := reflect.TypeOf(game).MethodByName("Hide")
	if view.Hide == nil && (named || view.RevealsInput != nil || view.RevealsEffect != nil) {
		err = fmt.Errorf("%w: %T seems to have secrets, but nothing would be hidden; give it the method Hide(from []instep.Player)", instep.ErrConfig, game)
	}
	return view, err
}
