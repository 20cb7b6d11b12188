package games

import "github.com/instep-netcode/instep/state"

// Hunter points at its prey, which a copy of the state could not.
type Hunter struct {
	Herd state.Pool[Deer]
	Prey *Deer
}

type Deer struct{ Wounds int32 }

func (w *Hunter) Step(f frame) {
	if w.Prey == nil {
		w.Prey = w.Herd.Get(w.Herd.Add(Deer{}))
	} else if f.Inputs[0].A {
		w.Prey.Wounds++
	}
}

type HunterFixed struct {
	Herd state.Pool[Deer]
	Prey state.Handle
}

func (w *HunterFixed) Step(f frame) {
	if prey := w.Herd.Get(w.Prey); prey == nil {
		w.Prey = w.Herd.Add(Deer{})
	} else if f.Inputs[0].A {
		prey.Wounds++
	}
}
