package vet

import (
	"fmt"
	"go/ast"
	"go/types"
	"path/filepath"

	"golang.org/x/tools/go/ast/inspector"
)

// carries reports whether a slot of type t needs a node: whether it holds
// functions or interfaces other than in struct fields, which are slots themselves.
func carries(t types.Type) bool {
	// The bound ends the descent into a type such as "type T []T".
	for depth := 0; t != nil && depth < 8; depth, t = depth+1, element(t) {
		if is[*types.Signature](core(t)) || is[*types.Interface](core(t)) {
			return !types.Identical(t, errorType)
		}
	}
	return false
}

// slot returns the node of a variable or a field.
func (b *builder) slot(v *types.Var) key {
	v = v.Origin()
	if k, ok := b.params[v]; ok {
		return k
	}
	if isPackageVar(v) {
		return key(pathOf(v) + "." + v.Name())
	}
	// Imported positions are only good to the line.
	at := b.Fset.Position(v.Pos())
	return key(fmt.Sprint(pathOf(v), " ", filepath.Base(at.Filename), " ", at.Line, " ", v.Name()))
}

// holder returns the variable or field of which e is the whole or an element.
func (s *source) holder(e ast.Expr) *types.Var {
	if inner := container(e); inner != nil {
		return s.holder(inner)
	}
	return s.variable(e)
}

// container returns the operand of an expression that only picks from it or points to it.
func container(e ast.Expr) ast.Expr {
	switch e := e.(type) {
	case *ast.ParenExpr:
		return e.X
	case *ast.IndexExpr:
		return e.X
	case *ast.IndexListExpr:
		return e.X
	case *ast.SliceExpr:
		return e.X
	case *ast.StarExpr:
		return e.X
	case *ast.UnaryExpr:
		return e.X
	case *ast.TypeAssertExpr:
		return e.X
	}
	return nil
}

// addFlows records the values that the syntax at c moves.
func (b *builder) addFlows(fn function, c inspector.Cursor) {
	switch n := c.Node().(type) {
	case *ast.AssignStmt, *ast.ValueSpec:
		for target, value := range assignments(n) {
			b.store(fn, b.holder(target), b.TypeOf(target), value)
		}
	case *ast.RangeStmt:
		if n.Value != nil {
			b.store(fn, b.holder(n.Value), b.TypeOf(n.X), n.X)
		}
	case *ast.ReturnStmt:
		for i, value := range n.Results {
			b.move(fn, resultKey(fn.Key), fn.sig.Results().At(i).Type(), value)
		}
	case *ast.CompositeLit:
		t := pointee(b.TypeOf(n))
		fields, _ := core(t).(*types.Struct)
		for i, e := range n.Elts {
			name, value := keyAndValue(e)
			switch {
			case fields == nil:
				b.move(fn, "", element(t), value)
			case name == nil:
				b.store(fn, fields.Field(i), fields.Field(i).Type(), value)
			default:
				b.store(fn, b.variable(name), b.TypeOf(name), value)
			}
		}
	case *ast.CallExpr:
		b.addArguments(fn, n)
	}
}

func keyAndValue(e ast.Expr) (name, value ast.Expr) {
	if pair, ok := e.(*ast.KeyValueExpr); ok {
		return pair.Key, pair.Value
	}
	return nil, e
}

func (b *builder) addArguments(fn function, call *ast.CallExpr) {
	if b.conversion(call) {
		b.move(fn, "", b.TypeOf(call), call.Args[0])
		return
	}
	sig, ok := b.under(call.Fun).(*types.Signature)
	if !ok || sig.Params().Len() == 0 {
		return
	}
	callee := b.callee(call)
	for i, arg := range call.Args {
		t := sig.Params().At(min(i, sig.Params().Len()-1)).Type()
		if sig.Variadic() && i >= sig.Params().Len()-1 && !call.Ellipsis.IsValid() {
			t = element(t)
		}
		// The containers of package state call no method of what they hold.
		if callee != nil && opaque(callee.Pkg()) && pathOf(callee) != statePath && t != nil {
			b.lend(fn, callee, t, arg)
		} else {
			b.move(fn, "", t, arg)
		}
	}
	if callee != nil && !opaque(callee.Pkg()) {
		for i, arg := range b.operands(call) {
			if t := operandType(callee, i); carries(t) {
				b.fill(b.own(paramKey(funcKey(callee), i)), arg)
			}
		}
	}
}

