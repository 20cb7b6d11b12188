package vet

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"
)

// orderIsDropped reports whether the function of package maps at c is called
// for a sequence whose order cannot matter.
func (b *builder) orderIsDropped(c inspector.Cursor) bool {
	c = outside(c)
	if is[*ast.IndexExpr](c.Node()) || is[*ast.IndexListExpr](c.Node()) {
		c = outside(c)
	}
	call, ok := c.Node().(*ast.CallExpr)
	if !ok || len(call.Args) != 1 {
		return false
	}
	user := outside(c)
	switch n := user.Node().(type) {
	case *ast.RangeStmt:
		return b.orderFree(user)
	case *ast.CallExpr:
		name := fullName(b.callee(n))
		if !matches("slices.Collect slices.AppendSeq", name) {
			return matches("slices.Sorted* maps.Collect maps.Insert", name)
		}
		for target, value := range assignments(outside(user).Node()) {
			if ast.Unparen(value) == n {
				return b.sortedNext(outside(user), target)
			}
		}
	}
	return false
}

// sortedNext reports whether the first thing done with list after the statement
// around c is to sort it.
func (b *builder) sortedNext(c inspector.Cursor, list ast.Expr) bool {
	for !is[ast.Stmt](c.Node()) || is[*ast.LabeledStmt](c.Parent().Node()) {
		c = c.Parent()
		if c.Node() == nil {
			return false
		}
	}
	name := types.ExprString(list)
	for next, ok := c.NextSibling(); ok; next, ok = next.NextSibling() {
		if b.sorts(next.Node(), name) {
			return true
		}
		if !b.ignoresOrder(next, name) {
			return false
		}
	}
	if !is[*ast.BlockStmt](c.Parent().Node()) {
		return false
	}
	outer := c.Parent().Parent()
	switch outer.Node().(type) {
	case *ast.IfStmt:
		return b.sortedNext(outer, list)
	case *ast.ForStmt, *ast.RangeStmt: // the next round runs first
		for prev, ok := c.PrevSibling(); ok; prev, ok = prev.PrevSibling() {
			if !b.independent(prev.Node(), name, nil) {
				return false
			}
		}
		return b.sortedNext(outer, list)
	}
	return false
}

// ignoresOrder reports whether the statement at c leaves a list alone, or only gathers more into it.
func (b *builder) ignoresOrder(c inspector.Cursor, list string) bool {
	if loop, ok := c.Node().(*ast.RangeStmt); ok && loop.Key != nil && b.independent(loop.X, list, nil) && b.orderFree(c) {
		return true
	}
	return b.independent(c.Node(), list, nil)
}

func (b *builder) sorts(stmt ast.Node, list string) bool {
	expr, ok := stmt.(*ast.ExprStmt)
	if !ok {
		return false
	}
	call, ok := expr.X.(*ast.CallExpr)
	if !ok || !matches(sorters, fullName(b.callee(call))) {
		return false
	}
	arg := call.Args[0]
	for { // through sort.Reverse(byName(list))
		wrap, ok := arg.(*ast.CallExpr)
		if !ok || len(wrap.Args) != 1 {
			return types.ExprString(arg) == list
		}
		arg = wrap.Args[0]
	}
}

// independent reports whether n neither uses the expression that is spelled
// name nor hands what holds it to a function. Inside a loop the element at
// loopKey may be used; outside one, where loopKey is nil, the length may.
func (b *builder) independent(n ast.Node, name string, loopKey *types.Var) bool {
	ok := true
	ast.Inspect(n, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.ReturnStmt, *ast.BranchStmt:
			ok = ok && !strings.Contains(name, ".") // a field outlives the function
		case *ast.CallExpr:
			if loopKey == nil && b.builtin(n) == "len" {
				return false
			}
			for _, arg := range b.operands(n) {
				ok = ok && !strings.HasPrefix(name, strings.TrimPrefix(types.ExprString(arg), "&")+".")
			}
		case *ast.IndexExpr:
			if loopKey != nil && b.variable(n.Index) == loopKey && types.ExprString(n.X) == name {
				return false
			}
		}
		if e, isExpr := n.(ast.Expr); isExpr && types.ExprString(e) == name {
			ok = false
		}
		return ok
	})
	return ok
}

