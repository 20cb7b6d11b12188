package vet

import (
	"go/ast"
	"go/constant"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"
)

// addCallHazards records the hazards of those functions of the standard library
// that have one only with certain arguments, or certain uses of their result.
func (b *builder) addCallHazards(fn function, c inspector.Cursor) {
	call := c.Node().(*ast.CallExpr)
	callee := b.callee(call)
	if callee == nil || !standard(pathOf(callee)) {
		return
	}
	add := func(kind category, what, advice string) {
		b.hazard(fn.part, call.Pos(), hazard{Category: kind, What: shortName(callee) + " " + what, Advice: advice})
	}
	switch name := fullName(callee); {
	case matches("time.Unix time.UnixMilli time.UnixMicro", name) && !b.zoneIsDropped(c):
		add(clock, "gives a time in the machine's zone", "call UTC on it")
	case name == "time.Parse" && strings.Contains(b.constantText(call.Args[0]), "MST"):
		add(clock, "reads the name of a zone as the machine's zone has it", "use a numeric offset")
	case matches("fmt.Sprint* fmt.Fprint* fmt.Append* fmt.Errorf", name) && b.printsAddress(call, callee) && !b.inPanic(c):
		add(random, "prints a memory address, which differs on each peer", "print an ID or a state.Handle")
	case matches("reflect.Value.Seq reflect.Value.Seq2", name) && b.mayReflectMap(call):
		add(mapOrder, "yields a map in random order", "")
	case b.encodesMap(name, call):
		add(mapOrder, "writes a map in random order", "encode a slice, or use package state")
	case matches("maps.DeleteFunc maps.EqualFunc", name) && b.hasEffects(c.Child(call.Args[len(call.Args)-1])):
		add(mapOrder, "calls a function that has effects, in random order", "")
	}
}

func (s *source) constantText(e ast.Expr) string {
	if v := s.Types[e].Value; v != nil && v.Kind() == constant.String {
		return constant.StringVal(v)
	}
	return ""
}

// zoneIsDropped reports whether the time at c is used at once, by a method that ignores its zone.
func (b *builder) zoneIsDropped(c inspector.Cursor) bool {
	const ignoring = "UTC In Unix* Sub Before After Equal Compare IsZero Nanosecond"
	switch user := outside(c).Node().(type) {
	case *ast.SelectorExpr:
		if matches("Add Round Truncate", user.Sel.Name) {
			return b.zoneIsDropped(outside(outside(c)))
		}
		return matches(ignoring, user.Sel.Name)
	case *ast.CallExpr:
		return matches("time.Time.Sub time.Time.Before time.Time.After time.Time.Equal time.Time.Compare", fullName(b.callee(user)))
	}
	return false
}

func (b *builder) inPanic(c inspector.Cursor) bool {
	call, ok := outside(c).Node().(*ast.CallExpr)
	return ok && b.builtin(call) == "panic"
}

// directive matches a verb of package fmt with its flags, width and index.
var directive = regexp.MustCompile(`%[-+# .*\d\[\]]*[%\pL]`)

// printsAddress reports whether a call of package fmt formats an address.
func (b *builder) printsAddress(call *ast.CallExpr, callee *types.Func) bool {
	first := callee.Signature().Params().Len() - 1
	if len(call.Args) < first {
		return false // the arguments are the results of one call
	}
	var verbs []string
	if strings.HasSuffix(callee.Name(), "f") {
		verbs = slices.DeleteFunc(directive.FindAllString(b.constantText(call.Args[first-1]), -1), func(v string) bool { return v == "%%" })
	}
	if slices.ContainsFunc(verbs, func(v string) bool { return strings.HasSuffix(v, "p") }) {
		return true
	}
	for i, arg := range call.Args[first:] {
		if (i >= len(verbs) || !strings.HasSuffix(verbs[i], "T")) && showsAddress(b.TypeOf(arg), map[types.Type]bool{}) {
			return true
		}
	}
	return false
}

