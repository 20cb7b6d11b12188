package census

import (
	"cmp"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/instep-netcode/instep/desync/internal/shape"
	"github.com/instep-netcode/instep/state"
)

// maxElements is how many elements of a list have leaves of their own. The rest
// share one set, each of which holds a weighted sum.
const maxElements = 256

// node is a place in the state. The tree grows as lists do.
type node struct {
	path  string
	owner uint64 // stands for the indexes on the way here
	leaf  *Leaf

	typ     reflect.Type // nil until the first visit
	opaque  bool         // the type marshals itself
	ordered bool         // the type is a state.Map
	members []member     // of a struct
	items   []*node      // of a list, or the values of a map
	keys    []*node      // of a map
	held    map[reflect.Type]*node
}

type member struct {
	index int
	node
}

// prepare notes what need not be asked of the type on each visit.
func (n *node) prepare(t reflect.Type) {
	n.typ, n.opaque, n.ordered = t, shape.MarshalsItself(t), shape.IsOrdered(t)
	if n.opaque || n.ordered || t.Kind() != reflect.Struct {
		return
	}
	for f := range t.Fields() {
		tags := strings.Split(f.Tag.Get("instep"), ",")
		if f.Name == "_" || slices.Contains(tags, "-") {
			continue
		}
		// The workings of a pool or a handle are not the game's fields, and go by its name.
		path := n.path
		if !slices.Contains(tags, "silent") && t.PkgPath() != statePath {
			path = strings.TrimPrefix(path+"."+f.Name, ".")
		}
		n.members = append(n.members, member{f.Index[0], node{path: path, owner: n.owner}})
	}
}

var statePath = reflect.TypeFor[state.Handle]().PkgPath()

// item returns the node of a list's element, and the weight of its values.
func (n *node) item(list *[]*node, i int, weight int64) (*node, int64) {
	if i >= maxElements {
		i, weight = maxElements, weight*int64(2*i+1)
	}
	if i == len(*list) {
		*list = append(*list, &node{path: n.path + "[]", owner: n.owner*(2*maxElements+1) + uint64(i) + 1})
	}
	return (*list)[i], weight
}

// visit adds the leaves of v, each times the weight.
func (c *Census) visit(n *node, v reflect.Value, weight int64) {
	if n.typ == nil {
		n.prepare(v.Type())
	}
	if n.opaque {
		c.visitBytes(n, v, weight)
		return
	}
	if n.ordered {
		c.visitMap(n, exposed(v).Addr().MethodByName("All").Call(nil)[0], weight)
		return
	}
	switch v.Kind() {
	case reflect.Struct:
		for i := range n.members {
			c.visit(&n.members[i].node, v.Field(n.members[i].index), weight)
		}
	case reflect.Slice:
		c.add(n, weight*int64(v.Len()))
		fallthrough
	case reflect.Array:
		for i := range v.Len() {
			item, weight := n.item(&n.items, i, weight)
			c.visit(item, v.Index(i), weight)
		}
	case reflect.Map:
		c.visitMap(n, exposed(v), weight)
	case reflect.Pointer, reflect.Interface:
		c.visitHeld(n, exposed(v), weight)
	default:
		c.add(n, weight*number(v))
	}
}

// visitBytes takes each byte of a type that marshals itself for a leaf.
func (c *Census) visitBytes(n *node, v reflect.Value, weight int64) {
	for i, b := range encode(v) {
		item, weight := n.item(&n.items, i, weight)
		item.path = n.path
		c.add(item, weight*int64(b))
	}
}

// visitMap takes the entries of a map or an iterator in the order of their encoded keys.
func (c *Census) visitMap(n *node, v reflect.Value, weight int64) {
	type entry struct {
		order      string
		key, value reflect.Value
	}
	var entries []entry
	for key, value := range v.Seq2() {
		key = addressable(key)
		entries = append(entries, entry{string(encode(key)), key, addressable(value)})
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.order, b.order) })
	c.add(n, weight*int64(len(entries)))
	for i, e := range entries {
		key, keyWeight := n.item(&n.keys, i, weight)
		key.path = n.path
		c.add(key, keyWeight*int64(xxh3.HashString(e.order)))
		value, valueWeight := n.item(&n.items, i, weight)
		c.visit(value, e.value, valueWeight)
	}
}

// visitHeld adds a leaf for the type that a pointer or an interface holds, and then the value.
func (c *Census) visitHeld(n *node, v reflect.Value, weight int64) {
	if v.IsNil() {
		c.add(n, 0)
		return
	}
	held := v.Elem()
	c.add(n, weight*int64(xxh3.HashString(held.Type().String())))
	if n.held == nil {
		n.held = map[reflect.Type]*node{}
	}
	if n.held[held.Type()] == nil {
		n.held[held.Type()] = &node{path: n.path, owner: n.owner}
	}
	c.visit(n.held[held.Type()], addressable(held), weight)
}

// number returns a boolean, a number or a string as an integer. Near floats give near integers.
func number(v reflect.Value) int64 {
	switch {
	case v.CanInt():
		return v.Int()
	case v.CanUint():
		return int64(v.Uint())
	case v.CanFloat() && !math.IsNaN(v.Float()):
		return int64(min(max(v.Float(), -0x1p40), 0x1p40) * 0x1p20)
	case v.Kind() == reflect.String && v.Len() > 0:
		return int64(xxh3.HashString(v.String()))
	case v.Kind() == reflect.Bool && v.Bool():
		return 1
	}
	return 0
}

func encode(v reflect.Value) []byte {
	value, err := state.Of(exposed(v).Addr().Interface())
	if err != nil {
		panic(err) // it is part of a type that package state accepts
	}
	return value.Append(nil)
}

// exposed returns v as if no field on the way to it were unexported.
func exposed(v reflect.Value) reflect.Value {
	return reflect.NewAt(v.Type(), v.Addr().UnsafePointer()).Elem()
}

func addressable(v reflect.Value) reflect.Value {
	if v.CanAddr() {
		return v
	}
	c := reflect.New(v.Type()).Elem()
	c.Set(v)
	return c
}
