package vet

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/inspector"
)

// operandSet is a set of a function's operands, numbered as by [source.operands].
type operandSet uint64

func operand(i int) operandSet      { return 1 << i }
func (s operandSet) has(i int) bool { return s&operand(i) != 0 }

// memory says whose memory something lies in, or points into.
type memory struct {
	Operands operandSet
	Global   string // one package variable, which is enough for a report
}

func (m memory) or(n memory) memory {
	return memory{m.Operands | n.Operands, cmp.Or(m.Global, n.Global)}
}

// effect is what a function does with memory that its caller can see.
type effect struct {
	Writes  operandSet
	Returns memory
}

func (g *graph) effectOf(fn *types.Func) effect {
	if standard(pathOf(fn)) {
		return standardEffect(fn)
	}
	if p := g.find(funcKey(fn), pathOf(fn)); p != nil {
		return p.Effect
	}
	return effect{}
}

// writes says where a package writes to package variables.
type writes struct {
	globals   map[ast.Node][]hazard
	receivers map[ast.Expr]string // interface values that a package variable holds
}

// findWrites also gives each of the package's functions its effect.
func findWrites(src *source, g *graph) *writes {
	for {
		found := &writes{map[ast.Node][]hazard{}, map[ast.Expr]string{}}
		stable := true
		for file := range src.root.Children() {
			for c := range file.Children() {
				t := tracker{source: src, graph: g, found: found, points: map[*types.Var]memory{}}
				stable = !t.declaration(c) && stable
			}
		}
		if stable {
			return found
		}
	}
}

// tracker follows pointers through one declaration, in source order.
type tracker struct {
	*source
	*graph
	found  *writes
	points map[*types.Var]memory // where each local variable may point
	effect effect
}

// declaration reports whether it learned more of a function's effect.
func (t *tracker) declaration(c inspector.Cursor) bool {
	decl, ok := c.Node().(*ast.FuncDecl)
	if !ok {
		t.walk(c, t.visit)
		return false
	}
	fn := t.Defs[decl.Name].(*types.Func)
	for i, v := range parameters(fn.Signature()) {
		t.points[v] = memory{Operands: operand(i)}
	}
	p := t.own(funcKey(fn))
	p.Member = decl.Recv != nil && fn.Exported()
	t.effect = p.Effect
	t.walk(c, t.visit)
	if opaque(t.Pkg) {
		t.effect.Returns.Global = ""
	}
	learned := t.effect != p.Effect
	p.Effect = t.effect
	return learned
}

func (t *tracker) visit(c inspector.Cursor) bool {
	for _, target := range t.overwritten(c.Node()) {
		t.write(c.Node(), t.home(target), "write to")
	}
	switch n := c.Node().(type) {
	case *ast.AssignStmt, *ast.ValueSpec:
		for target, value := range assignments(n) {
			t.bind(c, target, t.target(value))
			if field, ok := ast.Unparen(target).(*ast.SelectorExpr); ok && t.Selections[field] != nil {
				t.share(n, holderOf(t.Selections[field]), t.variable(field), value)
			}
		}
	case *ast.KeyValueExpr:
		if lit, ok := c.Parent().Node().(*ast.CompositeLit); ok {
			t.share(n, t.TypeOf(lit), t.variable(n.Key), n.Value)
		}
	case *ast.RangeStmt:
		t.bind(c, n.Key, t.yielded(n.X))
		t.bind(c, n.Value, t.yielded(n.X).or(t.target(n.X)))
	case *ast.ReturnStmt:
		for range c.Enclosing((*ast.FuncLit)(nil)) {
			return true
		}
		for _, result := range n.Results {
			t.effect.Returns = t.effect.Returns.or(t.target(result))
		}
	case *ast.SelectorExpr:
		t.method(n)
	case *ast.CallExpr:
		t.call(n)
	}
	return true
}

func (t *tracker) write(n ast.Node, to memory, how string) {
	if t.allowed(n.Pos()) {
		return
	}
	t.effect.Writes |= to.Operands
	if to.Global != "" {
		t.found.globals[n] = append(t.found.globals[n], globalWrite(how, to.Global))
	}
}

func globalWrite(how, name string) hazard {
	return hazard{Category: global, What: how + " package variable " + name + ", which no rollback restores", Variable: name}
}

// share notes a pointer into a package variable that is stored in an owned field of a struct.
func (t *tracker) share(n ast.Node, holder types.Type, field *types.Var, value ast.Expr) {
	fields, ok := core(pointee(holder)).(*types.Struct)
	name := t.target(value).Global
	if !ok || name == "" || !is[*types.Pointer](t.under(value)) {
		return
	}
	if i := slices.Index(slices.Collect(fields.Fields()), field); i >= 0 && tagged(fields.Tag(i), "owned") {
		t.found.globals[n] = append(t.found.globals[n], hazard{
			Category: global, Advice: "store a pointer to a copy",
			What: field.Name() + " is owned by the state but points into package variable " + name + ", which a rollback would overwrite",
		})
	}
}

// holderOf returns the struct that declares the selected field, or a pointer to it.
func holderOf(selection *types.Selection) types.Type {
	if embedded := embeddedFields(selection); len(embedded) > 0 {
		return embedded[len(embedded)-1].Type()
	}
	return selection.Recv()
}

