package state

import (
	"bytes"
	"encoding"
	"fmt"
	"reflect"
)

func canMarshal(t reflect.Type) bool {
	return t.Implements(reflect.TypeFor[encoding.BinaryAppender]()) || t.Implements(reflect.TypeFor[encoding.BinaryMarshaler]())
}

func canUnmarshal(t reflect.Type) bool {
	return t.Implements(reflect.TypeFor[encoding.BinaryUnmarshaler]())
}

func hasMarshalMethods(t reflect.Type) bool {
	p := reflect.PointerTo(t)
	return canMarshal(p) && canUnmarshal(p)
}

// marshalsItself reports whether t's own methods stand in for its contents.
// Methods that an embedded field could have supplied do not count, since they
// would lose the fields beside it.
func marshalsItself(t reflect.Type) bool {
	if !hasMarshalMethods(t) {
		return false
	}
	if t.Kind() == reflect.Struct {
		for f := range t.Fields() {
			p := reflect.PointerTo(f.Type)
			if f.Anonymous && (canMarshal(p) || canUnmarshal(p) || canMarshal(f.Type) || canUnmarshal(f.Type)) {
				return false
			}
		}
	}
	return true
}

// marshal returns the bytes that the value gives for itself, in e's scratch space or its own.
func (e *encoder) marshal(t reflect.Type, v addr) (data []byte, err error) {
	self := v.pointer(t).Interface()
	if appender, ok := self.(encoding.BinaryAppender); ok {
		e.scratch, err = appender.AppendBinary(e.scratch[:0])
		return e.scratch, err
	}
	return self.(encoding.BinaryMarshaler).MarshalBinary()
}

func (e *encoder) mustMarshal(t reflect.Type, v addr) []byte {
	data, err := e.marshal(t, v)
	if err != nil {
		panic(fmt.Errorf("state: %s failed to marshal itself, which a part of the state must never do: %w", t, err))
	}
	return data
}

func unmarshal(t reflect.Type, v addr, data []byte) error {
	return v.pointer(t).Interface().(encoding.BinaryUnmarshaler).UnmarshalBinary(data[:len(data):len(data)])
}

func copyMarshaled(t reflect.Type, dst, src addr) {
	e := newEncoder()
	if err := unmarshal(t, dst, e.mustMarshal(t, src)); err != nil {
		panic(fmt.Errorf("state: %s failed to unmarshal its own bytes: %w", t, err))
	}
	e.release()
}

// decodeMarshaled accepts only the bytes that the value would give for itself.
func decodeMarshaled(t reflect.Type, v addr, data []byte) error {
	if err := unmarshal(t, v, data); err != nil {
		return fmt.Errorf("state: bad data for a %s: %w", t, err)
	}
	e := newEncoder()
	defer e.release()
	again, err := e.marshal(t, v)
	if err != nil {
		return fmt.Errorf("state: bad data for a %s: %w", t, err)
	}
	if !bytes.Equal(again, data) {
		return fmt.Errorf("state: bad data for a %s: it marshals to other bytes than it was unmarshaled from", t)
	}
	return nil
}

// marshalZero returns the bytes of a type's zero value, which its methods may
// never have been meant for. The type is nil if it is not known.
func marshalZero(t reflect.Type) (data []byte, ok bool) {
	if t == nil {
		return nil, false
	}
	defer func() { ok = recover() == nil && ok }()
	data, err := new(encoder).marshal(t, target(reflect.New(t)))
	return data, err == nil
}
