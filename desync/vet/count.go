package vet

import (
	"go/ast"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ast/inspector"
)

// Go makes both operands of x*n the same type, so some Nums are really integers.
// Here they are called counts. Scaling by one is right, and Mul would be wrong.

// history is what happens to a constant or a local variable of type Num.
type history struct {
	values  []ast.Expr // all that it is given
	changes bool
	scales  bool // it multiplies or divides something that is not a bare number
	asking  bool // holdsCount is looking at its values, which may mention it
}

func (k *numChecker) learn(n ast.Node) {
	for target, value := range assignments(n) {
		id, ok := target.(*ast.Ident)
		if !ok || !k.isNum(id) {
			continue
		}
		if h := k.names[k.Uses[id]]; h != nil {
			h.values = append(h.values, value)
		} else if k.Defs[id] != nil && !isPackageVar(k.variable(id)) && !k.untyped(value) {
			k.names[k.Defs[id]] = &history{values: []ast.Expr{value}}
		}
	}
	for _, target := range k.overwritten(n) {
		k.historyOf(target).changes = true
	}
	switch n := n.(type) {
	case *ast.UnaryExpr:
		if v := k.variable(n.X); v != nil && n.Op == token.AND {
			delete(k.names, v)
		}
	case *ast.AssignStmt:
		if n.Tok == token.MUL_ASSIGN || n.Tok == token.QUO_ASSIGN {
			k.historyOf(n.Rhs[0]).scales = true
		}
	case *ast.BinaryExpr:
		if isProduct(n) && !k.untyped(n.X) && !k.untyped(n.Y) {
			k.historyOf(n.X).scales, k.historyOf(n.Y).scales = true, true
		}
	}
}

// historyOf returns a history to write to, which is thrown away if e has none.
func (k *numChecker) historyOf(e ast.Expr) *history {
	if v := k.variable(e); v != nil && k.names[v] != nil {
		return k.names[v]
	}
	return new(history)
}

// holdsCount reports whether a name is only ever given counts. One that changes
// must also scale something, or "sum := fixed.Num(0); sum += 3" would pass.
func (k *numChecker) holdsCount(h *history) bool {
	if h == nil || h.changes && !h.scales {
		return false
	}
	if h.asking {
		return true
	}
	h.asking = true
	defer func() { h.asking = false }()
	return every(h.values, k.count)
}

// usedAsCount reports whether the quotient at c is meant as a whole number of
// divisors, as in int(x/cell), grid[x/cell] and x/cell*cell.
func (k *numChecker) usedAsCount(c inspector.Cursor, divisor ast.Expr) bool {
	for ; ; c = c.Parent() {
		switch parent := c.Parent().Node().(type) {
		case *ast.ParenExpr:
		case *ast.BinaryExpr:
			switch parent.Op {
			case token.ADD, token.SUB, token.REM:
			case token.MUL:
				return parent.X == c.Node() && types.ExprString(parent.Y) == types.ExprString(divisor)
			default:
				return false
			}
		case *ast.CallExpr:
			return k.builtin(parent) == "make" || k.conversion(parent) && isBasic(k.TypeOf(parent), types.IsInteger) && !k.isNum(parent)
		case *ast.IndexExpr:
			return !is[*types.Map](k.under(parent.X))
		case *ast.ArrayType, *ast.SliceExpr, *ast.RangeStmt:
			return true
		default:
			return false
		}
	}
}

// untyped reports whether e is a constant that is written with no type.
func (k *numChecker) untyped(e ast.Expr) bool {
	if k.Types[e].Value == nil {
		return false
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.BasicLit:
		return true
	case *ast.Ident:
		return isBasic(k.Uses[e].Type(), types.IsUntyped)
	case *ast.SelectorExpr:
		return isBasic(k.Uses[e.Sel].Type(), types.IsUntyped)
	case *ast.UnaryExpr:
		return k.untyped(e.X)
	case *ast.BinaryExpr:
		return k.untyped(e.X) && (isShift(e) || k.untyped(e.Y))
	case *ast.CallExpr:
		return matches("min max", k.builtin(e)) && every(e.Args, k.untyped)
	}
	return false
}

func isShift(e ast.Expr) bool {
	binary, ok := ast.Unparen(e).(*ast.BinaryExpr)
	return ok && (binary.Op == token.SHL || binary.Op == token.SHR)
}

// count reports whether e is a plain integer that has type Num only so that it can scale one.
func (k *numChecker) count(e ast.Expr) bool {
	if k.untyped(e) || k.tally[e] {
		return true
	}
	switch e := e.(type) {
	case *ast.ParenExpr:
		return k.count(e.X)
	case *ast.UnaryExpr:
		return k.count(e.X)
	case *ast.BinaryExpr:
		if isShift(e) {
			return k.untyped(e.X) // and not Num(n) << 32, which is a Num made by hand
		}
		return k.count(e.X) && k.count(e.Y)
	case *ast.Ident:
		return k.holdsCount(k.names[k.ObjectOf(e)])
	case *ast.CallExpr:
		if k.conversion(e) {
			arg := e.Args[0]
			return k.count(arg) || !k.isNum(arg) && !k.madeFromNum(arg) && isBasic(k.TypeOf(arg), types.IsInteger)
		}
		return matches("min max", k.builtin(e)) && every(e.Args, k.count)
	}
	return false
}

// madeFromNum reports whether e has a type of this package such as "type Speed fixed.Num".
func (k *numChecker) madeFromNum(e ast.Expr) bool {
	named, ok := types.Unalias(k.TypeOf(e)).(*types.Named)
	if !ok || named.Obj().Pkg() != k.Pkg {
		return false
	}
	name, ok := k.root.FindByPos(named.Obj().Pos(), named.Obj().Pos()+1)
	if !ok {
		return false
	}
	spec, ok := name.Parent().Node().(*ast.TypeSpec)
	return ok && k.isNum(spec.Type)
}
