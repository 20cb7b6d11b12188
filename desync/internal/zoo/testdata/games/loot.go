package games

import (
	"maps"
	"slices"
)

// Loot gives a player the first item in a chest, going by the order of a map.
type Loot struct {
	Chest map[string]int32
	Gold  [2]int32
}

func NewLoot() *Loot {
	return &Loot{Chest: map[string]int32{"coin": 1, "ring": 20, "gem": 50, "crown": 300}}
}

func (w *Loot) Step(f frame) {
	for p, pad := range f.Inputs {
		if !pad.A {
			continue
		}
		for _, worth := range w.Chest {
			w.Gold[p] += worth
			break
		}
	}
}

type LootFixed Loot

func (w *LootFixed) Step(f frame) {
	for p, pad := range f.Inputs {
		if pad.A {
			w.Gold[p] += w.Chest[slices.Sorted(maps.Keys(w.Chest))[0]]
		}
	}
}
