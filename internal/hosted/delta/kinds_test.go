package delta_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/instep-netcode/instep/state"
)

// This file covers the kinds that a state opts in to.

type (
	weapon interface{ weapon() }
	sword  struct{ Edge uint32 }
	bow    struct{ Arrows []unit }
)

func (sword) weapon() {}
func (*bow) weapon()  {}

func init() { state.Register[weapon](sword{}, &bow{}) }

type chain struct {
	Unit unit
	Next *chain `instep:"owned"`
}

type armory struct {
	Heat    float32 `instep:"float"`
	Boss    *squad  `instep:"owned"`
	Chain   *chain  `instep:"owned"`
	Weapons []weapon
	Scouts  []*unit `instep:"owned"`
	Ordered state.Map[uint32, unit]
	Waves   []float64 `instep:"float"`
}

func (d dice) armory() *armory {
	a := &armory{Waves: several(2000, d.Float64)}
	for i := range uint32(500) {
		scout := d.unit()
		a.Chain, a.Scouts = &chain{d.unit(), a.Chain}, append(a.Scouts, &scout)
		a.Weapons = append(a.Weapons, sword{d.Uint32()}, &bow{several(3, d.unit)})
		a.Ordered.Set(i*7919%500, d.unit())
	}
	return a
}

func TestPatchesFollowFloatsPointersInterfacesAndOrderedMaps(t *testing.T) {
	for name, c := range map[string]struct {
		most int
		make func(*armory, dice)
	}{
		"a float":                   {8, func(a *armory, _ dice) { a.Heat = 1.1 }},
		"a removal from floats":     {16, func(a *armory, _ dice) { a.Waves = slices.Delete(a.Waves, 9, 10) }},
		"a pointer is set":          {60, func(a *armory, d dice) { a.Boss = &squad{Members: several(1, d.unit)} }},
		"a pointer is cleared":      {16, func(a *armory, _ dice) { a.Scouts[7] = nil }},
		"a removal of a pointer":    {16, func(a *armory, _ dice) { a.Scouts = a.Scouts[1:] }},
		"a linked unit changes":     {8, func(a *armory, _ dice) { a.Chain.Next.Next.Unit.Health-- }},
		"a linked list is cut":      {16, func(a *armory, _ dice) { a.Chain.Next.Next = nil }},
		"a linked list loses one":   {30, func(a *armory, _ dice) { a.Chain.Next = a.Chain.Next.Next }},
		"a linked list gains one":   {80, func(a *armory, d dice) { a.Chain = &chain{d.unit(), a.Chain} }},
		"an interface changes type": {24, func(a *armory, _ dice) { a.Weapons[11] = sword{5} }},
		"what an interface holds":   {24, func(a *armory, _ dice) { b := a.Weapons[11].(*bow); b.Arrows = b.Arrows[1:] }},
		"a key is added":            {60, func(a *armory, d dice) { a.Ordered.Set(1000, d.unit()) }},
		"a hundred keys are deleted": {500, func(a *armory, _ dice) {
			for key := range uint32(100) {
				a.Ordered.Delete(key)
			}
		}},
		"a key moves to the end": {30, func(a *armory, _ dice) {
			moved, _ := a.Ordered.Get(0)
			a.Ordered.Delete(0)
			moved.Health--
			a.Ordered.Set(0, moved)
		}},
	} {
		for seed := range uint64(3) {
			d := newDice(seed)
			a := d.armory()
			assert.LessOrEqual(t, patchSize(t, a, func() { c.make(a, d) }), c.most, "%s, seed %d", name, seed)
		}
	}
}
