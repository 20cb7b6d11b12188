package vet

import (
	"go/ast"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ast/inspector"
)

// addHazards records what the syntax at c does that Step must not.
func (b *builder) addHazards(fn function, c inspector.Cursor) {
	n := c.Node()
	add := func(kind category, what string) { b.hazard(fn.part, n.Pos(), hazard{Category: kind, What: what}) }
	channel := func() {
		for clause := range c.Enclosing((*ast.CommClause)(nil)) {
			if n.Pos() < clause.Node().(*ast.CommClause).Colon {
				return // its select is reported
			}
		}
		add(goroutine, "a channel operation depends on the scheduler")
	}
	for _, w := range b.writes.globals[n] {
		b.hazard(fn.part, n.Pos(), w)
	}
	switch n := n.(type) {
	case *ast.GoStmt:
		add(goroutine, "a goroutine runs in a different order each time")
	case *ast.SelectStmt:
		add(goroutine, "select chooses at random")
	case *ast.SendStmt:
		channel()
	case *ast.UnaryExpr:
		if n.Op == token.ARROW {
			channel()
		}
	case *ast.RangeStmt:
		switch t := b.under(n.X).(type) {
		case *types.Chan:
			channel()
		case *types.Map:
			if !b.orderFree(c) {
				name := types.ExprString(n.X)
				b.hazard(fn.part, n.Pos(), hazard{Category: mapOrder, What: "range over the map " + name + " goes in random order", Advice: mapAdvice(name, t.Key())})
			}
		}
	case *ast.BinaryExpr:
		if b.Types[n].Value == nil {
			b.addArithmetic(fn, c, n.Op, n.OpPos, b.TypeOf(n))
		}
	case *ast.AssignStmt:
		b.addArithmetic(fn, c, n.Tok, n.TokPos, b.TypeOf(n.Lhs[0]))
	case *ast.IncDecStmt:
		b.addArithmetic(fn, c, n.Tok, n.TokPos, b.TypeOf(n.X))
	case *ast.CallExpr:
		if name := b.builtin(n); name == "print" || name == "println" {
			add(inOut, name+" does I/O, again on each re-run of a tick")
		}
		if b.conversion(n) && b.Types[n].Value == nil && isBasic(b.TypeOf(n), types.IsInteger) {
			b.addFloatToInteger(fn, n)
			if b.under(n.Args[0]) == unsafePointer && !b.backToPointer(c) {
				add(random, "a memory address differs on each peer")
			}
		}
		b.addCallHazards(fn, c)
	}
}

// mapAdvice says how to go through a map in order, in a way that compiles for its type of key.
func mapAdvice(name string, key types.Type) string {
	const first = "use a state.Map, which keeps its order, or "
	switch {
	case isBasic(key, types.IsOrdered):
		return first + "range over slices.Sorted(maps.Keys(" + name + "))"
	case isNamed(key, statePath, "Handle"):
		// Two handles can have one index, but never one text.
		return first + "range over slices.SortedFunc(maps.Keys(" + name + "), func(a, b state.Handle) int { return cmp.Compare(a.String(), b.String()) })"
	}
	return first + "sort its keys with slices.SortedFunc, by all their parts"
}

var unsafePointer = types.Typ[types.UnsafePointer]

// backToPointer reports whether the address at c only serves to compute another pointer.
func (b *builder) backToPointer(c inspector.Cursor) bool {
	for outer := range c.Enclosing((*ast.CallExpr)(nil)) {
		if call := outer.Node().(*ast.CallExpr); b.conversion(call) && b.under(call) == unsafePointer {
			return true
		}
	}
	return false
}