// showsAddress reports whether %v prints an address for a value of type t. It
// follows a pointer only at the top, where no type has been seen yet.
func showsAddress(t types.Type, seen map[types.Type]bool) bool {
	top := len(seen) == 0
	if seen[t] || slices.ContainsFunc([]string{"Format", "Error", "String"}, func(name string) bool { return methodOf(t, name) != nil }) {
		return false
	}
	seen[t] = true
	switch u := core(t).(type) {
	case *types.Pointer:
		switch core(u.Elem()).(type) {
		case *types.Struct, *types.Array, *types.Slice, *types.Map:
			return !top || showsAddress(u.Elem(), seen)
		}
		return true
	case *types.Chan, *types.Signature:
		return true
	case *types.Struct:
		return slices.ContainsFunc(slices.Collect(u.Fields()), func(f *types.Var) bool { return showsAddress(f.Type(), seen) })
	case *types.Map:
		return showsAddress(u.Key(), seen) || showsAddress(u.Elem(), seen)
	case *types.Array, *types.Slice:
		return showsAddress(element(t), seen)
	}
	return core(t) == unsafePointer
}

// mayReflectMap reports whether the receiver of a method of reflect.Value is not plainly something else than a map.
func (b *builder) mayReflectMap(call *ast.CallExpr) bool {
	if method := selector(call); method != nil {
		if made, ok := ast.Unparen(method.X).(*ast.CallExpr); ok && fullName(b.callee(made)) == "reflect.ValueOf" {
			return is[*types.Map](b.under(made.Args[0])) || is[*types.Interface](b.under(made.Args[0]))
		}
	}
	return true
}

// encodesMap reports whether a call gives a map to an encoder that does not sort it.
func (b *builder) encodesMap(name string, call *ast.CallExpr) bool {
	const encoders = "encoding/gob.Encoder.Encode encoding/json/v2.Marshal encoding/json/v2.MarshalWrite encoding/json/v2.MarshalEncode"
	sorts := func(e ast.Expr) bool {
		option, ok := e.(*ast.CallExpr)
		return ok && fullName(b.callee(option)) == "encoding/json/v2.Deterministic"
	}
	return matches(encoders, name) && !slices.ContainsFunc(call.Args, sorts) &&
		slices.ContainsFunc(call.Args, func(e ast.Expr) bool { return exportsMap(b.TypeOf(e), map[types.Type]bool{}) })
}

func exportsMap(t types.Type, seen map[types.Type]bool) bool {
	if t == nil || seen[t] || methodOf(t, "GobEncode") != nil || methodOf(t, "MarshalBinary") != nil {
		return false
	}
	seen[t] = true
	if u, ok := core(t).(*types.Struct); ok {
		return slices.ContainsFunc(slices.Collect(u.Fields()), func(f *types.Var) bool { return f.Exported() && exportsMap(f.Type(), seen) })
	}
	return is[*types.Map](core(t)) || exportsMap(element(t), seen)
}

// hasEffects reports whether the function value at c may change anything but its own arguments.
func (b *builder) hasEffects(c inspector.Cursor) (effects bool) {
	lit, ok := ast.Unparen(c.Node().(ast.Expr)).(*ast.FuncLit)
	if !ok {
		fn := b.callee(&ast.CallExpr{Fun: c.Node().(ast.Expr)})
		return fn == nil || abstract(fn) || b.effectOf(fn).Writes.has(0)
	}
	outer := func(e ast.Expr) bool {
		v := b.rootVariable(e)
		return v != nil && (v.Pos() < lit.Pos() || v.Pos() >= lit.End())
	}
	b.walk(c, func(c inspector.Cursor) bool {
		effects = effects || slices.ContainsFunc(b.overwritten(c.Node()), outer)
		if call, ok := c.Node().(*ast.CallExpr); ok && !b.conversion(call) {
			effects = effects || b.changes(call, outer)
		}
		return !effects
	})
	return effects
}

// changes reports whether a call may write to an operand that matters.
func (b *builder) changes(call *ast.CallExpr, matters func(ast.Expr) bool) bool {
	if name := b.builtin(call); name != "" {
		return matches("clear copy delete", name) && matters(call.Args[0])
	}
	fn := b.callee(call)
	if fn == nil {
		return matters(call.Fun)
	}
	for i, arg := range b.operands(call) {
		if (abstract(fn) || b.effectOf(fn).Writes.has(i)) && matters(arg) {
			return true
		}
	}
	return false
}

// rootVariable returns the variable from which e is reached by fields, indexes and methods, or nil.
func (s *source) rootVariable(e ast.Expr) *types.Var {
	if inner := container(e); inner != nil {
		return s.rootVariable(inner)
	}
	switch e := e.(type) {
	case *ast.CallExpr:
		return s.rootVariable(e.Fun)
	case *ast.SelectorExpr:
		if s.Selections[e] != nil {
			return s.rootVariable(e.X)
		}
	}
	return s.variable(e)
}
