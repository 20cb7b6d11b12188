// Package archive decides which states of a match are worth keeping, and which
// of those to go on from. It knows nothing of a game but what a census tells it.
//
// A field that seldom changes marks events: a key is taken, a door opens. A new
// event opens a stage. Within a stage, the restless fields that the players steer
// are cut into coarse cells, such as squares of a map, and each cell keeps one
// state. Play goes on from the least visited cells of the least tried stages.
//
// Returning to kept states is the idea of Go-Explore (Ecoffet and others), and
// judging novelty by one or two values at a time that of width-based planning
// (Lipovetzky and Geffner).
package archive

import (
	"slices"

	"github.com/instep-netcode/instep/desync/internal/census"
	"github.com/instep-netcode/instep/fixed"
)

// A stage's rank says how new its event was, and lower ranks get more effort.
// Each known event that is added to a stage's facts makes the rank one higher.
const (
	newToField = iota // no leaf of the field has had the value
	newToLeaf         // another has, as when a second door opens
	ranks      = 4
)

const (
	maxStages    = 64   // of one field and rank
	maxCells     = 4096 // of one leaf in one stage
	maxCurrent   = 4    // stages that one walk adds to at a time
	ticksPerCell = 128  // for the cells that let time pass
)

// Archive keeps states of type S, all from one beginning.
type Archive[S any] struct {
	census *census.Census
	grain  int // added to the bit length of each cell's width

	stages      [ranks]shelf[*census.Field, *stage[S]]
	opened      map[uint64]bool // the ids of stages
	fieldValues map[fieldValue]bool
	leafValues  map[fact]bool

	current []*stage[S] // those that the walk is in, oldest first
}

type fieldValue struct {
	field *census.Field
	value int64
}

// News is what a state showed for the first time.
type News uint8

// The kinds of news, from the least to the greatest.
const (
	Nothing     News = iota // or no more than a cell
	Combination             // a known event in new circumstances
	Event                   // a new value of a field that seldom changes
)

// New returns an archive that holds the state at tick 0, which the census has
// just read. Cells are 2^grain usual changes wide.
func New[S any](c *census.Census, first S, grain int) *Archive[S] {
	a := &Archive[S]{
		census: c, grain: grain,
		opened: map[uint64]bool{}, fieldValues: map[fieldValue]bool{}, leafValues: map[fact]bool{},
	}
	for _, leaf := range c.Leaves() {
		if !c.Restless(leaf.Field) {
			a.rankOf(fact{leaf, leaf.Value})
			a.opened[fact{leaf, leaf.Value}.hash()] = true
		}
	}
	a.open(nil, nil, newToField)
	a.current[0].visit(nil, 0, 0, func() S { return first })
	return a
}

// Pick begins a walk, and returns the state that it starts from.
func (a *Archive[S]) Pick(r *fixed.Rand) S {
	for {
		rank := min(r.IntN(ranks), r.IntN(ranks))
		if len(a.stages[rank].groups) == 0 {
			continue
		}
		s := a.stages[rank].pickEvenly(r)
		// A field may turn out to be restless after its first changes passed for events.
		if !slices.ContainsFunc(s.facts, func(f fact) bool { return a.census.Restless(f.leaf.Field) }) || r.IntN(16) == 0 {
			a.current = append(a.current[:0], s)
			return s.byLeaf.pickBySize(r).state
		}
	}
}

// Offer judges the next state of the walk, which the census has just read and
// in which the given leaves changed. It may call keep many times to get the state.
func (a *Archive[S]) Offer(changed []*census.Leaf, tick int, keep func() S) (news News) {
	a.current = slices.DeleteFunc(a.current, func(s *stage[S]) bool { return !s.holds() })
	var within *stage[S]
	if len(a.current) > 0 {
		within = a.current[0]
	}
	for _, leaf := range changed {
		if !a.census.Restless(leaf.Field) && len(a.current) < 2*maxCurrent {
			news = max(news, a.judge(fact{leaf, leaf.Value}, within))
		}
	}
	for _, s := range a.current {
		s.visit(nil, uint64(tick/ticksPerCell), tick, keep)
	}
	for _, leaf := range changed {
		if a.moves(leaf) {
			a.visitCells(leaf, tick, keep)
		}
	}
	a.current = a.current[:min(len(a.current), maxCurrent)]
	return news
}

// Lost reports whether the walk has left all its stages, so that only a new event would be kept.
func (a *Archive[S]) Lost() bool { return len(a.current) == 0 }

// judge opens a stage if a fact is new, or new within the walk's stage, which may be nil.
func (a *Archive[S]) judge(f fact, within *stage[S]) News {
	if rank, isNew := a.rankOf(f); isNew {
		a.open(f.leaf.Field, []fact{f}, rank)
		return Event
	}
	if within == nil || within.rank+1 == ranks || a.opened[within.id+f.hash()] || slices.Contains(within.facts, f) {
		return Nothing
	}
	a.open(f.leaf.Field, append(slices.Clip(within.facts), f), within.rank+1)
	return Combination
}

// rankOf reports whether a fact is new and how new, and makes it known.
func (a *Archive[S]) rankOf(f fact) (rank int, isNew bool) {
	if a.leafValues[f] {
		return 0, false
	}
	a.leafValues[f] = true
	value := fieldValue{f.leaf.Field, f.value}
	if a.fieldValues[value] {
		return newToLeaf, true
	}
	a.fieldValues[value] = true
	return newToField, true
}

func (a *Archive[S]) open(field *census.Field, facts []fact, rank int) {
	s := &stage[S]{facts: facts, rank: rank, cells: map[uint64]*cell[S]{}}
	for _, f := range facts {
		s.id += f.hash()
	}
	a.opened[s.id] = true
	a.stages[rank].add(field, s, maxStages)
	a.current = append(a.current, s)
}

// moves reports whether a leaf, which may be nil, is cut into cells.
func (a *Archive[S]) moves(leaf *census.Leaf) bool {
	return leaf != nil && a.census.Restless(leaf.Field) && !leaf.Field.Passive()
}

// visitCells visits the cells that a leaf which has changed forms with each neighbour, or else alone.
func (a *Archive[S]) visitCells(leaf *census.Leaf, tick int, keep func() S) {
	visit := func(first, second *census.Leaf) {
		key := mix(mix(first.ID, a.coarse(first)), a.coarse(second))
		for _, s := range a.current {
			s.visit(first, key, tick, keep)
		}
	}
	if a.moves(leaf.Previous) && !leaf.Previous.Changed() {
		visit(leaf.Previous, leaf)
	}
	switch {
	case a.moves(leaf.Next):
		visit(leaf, leaf.Next)
	case !a.moves(leaf.Previous):
		visit(leaf, leaf)
	}
}

func (a *Archive[S]) coarse(leaf *census.Leaf) uint64 {
	if leaf.Field.Narrow() {
		return uint64(leaf.Value)
	}
	return uint64(leaf.Value >> max(0, leaf.Field.Stride()-1+a.grain))
}
