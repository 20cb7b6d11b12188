package state

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/internal/registry"
)

var (
	numType = reflect.TypeFor[fixed.Num]()
	ownPath = reflect.TypeFor[Handle]().PkgPath()

	goKinds = map[reflect.Kind]kind{
		reflect.Bool: kindBool, reflect.String: kindString,
		reflect.Int8: kindInt8, reflect.Int16: kindInt16, reflect.Int32: kindInt32, reflect.Int64: kindInt64, reflect.Int: kindInt,
		reflect.Uint8: kindUint8, reflect.Uint16: kindUint16, reflect.Uint32: kindUint32, reflect.Uint64: kindUint64, reflect.Uint: kindUint,
		reflect.Array: kindArray, reflect.Slice: kindSlice, reflect.Map: kindMap, reflect.Struct: kindStruct,
		reflect.Float32: kindFloat32, reflect.Float64: kindFloat64, reflect.Pointer: kindPointer, reflect.Interface: kindInterface,
	}
)

// kindOf returns 0 for a type that cannot be state whatever it holds.
func kindOf(t reflect.Type) kind {
	switch {
	case t == numType:
		return kindNum
	case marshalsItself(t):
		return kindMarshaled
	case isOrdered(t):
		return kindOrdered
	case t.PkgPath() == "sync":
		return 0
	}
	return goKinds[t.Kind()]
}

// describer turns a Go type into a schema, and collects what it must refuse.
type describer struct {
	open     map[opening]*node // the enclosing indirect types
	admits   admits            // what the tags above the current type let in
	nodes    int
	inKey    bool
	refusals []Refusal
}

// opening is an indirect type. It is looked at anew where its pointers are not
// admitted, so that one tagged use does not let the others in.
type opening struct {
	typ      reflect.Type
	pointers bool
}

// rootName is what paths in errors start with.
func rootName(t reflect.Type) string {
	if t.Name() == "" || strings.Contains(t.Name(), "[") {
		return "value"
	}
	return t.Name()
}

func describe(t reflect.Type) (*Schema, error) {
	name := rootName(t)
	d := describer{open: map[opening]*node{}}
	schema := newSchema(d.node(t, name, 1))
	if d.nodes > maxTypeNodes || len(schema.binary) > maxSchemaSize {
		d.refuse(t, name, fmt.Sprintf("has too many fields: the limit is %d at all levels, described in %d bytes; use arrays for those that repeat", maxTypeNodes, maxSchemaSize))
	} else if schema.root.size > maxFixedSize {
		d.refuse(t, name, tooLarge)
	}
	if d.refusals != nil {
		return nil, &TypeError{d.refusals}
	}
	return schema, nil
}

// refuse returns a stand-in, so that the search for faults can go on.
func (d *describer) refuse(t reflect.Type, at, reason string) *node {
	d.refusals = append(d.refusals, Refusal{at, t, reason})
	return newNode(kindUint8)
}

func (d *describer) node(t reflect.Type, at string, depth int) *node {
	d.nodes++
	if d.nodes > maxTypeNodes {
		return newNode(kindUint8)
	}
	if depth > maxTypeDepth {
		return d.refuse(t, at, fmt.Sprintf("lies over %d types deep; flatten it", maxTypeDepth))
	}
	k := kindOf(t)
	switch {
	case d.inKey && k != 0 && !k.fitForKey():
		return d.refuse(t, at, unfitKey(k))
	case k == 0, k.float() && !d.admits.floats, k == kindPointer && !d.admits.pointers:
		return d.refuse(t, at, wayOut(t))
	}
	here := opening{t, d.admits.pointers}
	if n := d.open[here]; n != nil {
		return n
	}
	n := newNode(k)
	if k.indirect() {
		d.open[here] = n
		defer delete(d.open, here)
	}
	switch k {
	case kindMarshaled:
		n.goType = t
	case kindArray:
		n.length, n.elem = t.Len(), d.node(t.Elem(), at+"[]", depth+1)
		n.measure()
		if n.size == 0 {
			return newNode(kindStruct)
		}
	case kindSlice:
		d.entries(n, nil, t.Elem(), at, depth)
	case kindMap:
		d.entries(n, t.Key(), t.Elem(), at, depth)
	case kindOrdered:
		key, value := orderedTypes(t)
		d.entries(n, key, value, at, depth)
	case kindPointer:
		n.elem = d.held(t.Elem(), at, depth)
	case kindInterface:
		d.variants(n, t, at, depth)
	case kindStruct:
		d.fields(n, t, at, depth)
	}
	return n
}

