package vet

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"iter"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/types/typeutil"
)

// walk is Inspect without the branches that a constant condition turns off.
func (s *source) walk(from inspector.Cursor, visit func(inspector.Cursor) bool) {
	from.Inspect(nil, func(c inspector.Cursor) bool {
		if kind, _ := c.ParentEdge(); kind == edge.IfStmt_Body || kind == edge.IfStmt_Else {
			if s.always(c.Parent().Node().(*ast.IfStmt).Cond, kind == edge.IfStmt_Else) {
				return false
			}
		}
		return visit(c)
	})
}

// always reports whether constants force cond to the given value.
func (s *source) always(cond ast.Expr, value bool) bool {
	if v := s.Types[cond].Value; v != nil {
		return constant.BoolVal(v) == value
	}
	e, ok := ast.Unparen(cond).(*ast.BinaryExpr)
	return ok && (e.Op == token.LOR && value || e.Op == token.LAND && !value) && (s.always(e.X, value) || s.always(e.Y, value))
}

// outside returns the parent of c, looking past parentheses.
func outside(c inspector.Cursor) inspector.Cursor {
	for c = c.Parent(); is[*ast.ParenExpr](c.Node()); {
		c = c.Parent()
	}
	return c
}

func is[T any](x any) bool {
	_, ok := x.(T)
	return ok
}

func every[T any](list []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(list, func(x T) bool { return !holds(x) })
}

// callee returns the function or method that a call names, or nil.
func (s *source) callee(call *ast.CallExpr) *types.Func {
	fn, _ := typeutil.Callee(s.Info, call).(*types.Func)
	return fn
}

// builtin returns the name of the built-in function that is called, or "".
func (s *source) builtin(call *ast.CallExpr) string {
	if b, ok := typeutil.Callee(s.Info, call).(*types.Builtin); ok {
		return b.Name()
	}
	return ""
}

func (s *source) conversion(call *ast.CallExpr) bool { return s.Types[call.Fun].IsType() }

// variable returns the variable or field that e names, or nil.
func (s *source) variable(e ast.Expr) *types.Var {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		v, _ := s.ObjectOf(e).(*types.Var)
		return v
	case *ast.SelectorExpr:
		return s.variable(e.Sel)
	}
	return nil
}

// selector returns the x.m of a call x.m(...) or x.m[T](...), or nil.
func selector(call *ast.CallExpr) *ast.SelectorExpr {
	fun := ast.Unparen(call.Fun)
	if is[*ast.IndexExpr](fun) || is[*ast.IndexListExpr](fun) {
		fun = ast.Unparen(container(fun))
	}
	sel, _ := fun.(*ast.SelectorExpr)
	return sel
}

// operands yields what a call passes, by number: 0 for the receiver, and the
// parameters from 1. All variadic arguments share a number.
func (s *source) operands(call *ast.CallExpr) iter.Seq2[int, ast.Expr] {
	return func(yield func(int, ast.Expr) bool) {
		sig, ok := s.under(call.Fun).(*types.Signature)
		if !ok {
			return
		}
		first := 1
		if sel := selector(call); s.Selections[sel] != nil {
			if kind := s.Selections[sel].Kind(); kind == types.MethodExpr {
				first = 0
			} else if kind == types.MethodVal && !yield(0, sel.X) {
				return
			}
		}
		for i, arg := range call.Args {
			if !yield(first+min(i, sig.Params().Len()-1), arg) {
				return
			}
		}
	}
}

// parameters yields the receiver and parameters, numbered as by operands.
func parameters(sig *types.Signature) iter.Seq2[int, *types.Var] {
	return func(yield func(int, *types.Var) bool) {
		if sig.Recv() != nil && !yield(0, sig.Recv()) {
			return
		}
		for i := range sig.Params().Len() {
			if !yield(i+1, sig.Params().At(i)) {
				return
			}
		}
	}
}

