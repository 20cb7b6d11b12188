package games

import "sync"

// Harvest runs its workers in parallel. The lock keeps memory safe, but who gets
// the ore depends on who takes it first.
type Harvest struct {
	Ore   int32
	Loads [4]int32
}

func (w *Harvest) Step(f frame) {
	var lock sync.Mutex
	var workers sync.WaitGroup
	w.Ore += 1 + f.Inputs[0].dx()
	for i := range w.Loads {
		workers.Go(func() {
			lock.Lock()
			defer lock.Unlock()
			w.dig(i)
		})
	}
	workers.Wait()
}

func (w *Harvest) dig(worker int) {
	if w.Ore > 0 {
		w.Ore--
		w.Loads[worker]++
	}
}

type HarvestFixed Harvest

func (w *HarvestFixed) Step(f frame) {
	w.Ore += 1 + f.Inputs[0].dx()
	for i := range w.Loads {
		(*Harvest)(w).dig(i)
	}
}
