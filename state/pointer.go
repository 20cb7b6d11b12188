package state

import "reflect"

// An owned pointer is copied, encoded and decoded as the value that it leads to.

// allocate returns a new zero value.
func allocate(p *plan) addr { return target(reflect.New(p.typ)) }

// assign is Go's assignment: shallow, and with the tagged fields.
func assign(p *plan, dst, src addr) { dst.value(p.typ).Set(src.value(p.typ)) }

// point makes a pointer lead to a value for the caller to overwrite, and returns
// that. A value that it led to already keeps its tagged fields.
func (w writer) point(p *plan, pointer *addr) addr {
	if pointer.isNil() && w.own != nil {
		*pointer = w.own.take(p).data
	}
	if pointer.isNil() {
		*pointer = allocate(p.elem)
	} else if w.fresh {
		detachPointer(p, pointer)
	}
	return *pointer
}

// detachPointer moves a pointer's value to memory that nothing else refers to.
func detachPointer(p *plan, pointer *addr) {
	moved := allocate(p.elem)
	assign(p.elem, moved, *pointer)
	*pointer = moved
}

func (w writer) setNilPointer(p *plan, pointer *addr) {
	if w.own != nil && !pointer.isNil() {
		w.own.put(p, header{data: *pointer})
	}
	*pointer = addr{}
}

func (w writer) copyPointer(p *plan, dst *addr, src addr) {
	if src.isNil() {
		w.setNilPointer(p, dst)
		return
	}
	if *dst == src && p.elem.size > 0 {
		detachPointer(p, dst)
	}
	w.inside(p).copy(p.elem, w.point(p, dst), src, 1)
}

func (w writer) decodePointer(p *plan, pointer *addr, c *cursor) error {
	if c.uvarint() == 0 {
		w.setNilPointer(p, pointer)
		return nil
	}
	return w.decode(p.elem, w.point(p, pointer), 1, c)
}

func (e *encoder) appendPointer(buf []byte, p *plan, pointer addr) []byte {
	if pointer.isNil() {
		return append(buf, 0)
	}
	e.enter(p)
	buf = e.append(append(buf, 1), p.elem, pointer, 1)
	e.depth--
	return buf
}
