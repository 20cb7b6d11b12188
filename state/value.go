package state

import (
	"fmt"
	"reflect"
	"sync/atomic"
)

// Value is a pointer to state whose type is known only at run time. Get one from
// [Of]. Copies of a Value refer to the same state. Methods that take a second
// Value panic if its type differs.
type Value struct {
	plan *plan
	at   addr
	keep *keep
}

// keep is what a Value remembers between writes.
type keep struct {
	schema    *Schema
	exposed   atomic.Bool // code outside this package has, or had, the pointer
	spares    spares      // until exposed
	separator separator   // once exposed
	staging   Value       // once exposed: where Decode writes first
}

// Of returns the Value that pointer points to. If its type cannot be state, the
// error is a [*TypeError].
func Of(pointer any) (Value, error) {
	v := reflect.ValueOf(pointer)
	if v.Kind() != reflect.Pointer {
		return Value{}, fmt.Errorf("state: got a %T, which cannot be restored in place; pass a pointer to it", pointer)
	}
	if v.IsNil() {
		return Value{}, fmt.Errorf("state: got a nil %T; pass a pointer to a value", pointer)
	}
	p, err := planFor(v.Type().Elem())
	if err != nil {
		return Value{}, err
	}
	value := Value{p, target(v), &keep{schema: p.schema}}
	if describer, ok := pointer.(Describer); ok && p.schema.root.kind == kindMarshaled {
		value.keep.schema = &Schema{p.schema.root, p.schema.binary, describer}
	}
	value.keep.exposed.Store(true)
	return value, nil
}

// New returns a zero value of the same type. Until Interface is called on it,
// it is the fastest place to save to, and keeps all the memory it has ever needed.
func (v Value) New() Value {
	return Value{v.plan, target(reflect.New(v.plan.typ)), &keep{schema: v.keep.schema, spares: spares{}}}
}

// Interface returns the pointer, as [Of] would take it.
func (v Value) Interface() any {
	v.keep.exposed.Store(true)
	return v.at.pointer(v.plan.typ).Interface()
}

// CopyFrom makes v a deep copy of src, leaving its tagged fields alone. It
// writes into v's slices and pointers, after parting any that overlap each other.
func (v Value) CopyFrom(src Value) {
	v.mustMatch(src)
	src.mustBeSound()
	switch p := v.plan; {
	case p.plain:
		copy(v.at.bytes(p.size), src.at.bytes(p.size))
	case !v.keep.exposed.Load():
		writer{own: &v.keep.spares}.copyAll(p, v.at, src.at)
	case p.auditors != nil:
		// What an interface holds cannot be parted in place, so any overlap means new memory for all.
		writer{fresh: p.audit(v.at) != apart}.copyAll(p, v.at, src.at)
	default:
		v.keep.separator.separate(p, v.at)
		writer{}.copyAll(p, v.at, src.at)
	}
}

// Check returns a [*ValueError] if v cannot be saved as it stands: an owned
// pointer is shared or leads in a circle, or an interface holds a type that is
// not registered. Copying, encoding and hashing v would panic with that error.
func (v Value) Check() error {
	if v.plan.auditors == nil || v.plan.audit(v.at) != faulty {
		return nil
	}
	return findFault(v.at.value(v.plan.typ))
}

// mustBeSound skips a value that only this package has written.
func (v Value) mustBeSound() {
	if v.plan.auditors != nil && v.keep.exposed.Load() {
		v.plan.panicIfFaulty(v.at)
	}
}

// Append appends the canonical encoding of v to buf.
func (v Value) Append(buf []byte) []byte {
	v.mustBeSound()
	return v.plan.append(buf, v.at)
}

// Decode is like [Codec.Decode], but writes as CopyFrom does. No error of any
// kind changes a value that came from [Of].
func (v Value) Decode(data []byte) error {
	if v.plan.plain || !v.keep.exposed.Load() {
		return writer{own: &v.keep.spares}.decodeAll(v.plan, v.at, data)
	}
	if v.keep.staging.plan == nil {
		v.keep.staging = v.New()
	}
	if err := v.keep.staging.Decode(data); err != nil {
		return err
	}
	if v.Schema().describer != nil {
		return v.unmarshalWhole((&cursor{data}).blob())
	}
	v.CopyFrom(v.keep.staging)
	return nil
}

// unmarshalWhole is for a value that may refuse what a zero value of its type has
// taken, as an adopted game does, whose copies only hold its bytes.
func (v Value) unmarshalWhole(data []byte) error {
	before := (&cursor{v.Append(nil)}).blob()
	if err := unmarshal(v.plan.typ, v.at, data); err != nil {
		_ = unmarshal(v.plan.typ, v.at, before) // if even that fails, the first error says why
		return fmt.Errorf("state: bad data for a %s: %w", v.plan.typ, err)
	}
	return nil
}

// Hash returns the 64-bit XXH3 of the encoding of v.
func (v Value) Hash() uint64 {
	v.mustBeSound()
	return v.plan.hash(v.at)
}

// Diff lists the first [MaxDifferences] places where v (A) and other (B) differ.
func (v Value) Diff(other Value) []Difference {
	v.mustMatch(other)
	return v.Schema().diff(v.Append(nil), other.Append(nil))
}

// Schema describes v's type.
func (v Value) Schema() *Schema { return v.keep.schema }

func (v Value) mustMatch(other Value) {
	if v.plan != other.plan {
		mismatch(v.plan, other.plan)
	}
}

func mismatch(a, b *plan) {
	panic(fmt.Sprintf("state: a value of type %s cannot be used with one of type %s", a.typ, b.typ))
}
