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
	// none, nor has a latecomer until Step has seen it Joining. The host calls it
	// on the game's own struct before each snapshot, and restores the state
	// afterwards. Step must be able to run on what is left.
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
	// After any of these slips, nothing would look wrong. Each name goes to MethodByName as a
	// constant, or the linker would keep every exported method in the program.
	has := func(_ reflect.Method, found bool) bool { return found }
	var fault string
	switch t := reflect.TypeOf(game); {
	case view.Hide == nil && (has(t.MethodByName("Hide")) || view.RevealsInput != nil || view.RevealsEffect != nil):
		fault = "seems to have secrets, but nothing would be hidden; give it the method Hide(from []instep.Player)"
	case view.Hide == nil:
		return view, nil
	case t.Kind() == reflect.Pointer && has(t.Elem().MethodByName("Hide")):
		fault = "would hide its secrets in a copy of itself; give Hide a pointer receiver"
	case view.RevealsInput == nil && has(t.MethodByName("RevealsInput")):
		fault = "would reveal no input; declare RevealsInput(of instep.Player, to []instep.Player) bool"
	case view.RevealsEffect == nil && has(t.MethodByName("RevealsEffect")):
		fault = "would reveal no effect; declare RevealsEffect(e instep.AnyEffect, to []instep.Player) bool"
	default:
		return view, nil
	}
	return view, fmt.Errorf("%w: %T %s", instep.ErrConfig, game, fault)
}
