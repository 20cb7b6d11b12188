//go:build js

package shell

import (
	"syscall/js"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/instep-netcode/instep"
)

func TestACancelledEffectStopsAndAConfirmedOneDoesNotRestart(t *testing.T) {
	played, stopped := 0, 0
	stop := js.FuncOf(func(js.Value, []js.Value) any { stopped++; return nil })
	js.Global().Set("playTone", js.FuncOf(func(js.Value, []js.Value) any { played++; return map[string]any{"stop": stop} }))

	guessed, right := instep.Effect[string]{Tick: 5, Value: "hit"}, instep.Effect[string]{Tick: 6, Value: "hit"}
	var effects Effects
	for _, e := range []instep.AnyEffect{guessed, right, guessed.With(instep.Cancelled), right.With(instep.Confirmed)} {
		effects.cancelIfUndone(e)
		effects.Show(e, 1, func(float64) {})
		effects.Play(e, Tone{Seconds: 1, Volume: 1})
	}
	assert.Equal(t, [2]int{2, 1}, [2]int{played, stopped})

	effects.age(fadeOut)
	assert.Len(t, effects.running, 2)
	for _, fx := range effects.running {
		assert.Equal(t, right, fx.cause)
	}
	effects.age(time.Second)
	assert.Empty(t, effects.running)
}
