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
	names map[types.Object]*history
	tally map[ast.Expr]bool // quotients that are used as whole numbers
	found []analysis.Diagnostic
}

func checkNums(src *source) []analysis.Diagnostic {
	if path := src.Pkg.Path(); within(path, fixedPath) || path == fixedPath+"_test" {
		return nil
	}
	k := &numChecker{source: src, names: map[types.Object]*history{}, tally: map[ast.Expr]bool{}}
	for c := range src.root.Preorder() {
		k.learn(c.Node())
	}
	for c := range src.root.Preorder((*ast.BinaryExpr)(nil)) {
		if n := c.Node().(*ast.BinaryExpr); n.Op == token.QUO && k.isNum(n) && !k.count(n.X) && !k.count(n.Y) {
			k.tally[n] = k.usedAsCount(c, n.Y)
		}
	}
	src.root.Inspect(nil, k.visit)
	return k.found
}

func (k *numChecker) isNum(e ast.Expr) bool { return isNamed(k.TypeOf(e), fixedPath, "Num") }

func (k *numChecker) visit(c inspector.Cursor) bool {
	if e, ok := c.Node().(ast.Expr); ok && k.untyped(e) {
		if k.isNum(e) && !k.zero(e) && k.meantAsNumber(c) {
			k.report(c, e.Pos(), bareNum, k.fixBare)
		}
		return false
	}
	switch n := c.Node().(type) {
	case *ast.IncDecStmt:
		if k.isNum(n.X) && !k.count(n.X) {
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
			_, i := c.ParentEdge()
			return !k.count(parent.Lhs[i])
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
