package games

import (
	"maps"
	"slices"
)

// Crate has a crate at the far end of a warehouse. A picks it up and puts it
// down, and B breaks it open on the bench. Its goods come out in a map's order.
type Crate struct {
	Porters [2]Porter
	At      Spot
	Goods   map[string]int32
	Shelf   []int32
}

type Porter struct {
	At       Spot
	Carrying bool
	Before   Pad
}

var warehouse = floor{
	"################################",
	"#S.......#..........#..........#",
	"#........#..........#.......c..#",
	"#........#....##....#..........#",
	"#........#....##....#....#######",
	"#.............##...............#",
	"#.............##...............#",
	"##########################..####",
	"#.......#...........#..........#",
	"#.......#.....#.....#..........#",
	"#.............#................#",
	"###..###########################",
	"#..........#...........#.......#",
	"#..........#.....#.....#.....b.#",
	"#................#.............#",
	"################################",
}

func NewCrate() *Crate {
	start := Porter{At: warehouse.find('S')}
	return &Crate{Porters: [2]Porter{start, start}, At: warehouse.find('c'), Goods: map[string]int32{"nails": 40, "rope": 2, "tar": 5}}
}

func (w *Crate) Step(f frame) {
	if w.haul(f) {
		for _, count := range w.Goods {
			w.Shelf = append(w.Shelf, count)
		}
		clear(w.Goods)
	}
}

// haul reports whether somebody breaks the crate open.
func (w *Crate) haul(f frame) (opened bool) {
	for p, pad := range f.Inputs {
		porter := &w.Porters[p]
		porter.At = warehouse.walk(porter.At, pad, 0)
		if pad.A && !porter.Before.A {
			porter.Carrying = !porter.Carrying && !w.Porters[1-p].Carrying && porter.At.near(w.At)
		}
		if porter.Carrying {
			w.At = porter.At
			opened = opened || pad.B && w.At.near(bench)
		}
		porter.Before = pad
	}
	return opened
}

var bench = warehouse.find('b')

type CrateFixed Crate

func (w *CrateFixed) Step(f frame) {
	if (*Crate)(w).haul(f) {
		for _, name := range slices.Sorted(maps.Keys(w.Goods)) {
			w.Shelf = append(w.Shelf, w.Goods[name])
		}
		clear(w.Goods)
	}
}
