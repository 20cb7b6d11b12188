// Package optin has games with registered interfaces, owned pointers and ordered maps.
package optin

import (
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/state"
)

type Entity interface {
	Update()
	Draw()
}

type Orc struct {
	Speed float64 `instep:"float"`
}

func (o *Orc) Update() {
	o.Speed++
	_ = time.Now() // want `time.Now .* \(World.Step → Orc.Update\)`
}

func (o *Orc) Draw() { _ = time.Now() }

func init() { state.Register[Entity](&Orc{}) }

type World struct {
	Entities state.Pool[Entity]
	Names    state.Map[string, Entity]
	Boss     *Orc `instep:"owned"`
	Seen     *Orc `instep:"-"`
}

var (
	firstBoss Orc
	prices    state.Map[string, int]
)

func (w *World) Step(instep.Frame[int]) {
	for _, e := range w.Names.All() {
		e.Update()
		w.Entities.Add(e)
	}
	price, _ := prices.Get("axe")
	prices.Set("axe", price+1) // want `Map.Set writes to package variable prices`

	w.Boss = &firstBoss         // want `Boss is owned by the state but points into package variable firstBoss`
	_ = World{Boss: &firstBoss} // want `Boss is owned`
	boss := firstBoss
	w.Boss, w.Seen = &boss, &firstBoss
}

type Copied struct{ N int }

func (w Copied) Step(instep.Frame[int]) { w.N++ } // want `^Step has a value receiver, .*; write \*Copied`

type Wrapper struct{ *Copied }

func (w Wrapper) Step(instep.Frame[int]) { w.N++ }
