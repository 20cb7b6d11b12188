// Package writes changes package variables.
package writes

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/state"
)

type tally struct{ n int }

func (t *tally) add()      { t.set(t.n + 1) }
func (t *tally) set(n int) { t.n = n }
func (t *tally) get() int  { return t.n }
func (t *tally) at() *int  { return &t.n }

type bag map[int]int

func (b bag) put() { b[0] = 1 }

var (
	count   int
	grid    [2][2]int
	list    []int
	seen    = bag{}
	score   tally
	pointer = &tally{}
	nested  struct{ *tally }
	units   []*tally
	adder   interface{ add() } = &tally{}
	next                       = score.add // want `tally.add writes to package variable score`
	rng     fixed.Rand
	seeded  = rand.New(rand.NewPCG(1, 2))
	pool    state.Pool[tally]
	text    strings.Builder
	serial  atomic.Int64
)

func bump(n *int)    { *n++ }
func shared() *tally { return &score }

type World struct{ N int }

func (w *World) Step(instep.Frame[int]) {
	count++                 // want `^write to package variable count, which no rollback restores; .* \(World.Step\)$`
	w.N, count = 1, 2       // want `variable count`
	grid[0][1] += 2         // want `variable grid`
	score.n = 1             // want `variable score`
	*pointer = tally{}      // want `variable pointer`
	list = append(list, 1)  // want `variable list`
	_ = append(list[:0], 1) // want `variable list`
	copy(grid[0][:], list)  // want `variable grid`
	delete(seen, 1)         // want `variable seen`
	clear(seen)             // want `variable seen`
	for count = range 3 {   // want `variable count`
	}

	score.add()          // want `tally.add writes to package variable score`
	nested.add()         // want `variable nested`
	seen.put()           // want `variable seen`
	adder.add()          // want `add writes to package variable adder`
	bump(&count)         // want `bump writes to package variable count`
	(*tally).add(&score) // want `variable score`
	*score.at() = 1      // want `variable score`
	shared().n++         // want `variable score`
	next()
	w.N = score.get()
	bump(&w.N)

	alias := &w.N
	if w.N > 0 {
		alias = &count
	}
	*alias = 1 // want `variable count`
	for _, u := range units {
		u.n++ // want `variable units`
	}

	w.N = rng.IntN(3)      // want `Rand.IntN writes to package variable rng`
	w.N = seeded.IntN(3)   // want `variable seeded`
	h := pool.Add(tally{}) // want `Pool.Add writes to package variable pool`
	pool.Get(h).n++        // want `variable pool`
	slices.Sort(list)      // want `slices.Sort writes to package variable list`
	text.WriteByte(1)      // want `variable text`
	fmt.Fprint(&text, 1)   // want `variable text`
	serial.Add(1)          // want `variable serial`
	for t := range pool.Values() {
		t.n++ // want `variable pool`
	}
	w.N = pool.Len() + text.Len() + int(serial.Load())
}
