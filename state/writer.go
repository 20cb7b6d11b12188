package state

import "reflect"

// writer is how a copy or a decode gets memory for the slices and maps that it fills.
type writer struct {
	// own is set while nothing outside this package has seen the destination.
	// Then no two of its slices overlap, even past their lengths, and all can be reused.
	own *spares
	// fresh forbids reusing any slice or pointer.
	fresh bool
	depth int
}

// spares keeps the memory of slices and pointers that became nil, by type, until
// one needs it again.
type spares map[*plan][]header

func (s spares) put(p *plan, h header) { s[p] = append(s[p], h) }

// take returns the zero header if nothing is spare.
func (s spares) take(p *plan) (h header) {
	if list := s[p]; len(list) > 0 {
		h, list[len(list)-1] = list[len(list)-1], header{}
		s[p] = list[:len(list)-1]
	}
	return h
}

// inside returns the writer for the elements of a slice or map.
func (w writer) inside(p *plan) writer {
	w.depth++
	if w.depth > maxValueDepth {
		tooDeep(p)
	}
	return w
}

func (w writer) setNil(p *plan, h *header) {
	if w.own != nil && h.cap > 0 {
		w.own.put(p, *h)
	}
	*h = header{}
}

// resize gives a slice n elements for the caller to overwrite. Those that it
// already had keep their tagged fields.
func (w writer) resize(p *plan, h *header, n int) {
	if w.fresh {
		detach(p, h)
	}
	if w.own != nil && h.cap == 0 {
		*h = w.own.take(p)
	}
	switch {
	case n > h.cap && w.own != nil:
		h.len = h.cap
		grow(p, h, n)
	case n > h.cap:
		grow(p, h, n)
	case h.data.isNil():
		h.data = nowhere
	case w.own == nil && !p.elem.plain:
		// Deleting from a slice leaves a twin of a live element past its end,
		// and writing to the twin's slices would overwrite the live one's.
		for i := h.len; i < n; i++ {
			h.data.add(i * p.elem.size).value(p.elem.typ).SetZero()
		}
	}
	h.len = n
}

// grow moves a slice's elements to new, zeroed memory with room for n > h.len.
func grow(p *plan, h *header, n int) {
	h.cap = h.len
	addrOf(h).value(p.typ).Grow(n - h.len)
}

// detach moves a slice's elements to memory that nothing else refers to.
func detach(p *plan, h *header) {
	if h.len > 0 {
		grow(p, h, h.len+1)
	} else if h.cap > 0 {
		*h = header{data: nowhere}
	}
}

// mapWriter fills a map: set key, write the value where begin says, and commit.
type mapWriter struct {
	writer
	old, filled reflect.Value // old is valid only if it has something worth keeping
	key, elem   reflect.Value
}

// fillMap empties the map dst, for n entries. One that the game has seen may be shared, so it
// is replaced rather than written to, and so are the slices in it.
func (w writer) fillMap(p *plan, dst reflect.Value, n int) mapWriter {
	m := mapWriter{filled: dst}
	if n > 0 {
		m.writer, m.key, m.elem = w.inside(p), reflect.New(p.key.typ).Elem(), reflect.New(p.elem.typ).Elem()
	}
	if w.own != nil && !dst.IsNil() {
		dst.Clear()
		return m
	}
	if w.own == nil && !p.elem.plain {
		m.old, m.fresh = reflect.ValueOf(dst.Interface()), true
	}
	dst.Set(reflect.MakeMapWithSize(p.typ, n))
	return m
}

// begin starts from the key's old value, for the sake of its tagged fields.
func (m *mapWriter) begin() addr {
	m.elem.SetZero()
	if m.old.IsValid() {
		if old := m.old.MapIndex(m.key); old.IsValid() {
			m.elem.Set(old)
		}
	}
	return target(m.elem.Addr())
}

func (m *mapWriter) commit() { m.filled.SetMapIndex(m.key, m.elem) }
