package state

import (
	"reflect"
	"slices"
)

// decodeAll checks all of data before it writes or allocates anything.
func (w writer) decodeAll(p *plan, v addr, data []byte) error {
	if root := p.schema.root; root.picky || len(data) != root.size {
		if err := (checker{native: true}).whole(root, data); err != nil {
			return err
		}
	}
	if p.flat {
		copy(v.bytes(p.size), data)
		return nil
	}
	return w.decode(p, v, 1, &cursor{data})
}

// decode fills count consecutive values. Only a type that unmarshals itself can fail.
func (w writer) decode(p *plan, first addr, count int, c *cursor) error {
	if p.flat {
		copy(first.bytes(count*p.size), c.take(count*p.size))
		return nil
	}
	for i := range count {
		for j := range p.wire {
			s := &p.wire[j]
			if err := w.decodePart(s, first.add(i*p.size+s.offset), c); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w writer) decodePart(s *step, v addr, c *cursor) error {
	switch s.op {
	case opRun:
		copy(v.bytes(s.n), c.take(s.n))
	case opInteger:
		memory := v.bytes(s.plan.size)
		copy(memory, c.take(kind(s.n).width()))
		if !littleEndian {
			slices.Reverse(memory)
		}
	case opString:
		if text := c.blob(); *v.string() != string(text) {
			*v.string() = string(text)
		}
	case opMarshaled:
		return decodeMarshaled(s.plan.typ, v, c.blob())
	case opArray:
		return w.decode(s.plan, v, s.n, c)
	case opSlice:
		return w.decodeSlice(s.plan, v.slice(), c)
	case opFloat32, opFloat64:
		decodeFloats(s.op, v.bytes(s.n), c.take(s.n))
	case opPointer:
		return w.decodePointer(s.plan, v.link(), c)
	case opInterface:
		return w.decodeInterface(s.plan, v.iface(), c)
	case opOrdered:
		return w.decodeOrdered(s.plan, v, c)
	case opMap:
		return w.decodeMap(s.plan, v.value(s.plan.typ), c)
	}
	return nil
}

func (w writer) decodeSlice(p *plan, h *header, c *cursor) error {
	count := c.uvarint() - 1
	if count < 0 {
		w.setNil(p, h)
		return nil
	}
	w.resize(p, h, count)
	if len(p.elem.wire) == 0 {
		c.take(count)
	}
	return w.decode(p.elem, h.data, count, c)
}

func (w writer) decodeMap(p *plan, dst reflect.Value, c *cursor) error {
	count := c.uvarint() - 1
	if count < 0 {
		dst.SetZero()
		return nil
	}
	if len(p.key.wire)+len(p.elem.wire) == 0 {
		c.take(count)
	}
	m := w.fillMap(p, dst, count)
	for range count {
		if err := m.decode(p.key, target(m.key.Addr()), 1, c); err != nil {
			return err
		}
		if err := m.decode(p.elem, m.begin(), 1, c); err != nil {
			return err
		}
		m.commit()
	}
	return nil
}