// method handles x.m, whether it is called here or later.
func (t *tracker) method(e *ast.SelectorExpr) {
	fn, ok := t.Uses[e.Sel].(*types.Func)
	if !ok || t.Selections[e] == nil || t.Selections[e].Kind() != types.MethodVal {
		return
	}
	if t.effectOf(fn).Writes.has(0) {
		t.write(e, t.receiver(e), memberName(fn)+" writes to")
	} else if abstract(fn) {
		t.found.receivers[e.X] = t.target(e.X).Global
	}
}

func (t *tracker) call(call *ast.CallExpr) {
	switch t.builtin(call) {
	case "append":
		if full, ok := call.Args[0].(*ast.SliceExpr); ok && full.Slice3 {
			return // there is no spare capacity to write to
		}
		fallthrough
	case "delete", "clear", "copy":
		t.write(call, t.target(call.Args[0]), "write to")
	}
	if fn := t.callee(call); fn != nil {
		written := t.effectOf(fn).Writes
		for i, arg := range t.operands(call) {
			if written.has(i) && slices.Contains(call.Args, arg) {
				t.write(call, t.target(arg), shortName(fn)+" writes to")
			}
		}
	}
}

// bind notes that the statement at c makes a local variable point somewhere.
func (t *tracker) bind(c inspector.Cursor, target ast.Expr, to memory) {
	if field, ok := target.(*ast.SelectorExpr); ok && to == (memory{}) && hasPointers(t.TypeOf(field)) && is[*types.Struct](t.under(field.X)) {
		delete(t.points, t.variable(field.X)) // a shallow copy is being made deep
	}
	v := t.variable(target)
	if v == nil || v.IsField() || isPackageVar(v) {
		return
	}
	// In an inner block the assignment may be skipped, and the old value stay.
	if block := c.Parent().Node(); v.Parent() == nil || block.End() < v.Parent().End() {
		to = to.or(t.points[v])
	}
	t.points[v] = to
}

// yielded assumes that an iterator such as pool.All() yields parts of its receiver.
func (t *tracker) yielded(sequence ast.Expr) memory {
	if call, ok := sequence.(*ast.CallExpr); ok && is[*types.Signature](t.under(call)) && t.callee(call) != nil {
		if method := selector(call); t.Selections[method] != nil {
			return t.receiver(method)
		}
	}
	return memory{}
}

// home returns the memory that the variable, field or element e lies in.
func (t *tracker) home(e ast.Expr) memory {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		if v := t.variable(e); isPackageVar(v) && !t.isKnownVar(e) {
			return memory{Global: shortName(v)}
		}
	case *ast.SelectorExpr:
		if t.Selections[e] == nil {
			return t.home(e.Sel)
		}
		return t.behind(e)
	case *ast.IndexExpr:
		return t.elements(e.X)
	case *ast.StarExpr:
		return t.target(e.X)
	}
	return memory{}
}

// behind returns the memory of the struct that has the selected field or method.
func (t *tracker) behind(e *ast.SelectorExpr) memory {
	isPointer := func(v *types.Var) bool { return is[*types.Pointer](core(v.Type())) }
	if is[*types.Pointer](t.under(e.X)) || slices.ContainsFunc(embeddedFields(t.Selections[e]), isPointer) {
		return t.target(e.X)
	}
	return t.home(e.X)
}

func (t *tracker) elements(list ast.Expr) memory {
	if is[*types.Array](t.under(list)) {
		return t.home(list)
	}
	return t.target(list)
}

// receiver returns the memory that the selected method gets as operand 0.
func (t *tracker) receiver(e *ast.SelectorExpr) memory {
	if is[*types.Pointer](t.Uses[e.Sel].(*types.Func).Signature().Recv().Type()) {
		return t.behind(e)
	}
	return t.target(e.X)
}

// target returns the memory that the pointers in the value of e may point into.
func (t *tracker) target(e ast.Expr) memory {
	if !hasPointers(t.TypeOf(e)) {
		return memory{}
	}
	switch e := e.(type) {
	case *ast.Ident:
		return t.home(e).or(t.points[t.variable(e)])
	case *ast.SelectorExpr:
		if t.Selections[e] == nil {
			return t.home(e.Sel)
		}
		return t.target(e.X)
	case *ast.UnaryExpr:
		if e.Op == token.AND {
			return t.home(e.X)
		}
	case *ast.SliceExpr:
		return t.elements(e.X)
	case *ast.CallExpr:
		return t.result(e)
	}
	if inner := container(e); inner != nil {
		return t.target(inner)
	}
	return memory{}
}

func (t *tracker) result(call *ast.CallExpr) memory {
	if t.conversion(call) || t.builtin(call) == "append" {
		if full, ok := call.Args[0].(*ast.SliceExpr); ok && full.Slice3 {
			return memory{}
		}
		return t.target(call.Args[0])
	}
	fn := t.callee(call)
	if fn == nil {
		return memory{}
	}
	returns := t.effectOf(fn).Returns
	result := memory{Global: returns.Global}
	for i, arg := range t.operands(call) {
		switch {
		case !returns.Operands.has(i):
		case slices.Contains(call.Args, arg):
			result = result.or(t.target(arg))
		default:
			result = result.or(t.receiver(selector(call)))
		}
	}
	return result
}

// hasPointers reports whether a copy of a value of type t can share writable memory with it.
func hasPointers(t types.Type) bool {
	switch u := core(t).(type) {
	case nil, *types.Basic, *types.Signature:
		return false
	case *types.Array:
		return hasPointers(u.Elem())
	case *types.Struct:
		for field := range u.Fields() {
			if hasPointers(field.Type()) {
				return true
			}
		}
		return false
	}
	return !types.Identical(t, errorType)
}
