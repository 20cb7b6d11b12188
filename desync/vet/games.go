package vet

import (
	"go/ast"
	"go/types"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/inspector"
)

// gameKind says what a game has opted into, and so which hazards count in it. It
// is also the key of the node that links to the Step and Predict of all such games.
type gameKind key

const (
	adoptedGames gameKind = "adopted steps" // floats, and the package variables that it saves
	floatGames   gameKind = "float steps"   // floats
	plainGames   gameKind = "steps"
)

// gameKinds are in the order in which they are searched.
var gameKinds = []gameKind{adoptedGames, floatGames, plainGames}

// savingKey is the node that links to the Save and Load of every adopted game.
const savingKey key = "saving"

func isRoot(k key) bool { return k == savingKey || slices.Contains(gameKinds, gameKind(k)) }

// minds reports whether a hazard counts in this kind of game. The nodes that
// Save and Load reach tell which package variables an adopted game restores.
func (kind gameKind) minds(h hazard, saving map[key]bool) bool {
	switch h.Category {
	case float:
		return kind == plainGames
	case fused, inexact, convert:
		return kind != plainGames
	case valueReceiver:
		return kind != adoptedGames
	case global:
		return kind != adoptedGames || h.Unless == "" && !saving[variableKey(h.Variable)]
	}
	return true
}

// variableKey is linked to by all code that mentions the package variable. It has no node.
func variableKey(name string) key { return key("variable " + name) }

// addStep makes fn a root if it is a Step method, and its input's Predict with it.
func (b *builder) addStep(fn *types.Func, decl *ast.FuncDecl) {
	sig := fn.Signature()
	if fn.Name() != "Step" || sig.Recv() == nil || sig.Params().Len() != 1 || !isNamed(sig.Params().At(0).Type(), instepPath, "Frame") {
		return
	}
	input := types.Unalias(sig.Params().At(0).Type()).(*types.Named).TypeArgs().At(0)
	held := contentsOf(sig.Recv().Type(), input)
	kind := plainGames
	if b.optsIntoFloats(held, map[key]bool{}) {
		kind = floatGames
	}
	root, code := b.own(key(kind)), b.own(funcKey(fn))
	b.link(root, fn.Pos(), code.Key)
	b.addPredict(root, decl.Name, input)
	for _, k := range held.Interfaces {
		b.link(code, fn.Pos(), k)
	}
	b.addValueReceiver(code, sig.Recv().Type(), decl.Recv.List[0].Type)
}

func (b *builder) addPredict(root *part, at ast.Node, input types.Type) {
	if predict := methodOf(types.NewPointer(input), "Predict"); predict != nil {
		b.link(root, at.Pos(), funcKey(predict))
	}
}

// addValueReceiver reports a Step that gets a copy of its game, unless the game
// is no more than references, which a copy shares.
func (b *builder) addValueReceiver(step *part, receiver types.Type, spelling ast.Expr) {
	refers := func(t types.Type) bool {
		return is[*types.Pointer](core(t)) || is[*types.Interface](core(t)) || is[*types.Signature](core(t)) || is[*types.Map](core(t))
	}
	fields, isStruct := core(receiver).(*types.Struct)
	if refers(receiver) || isStruct && every(slices.Collect(fields.Fields()), func(f *types.Var) bool { return refers(f.Type()) }) {
		return
	}
	h := hazard{
		Category: valueReceiver, What: "Step has a value receiver, so it changes a copy and the state stays as it was",
		Advice: "write *" + types.ExprString(spelling),
	}
	if isStruct {
		h.Edits = b.edits(analysis.TextEdit{Pos: spelling.Pos(), End: spelling.Pos(), NewText: []byte("*")})
	}
	b.hazard(step, spelling.Pos(), h)
}

// addCallback makes a root of a field of instep.Callbacks that is given a value.
func (b *builder) addCallback(field *types.Var, value ast.Expr) {
	if !field.IsField() || pathOf(field) != instepPath {
		return
	}
	callbacks := field.Pkg().Scope().Lookup("Callbacks")
	if callbacks == nil || !slices.Contains(slices.Collect(core(callbacks.Type()).(*types.Struct).Fields()), field.Origin()) {
		return
	}
	switch field.Name() {
	case "Step":
		root := b.own(key(adoptedGames))
		b.fill(root, value)
		frame := types.Unalias(core(field.Type()).(*types.Signature).Params().At(0).Type())
		b.addPredict(root, value, frame.(*types.Named).TypeArgs().At(0))
	case "Save", "Load":
		b.fill(b.own(savingKey), value)
	}
}

// contents is what the saved parts of some types hold. Fields are exported for gob.
type contents struct {
	Floats     bool  // a field is tagged instep:"float"
	Interfaces []key // the nodes of the types that are registered for each
}

func contentsOf(all ...types.Type) (held contents) {
	seen := map[types.Type]bool{}
	var visit func(types.Type)
	visit = func(t types.Type) {
		if t == nil || seen[t] {
			return
		}
		seen[t] = true
		switch u := core(t).(type) {
		case *types.Interface:
			held.Interfaces = append(held.Interfaces, registeredKey(t))
		case *types.Struct:
			for i := range u.NumFields() {
				held.Floats = held.Floats || tagged(u.Tag(i), "float")
				if !tagged(u.Tag(i), "-") {
					visit(u.Field(i).Type())
				}
			}
		}
		visit(element(t))
	}
	for _, t := range all {
		visit(t)
	}
	return held
}

func tagged(tag, option string) bool {
	return slices.Contains(strings.Split(reflect.StructTag(tag).Get("instep"), ","), option)
}

func (b *builder) optsIntoFloats(held contents, seen map[key]bool) bool {
	for _, k := range held.Interfaces {
		if !seen[k] {
			seen[k] = true
			held.Floats = held.Floats || slices.ContainsFunc(b.nodes[k], func(p *part) bool { return b.optsIntoFloats(p.Holds, seen) })
		}
	}
	return held.Floats
}

func registeredKey(iface types.Type) key {
	return key("registered for " + types.TypeString(types.Unalias(iface), nil))
}

// addRegistered notes the types that calls of state.Register list. Step reaches
// them if its state has the interface, wherever the values are made.
func (b *builder) addRegistered(c inspector.Cursor) {
	call := c.Node().(*ast.CallExpr)
	if fullName(b.callee(call)) != statePath+".Register" {
		return
	}
	p := b.own(registeredKey(element(b.under(call.Fun).(*types.Signature).Params().At(0).Type())))
	p.Member = true
	for _, arg := range call.Args {
		held := contentsOf(b.TypeOf(arg))
		p.Holds = contents{p.Holds.Floats || held.Floats, append(p.Holds.Interfaces, held.Interfaces...)}
		b.fill(p, arg)
		for _, k := range held.Interfaces {
			b.link(p, arg.Pos(), k)
		}
	}
}
