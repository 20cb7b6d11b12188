package state

import (
	"fmt"
	"reflect"
	"strings"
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
	// Leaving out a field that Step both changes and reads is a desync, so that
	// advice never comes without its condition.
	orTagIt  = `; or, only if Step never changes it or never reads it, tag it instep:"-"`
	tooLarge = "takes over 1 GiB; make it smaller" + orTagIt
)

// wayOut explains a type that cannot be state, or not without a tag or [Register].
func wayOut(t reflect.Type) string {
	const orMarshal = ", or wrap it in a type with MarshalBinary and UnmarshalBinary" + orTagIt
	switch t.Kind() {
	case reflect.Float32, reflect.Float64:
		return fmt.Sprintf(`is a %s, which differs between CPUs; use fixed.Num, or tag it or a field above it instep:"float" and mend what "instep vet" reports`, t.Kind())
	case reflect.Complex64, reflect.Complex128:
		return fmt.Sprintf(`is a %s, which differs between CPUs; use fixed.Vec2, or two floats tagged instep:"float"`, t.Kind())
	case reflect.Pointer:
		return fmt.Sprintf(`is a pointer (%s); tag it instep:"owned" if nothing else points to the same value, or else hold an index or a state.Pool handle`, t) + orMarshal
	case reflect.UnsafePointer, reflect.Uintptr:
		return fmt.Sprintf("is a pointer (%s), which means nothing on another machine; hold the value itself, an index or a state.Pool handle", t) + orMarshal
	case reflect.Interface:
		return fmt.Sprintf("is an interface with no registered types; list those that it may hold with state.Register[%s](...) in an init function", t) + orMarshal
	case reflect.Func:
		return "is a func, which cannot be saved; store a number and switch on it" + orTagIt
	case reflect.Chan:
		return "is a channel, which cannot be saved; use a slice as the queue" + orTagIt
	}
	return fmt.Sprintf("is a %s, which must not be copied; move it out of the state", t) + orTagIt
}

// unfitKey explains why a kind cannot be part of a map's key.
func unfitKey(k kind) string {
	switch {
	case k == kindMarshaled:
		return "marshals itself, so two keys could encode alike; use a plain key"
	case k.float():
		return "is a float in a key, where NaN is never found and 0 equals -0; use fixed.Num or an integer"
	}
	return "is a pointer or an interface in a key, which a copy could not find again; use a plain key, such as a state.Handle"
}

func unregistered(interfaceType, held reflect.Type) string {
	return fmt.Sprintf("holds a %s, which is not registered; add it to state.Register[%s](...)", held, interfaceType)
}
