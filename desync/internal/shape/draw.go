package shape

import (
	"reflect"

	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/state"
)

// maxElements bounds the elements of all slices and maps in one drawn value.
const maxElements = 48

// Draw sets v to a random value that favours what games treat specially: zero,
// small numbers, single bits, the ends of a range, and empty or short lists. It
// never writes into v's old slices or maps, and draws the same on every CPU.
func (s *Shape) Draw(v reflect.Value, r *fixed.Rand) {
	d := drawing{Rand: r, room: maxElements}
	d.value(s, v)
}

// Tweak changes one part of v, as a player presses or releases one button. It
// too leaves v's old slices and maps alone.
func (s *Shape) Tweak(v reflect.Value, r *fixed.Rand) {
	switch {
	case s.kind == record && len(s.fields) > 0:
		f := s.fields[r.IntN(len(s.fields))]
		f.Tweak(f.in(v), r)
	case s.kind == array && v.Len() > 0:
		s.elem.Tweak(v.Index(r.IntN(v.Len())), r)
	case s.kind == boolean:
		v.SetBool(!v.Bool())
	case s.kind == unsigned && r.Bool():
		v.SetUint(v.Uint() ^ 1<<r.IntN(portableBits(v)))
	default:
		s.Draw(v, r)
	}
}

type drawing struct {
	*fixed.Rand
	room int // elements that slices and maps may still take
}

func (d *drawing) value(s *Shape, v reflect.Value) {
	switch s.kind {
	case boolean:
		v.SetBool(d.IntN(3) == 0)
	case signed:
		v.SetInt(d.signed(portableBits(v)))
	case unsigned:
		v.SetUint(d.unsigned(portableBits(v)))
	case number:
		v.SetInt(int64(d.number()))
	case handle:
		v.Set(reflect.ValueOf(handles[d.IntN(1+d.IntN(len(handles)))]))
	case text:
		v.SetString(texts[d.IntN(len(texts))])
	case array:
		for i := range v.Len() {
			d.value(s.elem, v.Index(i))
		}
	case record:
		for _, f := range s.fields {
			d.value(f.Shape, f.in(v))
		}
	case slice, table:
		d.list(s, v)
	case float:
		v.SetFloat(d.float())
	case pointer, union:
		d.held(s, v)
	case ordered:
		d.ordered(s, v)
	}
}

func (d *drawing) list(s *Shape, v reflect.Value) {
	lengths := [...]int{-1, -1, 0, 1, 1, 1, 2, 2, 3, 4 + d.IntN(20)}
	n := min(lengths[d.IntN(len(lengths))], d.room)
	if n < 0 {
		v.SetZero()
		return
	}
	d.room -= n
	if s.kind == slice {
		v.Set(reflect.MakeSlice(v.Type(), n, n))
		for i := range n {
			d.value(s.elem, v.Index(i))
		}
		return
	}
	v.Set(reflect.MakeMap(v.Type()))
	for range n {
		key, elem := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		d.value(s.key, key)
		d.value(s.elem, elem)
		v.SetMapIndex(key, elem)
	}
}

// portableBits is the width of an integer on the narrowest CPU.
func portableBits(v reflect.Value) int {
	if k := v.Kind(); k == reflect.Int || k == reflect.Uint {
		return 32
	}
	return v.Type().Bits()
}

func (d *drawing) unsigned(bits int) uint64 {
	top := ^uint64(0) >> (64 - bits)
	switch d.IntN(10) {
	case 0:
		return 0
	case 1, 2:
		return d.Uint64N(4)
	case 3, 4:
		return d.Uint64N(16)
	case 5:
		return 1 << d.IntN(bits)
	case 6:
		return top - d.Uint64N(2)
	case 7:
		return d.Uint64N(1024) & top
	}
	return d.Uint64() & top
}

func (d *drawing) signed(bits int) int64 {
	if d.IntN(10) == 0 {
		return -1 << (bits - 1)
	}
	x := int64(d.unsigned(bits - 1))
	if d.IntN(3) == 0 {
		return -x
	}
	return x
}

func (d *drawing) number() fixed.Num {
	edges := [...]fixed.Num{0, fixed.One, -fixed.One, fixed.Epsilon, -fixed.Epsilon, fixed.Max, fixed.Min}
	switch d.IntN(5) {
	case 0:
		return edges[d.IntN(len(edges))]
	case 1:
		return fixed.Int(d.IntRange(-8, 33))
	case 2:
		return d.Range(fixed.Int(-100), fixed.Int(1000))
	}
	return d.Range(-fixed.One, fixed.One)
}

var texts = []string{"", "", "a", "b", "gg", "Zoë 🎲", " ", "\x00\xff", "a line of chat that is longer than most, with \"quotes\" and a\nbreak"}

// handles holds the zero handle, then those that a pool gives out first.
var handles = func() []state.Handle {
	all := make([]state.Handle, 1)
	var pool state.Pool[bool]
	for range 2 {
		pool.Clear()
		for range 16 {
			all = append(all, pool.Add(true))
		}
	}
	return all
}()

// Scramble changes every part of v in place, through its slices and maps.
func (s *Shape) Scramble(v reflect.Value) {
	switch s.kind {
	case boolean:
		v.SetBool(!v.Bool())
	case signed, number:
		v.SetInt(^v.Int())
	case unsigned:
		v.SetUint(^v.Uint())
	case text:
		v.SetString(v.String() + "?")
	case array, slice:
		for i := range v.Len() {
			s.elem.Scramble(v.Index(i))
		}
	case record, handle:
		for _, f := range s.fields {
			f.Scramble(f.in(v))
		}
	case table:
		for _, elem := range v.Seq2() {
			s.elem.Scramble(settable(elem))
		}
		v.Clear()
	case float, pointer, union, ordered:
		s.scrambleOptIn(v)
	}
}
