package games

import (
	"slices"

	"github.com/instep-netcode/instep"
)

// Patrol keeps the slice that came with an order.
type Patrol struct {
	Route [2][]uint8
	Post  [2]uint8
}

func (w *Patrol) Step(f instep.Frame[Orders]) {
	for p, orders := range f.Inputs {
		w.walk(p, int(f.Tick))
		if len(orders.Route) > 0 {
			w.Route[p] = orders.Route
		}
	}
}

func (w *Patrol) walk(p, tick int) {
	if route := w.Route[p]; len(route) > 0 {
		w.Post[p] = route[tick%len(route)]
	}
}

type PatrolFixed Patrol

func (w *PatrolFixed) Step(f instep.Frame[Orders]) {
	for p, orders := range f.Inputs {
		(*Patrol)(w).walk(p, int(f.Tick))
		if len(orders.Route) > 0 {
			w.Route[p] = slices.Clone(orders.Route)
		}
	}
}
