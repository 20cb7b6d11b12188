package state

import (
	"bytes"
	"encoding/binary"
	"reflect"
	"sync"

	"github.com/instep-netcode/instep/internal/registry"
)

// variant is one type that an interface may hold.
//
// Go lets interfaces share a box, and may put one in read-only memory. So a box
// that the game can see is never written to, only replaced.
type variant struct {
	plan      *plan
	box       *plan // of a pointer to the type, under which spare boxes are kept
	typ       addr  // the first word of an interface that holds it
	direct    bool  // it needs no box
	immutable bool  // nothing can be changed through a box of it, so copies share the box
	drafts    sync.Pool
}

func (c compiler) variants(interfaceType reflect.Type) (variants []*variant) {
	for _, t := range registry.Use(interfaceType) {
		sample := reflect.New(interfaceType)
		sample.Elem().Set(reflect.Zero(t))
		words := target(sample).iface()
		v := &variant{
			plan: c.plan(t), box: c.plan(reflect.PointerTo(t)),
			typ: words.typ, direct: words.data.isNil(), immutable: isImmutable(t),
		}
		v.drafts.New = func() any { return allocate(v.plan) }
		variants = append(variants, v)
	}
	return variants
}

// isImmutable reports whether t holds only numbers and strings, all of them state.
func isImmutable(t reflect.Type) bool {
	switch k := kindOf(t); k {
	case kindArray:
		return isImmutable(t.Elem())
	case kindStruct:
		for f := range t.Fields() {
			if f.Name != "_" && (f.Tag.Get(tagKey) == skipTag || !isImmutable(f.Type)) {
				return false
			}
		}
		return true
	default:
		return k == kindString || k.width() > 0
	}
}

// variantIn returns what an interface holds, and its number in the encoding. It
// returns nil and 0 for a nil interface, and for a type that is not registered.
func (p *plan) variantIn(i *iface) (*variant, int) {
	for index, v := range p.variants {
		if v.typ == i.typ {
			return v, index + 1
		}
	}
	return nil, 0
}

// in returns the address of the value that an interface of this variant holds.
func (v *variant) in(i *iface) addr {
	if v.direct {
		return addrOf(&i.data)
	}
	return i.data
}

func (w writer) setNilInterface(p *plan, i *iface) {
	switch v, _ := p.variantIn(i); {
	case v == nil || v.immutable:
	case !v.direct:
		w.setNilPointer(v.box, &i.data)
	case v.plan.typ.Kind() == reflect.Pointer:
		w.setNilPointer(v.plan, &i.data)
	}
	*i = iface{}
}

// fillInterface makes an interface hold a variant, whose value fill overwrites.
func (w writer) fillInterface(p *plan, i *iface, v *variant, fill func(addr) error) error {
	if i.typ != v.typ {
		w.setNilInterface(p, i)
	}
	if v.direct || w.own != nil && !v.immutable {
		if !v.direct {
			w.point(v.box, &i.data)
		}
		i.typ = v.typ
		return fill(v.in(i))
	}
	// The value is written to a draft, which becomes the box only if it differs.
	draft := v.drafts.Get().(addr)
	if !i.data.isNil() {
		assign(v.plan, draft, i.data)
	}
	err := fill(draft)
	if i.data.isNil() || !bytes.Equal(draft.bytes(v.plan.size), i.data.bytes(v.plan.size)) {
		*i = iface{v.typ, draft}
		return err
	}
	draft.value(v.plan.typ).SetZero()
	v.drafts.Put(draft) //nolint:staticcheck // an addr is one pointer, so this does not allocate
	return err
}

func (w writer) copyInterface(p *plan, dst, src *iface) {
	v, _ := p.variantIn(src)
	if v == nil || v.immutable {
		held := *src
		w.setNilInterface(p, dst)
		*dst = held
		return
	}
	_ = w.fillInterface(p, dst, v, func(value addr) error {
		w.inside(p).copy(v.plan, value, v.in(src), 1)
		return nil
	})
}

func (w writer) decodeInterface(p *plan, i *iface, c *cursor) error {
	number := c.uvarint()
	if number == 0 {
		w.setNilInterface(p, i)
		return nil
	}
	v := p.variants[number-1]
	return w.fillInterface(p, i, v, func(value addr) error { return w.decode(v.plan, value, 1, c) })
}

func (e *encoder) appendInterface(buf []byte, p *plan, i *iface) []byte {
	v, number := p.variantIn(i)
	buf = binary.AppendUvarint(buf, uint64(number))
	if v == nil {
		return buf
	}
	e.enter(p)
	buf = e.append(buf, v.plan, v.in(i), 1)
	e.depth--
	return buf
}
