package vet

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"

	"golang.org/x/tools/go/ast/inspector"
)

// builder adds a package to the graph.
type builder struct {
	*source
	*graph
	writes *writes
	params map[*types.Var]key
}

// function is the code that is being added.
type function struct {
	*part
	sig  *types.Signature // nil outside any function
	decl key              // of the declaration around it, which owns the type parameters
}

func build(src *source, g *graph, w *writes) {
	b := &builder{src, g, w, map[*types.Var]key{}}
	for call := range src.root.Preorder((*ast.CallExpr)(nil)) {
		b.addRegistered(call)
	}
	for file := range src.root.Children() {
		for c := range file.Children() {
			switch decl := c.Node().(type) {
			case *ast.FuncDecl:
				fn := src.Defs[decl.Name].(*types.Func)
				p := g.own(funcKey(fn))
				p.Name = shortName(fn)
				for i, v := range parameters(fn.Signature()) {
					b.params[v] = paramKey(p.Key, i)
				}
				b.addStep(fn, decl)
				b.addCode(function{p, fn.Signature(), p.Key}, c)
				if decl.Recv == nil && fn.Name() == "init" {
					b.addInitializers(c)
				}
			case *ast.GenDecl:
				b.addCode(function{part: new(part)}, c) // for what it stores; Step does not run it
				b.addInitializers(c)
			}
		}
	}
}

func funcKey(fn *types.Func) key { return key(fullName(fn.Origin())) }
func paramKey(fn key, i int) key { return key(fmt.Sprint(fn, " parameter ", i)) }
func resultKey(fn key) key       { return fn + " result" }

// floatParamKey goes by name, since a method's own type parameters and its receiver's are numbered alike.
func floatParamKey(fn key, param *types.TypeParam) key {
	return fn + " with float type " + key(param.Obj().Name())
}

func (b *builder) literalKey(lit *ast.FuncLit) key {
	at := b.Fset.Position(lit.Pos())
	return key(fmt.Sprint(b.path, " func ", filepath.Base(at.Filename), " ", at.Offset))
}

func methodOf(t types.Type, name string) *types.Func {
	obj, _, _ := types.LookupFieldOrMethod(t, false, nil, name)
	fn, _ := obj.(*types.Func)
	return fn
}

func (b *builder) addCode(fn function, code inspector.Cursor) {
	if fn.sig != nil {
		for result := range fn.sig.Results().Variables() {
			if result.Name() != "" && carries(result.Type()) {
				b.link(b.own(resultKey(fn.Key)), result.Pos(), b.slot(result))
			}
		}
	}
	b.walk(code, func(c inspector.Cursor) bool {
		switch c.Node().(type) {
		case *ast.FuncLit:
			if c != code {
				b.addLiteral(fn, c)
				return false
			}
		case *ast.Ident:
			b.mention(fn.part, fn.decl, c)
		}
		b.addHazards(fn, c)
		b.addFlows(fn, c)
		return true
	})
}

// addLiteral adds a function literal twice: as the code that its parent runs,
// and as a closure, which a slot holds along with the variables it captured.
func (b *builder) addLiteral(parent function, c inspector.Cursor) {
	lit := c.Node().(*ast.FuncLit)
	code := b.own(b.literalKey(lit))
	run := link{b.site(lit.Pos()), code.Key}
	parent.Links = append(parent.Links, run)
	b.addCode(function{code, b.TypeOf(lit).(*types.Signature), parent.decl}, c)

	closure := b.own(closureKey(code.Key))
	closure.Links = append(closure.Links, run)
	captured := func(v *types.Var) bool {
		return v != nil && !v.IsField() && !isPackageVar(v) && (v.Pos() < lit.Pos() || v.Pos() >= lit.End())
	}
	b.walk(c, func(c inspector.Cursor) bool {
		if id, ok := c.Node().(*ast.Ident); ok && captured(b.variable(id)) && carries(b.TypeOf(id)) {
			b.link(closure, id.Pos(), b.slot(b.variable(id)))
		}
		for _, target := range b.overwritten(c.Node()) {
			if v := b.variable(target); captured(v) {
				what := "write to " + v.Name() + ", which a stored closure keeps and no rollback restores"
				b.hazard(closure, target.Pos(), hazard{Category: global, What: what, Unless: parent.Key})
			}
		}
		return true
	})
}

func closureKey(literal key) key { return literal + " closure" }

// mention links from to the function, field or package variable that the identifier at c uses.
func (b *builder) mention(from *part, decl key, c inspector.Cursor) {
	id := c.Node().(*ast.Ident)
	var selection *types.Selection
	var receiver ast.Expr
	if sel, ok := c.Parent().Node().(*ast.SelectorExpr); ok && sel.Sel == id {
		c, selection, receiver = c.Parent(), b.Selections[sel], sel.X
	}
	for _, field := range embeddedFields(selection) {
		if carries(field.Type()) {
			b.link(from, id.Pos(), b.slot(field))
		}
	}
	switch obj := b.Uses[id].(type) {
	case *types.Const:
		if matches(machineConstants, pathOf(obj)+"."+obj.Name()) {
			b.hazard(from, id.Pos(), hazard{Category: inOut, What: shortName(obj) + " depends on the machine", Advice: "keep it out of Step"})
		}
	case *types.Var:
		if isPackageVar(obj) {
			b.link(from, id.Pos(), variableKey(shortName(obj)))
		}
		if isPackageVar(obj) && opaque(obj.Pkg()) {
			b.link(from, id.Pos(), b.known(obj))
		} else if (isPackageVar(obj) || selection != nil) && carries(obj.Type()) {
			b.link(from, id.Pos(), b.slot(obj))
		} else if isPackageVar(obj) {
			b.link(from, id.Pos(), b.initializerKey(obj))
		}
	case *types.Func:
		if abstract(obj) && selection != nil {
			b.invoke(from, id.Pos(), obj.Name(), obj.Signature().Recv().Type(), b.writes.receivers[receiver])
		}
		if pathOf(obj) != "maps" || !b.orderIsDropped(c) {
			b.link(from, id.Pos(), b.code(obj))
		}
		b.instantiate(from, decl, id, obj)
	}
}

