package sim

import (
	"fmt"
	"log/slog"
	"reflect"

	"github.com/instep-netcode/instep"
)

// checkReceiver refuses a Step that works on a copy of the game, and so can change
// none of its state. One that could still change it through a slice, a map or a
// pointer may be meant that way, and gets a warning.
func checkReceiver[I any](g instep.Game[I], logger *slog.Logger) error {
	t, game := reflect.TypeOf(g).Elem(), reflect.TypeFor[instep.Game[I]]()
	if !t.Implements(game) || embedsReferenceTo(t, game) {
		return nil
	}
	advice := fmt.Sprintf("give it a pointer receiver, as in func (*%s) Step", t.Name())
	switch direct, indirect := stateIn(t); {
	case direct && !indirect:
		return fmt.Errorf("%w: the Step of %s has a value receiver, so it changes a copy and the state never changes; %s", instep.ErrConfig, t, advice)
	case direct && logger != nil:
		logger.Warn(fmt.Sprintf("the Step of %s has a value receiver, so what it assigns to its fields is lost; %s", t, advice))
	}
	return nil
}

// embedsReferenceTo reports whether t may have its methods from an embedded pointer or interface.
func embedsReferenceTo(t, game reflect.Type) bool {
	if t.Kind() != reflect.Struct {
		return false
	}
	for f := range t.Fields() {
		isReference := f.Type.Kind() == reflect.Pointer || f.Type.Kind() == reflect.Interface
		if f.Anonymous && f.Type.Implements(game) && (isReference || embedsReferenceTo(f.Type, game)) {
			return true
		}
	}
	return false
}

// stateIn reports whether a type holds state in itself, and whether it refers to any.
func stateIn(t reflect.Type) (direct, indirect bool) {
	switch t.Kind() {
	case reflect.Slice, reflect.Map, reflect.Pointer, reflect.Interface:
		return false, true
	case reflect.Array:
		return stateIn(t.Elem())
	case reflect.Struct:
		for f := range t.Fields() {
			if f.Name != "_" && f.Tag.Get("instep") != "-" {
				holds, refers := stateIn(f.Type)
				direct, indirect = direct || holds, indirect || refers
			}
		}
		return direct, indirect
	}
	return true, false
}
