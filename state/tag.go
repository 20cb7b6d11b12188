package state

import (
	"reflect"
	"strings"
)

const (
	tagKey  = "instep"
	skipTag = "-"
)

// admits holds the kinds that tags have let in at some place in a type.
type admits struct{ floats, pointers bool }

// under returns what is admitted inside a field, and whether its tag is known.
//
// Floats stay admitted at any depth, since a game cannot tag the vectors of a
// library. Pointers do not pass into another struct's fields: whether one is
// shared must be decided for each.
func (a admits) under(f reflect.StructField) (inner admits, known bool) {
	if isSilent(f) {
		return a, true
	}
	inner.floats = a.floats
	for word := range strings.SplitSeq(f.Tag.Get(tagKey), ",") {
		switch strings.TrimSpace(word) {
		case "":
		case "float":
			inner.floats = true
		case "owned":
			inner.pointers = true
		default:
			return inner, false
		}
	}
	return inner, true
}

// isSilent reports whether paths leave f out. The tag is for this package's types alone.
func isSilent(f reflect.StructField) bool {
	return f.PkgPath == ownPath && f.Tag.Get(tagKey) == "silent"
}
