package state

import (
	"fmt"
	"reflect"

	"github.com/instep-netcode/instep/internal/registry"
)

// Register lets the interface I be state, and adds the types of the given values
// to those that it may hold:
//
//	func init() { state.Register[Weapon](Sword{}, &Bow{}) }
//
// A pointer in such an interface is owned: nothing else in the state may point to
// the same value. A type is known to peers and in files by its name without the
// package. So the order of registering does not matter, but a type that is renamed
// counts as another.
//
// Register panics if I is no interface, if a value is nil or its type has no
// plain name, if two types have the same name, or if it adds a type after I has
// been used in a state or an input.
func Register[I any](values ...I) {
	interfaceType := reflect.TypeFor[I]()
	if interfaceType.Kind() != reflect.Interface {
		panic(fmt.Sprintf("state: Register needs the interface as its type argument, as in state.Register[Weapon](Sword{}), but got %s", interfaceType))
	}
	for _, value := range values {
		if err := register(interfaceType, reflect.TypeOf(value)); err != nil {
			panic(fmt.Errorf("state: Register[%s]: %w", interfaceType, err))
		}
	}
}

func register(interfaceType, held reflect.Type) error {
	if held == nil {
		return fmt.Errorf("a nil %s has no type; pass a value, such as T{} or &T{}", interfaceType)
	}
	if name := registry.Name(held); !isIdentifier(name) || len(name) > maxNameLength {
		return fmt.Errorf("%s has no plain name to be stored under; define a type for it", held)
	}
	return registry.Add(interfaceType, held)
}
