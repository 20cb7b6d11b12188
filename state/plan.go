package state

import (
	"encoding/binary"
	"math/bits"
	"reflect"
	"slices"
	"sync"
)

// plan lists the steps that copy and encode one Go type. Nested structs are
// flattened and neighbouring fields merged, so that most of the work is runs of bytes.
type plan struct {
	typ       reflect.Type
	size      int          // in memory
	key, elem *plan        // of a slice or map; a pointer has only elem, and a Map's is that of its slice of entries
	table     reflect.Type // inside a Map
	variants  []*variant   // of an interface
	copy      []step
	wire      []step

	plain bool // copied by moving its size bytes
	flat  bool // its size bytes are also its encoding

	// These are set only for a type given to For or Of.
	schema   *Schema
	auditors *sync.Pool // nil unless the type holds a pointer or an interface
}

type step struct {
	op     op
	offset int
	n      int   // bytes of a run, of floats too; elements of an array; for an integer, its kind
	plan   *plan // of an array's element; otherwise of the field
}

type op uint8

const (
	opRun     op = iota
	opInteger    // one whose memory is not its encoding: a 32-bit int, or any on a big-endian CPU
	opString
	opMarshaled
	opArray
	opSlice
	opMap
	opFloat32 // a run of them; copying takes floats as any other run
	opFloat64
	opPointer
	opInterface
	opOrdered // a Map; copying takes it as any other struct
)

// isRun reports whether the step's n is a number of bytes, which neighbours can join.
func (o op) isRun() bool { return o == opRun || o == opFloat32 || o == opFloat64 }

var littleEndian = binary.NativeEndian.Uint16([]byte{1, 0}) == 1

// tooWide reports whether k is encoded in more bits than this CPU gives it.
func tooWide(k kind) bool { return bits.UintSize == 32 && (k == kindInt || k == kindUint) }

var plans sync.Map // reflect.Type to *plan

func planFor(t reflect.Type) (*plan, error) {
	if p, ok := plans.Load(t); ok {
		return p.(*plan), nil
	}
	schema, err := describe(t)
	if err != nil {
		return nil, err
	}
	c := compiler{}
	p := c.plan(t)
	c.finish()
	p.schema = schema
	if schema.root.holds(func(k kind) bool { return k == kindPointer || k == kindInterface }) {
		p.auditors = &sync.Pool{New: func() any { return new(auditor) }}
	}
	first, _ := plans.LoadOrStore(t, p)
	return first.(*plan), nil
}

// compiler makes the plans for a type that describe has accepted.
type compiler map[reflect.Type]*plan

// finish plans the contents of indirect types. They come last because they
// may hold the very struct that holds them.
func (c compiler) finish() {
	for planned := 0; planned < len(c); {
		planned = len(c)
		for t, p := range c {
			switch k := kindOf(t); {
			case p.elem != nil || p.variants != nil:
			case k == kindSlice || k == kindPointer:
				p.elem = c.plan(t.Elem())
			case k == kindMap:
				p.key, p.elem = c.plan(t.Key()), c.plan(t.Elem())
			case k == kindInterface:
				p.variants = c.variants(t)
			}
		}
	}
}

func (c compiler) plan(t reflect.Type) *plan {
	if p := c[t]; p != nil {
		return p
	}
	p := &plan{typ: t, size: int(t.Size())}
	c[t] = p
	single := func(o op) { p.copy, p.wire = []step{{op: o, plan: p}}, []step{{op: o, plan: p}} }
	switch k := kindOf(t); k {
	case kindString:
		single(opString)
	case kindMarshaled:
		single(opMarshaled)
	case kindSlice:
		single(opSlice)
	case kindMap:
		single(opMap)
	case kindPointer:
		single(opPointer)
	case kindInterface:
		single(opInterface)
	case kindOrdered:
		c.fields(p)
		p.table, p.elem = t.Field(0).Type, c.plan(orderedEntries(t))
		p.wire = []step{{op: opOrdered, plan: p}}
	case kindFloat32:
		p.copy, p.wire = run(p.size), []step{{op: opFloat32, n: p.size}}
	case kindFloat64:
		p.copy, p.wire = run(p.size), []step{{op: opFloat64, n: p.size}}
	case kindArray:
		elem := c.plan(t.Elem())
		p.copy = repeat(elem, elem.copy, t.Len())
		p.wire = repeat(elem, elem.wire, t.Len())
	case kindStruct:
		c.fields(p)
	default:
		p.copy, p.wire = run(p.size), run(p.size)
		if tooWide(k) || !littleEndian && p.size > 1 {
			p.wire = []step{{op: opInteger, n: int(k), plan: p}}
		}
	}
	p.plain = slices.Equal(p.copy, run(p.size))
	p.flat = slices.Equal(p.wire, run(p.size))
	return p
}

func (c compiler) fields(p *plan) {
	// Padding and blank fields are copied along with their neighbours, which
	// joins runs, but are never encoded.
	covered := 0
	pad := func(upTo int) {
		if last := len(p.copy) - 1; last < 0 || p.copy[last].op == opRun {
			p.copy = join(p.copy, run(upTo-covered), covered)
		}
	}
	for f := range p.typ.Fields() {
		if f.Name == "_" {
			continue
		}
		offset := int(f.Offset)
		pad(offset)
		covered = offset + int(f.Type.Size())
		if f.Tag.Get(tagKey) != skipTag {
			part := c.plan(f.Type)
			p.copy = join(p.copy, part.copy, offset)
			p.wire = join(p.wire, part.wire, offset)
		}
	}
	pad(p.size)
}

func run(n int) []step {
	if n == 0 {
		return nil
	}
	return []step{{op: opRun, n: n}}
}

// isOneRun reports whether the steps take all of a value's bytes in one run.
func isOneRun(steps []step, size int) bool {
	return len(steps) == 1 && steps[0].op.isRun() && steps[0].n == size
}

// unrolled is the most steps that an array is spread into, as if it were a struct.
const unrolled = 16

// repeat returns the steps for an array, given those for one element.
func repeat(elem *plan, steps []step, n int) []step {
	switch {
	case n == 0 || len(steps) == 0:
		return nil
	case isOneRun(steps, elem.size):
		return []step{{op: steps[0].op, n: n * elem.size}}
	case n <= unrolled/len(steps):
		var all []step
		for i := range n {
			all = join(all, steps, i*elem.size)
		}
		return all
	}
	return []step{{op: opArray, n: n, plan: elem}}
}

// join appends the steps of a part that lies at offset, merging runs that touch.
func join(steps, part []step, offset int) []step {
	for _, s := range part {
		s.offset += offset
		if last := len(steps) - 1; last >= 0 && s.op.isRun() && steps[last].op == s.op && steps[last].offset+steps[last].n == s.offset {
			steps[last].n += s.n
			continue
		}
		steps = append(steps, s)
	}
	return steps
}

func tooDeep(p *plan) {
	panic("state: " + p.typ.String() + " nests over 1,000 deep or contains itself; link its parts by index or state.Handle")
}