// orderFree reports whether the loop at c only deletes entries, clears them, or
// gathers them into lists that are then sorted.
func (b *builder) orderFree(c inspector.Cursor) bool {
	loop := c.Node().(*ast.RangeStmt)
	if loop.Key == nil {
		return true
	}
	l := mapLoop{builder: b, at: c, key: b.variable(loop.Key)}
	if loop.Tok != token.DEFINE || !l.statement(loop.Body) {
		return false
	}
	for _, e := range l.reads {
		for _, changed := range l.changes {
			if !b.independent(e, types.ExprString(changed), l.key) {
				return false
			}
		}
	}
	return !slices.ContainsFunc(l.reads, b.mayWrite)
}

// mapLoop gathers what the body of a range over a map reads and changes.
type mapLoop struct {
	*builder
	at             inspector.Cursor
	key            *types.Var
	reads, changes []ast.Expr
	counters       []*types.Var // of "list[i] = k", which may be incremented
}

func (l *mapLoop) isKey(e ast.Expr) bool { return l.key != nil && l.variable(e) == l.key }

// statement reports whether stmt has one of the harmless forms.
func (l *mapLoop) statement(stmt ast.Stmt) bool {
	switch stmt := stmt.(type) {
	case nil:
		return true
	case *ast.BlockStmt:
		return every(stmt.List, l.statement)
	case *ast.IfStmt:
		l.reads = append(l.reads, stmt.Cond)
		return l.statement(stmt.Init) && l.statement(stmt.Body) && l.statement(stmt.Else)
	case *ast.BranchStmt:
		return stmt.Tok == token.CONTINUE && stmt.Label == nil
	case *ast.IncDecStmt:
		l.changes = append(l.changes, stmt.X)
		return slices.Contains(l.counters, l.variable(stmt.X))
	case *ast.ExprStmt:
		call, ok := stmt.X.(*ast.CallExpr)
		return ok && l.removal(call)
	case *ast.AssignStmt:
		if stmt.Tok == token.DEFINE {
			l.reads = append(l.reads, stmt.Rhs...)
			return true
		}
		return stmt.Tok == token.ASSIGN && len(stmt.Lhs) == 1 && l.assignment(stmt.Lhs[0], stmt.Rhs[0])
	}
	return false
}

func (l *mapLoop) removal(call *ast.CallExpr) bool {
	switch l.builtin(call) {
	case "clear":
		l.reads = append(l.reads, call.Args[0])
		return true
	case "delete":
		l.changes, l.reads = append(l.changes, call.Args[0]), append(l.reads, call.Args[1])
		// Deleting another entry of the same map decides whether the loop visits it.
		ranged := l.at.Node().(*ast.RangeStmt).X
		return l.isKey(call.Args[1]) || l.independent(ranged, types.ExprString(call.Args[0]), nil)
	}
	return false
}

func (l *mapLoop) assignment(target, value ast.Expr) bool {
	if index, ok := target.(*ast.IndexExpr); ok {
		l.changes, l.reads = append(l.changes, index.X), append(l.reads, value)
		if l.isKey(index.Index) {
			lit, ok := value.(*ast.CompositeLit)
			return ok && len(lit.Elts) == 0 || l.Types[value].Value != nil || l.Types[value].IsNil()
		}
		counter := l.variable(index.Index)
		l.counters = append(l.counters, counter)
		return counter != nil && l.sortedNext(l.at, index.X)
	}
	call, ok := value.(*ast.CallExpr)
	if !ok || l.builtin(call) != "append" || types.ExprString(call.Args[0]) != types.ExprString(target) {
		return false
	}
	l.changes, l.reads = append(l.changes, target), append(l.reads, call.Args[1:]...)
	return l.sortedNext(l.at, target)
}

// mayWrite reports whether e calls something that writes to an operand, or that is unknown.
func (b *builder) mayWrite(e ast.Expr) bool {
	for n := range ast.Preorder(e) {
		call, ok := n.(*ast.CallExpr)
		if !ok || b.conversion(call) || matches("len cap min max", b.builtin(call)) {
			continue
		}
		if fn := b.callee(call); fn == nil || abstract(fn) || b.effectOf(fn).Writes != 0 {
			return true
		}
	}
	return false
}
