package games

import (
	"cmp"
	"maps"
	"slices"
)

// Ranking sorts what it takes from a map, but by score alone, so ties stay in the
// map's order.
type Ranking struct {
	Scores map[int32]int32
	Leader int32
}

func NewRanking() *Ranking { return &Ranking{Scores: map[int32]int32{0: 0, 1: 1}} }

func (w *Ranking) Step(f frame) {
	w.score(f)
	players := slices.Collect(maps.Keys(w.Scores))
	slices.SortFunc(players, func(a, b int32) int { return cmp.Compare(w.Scores[b], w.Scores[a]) })
	w.Leader = players[0]
}

func (w *Ranking) score(f frame) {
	for p, pad := range f.Inputs {
		if pad.A {
			w.Scores[int32(p)]++
		}
	}
}

type RankingFixed Ranking

func (w *RankingFixed) Step(f frame) {
	(*Ranking)(w).score(f)
	players := slices.Collect(maps.Keys(w.Scores))
	slices.SortFunc(players, func(a, b int32) int { return cmp.Or(cmp.Compare(w.Scores[b], w.Scores[a]), cmp.Compare(a, b)) })
	w.Leader = players[0]
}
