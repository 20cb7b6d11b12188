package state

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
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
		if err := registry.add(interfaceType, reflect.TypeOf(value)); err != nil {
			panic(fmt.Errorf("state: Register[%s]: %w", interfaceType, err))
		}
	}
}

var registry = typeRegistry{types: map[reflect.Type][]reflect.Type{}, used: map[reflect.Type]bool{}}

// typeRegistry knows which types each interface may hold.
type typeRegistry struct {
	mu    sync.Mutex
	types map[reflect.Type][]reflect.Type // in the order of their names
	used  map[reflect.Type]bool
}

func (r *typeRegistry) add(interfaceType, held reflect.Type) error {
	if held == nil {
		return fmt.Errorf("a nil %s has no type; pass a value, such as T{} or &T{}", interfaceType)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	name, types := variantName(held), r.types[interfaceType]
	i, found := slices.BinarySearchFunc(types, name, func(t reflect.Type, name string) int {
		return strings.Compare(variantName(t), name)
	})
	switch {
	case found && types[i] == held:
		return nil
	case found:
		return fmt.Errorf("%s and %s would both be stored as %s; register only one, or define a type with another name", types[i], held, name)
	case !isIdentifier(name) || len(name) > maxNameLength:
		return fmt.Errorf("%s has no plain name to be stored under; define a type for it", held)
	case r.used[interfaceType]:
		return fmt.Errorf("%s comes after the interface was first used; register every type in an init function", held)
	case len(types) == maxVariants:
		return fmt.Errorf("%s is over the limit of %d types", held, maxVariants)
	}
	r.types[interfaceType] = slices.Insert(types, i, held)
	return nil
}

// use returns the types that an interface may hold. If there are any, the list
// is final from then on, because schemas and plans are made from it.
func (r *typeRegistry) use(interfaceType reflect.Type) []reflect.Type {
	r.mu.Lock()
	defer r.mu.Unlock()
	types := r.types[interfaceType]
	r.used[interfaceType] = len(types) > 0
	return types
}

// Registered returns the types that [Register] has listed for an interface, in
// the order of their names. It is for tools that make values by reflection.
func Registered(interfaceType reflect.Type) []reflect.Type {
	return slices.Clone(registry.use(interfaceType))
}

func variantName(t reflect.Type) string {
	if t.Kind() == reflect.Pointer && t.Name() == "" {
		t = t.Elem()
	}
	return t.Name()
}
