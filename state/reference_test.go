package state_test

// This file does by plain reflection, straight from docs/state.md, what the
// package does with plans and addresses. It reaches only exported fields.

import (
	"bytes"
	"encoding"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
)

// stateFields returns the fields of a struct that are state.
func stateFields(v reflect.Value) (fields []reflect.Value) {
	for f, value := range v.Fields() {
		if f.Name != "_" && f.Tag.Get("instep") != "-" {
			fields = append(fields, value)
		}
	}
	return fields
}

func referenceAppend(buf []byte, v reflect.Value) []byte {
	switch k := v.Kind(); {
	case (k == reflect.Pointer || k == reflect.Interface) && v.IsNil():
		return append(buf, 0)
	case k == reflect.Pointer:
		return referenceAppend(append(buf, 1), v.Elem())
	case k == reflect.Interface:
		return referenceAppend(append(buf, byte(1+slices.Index(gearTypes, v.Elem().Type()))), v.Elem())
	case k == reflect.Float32 && math.IsNaN(v.Float()):
		return append(buf, 0, 0, 0xc0, 0x7f)
	case k == reflect.Float32:
		return binary.LittleEndian.AppendUint32(buf, math.Float32bits(float32(v.Float())))
	case k == reflect.Float64 && math.IsNaN(v.Float()):
		return append(buf, 0, 0, 0, 0, 0, 0, 0xf8, 0x7f)
	case k == reflect.Float64:
		return binary.LittleEndian.AppendUint64(buf, math.Float64bits(v.Float()))
	}
	if m, ok := v.Interface().(ledger); ok {
		buf = binary.AppendUvarint(buf, uint64(m.Len())+1)
		for key, value := range m.All() {
			buf = referenceAppend(referenceAppend(buf, reflect.ValueOf(key)), reflect.ValueOf(value))
		}
		return buf
	}
	if m, ok := v.Interface().(encoding.BinaryMarshaler); ok {
		data, _ := m.MarshalBinary()
		return append(binary.AppendUvarint(buf, uint64(len(data))), data...)
	}
	width := int(v.Type().Size())
	if v.Kind() == reflect.Int || v.Kind() == reflect.Uint {
		width = 8
	}
	switch k := v.Kind(); {
	case k == reflect.Bool && v.Bool():
		return append(buf, 1)
	case k == reflect.Bool:
		return append(buf, 0)
	case v.CanInt():
		return append(buf, binary.LittleEndian.AppendUint64(nil, uint64(v.Int()))[:width]...)
	case v.CanUint():
		return append(buf, binary.LittleEndian.AppendUint64(nil, v.Uint())[:width]...)
	case k == reflect.String:
		return append(binary.AppendUvarint(buf, uint64(v.Len())), v.String()...)
	case k == reflect.Struct:
		for _, f := range stateFields(v) {
			buf = referenceAppend(buf, f)
		}
		return buf
	case k == reflect.Array:
		for _, elem := range v.Seq2() {
			buf = referenceAppend(buf, elem)
		}
		return buf
	case v.IsNil():
		return append(buf, 0)
	}
	var entries [][2][]byte
	for key, elem := range v.Seq2() {
		entry := [2][]byte{nil, referenceAppend(nil, elem)}
		if v.Kind() == reflect.Map {
			entry[0] = referenceAppend(nil, key)
		}
		entries = append(entries, entry)
	}
	slices.SortStableFunc(entries, func(a, b [2][]byte) int { return bytes.Compare(a[0], b[0]) })
	buf = binary.AppendUvarint(buf, uint64(v.Len())+1)
	for _, entry := range entries {
		buf = append(append(buf, entry[0]...), entry[1]...)
		if len(entry[0])+len(entry[1]) == 0 {
			buf = append(buf, 0)
		}
	}
	return buf
}

