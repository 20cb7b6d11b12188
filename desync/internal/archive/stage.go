package archive

import (
	"math/bits"

	"github.com/instep-netcode/instep/desync/internal/census"
)

// fact says that a leaf has a value.
type fact struct {
	leaf  *census.Leaf
	value int64
}

func (f fact) hash() uint64 { return mix(f.leaf.ID, uint64(f.value)) }

// stage is the play that follows an event, for as long as its facts hold. It
// has cells of its own, so every place is new again once a key is in hand.
type stage[S any] struct {
	usage
	facts []fact
	id    uint64 // the same for the same facts in any order
	rank  int

	cells  map[uint64]*cell[S]
	byLeaf shelf[*census.Leaf, *cell[S]] // nil stands for the time played
}

// cell is a coarse value of a leaf and its neighbour, and the quickest known way there.
type cell[S any] struct {
	usage
	state S
	tick  int
}

// holds reports whether the facts are true of the state that was read last.
func (s *stage[S]) holds() bool {
	for _, f := range s.facts {
		if f.leaf.Value != f.value {
			return false
		}
	}
	return true
}

// visit counts a visit to a cell. It calls keep if the cell is new, or if the
// visit is clearly the quickest.
func (s *stage[S]) visit(leaf *census.Leaf, key uint64, tick int, keep func() S) {
	c := s.cells[key]
	if c == nil {
		c = &cell[S]{state: keep(), tick: tick}
		s.cells[key] = c
		s.byLeaf.add(leaf, c, maxCells)
		return
	}
	c.uses++
	if tick < c.tick-c.tick/8 {
		c.state, c.tick = keep(), tick
	}
}

// mix hashes two numbers into one.
func mix(a, b uint64) uint64 {
	high, low := bits.Mul64(a^0x9e3779b97f4a7c15, b^0xd1b54a32d192ed03)
	return high ^ low
}
