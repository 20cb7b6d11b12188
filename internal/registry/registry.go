// Package registry holds the types that state.Register has listed for each interface.
// Package state encodes by these lists, and package desync makes up inputs from them.
package registry

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
)

// MaxTypes is the most types that one interface may hold.
const MaxTypes = 1 << 12

var (
	mu    sync.Mutex
	lists = map[reflect.Type][]reflect.Type{} // each in the order of its types' names
	used  = map[reflect.Type]bool{}
)

// Add lets an interface hold a type. Adding the same type again does nothing.
func Add(interfaceType, held reflect.Type) error {
	mu.Lock()
	defer mu.Unlock()
	name, types := Name(held), lists[interfaceType]
	i, found := slices.BinarySearchFunc(types, name, func(t reflect.Type, name string) int {
		return strings.Compare(Name(t), name)
	})
	switch {
	case found && types[i] == held:
		return nil
	case found:
		return fmt.Errorf("%s and %s would both be stored as %s; register only one, or define a type with another name", types[i], held, name)
	case used[interfaceType]:
		return fmt.Errorf("%s comes after the interface was first used; register every type in an init function", held)
	case len(types) == MaxTypes:
		return fmt.Errorf("%s is over the limit of %d types", held, MaxTypes)
	}
	lists[interfaceType] = slices.Insert(types, i, held)
	return nil
}

// Use returns the types that an interface may hold, in the order of their names. The
// slice is read-only. If there are any, the list is final from then on, because schemas
// and plans are made from it.
func Use(interfaceType reflect.Type) []reflect.Type {
	mu.Lock()
	defer mu.Unlock()
	types := lists[interfaceType]
	used[interfaceType] = len(types) > 0
	return types
}

// Name returns the name under which a type is stored. A pointer has that of the type
// that it leads to.
func Name(t reflect.Type) string {
	if t.Kind() == reflect.Pointer && t.Name() == "" {
		t = t.Elem()
	}
	return t.Name()
}