// referenceCopy copies src's state over dst, always into new memory.
func referenceCopy(dst, src reflect.Value) {
	switch k := src.Kind(); {
	case src.Type() == reflect.TypeFor[celsius]():
		dst.Set(src)
	case (k == reflect.Pointer || k == reflect.Interface) && !src.IsNil():
		to := reflect.New(src.Elem().Type())
		if !dst.IsNil() && dst.Elem().Type() == src.Elem().Type() {
			to.Elem().Set(dst.Elem())
		}
		referenceCopy(to.Elem(), src.Elem())
		if k == reflect.Interface {
			to = to.Elem()
		}
		dst.Set(to)
	case k == reflect.Struct:
		from := stateFields(src)
		for i, f := range stateFields(dst) {
			referenceCopy(f, from[i])
		}
	case k == reflect.Array:
		for i := range src.Len() {
			referenceCopy(dst.Index(i), src.Index(i))
		}
	case k == reflect.Slice && !src.IsNil():
		s := reflect.MakeSlice(src.Type(), src.Len(), src.Len())
		reflect.Copy(s, dst)
		for i := range src.Len() {
			referenceCopy(s.Index(i), src.Index(i))
		}
		dst.Set(s)
	case k == reflect.Map && !src.IsNil():
		m := reflect.MakeMap(src.Type())
		for key, from := range src.Seq2() {
			to := reflect.New(from.Type()).Elem()
			if old := dst.MapIndex(key); old.IsValid() {
				to.Set(old)
			}
			referenceCopy(to, from)
			m.SetMapIndex(key, to)
		}
		dst.Set(m)
	default:
		dst.Set(src)
	}
}

// randomize fills v, tagged fields and spare capacity included, the same on every CPU.
func randomize(r *rand.Rand, v reflect.Value, depth int) {
	switch k := v.Kind(); {
	case k == reflect.Bool:
		v.SetBool(r.Uint32()&1 == 0)
	case k == reflect.Int:
		v.SetInt(int64(r.Int32() - r.Int32()))
	case k == reflect.Uint:
		v.SetUint(uint64(r.Uint32()))
	case v.CanInt():
		v.SetInt(int64(r.Uint64()) >> (r.Uint32() & 63))
	case v.CanUint():
		v.SetUint(r.Uint64() >> (r.Uint32() & 63))
	case v.CanFloat():
		v.SetFloat(float64(r.Uint32() & 1023))
	case k == reflect.String:
		v.SetString([]string{"", "a", "b", "two\n\"lines\"", "\xff\x00", string(make([]byte, 200))}[r.Uint32()%6])
	case v.Type() == reflect.TypeFor[ledger]():
		m := new(ledger)
		for range r.Uint32() % 40 {
			m.Set(int8(r.Uint32()%20), make([]bool, r.Uint32()%3))
			m.Delete(int8(r.Uint32() % 40))
		}
		v.Set(reflect.ValueOf(*m))
	case k == reflect.Struct:
		for f, value := range v.Fields() {
			if f.IsExported() {
				randomize(r, value, depth)
			}
		}
	case k == reflect.Array:
		for _, elem := range v.Seq2() {
			randomize(r, elem, depth)
		}
	case v.Type() == reflect.TypeFor[*int]():
		v.Set(reflect.New(v.Type().Elem()))
		randomize(r, v.Elem(), depth)
	case r.Uint32()%6 == 0 || depth > 3:
		v.SetZero()
	case k == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		randomize(r, v.Elem(), depth+1)
	case k == reflect.Interface:
		held := reflect.New(gearTypes[r.Uint32()%uint32(len(gearTypes))]).Elem()
		randomize(r, held, depth+1)
		v.Set(held)
	case k == reflect.Slice:
		n := int(r.Uint32() % 5)
		if depth == 0 && r.Uint32()%8 == 0 {
			n = int(r.Uint32() % 140)
		}
		v.Set(reflect.MakeSlice(v.Type(), n, n))
		for i := range n {
			randomize(r, v.Index(i), depth+1+n/32)
		}
		v.SetLen(max(0, n-int(r.Uint32()%3)))
	default:
		v.Set(reflect.MakeMap(v.Type()))
		for range r.Uint32() % 4 {
			key, elem := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
			randomize(r, key, depth+1)
			randomize(r, elem, depth+1)
			v.SetMapIndex(key, elem)
		}
	}
}