// entries describes the contents of a map or, if key is nil, of a slice.
func (d *describer) entries(n *node, key, elem reflect.Type, at string, depth int) {
	faults, memory := len(d.refusals), int64(elem.Size())
	if key != nil {
		d.inKey = true
		n.key = d.node(key, at+"[key]", depth+1)
		d.inKey = false
		memory += int64(key.Size())
	}
	n.elem = d.node(elem, at+"[]", depth+1)
	if len(d.refusals) == faults {
		d.checkSize(elem, at+"[]", memory, n.entrySize())
	}
}

// held describes what a pointer or an interface holds.
func (d *describer) held(t reflect.Type, at string, depth int) *node {
	faults := len(d.refusals)
	n := d.node(t, at, depth+1)
	if len(d.refusals) == faults {
		d.checkSize(t, at, int64(t.Size()), max(int64(n.size), 1))
	}
	return n
}

// checkSize refuses a type for which decoding could allocate far more than it reads.
func (d *describer) checkSize(t reflect.Type, at string, memory, encoded int64) {
	switch {
	case d.nodes > maxTypeNodes:
	case encoded > maxFixedSize:
		d.refuse(t, at, tooLarge)
	case memory > maxExpansion*encoded:
		d.refuse(t, at, fmt.Sprintf("takes %d bytes of memory but can encode in %d, so a short message could exhaust memory; put its large tagged or marshaled parts behind a pointer", memory, encoded))
	}
}

func (d *describer) variants(n *node, t reflect.Type, at string, depth int) {
	types := registry.Use(t)
	if len(types) == 0 {
		d.refuse(t, at, wayOut(t))
	}
	outer := d.admits
	d.admits.pointers = true // registering a pointer says that it is owned
	for _, held := range types {
		v := field{name: registry.Name(held)}
		v.node = d.held(held, string(path(at).held(v)), depth)
		n.variants = append(n.variants, v)
	}
	d.admits = outer
}

func (d *describer) fields(n *node, t reflect.Type, at string, depth int) {
	faults, outer := len(d.refusals), d.admits
	for f := range t.Fields() {
		at, silent := at, isSilent(f)
		if !silent {
			at += "." + f.Name
		}
		inner, known := outer.under(f)
		switch tag := f.Tag.Get(tagKey); {
		case f.Name == "_":
		case tag == skipTag && d.inKey:
			d.refuse(f.Type, at, "is tagged inside a map key, so two keys could encode alike; move it to the map's value")
		case tag == skipTag:
		case !known:
			d.refuse(f.Type, at, fmt.Sprintf(`has the unknown tag instep:%q; the tags are instep:"float", instep:"owned", both as instep:"float,owned", and instep:"-"`, tag))
		case len(f.Name) > maxNameLength:
			d.refuse(f.Type, at, fmt.Sprintf("has a name of over %d bytes; shorten it", maxNameLength))
		default:
			d.admits = inner
			n.fields = append(n.fields, field{f.Name, silent, d.node(f.Type, at, depth+1)})
		}
	}
	d.admits = outer
	if hasMarshalMethods(t) {
		for i := faults; i < len(d.refusals); i++ {
			d.refusals[i].Reason += fmt.Sprintf(" (the marshalling methods of %s do not count while it embeds a type that has them; give that field a name)", t)
		}
	}
	n.fields = slices.DeleteFunc(n.fields, func(f field) bool { return f.size == 0 })
	n.measure()
}
