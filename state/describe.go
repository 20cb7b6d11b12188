package state

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/instep-netcode/instep/fixed"
)

// TypeError says why a type cannot be state.
type TypeError struct {
	Fields []Refusal // every field at fault, in the order of declaration
}

// Refusal is one field that cannot be state.
type Refusal struct {
	Path   string // such as "World.Ships[].Speed"
	Type   reflect.Type
	Reason string // what is wrong, and the way out
}

// Error gives one line to each field.
func (e *TypeError) Error() string {
	lines := make([]string, len(e.Fields))
	for i, f := range e.Fields {
		lines[i] = "state: " + f.Path + " " + f.Reason
	}
	return strings.Join(lines, "\n")
}

const (
	tagKey  = "instep"
	skipTag = "-"
	orTagIt = `, or tag it instep:"-"`
)

var (
	numType = reflect.TypeFor[fixed.Num]()
	ownPath = reflect.TypeFor[Handle]().PkgPath()

	plainKinds = map[reflect.Kind]kind{
		reflect.Bool: kindBool, reflect.String: kindString,
		reflect.Int8: kindInt8, reflect.Int16: kindInt16, reflect.Int32: kindInt32, reflect.Int64: kindInt64, reflect.Int: kindInt,
		reflect.Uint8: kindUint8, reflect.Uint16: kindUint16, reflect.Uint32: kindUint32, reflect.Uint64: kindUint64, reflect.Uint: kindUint,
		reflect.Array: kindArray, reflect.Slice: kindSlice, reflect.Map: kindMap, reflect.Struct: kindStruct,
	}
)

// kindOf returns 0 for a type that cannot be state whatever it holds.
func kindOf(t reflect.Type) kind {
	switch {
	case t == numType:
		return kindNum
	case marshalsItself(t):
		return kindMarshaled
	case t.PkgPath() == "sync":
		return 0
	}
	return plainKinds[t.Kind()]
}

// wayOut explains a type for which kindOf returns 0.
func wayOut(t reflect.Type) string {
	const orMarshal = ", wrap it in a type with MarshalBinary and UnmarshalBinary" + orTagIt
	switch t.Kind() {
	case reflect.Float32, reflect.Float64:
		return fmt.Sprintf("is a %s, which differs between CPUs; use fixed.Num", t.Kind()) + orTagIt
	case reflect.Complex64, reflect.Complex128:
		return fmt.Sprintf("is a %s, which differs between CPUs; use fixed.Vec2", t.Kind()) + orTagIt
	case reflect.Pointer, reflect.UnsafePointer, reflect.Uintptr:
		return fmt.Sprintf("is a pointer (%s), which means nothing on another machine; hold the value itself, an index or a state.Pool handle", t) + orMarshal
	case reflect.Interface:
		return fmt.Sprintf("is an interface (%s), whose contents cannot be rebuilt; use a struct with a field for the kind", t) + orMarshal
	case reflect.Func:
		return "is a func, which cannot be saved; store a number and switch on it" + orTagIt
	case reflect.Chan:
		return "is a channel, which cannot be saved; use a slice as the queue" + orTagIt
	}
	return fmt.Sprintf("is a %s, which must not be copied; move it out of the state", t) + orTagIt
}

// describer turns a Go type into a schema, and collects what it must refuse.
type describer struct {
	open     map[reflect.Type]*node // the enclosing slices and maps
	nodes    int
	inKey    bool
	refusals []Refusal
}

func describe(t reflect.Type) (*Schema, error) {
	name := t.Name()
	if name == "" || strings.Contains(name, "[") {
		name = "value"
	}
	d := describer{open: map[reflect.Type]*node{}}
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

const tooLarge = "takes over 1 GiB; make it smaller" + orTagIt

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
	if n := d.open[t]; n != nil {
		return n
	}
	k := kindOf(t)
	if k == 0 {
		return d.refuse(t, at, wayOut(t))
	}
	n := newNode(k)
	switch k {
	case kindMarshaled:
		if d.inKey {
			return d.refuse(t, at, "marshals itself, so two keys could encode alike; use a plain key")
		}
	case kindArray:
		n.length, n.elem = t.Len(), d.node(t.Elem(), at+"[]", depth+1)
		n.measure()
		if n.size == 0 {
			return newNode(kindStruct)
		}
	case kindSlice, kindMap:
		d.entries(n, t, at, depth)
	case kindStruct:
		d.fields(n, t, at, depth)
	}
	return n
}

func (d *describer) entries(n *node, t reflect.Type, at string, depth int) {
	d.open[t] = n
	defer delete(d.open, t)
	faults, memory := len(d.refusals), int64(t.Elem().Size())
	if n.kind == kindMap {
		d.inKey = true
		n.key = d.node(t.Key(), at+"[key]", depth+1)
		d.inKey = false
		memory += int64(t.Key().Size())
	}
	n.elem = d.node(t.Elem(), at+"[]", depth+1)
	switch {
	case len(d.refusals) > faults || d.nodes > maxTypeNodes:
	case n.entrySize() > maxFixedSize:
		d.refuse(t.Elem(), at+"[]", tooLarge)
	case memory > maxExpansion*n.entrySize():
		d.refuse(t.Elem(), at+"[]", fmt.Sprintf("takes %d bytes of memory but can encode in %d, so a short message could exhaust memory; put its large tagged or marshaled parts behind a pointer", memory, n.entrySize()))
	}
}

// isSilent reports whether paths leave f out. The tag is for this package's types alone.
func isSilent(f reflect.StructField) bool {
	return f.PkgPath == ownPath && f.Tag.Get(tagKey) == "silent"
}

func (d *describer) fields(n *node, t reflect.Type, at string, depth int) {
	faults := len(d.refusals)
	for f := range t.Fields() {
		at, silent := at, isSilent(f)
		if !silent {
			at += "." + f.Name
		}
		switch tag := f.Tag.Get(tagKey); {
		case f.Name == "_":
		case tag == skipTag && d.inKey:
			d.refuse(f.Type, at, "is tagged inside a map key, so two keys could encode alike; move it to the map's value")
		case tag == skipTag:
		case tag != "" && !silent:
			d.refuse(f.Type, at, fmt.Sprintf(`has the unknown tag instep:%q; the only tag is instep:"-"`, tag))
		case len(f.Name) > maxNameLength:
			d.refuse(f.Type, at, fmt.Sprintf("has a name of over %d bytes; shorten it", maxNameLength))
		default:
			n.fields = append(n.fields, field{f.Name, silent, d.node(f.Type, at, depth+1)})
		}
	}
	if hasMarshalMethods(t) {
		for i := faults; i < len(d.refusals); i++ {
			d.refusals[i].Reason += fmt.Sprintf(" (the marshalling methods of %s do not count while it embeds a type that has them; give that field a name)", t)
		}
	}
	n.fields = slices.DeleteFunc(n.fields, func(f field) bool { return f.size == 0 })
	n.measure()
}
