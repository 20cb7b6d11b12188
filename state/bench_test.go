package state_test

import (
	"encoding/binary"
	"fmt"
	"testing"

	"github.com/zeebo/xxh3"

	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/state"
)

func bench(b *testing.B, name string, f func()) {
	b.Run(name, func(b *testing.B) {
		b.ReportAllocs()
		f()
		for b.Loop() {
			f()
		}
	})
}

var sink uint64

func BenchmarkSmall(b *testing.B) {
	game := of(b, new([8]uint64))
	saved := game.New()
	bench(b, "save64", func() { saved.CopyFrom(game) })
	bench(b, "hash64", func() { sink = game.Hash() })

	c, inputs, buf := codec[uint16](b), new([2]uint16), make([]byte, 2)
	bench(b, "input/copy", func() { c.Copy(&inputs[0], &inputs[1]) })
	bench(b, "input/equal", func() { _ = c.Equal(&inputs[0], &inputs[1]) })
	bench(b, "input/append", func() { buf = c.Append(buf[:0], &inputs[0]) })
	bench(b, "input/decode", func() { _ = c.Decode(&inputs[0], buf) })

	type pad struct{ Left, Right, Fire bool }
	pads, held, data := codec[pad](b), new(pad), []byte{1, 0, 1}
	bench(b, "buttons/decode", func() { _ = pads.Decode(held, data) })
}

func BenchmarkMegabyte(b *testing.B) {
	const size = 1 << 20
	filled := func() []byte {
		data := make([]byte, size)
		for i := range data {
			data[i] = byte(i)
		}
		return data
	}
	from, to := filled(), filled()
	bench(b, "copy", func() { copy(to, from) })
	bench(b, "xxh3", func() { sink = xxh3.Hash(from) })

	type inSlice struct {
		Tick  int32
		Cells []byte
	}
	for _, shape := range []struct {
		name string
		game state.Value
	}{{"array", of(b, (*[size]byte)(filled()))}, {"slice", of(b, &inSlice{Cells: filled()})}} {
		game := shape.game
		var ring [8]state.Value
		for i := range ring {
			ring[i] = game.New()
		}
		bench(b, shape.name+"/save", func() { ring[0].CopyFrom(game) })
		bench(b, shape.name+"/restore", func() { game.CopyFrom(ring[0]) })
		bench(b, shape.name+"/hash", func() { sink = game.Hash() })
		bench(b, shape.name+"/rollback8", func() {
			game.CopyFrom(ring[0])
			for _, saved := range ring {
				saved.CopyFrom(game)
			}
		})
	}
}

type army struct{ Units []unit }

func newArmy(n int) *army {
	a := &army{make([]unit, n)}
	for i := range a.Units {
		a.Units[i] = unit{Alive: true, Pos: point{fixed.Int(i), 1}, HP: 100, Path: make([]point, 1+i%4), ID: uint32(i)}
	}
	return a
}

func (a *army) copyByHand(src *army) {
	if cap(a.Units) < len(src.Units) {
		a.Units = make([]unit, len(src.Units))
	}
	a.Units = a.Units[:len(src.Units)]
	for i := range src.Units {
		to, from := &a.Units[i], &src.Units[i]
		path := append(to.Path[:0], from.Path...)
		*to = *from
		to.Path = path
	}
}

func (a *army) appendByHand(buf []byte) []byte {
	le := binary.LittleEndian
	buf = binary.AppendUvarint(buf, uint64(len(a.Units))+1)
	for i := range a.Units {
		u := &a.Units[i]
		var alive byte
		if u.Alive {
			alive = 1
		}
		buf = le.AppendUint64(le.AppendUint64(append(buf, alive), uint64(u.Pos.X)), uint64(u.Pos.Y))
		buf = binary.AppendUvarint(le.AppendUint16(buf, uint16(u.HP)), uint64(len(u.Path))+1)
		for _, p := range u.Path {
			buf = le.AppendUint64(le.AppendUint64(buf, uint64(p.X)), uint64(p.Y))
		}
		buf = le.AppendUint32(append(buf, u.Team), u.ID)
	}
	return buf
}

func BenchmarkUnits(b *testing.B) {
	for _, n := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			a, byHand := newArmy(n), new(army)
			game := of(b, a)
			saved, buf := game.New(), a.appendByHand(nil)
			if xxh3.Hash(buf) != game.Hash() {
				b.Fatal("the hand-written encoder does other work")
			}
			bench(b, "save/hand", func() { byHand.copyByHand(a) })
			bench(b, "save/state", func() { saved.CopyFrom(game) })
			bench(b, "restore/state", func() { game.CopyFrom(saved) })
			bench(b, "hash/hand", func() { buf = a.appendByHand(buf[:0]); sink = xxh3.Hash(buf) })
			bench(b, "hash/state", func() { sink = game.Hash() })
			bench(b, "decode/state", func() { _ = saved.Decode(buf) })
		})
	}
}
