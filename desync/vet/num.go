package vet

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
)

// numChecker finds Go operators and constants that treat a fixed.Num as the
// integer it is made of.
type numChecker struct {
	*source
	values map[types.Object]ast.Expr // of constants, and of local variables that never change
	tally  map[ast.Expr]bool         // quotients that are used as whole numbers
	found  []analysis.Diagnostic
}

func checkNums(src *source) []analysis.Diagnostic {
	if path := src.Pkg.Path(); within(path, fixedPath) || path == fixedPath+"_test" {
		return nil
	}
	k := &numChecker{source: src, values: map[types.Object]ast.Expr{}, tally: map[ast.Expr]bool{}}
	for c := range src.root.Preorder() {
		k.learn(c)
	}
	src.root.Inspect(nil, k.visit)
	return k.found
}

func (k *numChecker) isNum(e ast.Expr) bool { return isNamed(k.TypeOf(e), fixedPath, "Num") }

func (k *numChecker) learn(c inspector.Cursor) {
	for target, value := range assignments(c.Node()) {
		if id, ok := target.(*ast.Ident); ok && k.Defs[id] != nil && !isPackageVar(k.variable(id)) && !k.untyped(value) {
			k.values[k.Defs[id]] = value
		}
	}
	changed := k.overwritten(c.Node())
	switch n := c.Node().(type) {
	case *ast.UnaryExpr:
		if n.Op == token.AND {
			changed = append(changed, n.X)
		}
	case *ast.BinaryExpr:
		if n.Op == token.QUO && k.isNum(n) && !k.count(n.X) && !k.count(n.Y) {
			k.tally[n] = k.usedAsCount(c, n.Y)
		}
	}
	for _, e := range changed {
		if v := k.variable(e); v != nil {
			delete(k.values, v)
		}
	}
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
		if name := k.builtin(e); name != "min" && name != "max" {
			return false
		}
		for _, arg := range e.Args {
			if !k.untyped(arg) {
				return false
			}
		}
		return true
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
		value, ok := k.values[k.Uses[e]]
		return ok && k.count(value)
	case *ast.CallExpr:
		if k.conversion(e) {
			arg := e.Args[0]
			return k.count(arg) || !k.isNum(arg) && !k.madeFromNum(arg) && isBasic(k.TypeOf(arg), types.IsInteger)
		}
		if name := k.builtin(e); name == "min" || name == "max" {
			for _, arg := range e.Args {
				if !k.count(arg) {
					return false
				}
			}
			return true
		}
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

func (k *numChecker) visit(c inspector.Cursor) bool {
	if e, ok := c.Node().(ast.Expr); ok && k.untyped(e) {
		if k.isNum(e) && !k.zero(e) && k.meantAsNumber(c) {
			k.report(c, e.Pos(), bareNum, k.fixBare)
		}
		return false
	}
	switch n := c.Node().(type) {
	case *ast.IncDecStmt:
		if k.isNum(n.X) {
			k.report(c, n.Pos(), bareNum, k.fixIncDec)
		}
	case *ast.AssignStmt:
		if (n.Tok == token.MUL_ASSIGN || n.Tok == token.QUO_ASSIGN) && k.isNum(n.Lhs[0]) && !k.count(n.Rhs[0]) {
			k.report(c, n.TokPos, numMul, k.fixOpAssign)
		}
	case *ast.BinaryExpr:
		// A chain such as a*b/c is one finding, so that its fix is one chain of calls.
		if kind, _ := c.ParentEdge(); kind == edge.BinaryExpr_X && isProduct(c.Parent().Node()) {
			break
		}
		for _, op := range chainOf(n) {
			if !k.wrong(op) {
				continue
			}
			for decl := range c.Enclosing((*ast.GenDecl)(nil)) {
				if decl.Node().(*ast.GenDecl).Tok == token.CONST {
					k.report(c, op.OpPos, numMul, k.fixConstant)
					return false
				}
			}
			k.report(c, op.OpPos, numMul, k.fixChain)
			break
		}
	}
	return true
}

func isProduct(n ast.Node) bool {
	e, ok := n.(*ast.BinaryExpr)
	return ok && (e.Op == token.MUL || e.Op == token.QUO)
}

// chainOf returns the operations of a*b/c from left to right.
func chainOf(e ast.Expr) []*ast.BinaryExpr {
	if !isProduct(e) {
		return nil
	}
	op := e.(*ast.BinaryExpr)
	return append(chainOf(op.X), op)
}

// wrong reports whether a product or quotient needs Mul or Div.
func (k *numChecker) wrong(op *ast.BinaryExpr) bool {
	if !k.isNum(op) || k.tally[op] || k.count(op.Y) {
		return false
	}
	return !k.count(op.X) || op.Op == token.QUO && k.untyped(op.X) && !k.zero(op.X)
}

// zero reports whether a constant is 0, and not by accident as 1/2 is.
func (k *numChecker) zero(e ast.Expr) bool {
	if op, ok := ast.Unparen(e).(*ast.BinaryExpr); ok && op.Op == token.QUO {
		e = op.X
	}
	return constant.Sign(k.Types[e].Value) == 0
}

// meantAsNumber reports whether the constant at c stands for a quantity, and
// not for a factor, a mask or a count of steps.
func (k *numChecker) meantAsNumber(c inspector.Cursor) bool {
	switch parent := c.Parent().Node().(type) {
	case *ast.CallExpr:
		return !k.conversion(parent) && !k.count(parent)
	case *ast.AssignStmt:
		switch parent.Tok {
		case token.ASSIGN, token.DEFINE, token.ADD_ASSIGN, token.SUB_ASSIGN, token.REM_ASSIGN:
			return true
		}
		return false
	case *ast.BinaryExpr:
		switch parent.Op {
		case token.MUL, token.QUO, token.SHL, token.SHR, token.AND, token.OR, token.XOR, token.AND_NOT:
			return false
		}
		return !k.count(parent.X) || !k.count(parent.Y)
	}
	return true
}

func (k *numChecker) report(c inspector.Cursor, pos token.Pos, kind category, write func(*fix)) {
	if k.allowed(pos) || k.allowed(c.Node().Pos()) {
		return
	}
	f := &fix{source: k.source, at: c}
	write(f)
	d := analysis.Diagnostic{Pos: c.Node().Pos(), End: c.Node().End(), Category: string(kind), Message: f.problem}
	if len(f.edits) > 0 {
		d.SuggestedFixes = []analysis.SuggestedFix{{Message: f.title, TextEdits: f.edits}}
	}
	k.found = append(k.found, d)
}