func operandType(fn *types.Func, i int) types.Type {
	if i == 0 {
		return fn.Signature().Recv().Type()
	}
	return fn.Signature().Params().At(i - 1).Type()
}

// lend assumes that an opaque function calls every method of an interface that it takes.
func (b *builder) lend(fn function, callee *types.Func, param types.Type, arg ast.Expr) {
	if !types.IsInterface(param) {
		return
	}
	names := methodNames(param)
	if len(names) == 0 {
		names = implicitMethods(callee)
	}
	for _, name := range names {
		if types.IsInterface(b.TypeOf(arg)) {
			b.invoke(fn.part, arg.Pos(), name, b.TypeOf(arg), "")
		} else if m := methodOf(b.TypeOf(arg), name); m != nil && !b.isKnownVar(arg) {
			b.link(fn.part, arg.Pos(), b.code(m))
		}
	}
}

// isKnownVar reports whether e is a variable, such as os.Stdout, that is a hazard by itself.
func (s *source) isKnownVar(e ast.Expr) bool {
	v := s.variable(e)
	if !isPackageVar(v) || !opaque(v.Pkg()) {
		return false
	}
	return judge(v) != nil
}

// store is move into a variable or a field, which may be nil.
func (b *builder) store(fn function, v *types.Var, t types.Type, value ast.Expr) {
	if v == nil || !carries(t) {
		b.move(fn, "", t, value)
		return
	}
	b.addCallback(v, value)
	slot := b.own(b.slot(v))
	slot.Member = v.IsField() && v.Exported()
	if v.IsField() {
		slot.Name = v.Name()
	} else if isPackageVar(v) {
		slot.Name = shortName(v)
	}
	b.move(fn, slot.Key, t, value)
}

// move records that fn converts value to type t and puts it in a slot, or in none.
func (b *builder) move(fn function, slot key, t types.Type, value ast.Expr) {
	if t != nil && types.IsInterface(t) && !b.isKnownVar(value) {
		b.link(fn.part, value.Pos(), b.boxed(b.TypeOf(value)))
	}
	if slot != "" && carries(t) {
		b.fill(b.own(slot), value)
	}
}

// fill links a slot to the functions, types and other slots that e may come from.
func (b *builder) fill(slot *part, e ast.Expr) {
	t := b.TypeOf(e)
	b.link(slot, e.Pos(), b.boxed(t))
	if !carries(t) && !is[*types.Tuple](t) {
		return
	}
	switch e := e.(type) {
	case *ast.FuncLit:
		slot.Links = append(slot.Links, link{b.site(e.Pos()), closureKey(b.literalKey(e))})
	case *ast.Ident:
		switch obj := b.Uses[e].(type) {
		case *types.Var:
			b.link(slot, e.Pos(), b.slot(obj))
		case *types.Func:
			b.link(slot, e.Pos(), b.code(obj))
			b.instantiate(slot, "", e, obj)
		}
	case *ast.SelectorExpr:
		b.fill(slot, e.Sel)
		if fn, ok := b.Uses[e.Sel].(*types.Func); ok && b.Selections[e] != nil {
			b.fillMethodValue(slot, e, fn)
		}
	case *ast.CompositeLit:
		for _, elt := range e.Elts {
			_, value := keyAndValue(elt)
			b.fill(slot, value)
		}
	case *ast.CallExpr:
		if lit, ok := ast.Unparen(e.Fun).(*ast.FuncLit); ok {
			b.link(slot, e.Pos(), resultKey(b.literalKey(lit)))
		} else if fn := b.callee(e); fn != nil && !opaque(fn.Pkg()) {
			b.link(slot, e.Pos(), resultKey(funcKey(fn)))
		} else {
			for _, arg := range e.Args { // a conversion, append, or a wrapper such as sync.OnceValue
				b.fill(slot, arg)
			}
		}
	default:
		if inner := container(e); inner != nil {
			b.fill(slot, inner)
		}
	}
}

func (b *builder) fillMethodValue(slot *part, e *ast.SelectorExpr, fn *types.Func) {
	if abstract(fn) {
		b.fill(slot, e.X)
		b.invoke(slot, e.Sel.Pos(), fn.Name(), fn.Signature().Recv().Type(), b.writes.receivers[e.X])
	}
	for _, w := range b.writes.globals[e] {
		b.hazard(slot, e.Pos(), w)
	}
}