// embeddedFields returns the fields that a selection passes through unnamed.
func embeddedFields(selection *types.Selection) (fields []*types.Var) {
	if selection == nil {
		return nil
	}
	t, path := selection.Recv(), selection.Index()
	for _, i := range path[:len(path)-1] {
		if s, ok := core(pointee(core(t))).(*types.Struct); ok {
			fields = append(fields, s.Field(i))
			t = s.Field(i).Type()
		}
	}
	return fields
}

// instantiate links from to what the type arguments of a generic function bring
// with them: their methods, and float arithmetic if they are floats.
func (b *builder) instantiate(from *part, decl key, id *ast.Ident, fn *types.Func) {
	declared := fn.Origin().Signature()
	b.bindTypes(from, decl, id, fn, b.Instances[id].TypeArgs, declared.TypeParams())
	if recv := fn.Signature().Recv(); recv != nil {
		if named, ok := pointee(recv.Type()).(*types.Named); ok {
			b.bindTypes(from, decl, id, fn, named.TypeArgs(), declared.RecvTypeParams())
		}
	}
}

func (b *builder) bindTypes(from *part, decl key, id *ast.Ident, fn *types.Func, args *types.TypeList, params *types.TypeParamList) {
	for i := range min(args.Len(), params.Len()) {
		arg, asFloat := types.Unalias(args.At(i)), floatParamKey(funcKey(fn), params.At(i))
		if isFloat(arg) {
			b.link(from, id.Pos(), asFloat)
		} else if outer, ok := arg.(*types.TypeParam); ok && decl != "" {
			b.link(b.own(floatParamKey(decl, outer)), id.Pos(), asFloat)
		}
		if len(methodNames(params.At(i))) > 0 {
			b.link(from, id.Pos(), b.boxed(arg))
		}
	}
}

// code returns the node of a function, or none if it is known to be harmless.
func (b *builder) code(fn *types.Func) key {
	switch {
	case opaque(fn.Pkg()):
		return b.known(fn)
	case abstract(fn):
		return ""
	}
	return funcKey(fn)
}

// known returns a node for the hazard of a member of an opaque package, or none.
func (b *builder) known(obj types.Object) key {
	hazards := judge(obj)
	if hazards == nil {
		return ""
	}
	k := key(pathOf(obj) + "." + memberName(obj))
	if b.nodes[k] == nil {
		b.nodes[k] = []*part{{Key: k, Hazards: hazards}}
	}
	return k
}

// boxed returns the node for a concrete type in an interface, or none if it has no methods.
func (b *builder) boxed(t types.Type) key {
	if t == nil || types.IsInterface(t) || is[*types.Basic](t) || is[*types.Tuple](t) {
		return ""
	}
	k := key("type " + types.TypeString(t, nil))
	if b.nodes[k] == nil {
		p := &part{Key: k}
		b.nodes[k] = []*part{p}
		for m := range types.NewMethodSet(t).Methods() {
			fn := m.Obj().(*types.Func)
			p.Methods = append(p.Methods, method{fn.Name(), b.code(fn), b.effectOf(fn).Writes.has(0)})
		}
	}
	if len(b.nodes[k][0].Methods) == 0 {
		return ""
	}
	return k
}

func methodNames(t types.Type) (names []string) {
	if iface, ok := t.Underlying().(*types.Interface); ok {
		for m := range iface.Methods() {
			names = append(names, m.Name())
		}
	}
	return names
}

func (b *builder) site(pos token.Pos) site {
	at := b.Fset.Position(pos)
	return site{at.Filename, at.Line, pos}
}

// link, hazard and invoke add to a part, unless the line is allowed.

func (b *builder) link(from *part, pos token.Pos, to key) {
	if to != "" && !b.allowed(pos) {
		from.Links = append(from.Links, link{b.site(pos), to})
	}
}

func (b *builder) hazard(in *part, pos token.Pos, h hazard) {
	h.At = b.site(pos)
	same := slices.IndexFunc(in.Hazards, func(old hazard) bool { return old.At.Line == h.At.Line && old.What == h.What })
	switch {
	case b.allowed(pos):
	case same >= 0:
		in.Hazards[same].Edits = append(in.Hazards[same].Edits, h.Edits...)
	default:
		in.Hazards = append(in.Hazards, h)
	}
}

func (b *builder) invoke(from *part, pos token.Pos, name string, iface types.Type, on string) {
	if !b.allowed(pos) {
		from.Invokes = append(from.Invokes, invoke{b.site(pos), name, methodNames(iface), on})
	}
}
