package state

import "reflect"

// Codec copies, encodes, hashes and compares values of type T. Get one from [For].
//
// Pointers given to its methods escape, so to avoid allocation they should point
// into memory that lasts rather than at a local variable.
type Codec[T any] struct{ plan *plan }

// For returns the codec for T, or a [*TypeError] that names each field that
// cannot be state. Only the first call for a type is slow.
func For[T any]() (Codec[T], error) {
	p, err := planFor(reflect.TypeFor[T]())
	return Codec[T]{p}, err
}

// Copy makes *dst a deep copy of *src, leaving its tagged fields alone.
//
// It writes into dst's slices and pointers, so they must be dst's own: shared with
// nothing except the same part of src, as after *dst = *src. [Value.CopyFrom] also
// copes with those that overlap each other.
func (c Codec[T]) Copy(dst, src *T) {
	if c.plan.plain {
		*dst = *src
		return
	}
	c.plan.mustBeSound(addrOf(src))
	writer{}.copyAll(c.plan, addrOf(dst), addrOf(src))
}

// Append appends the canonical encoding of *v to buf.
func (c Codec[T]) Append(buf []byte, v *T) []byte {
	c.plan.mustBeSound(addrOf(v))
	return c.plan.append(buf, addrOf(v))
}

// Decode sets *v from the whole of data, which it does not trust or keep, and
// reuses v's slices as Copy does. It accepts only what Append can produce, and
// allocates at most 4 KiB for each byte of data, once all of data has been checked.
//
// After an error *v is unchanged, unless the error came from a type that
// unmarshals itself.
func (c Codec[T]) Decode(v *T, data []byte) error {
	return writer{}.decodeAll(c.plan, addrOf(v), data)
}

// Hash returns the 64-bit XXH3 of the encoding of *v.
func (c Codec[T]) Hash(v *T) uint64 {
	c.plan.mustBeSound(addrOf(v))
	return c.plan.hash(addrOf(v))
}

// Equal reports whether *a and *b have the same encoding.
func (c Codec[T]) Equal(a, b *T) bool {
	c.plan.mustBeSound(addrOf(a))
	c.plan.mustBeSound(addrOf(b))
	return c.plan.equal(addrOf(a), addrOf(b))
}

// Diff lists the first [MaxDifferences] places where *a and *b differ.
func (c Codec[T]) Diff(a, b *T) []Difference {
	return c.Schema().diff(c.Append(nil, a), c.Append(nil, b))
}

// Schema describes T.
func (c Codec[T]) Schema() *Schema { return c.plan.schema }
