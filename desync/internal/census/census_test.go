package census

import (
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/instep-netcode/instep/state"
)

func valueOf[T any](world *T) reflect.Value { return reflect.ValueOf(world).Elem() }

func pathsOf(leaves []*Leaf) (paths []string) {
	for _, leaf := range leaves {
		paths = append(paths, leaf.Field.Path)
	}
	return paths
}

func TestAChangeIsSeenInEveryKindOfField(t *testing.T) {
	type unit struct{ hurt bool }
	var w struct {
		name  string
		Units state.Pool[unit]
		gold  map[string]int
		when  time.Time
		Bag   state.Map[string, unit]
		Boss  *unit   `instep:"owned"`
		Speed float32 `instep:"float"`
		Tiles [3 * maxElements]uint8
		Cache int `instep:"-"`
	}
	first := w.Units.Add(unit{})
	w.Bag.Set("a", unit{})
	w.gold, w.Tiles[maxElements+1] = map[string]int{"a": 1, "b": 2, "c": 3}, 1
	c := New()
	c.Jump(valueOf(&w))
	for _, step := range []struct {
		change func()
		want   []string
	}{
		{func() { w.Cache++ }, nil},
		{func() { w.name = "x" }, []string{"name"}},
		{func() { w.Units.Get(first).hurt = true }, []string{"Units[].hurt"}},
		{func() { w.gold["b"]++ }, []string{"gold[]"}},
		{func() { w.Bag.Ref("a").hurt = true }, []string{"Bag[].hurt"}},
		{func() { w.Bag.Delete("a"); w.Bag.Set("a", unit{true}) }, nil},
		{func() { w.Boss = &unit{true} }, []string{"Boss", "Boss.hurt"}},
		{func() { w.Speed = 0.25 }, []string{"Speed"}},
		{func() { w.when = w.when.Add(time.Second) }, []string{"when"}},
		{func() { w.Tiles[maxElements+1], w.Tiles[maxElements+2] = 0, 1 }, []string{"Tiles[]"}},
	} {
		step.change()
		assert.Equal(t, step.want, pathsOf(c.Follow(valueOf(&w))))
	}
}

func TestFieldsAreToldApartByHowTheyChange(t *testing.T) {
	var w struct{ Clock, X, Door, Carried, Idle int }
	c := New()
	c.Jump(valueOf(&w))
	for i := range 100 {
		w.Clock, w.X, w.Door = i, i%3, i/50
		c.FollowBlind(valueOf(&w))
	}
	for range 10 {
		w.Carried += 5
		c.Follow(valueOf(&w))
	}
	for range 4 {
		from, push := w, 0
		c.Contrast(func() reflect.Value {
			push++
			w.Clock, w.X = from.Clock+1, from.X+push
			return valueOf(&w)
		})
	}
	var restless, passive []*Leaf
	for _, leaf := range c.Leaves() {
		if c.Restless(leaf.Field) {
			restless = append(restless, leaf)
		}
		if leaf.Field.Passive() {
			passive = append(passive, leaf)
		}
	}
	assert.Equal(t, []string{"Clock", "X", "Carried"}, pathsOf(restless))
	assert.Equal(t, []string{"Clock"}, pathsOf(passive))
	unchanged, all := c.Unchanged()
	assert.Equal(t, []string{"Idle"}, unchanged)
	assert.Equal(t, 5, all)
}

func TestNeighboursBelongToTheSameThing(t *testing.T) {
	w := struct{ X, Y [2]int }{[2]int{1, 2}, [2]int{10, 20}}
	c := New()
	c.Jump(valueOf(&w))
	for _, x := range c.Leaves()[:2] {
		assert.Equal(t, 10*x.Value, x.Next.Value)
	}
}
