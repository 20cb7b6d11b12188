// Package silent has the hazards that depend on a call's arguments, each beside its harmless form.
package silent

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/gob"
	"fmt"
	"maps"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/state"
)

type World struct {
	N      int
	Name   string
	Gold   map[string]int
	Aggro  map[state.Handle]int
	Places map[[2]int]int
	Order  []int
}

func (w *World) Step(f instep.Frame[int]) {
	w.zones(int64(f.Tick))
	w.addresses()
	w.orders(f)
	w.advice()
	w.N = strconv.IntSize + len(runtime.GOOS)  // want `strconv.IntSize depends on the machine` `runtime.GOOS`
	w.N = int(binary.NativeEndian.Uint16(nil)) // want `binary.NativeEndian`
}

func (w *World) zones(n int64) {
	w.N = time.Unix(n, 0).Hour()                 // want `^time.Unix gives a time in the machine's zone; call UTC on it`
	w.N = time.UnixMilli(n).Add(time.Hour).Day() // want `time.UnixMilli gives`
	_, _ = time.Parse(time.RFC1123, w.Name)      // want `time.Parse reads the name of a zone`
	w.N = time.Unix(n, 0).Add(time.Hour).UTC().Hour()
	w.N = int(time.Unix(n, 0).Sub(time.UnixMicro(n)))
	_, _ = time.Parse(time.RFC3339, w.Name)
}

type link struct{ Next *link }

func (w *World) addresses() {
	w.Name = fmt.Sprintf("%d %[2]p", 1, w.Order) // want `^fmt.Sprintf prints a memory address`
	w.Name = fmt.Sprint(&w.N)                    // want `fmt.Sprint prints`
	w.Name = fmt.Sprintf("%T %v", w, link{})     // want `prints a memory address`
	w.N = int(reflect.ValueOf(w).Pointer())      // want `reflect.Value.Pointer gives a memory address`
	w.Name = fmt.Sprintf("100%%p %T %v %v", &w.N, w, time.Time{})
	if w.N < 0 {
		panic(fmt.Sprintf("%p", w))
	}
}

func (w *World) orders(f instep.Frame[int]) {
	for range reflect.ValueOf(w.Gold).Seq() { // want `reflect.Value.Seq yields a map in random order`
	}
	for range reflect.ValueOf(w.Order).Seq2() {
	}
	encoder := gob.NewEncoder(new(bytes.Buffer))
	_ = encoder.Encode(w) // want `gob.Encoder.Encode writes a map in random order`
	_ = encoder.Encode(w.Order)

	maps.DeleteFunc(w.Gold, func(_ string, gold int) bool { // want `^maps.DeleteFunc calls a function that has effects`
		w.Order = append(w.Order, gold)
		return true
	})
	maps.DeleteFunc(w.Gold, func(string, int) bool { return f.Rand.Bool() }) // want `has effects`
	maps.DeleteFunc(w.Gold, w.collect)                                       // want `has effects`
	maps.DeleteFunc(w.Gold, w.poor)
	maps.DeleteFunc(w.Gold, func(name string, gold int) bool {
		gold -= len(name)
		return w.poor(name, gold)
	})
}

func (w *World) collect(_ string, gold int) bool {
	w.N = 2*w.N + gold
	return true
}

func (w *World) poor(_ string, gold int) bool { return gold < w.N }

// Each piece of advice is followed in the loop after it, which shows that it compiles and is silent.
func (w *World) advice() {
	for w.Name = range w.Gold { // want `use a state.Map, .* range over slices.Sorted\(maps.Keys\(w.Gold\)\) `
	}
	for _, w.Name = range slices.Sorted(maps.Keys(w.Gold)) {
	}
	for _, w.N = range w.Aggro { // want `\Qslices.SortedFunc(maps.Keys(w.Aggro), func(a, b state.Handle) int { return cmp.Compare(a.String(), b.String()) })\E`
	}
	for range slices.SortedFunc(maps.Keys(w.Aggro), func(a, b state.Handle) int { return cmp.Compare(a.String(), b.String()) }) {
	}
	for _, w.N = range w.Places { // want `sort its keys with slices.SortedFunc, by all their parts`
	}
}
