package state

import "reflect"

// batch is how many elements each step handles before the next step runs: enough
// to make the choice of step cost nothing, few enough to stay in the first cache.
const batch = 32

func (w writer) copyAll(p *plan, dst, src addr) {
	if dst != src {
		w.copy(p, dst, src, 1)
	}
}

// copy copies count consecutive values.
func (w writer) copy(p *plan, dst, src addr, count int) {
	if p.plain {
		copy(dst.bytes(count*p.size), src.bytes(count*p.size))
		return
	}
	for first := 0; first < count; first += batch {
		span := min(batch, count-first) * p.size
		for i := range p.copy {
			s := &p.copy[i]
			dst, src := dst.add(first*p.size+s.offset), src.add(first*p.size+s.offset)
			switch s.op {
			case opRun:
				copyRuns(dst, src, s.n, p.size, span)
			case opSlice:
				w.copySlices(s.plan, dst, src, p.size, span)
			default:
				for at := 0; at < span || at == 0; at += max(p.size, 1) {
					w.copyPart(s, dst.add(at), src.add(at))
				}
			}
		}
	}
}

// copyRuns copies n bytes at every multiple of stride below span.
func copyRuns(dst, src addr, n, stride, span int) {
	switch {
	case n > 64 || n < 4:
		for at := 0; at < span; at += stride {
			copy(dst.add(at).bytes(n), src.add(at).bytes(n))
		}
	case n > 32:
		for at := 0; at < span; at += stride {
			move[[16]byte](dst, src, at)
			move[[16]byte](dst, src, at+16)
			move[[16]byte](dst, src, at+n-32)
			move[[16]byte](dst, src, at+n-16)
		}
	case n >= 16:
		for at := 0; at < span; at += stride {
			move[[16]byte](dst, src, at)
			move[[16]byte](dst, src, at+n-16)
		}
	case n >= 8:
		for at := 0; at < span; at += stride {
			move[[8]byte](dst, src, at)
			move[[8]byte](dst, src, at+n-8)
		}
	default:
		for at := 0; at < span; at += stride {
			move[[4]byte](dst, src, at)
			move[[4]byte](dst, src, at+n-4)
		}
	}
}

// copySlices copies the slice at every multiple of stride below span.
func (w writer) copySlices(p *plan, dst, src addr, stride, span int) {
	size, plain := p.elem.size, p.elem.plain
	for at := 0; at < span; at += stride {
		to, from := dst.add(at).slice(), src.add(at).slice()
		if from.data.isNil() {
			if !to.data.isNil() {
				w.setNil(p, to)
			}
			continue
		}
		if w.own == nil && spanOf(to, size).overlaps(spanOf(from, size)) {
			detach(p, to)
		}
		if plain && from.len <= to.cap && to.cap > 0 && !w.fresh {
			to.len = from.len
		} else {
			w.resize(p, to, from.len)
		}
		if plain {
			copy(to.data.bytes(from.len*size), from.data.bytes(from.len*size))
		} else if from.len > 0 {
			w.inside(p).copy(p.elem, to.data, from.data, from.len)
		}
	}
}

func (w writer) copyPart(s *step, dst, src addr) {
	switch s.op {
	case opString:
		*dst.string() = *src.string()
	case opMarshaled:
		copyMarshaled(s.plan.typ, dst, src)
	case opArray:
		w.copy(s.plan, dst, src, s.n)
	case opPointer:
		w.copyPointer(s.plan, dst.link(), *src.link())
	case opInterface:
		w.copyInterface(s.plan, dst.iface(), src.iface())
	case opMap:
		w.copyMap(s.plan, dst.value(s.plan.typ), src.value(s.plan.typ))
	}
}

func (w writer) copyMap(p *plan, dst, src reflect.Value) {
	if src.IsNil() {
		dst.SetZero()
		return
	}
	m := w.fillMap(p, dst, src.Len())
	if src.Len() == 0 {
		return
	}
	from := reflect.New(p.elem.typ)
	var entries reflect.MapIter
	for entries.Reset(src); entries.Next(); {
		m.key.SetIterKey(&entries)
		from.Elem().SetIterValue(&entries)
		m.copy(p.elem, m.begin(), target(from), 1)
		m.commit()
	}
}
