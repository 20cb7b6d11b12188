// Package harmless must raise no alarm.
package harmless

import (
	"cmp"
	"errors"
	"fmt"
	"hash/fnv"
	"maps"
	"math"
	"math/bits"
	"math/rand/v2"
	"os"
	"slices"
	"sort"
	"strconv"
	"strings"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/state"
)

const debug = false

type Unit struct {
	HP   int
	Tags []string
}

func (u Unit) Dead() bool { return u.HP <= 0 }
func (u *Unit) Heal()     { u.HP++ }

func (u *Unit) Strength() int { return u.HP * 2 }

var (
	templates = []Unit{{HP: 3, Tags: []string{"a"}}}
	costs     = [3]int{1, 2, 3}
	names     = strings.NewReplacer("a", "b")
	started   = time.Now()
	errFull   = errors.New("full")
	lookup    = map[string]int{}
)

// What Step reads may be made at startup with I/O, writes and map order, and
// what it does not read with anything.
var (
	level = load()
	zoom  float64
)

func load() []byte {
	text, _ := os.ReadFile("level")
	return text
}

func init() { lookup["a"], zoom = len(level), math.Sqrt(2) }

type World struct {
	Units, Others map[int]Unit
	Pool          state.Pool[Unit]
	Rand          fixed.Rand
	Order         []int
	X             fixed.Num
	N             int
}

func (w *World) Step(f instep.Frame[uint8]) {
	w.maps()
	w.library(f)
	w.reads()
	w.X += fixed.FromFloat(1.5 * 2 / math.Pi)
	w.N += int(2.5 * 4)
	if debug && w.N > 0 {
		fmt.Println(time.Now())
	}
	if !debug {
		w.N++
	} else {
		w.Draw()
	}
	each(w.Order, func(id int) { w.N += id })
	w.N = double(w.N)
	for _, e := range []entity{&spark{}} {
		e.update()
	}
}

// Draw shares helpers and types with Step.
func (w *World) Draw() {
	each(w.Order, func(id int) { fmt.Println(double(float64(id))) })
	for _, e := range []entity{&spark{}, cursor{}} {
		e.update()
		e.draw()
	}
}

func each(list []int, f func(int)) {
	for _, n := range list {
		f(n)
	}
}

func double[T int | float64](x T) T { return x + x }

type entity interface {
	update()
	draw()
}

type spark struct{ age int }

func (s *spark) update() { s.age++ }
func (s *spark) draw()   { fmt.Println(float64(s.age) / 2) }

type cursor struct{}

func (cursor) update() { _ = time.Now() }
func (cursor) draw()   {}

func (w *World) maps() {
	for _, id := range slices.Sorted(maps.Keys(w.Units)) {
		w.N = id
	}
	_ = slices.SortedFunc(maps.Keys(w.Units), cmp.Compare)
	maps.Insert(w.Others, maps.All(w.Units))

	collected := slices.Collect(maps.Keys(w.Units))
	slices.Sort(collected)
	w.Order = slices.AppendSeq(w.Order[:0], maps.Keys(w.Units))
	sort.Sort(sort.Reverse(sort.IntSlice(w.Order)))

	var ids []int
	for id, u := range w.Units {
		if u.Dead() {
			continue
		}
		ids = append(ids, id)
	}
	for id := range maps.Keys(w.Others) {
		ids = append(ids, id)
	}
	w.N++
	sort.Slice(ids, func(i, j int) bool { return ids[i] < ids[j] })

	var all []int
	for _, m := range []map[int]Unit{w.Units, w.Others} {
		if len(m) > 0 {
			for id := range m {
				all = append(all, id)
			}
		}
	}
	if len(all) == 0 {
		return
	}
	slices.Sort(all)

	filled, i := make([]int, len(w.Units)), 0
	for id := range w.Units {
		filled[i] = id
		i++
	}
	sort.Ints(filled)

	for id := range w.Units {
		if u := w.Units[id]; u.HP < w.N {
			delete(w.Units, id)
			delete(w.Others, id)
		}
	}
	for id, u := range w.Units {
		clear(u.Tags)
		w.Units[id] = Unit{}
	}
	for range w.Units {
		w.N = w.N*3 + 1
	}
}

func (w *World) library(f instep.Frame[uint8]) {
	var text strings.Builder
	fmt.Fprintf(&text, "%v %v", w.X, f.Seats[0])
	text.WriteString(names.Replace(strconv.Itoa(bits.Len(3))) + fmt.Sprintf("%d", w.N))
	_ = errors.Is(errFull, os.ErrNotExist)
	_ = (3 * time.Second).String()
	_, _ = fnv.New64().Write(nil)
	w.N = rand.New(f.Rand).IntN(w.Rand.IntN(3) + 1)
	w.X = fixed.Sin(w.X).Mul(f.DT)
	w.Pool.Add(templates[0])
	for _, u := range w.Pool.All() {
		u.Heal()
	}
	instep.Emit(f, w.N)
	f.End()
}

func (w *World) reads() {
	w.N += templates[0].Strength() + lookup["a"]
	u := templates[0]
	u.Heal()
	u.Tags = slices.Clone(u.Tags)
	u.Tags[0] = "b"

	copied := costs
	copied[0]++
	list := costs[:]
	list = slices.Clone(list)
	slices.Reverse(list)
	w.Order = append(w.Order, costs[:]...)
	w.Order = append(costs[:3:3], 4)
	copy(w.Order, costs[:])
	for _, t := range templates {
		t.HP++
	}
	template := &templates[0]
	w.N += template.HP
	template = &u
	template.HP++
}