// assignments yields each target of an assignment or a declaration with its
// value. The targets of a call with several results share that call.
func assignments(n ast.Node) iter.Seq2[ast.Expr, ast.Expr] {
	var targets, values []ast.Expr
	switch n := n.(type) {
	case *ast.AssignStmt:
		targets, values = n.Lhs, n.Rhs
	case *ast.ValueSpec:
		for _, name := range n.Names {
			targets = append(targets, name)
		}
		values = n.Values
	}
	return func(yield func(ast.Expr, ast.Expr) bool) {
		for i, target := range targets {
			if len(values) == 0 || !yield(target, values[min(i, len(values)-1)]) {
				return
			}
		}
	}
}

// overwritten returns what a statement stores to, leaving out what it declares.
func (s *source) overwritten(n ast.Node) []ast.Expr {
	var all, old []ast.Expr
	switch n := n.(type) {
	case *ast.AssignStmt:
		all = n.Lhs
	case *ast.IncDecStmt:
		all = []ast.Expr{n.X}
	case *ast.RangeStmt:
		all = []ast.Expr{n.Key, n.Value}
	}
	for _, e := range all {
		if id, ok := e.(*ast.Ident); e != nil && (!ok || s.Uses[id] != nil) {
			old = append(old, e)
		}
	}
	return old
}

func (s *source) under(e ast.Expr) types.Type { return core(s.TypeOf(e)) }

// core returns the underlying type; for a type parameter, the one that its
// constraint fixes, if there is one. It takes nil to nil.
func core(t types.Type) types.Type {
	if t == nil {
		return nil
	}
	constraint, ok := t.Underlying().(*types.Interface)
	if !ok {
		return t.Underlying()
	}
	for embedded := range constraint.EmbeddedTypes() {
		if union, ok := embedded.(*types.Union); ok && union.Len() == 1 {
			embedded = union.Term(0).Type()
		}
		if u := core(embedded); !is[*types.Interface](u) && !is[*types.Union](u) {
			return u
		}
	}
	return constraint
}

// element returns what a pointer, array, slice, map or channel holds, or nil.
func element(t types.Type) types.Type {
	if container, ok := core(t).(interface{ Elem() types.Type }); ok {
		return container.Elem()
	}
	return nil
}

func pointee(t types.Type) types.Type {
	if p, ok := types.Unalias(t).(*types.Pointer); ok {
		t = p.Elem()
	}
	return types.Unalias(t)
}

func isBasic(t types.Type, kinds types.BasicInfo) bool {
	basic, ok := core(t).(*types.Basic)
	return ok && basic.Info()&kinds != 0
}

func isFloat(t types.Type) bool { return isBasic(t, types.IsFloat|types.IsComplex) }

func isNamed(t types.Type, path, name string) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return ok && named.Obj().Name() == name && pathOf(named.Obj()) == path
}

func isPackageVar(v *types.Var) bool {
	return v != nil && v.Pkg() != nil && !v.IsField() && v.Pkg().Scope().Lookup(v.Name()) == v
}

// abstract reports whether fn is a method of an interface or a constraint.
func abstract(fn *types.Func) bool {
	recv := fn.Signature().Recv()
	return recv != nil && types.IsInterface(recv.Type())
}

func pathOf(obj types.Object) string {
	if obj.Pkg() == nil {
		return ""
	}
	return obj.Pkg().Path()
}

func within(path, tree string) bool { return path == tree || strings.HasPrefix(path, tree+"/") }

// memberName returns "Name", or "Type.Name" for a method.
func memberName(obj types.Object) string {
	if fn, ok := obj.(*types.Func); ok && fn.Signature().Recv() != nil {
		if named, ok := pointee(fn.Signature().Recv().Type()).(*types.Named); ok {
			return named.Obj().Name() + "." + fn.Name()
		}
	}
	return obj.Name()
}

// fullName returns a name such as "math/rand.Rand.Int", or "" for no function.
func fullName(fn *types.Func) string {
	if fn == nil {
		return ""
	}
	return pathOf(fn) + "." + memberName(fn)
}

// shortName returns a name such as "rand.Rand.Int".
func shortName(obj types.Object) string {
	if obj.Pkg() == nil {
		return memberName(obj)
	}
	return obj.Pkg().Name() + "." + memberName(obj)
}
