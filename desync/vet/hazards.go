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
		switch b.under(n.X).(type) {
		case *types.Chan:
			channel()
		case *types.Map:
			if !b.orderFree(c) {
				add(mapOrder, "range over the map "+types.ExprString(n.X)+" goes in random order")
			}
		}
	case *ast.BinaryExpr:
		if b.Types[n].Value == nil {
			b.addArithmetic(fn, n.Op, n.OpPos, b.TypeOf(n))
		}
	case *ast.AssignStmt:
		b.addArithmetic(fn, n.Tok, n.TokPos, b.TypeOf(n.Lhs[0]))
	case *ast.IncDecStmt:
		b.addArithmetic(fn, n.Tok, n.TokPos, b.TypeOf(n.X))
	case *ast.CallExpr:
		if name := b.builtin(n); name == "print" || name == "println" {
			add(inOut, name+" does I/O, again on each re-run of a tick")
		}
		if b.conversion(n) && b.Types[n].Value == nil && isBasic(b.TypeOf(n), types.IsInteger) {
			if from := b.under(n.Args[0]); isFloat(from) {
				add(float, floatArithmetic) // out of range, each CPU gives its own integer
			} else if from == unsafePointer && !b.backToPointer(c) {
				add(random, "a memory address differs on each peer")
			}
		}
	}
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

const floatArithmetic = "float arithmetic differs between CPUs"

func (b *builder) addArithmetic(fn function, op token.Token, pos token.Pos, t types.Type) {
	switch op {
	case token.ADD, token.SUB, token.MUL, token.QUO, token.INC, token.DEC,
		token.ADD_ASSIGN, token.SUB_ASSIGN, token.MUL_ASSIGN, token.QUO_ASSIGN:
		h := hazard{Category: float, What: floatArithmetic}
		if isFloat(t) {
			b.hazard(fn.part, pos, h)
		} else if param, ok := types.Unalias(t).(*types.TypeParam); ok {
			asFloat := b.own(floatParamKey(fn.decl, param.Index()))
			asFloat.Name = b.own(fn.decl).Name
			b.hazard(asFloat, pos, h)
		}
	}
}
