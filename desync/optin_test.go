package desync

import (
	"math"
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/instep-netcode/instep/desync/internal/shape"
	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/state"
)

type (
	spell any
	bolt  struct{ Power uint8 }
	ward  struct{ Turns int16 }

	casting struct {
		Aim   float32 `instep:"float"`
		Combo *bolt   `instep:"owned"`
		Spell spell
		Runes state.Map[uint8, int16]
	}
)

func init() { state.Register[spell](bolt{}, &ward{}) }

func TestInputsReachFloatsPointersVariantsAndMaps(t *testing.T) {
	seen := map[string]bool{}
	note := func(what string, is bool) { seen[what] = seen[what] || is }
	for _, s := range drafts(t, Config[probe[casting], casting]{Runs: 4}) {
		for _, in := range s.inputs {
			_, isBolt := in.Spell.(bolt)
			w, isWard := in.Spell.(*ward)
			note("fraction", in.Aim > 0 && in.Aim < 1)
			note("NaN", math.IsNaN(float64(in.Aim)))
			note("pointer", in.Combo != nil && in.Combo.Power > 0)
			note("bolt", isBolt)
			note("ward", isWard && w.Turns != 0)
			note("runes", in.Runes.Len() > 1)
		}
	}
	assert.Equal(t, map[string]bool{"fraction": true, "NaN": true, "pointer": true, "bolt": true, "ward": true, "runes": true}, seen)
}

func TestOptInInputsShrinkToWhatMatters(t *testing.T) {
	fails := func(in *casting) bool {
		w, isWard := in.Spell.(*ward)
		return isWard && w.Turns > 2 && in.Aim > 0.5 && in.Runes.Len() > 0
	}
	in, r, s := new(casting), fixed.NewRand(1), shape.Of(reflect.TypeFor[casting]())
	for !fails(in) {
		s.Draw(reflect.ValueOf(in).Elem(), &r)
	}
	s.Simplify(reflect.ValueOf(in).Elem(), func() bool { return fails(in) })
	assert.Equal(t, float32(1), in.Aim)
	assert.Nil(t, in.Combo)
	assert.Equal(t, &ward{3}, in.Spell)
	assert.Equal(t, 1, in.Runes.Len())
}
