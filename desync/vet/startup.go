package vet

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/inspector"
)

// A table that Step only reads still desyncs it, if each peer fills the table
// differently at startup. That code runs once, so fewer things are hazards in it.

func hazardAtStartup(c category) bool {
	return slices.Contains(categories{float, fused, inexact, convert, clock, random}, c)
}

func (b *builder) initializerKey(v *types.Var) key { return b.slot(v) + " initializer" }

// addInitializers adds the values that a declaration gives to package variables.
func (b *builder) addInitializers(decl inspector.Cursor) {
	b.walk(decl, func(c inspector.Cursor) bool {
		for target, value := range assignments(c.Node()) {
			if v := b.holder(target); isPackageVar(v) && onlyData(v.Type(), map[types.Type]bool{}) {
				p := b.own(b.initializerKey(v))
				p.Name, p.Startup = shortName(v)+" at startup", true
				b.addCode(function{part: p}, c.Child(value))
			}
		}
		return true
	})
}

// onlyData reports whether t holds no code, which its initializer would mention without running it.
func onlyData(t types.Type, seen map[types.Type]bool) bool {
	if t == nil || seen[t] {
		return true
	}
	seen[t] = true
	switch u := core(t).(type) {
	case *types.Signature, *types.Interface:
		return false
	case *types.Struct:
		for field := range u.Fields() {
			if !onlyData(field.Type(), seen) {
				return false
			}
		}
	}
	return onlyData(element(t), seen)
}
