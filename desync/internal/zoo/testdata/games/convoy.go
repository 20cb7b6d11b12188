package games

import (
	"slices"

	"github.com/instep-netcode/instep"
)

// Convoy gives both trucks the same slice as their route, and each wears its
// next leg down in place.
type Convoy struct{ Trucks [2]Truck }

type Truck struct {
	Legs   []uint8
	Driven int32
}

func (w *Convoy) Step(f instep.Frame[Orders]) {
	w.drive()
	if route := slices.Clone(f.Inputs[0].Route); len(route) > 0 {
		w.Trucks[0].Legs, w.Trucks[1].Legs = route, route
	}
}

func (w *Convoy) drive() {
	for i := range w.Trucks {
		switch truck := &w.Trucks[i]; {
		case len(truck.Legs) == 0:
		case truck.Legs[0] == 0:
			truck.Legs = truck.Legs[1:]
		default:
			truck.Legs[0]--
			truck.Driven++
		}
	}
}

type ConvoyFixed Convoy

func (w *ConvoyFixed) Step(f instep.Frame[Orders]) {
	(*Convoy)(w).drive()
	if route := f.Inputs[0].Route; len(route) > 0 {
		w.Trucks[0].Legs, w.Trucks[1].Legs = slices.Clone(route), slices.Clone(route)
	}
}
