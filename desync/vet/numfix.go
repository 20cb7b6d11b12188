package vet

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/format"
	"go/token"
	"go/types"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/instep-netcode/instep/fixed"
)

// fix words a finding and collects the edits that mend it. Each fix compiles
// alone. Fixes of nested findings also combine: their edits never overlap, and
// never insert at the same place, where drivers would merge them into one.
type fix struct {
	*source
	at             inspector.Cursor
	problem, title string
	edits          []analysis.TextEdit
}

func (f *fix) replace(from, to token.Pos, text string) {
	f.edits = append(f.edits, analysis.TextEdit{Pos: from, End: to, NewText: []byte(text)})
}

func (f *fix) text(n ast.Node) string {
	var b strings.Builder
	_ = format.Node(&b, f.Fset, n) // cannot fail on checked syntax and a Builder
	return b.String()
}

// operand returns the text of e, in parentheses if it has a binary operator.
func (f *fix) operand(e ast.Expr) string {
	if is[*ast.BinaryExpr](e) {
		return "(" + f.text(e) + ")"
	}
	return f.text(e)
}

// fixed returns how to write a member of package fixed here, importing it if need be.
func (f *fix) fixed(member string) string {
	var file *ast.File
	for c := range f.at.Enclosing((*ast.File)(nil)) {
		file = c.Node().(*ast.File)
	}
	pos := f.at.Node().Pos()
	lookup := func(name string) types.Object {
		_, obj := f.Scopes[file].Innermost(pos).LookupParent(name, pos)
		return obj
	}
	if obj := lookup(member); obj != nil && pathOf(obj) == fixedPath {
		return member
	}
	for _, spec := range file.Imports {
		if pkg := f.PkgNameOf(spec); pkg != nil && pkg.Imported().Path() == fixedPath && lookup(pkg.Name()) == pkg {
			return pkg.Name() + "." + member
		}
	}
	name, spec := "fixed", strconv.Quote(fixedPath)
	for i := 2; lookup(name) != nil; i++ {
		name = fmt.Sprint("fixed", i)
		spec = name + " " + strconv.Quote(fixedPath)
	}
	at, text := file.Name.End(), "\n\nimport "+spec
	if first, ok := file.Decls[0].(*ast.GenDecl); ok && first.Tok == token.IMPORT && first.Rparen.IsValid() {
		at, text = first.Rparen, "\n\t"+spec+"\n"
	}
	f.replace(at, at, text)
	return name + "." + member
}

// number returns the Num that the untyped constant e stands for.
func (f *fix) number(e ast.Expr) string {
	n, exact := constant.Int64Val(constant.ToInt(f.Types[e].Value))
	quotient, _ := ast.Unparen(e).(*ast.BinaryExpr)
	switch text := f.text(e); {
	case !exact || n > math.MaxInt32 || n < -math.MaxInt32 || isShift(e):
		return f.fixed("Num") + "(" + text + ")" // only a count of steps makes sense
	case text == "1", text == "-1":
		return strings.TrimSuffix(text, "1") + f.fixed("One")
	case quotient != nil && quotient.Op == token.QUO && f.small(quotient.X) && f.small(quotient.Y):
		return strings.TrimPrefix(f.operand(quotient.X)+" * "+f.fixed("One"), "1 * ") + " / " + f.operand(quotient.Y)
	}
	return f.operand(e) + " * " + f.fixed("One")
}

// small reports whether the constant e is a whole number that a Num can hold.
func (f *fix) small(e ast.Expr) bool {
	n, exact := constant.Int64Val(constant.ToInt(f.Types[e].Value))
	return exact && max(n, -n) <= math.MaxInt32
}

func (k *numChecker) fixBare(f *fix) {
	e := f.at.Node().(ast.Expr)
	text := f.number(e)
	f.problem = fmt.Sprintf("bare %s as a fixed.Num counts steps of 2^-32; write %s", f.text(e), text)
	f.title = "Write " + text
	if parent, ok := f.at.Parent().Node().(*ast.BinaryExpr); ok && parent.Op == token.REM && strings.Contains(text, " ") {
		text = "(" + text + ")"
	}
	f.replace(e.Pos(), e.End(), text)
}

func (k *numChecker) fixIncDec(f *fix) {
	stmt := f.at.Node().(*ast.IncDecStmt)
	text := stmt.Tok.String()[:1] + "= " + f.fixed("One")
	f.problem = fmt.Sprintf("%s changes a fixed.Num by one step of 2^-32; write %s", stmt.Tok, text)
	f.title = "Write " + text
	f.replace(stmt.TokPos, stmt.End(), " "+text)
}

// misuse words the finding for a wrong operator, and returns the method to use.
func (f *fix) misuse(op token.Token) string {
	method, sign, result := "Mul", "*", "2^32 times too large, and overflows"
	if op == token.QUO || op == token.QUO_ASSIGN {
		method, sign, result = "Div", "/", "2^32 times too small"
	}
	if f.problem == "" {
		f.problem = fmt.Sprintf("Num %s Num is %s; use %s", sign, result, method)
		f.title = "Use " + method
	}
	return method
}

// needsParens reports whether e must be put in parentheses to call a method on it.
func needsParens(e ast.Expr) bool {
	return is[*ast.BinaryExpr](e) || is[*ast.UnaryExpr](e) || is[*ast.StarExpr](e)
}

func (k *numChecker) fixChain(f *fix) {
	chain := chainOf(f.at.Node().(ast.Expr))
	var opening, pending string // before the first operand, and after the previous one
	start, end := chain[0].Pos(), chain[0].Pos()
	for i, op := range chain {
		if !k.wrong(op) {
			if pending != "" {
				f.replace(op.X.End(), op.X.End(), pending)
			}
			pending = ""
			continue
		}
		switch {
		case k.untyped(op.X):
			opening, end = f.number(op.X), op.X.End()
			if strings.ContainsAny(opening, " -") {
				opening = "(" + opening + ")"
			}
		case needsParens(op.X) && (i == 0 || !k.wrong(chain[i-1])):
			opening, pending = "("+opening, ")"
		}
		call := pending + "." + f.misuse(op.Op)
		pending = ""
		if !is[*ast.ParenExpr](op.Y) {
			call, pending = call+"(", ")"
		}
		f.replace(op.X.End(), op.Y.Pos(), call)
	}
	if opening != "" {
		f.replace(start, end, opening)
	}
	if pending != "" {
		// Rewrite the last token, since an enclosing fix may insert after it.
		from, text := lastToken(chain[len(chain)-1].Y)
		f.replace(from, f.at.Node().End(), text+pending)
	}
}

// lastToken returns the end of an operand that is not a constant without a type.
func lastToken(e ast.Expr) (token.Pos, string) {
	switch e := e.(type) {
	case *ast.Ident:
		return e.Pos(), e.Name
	case *ast.SelectorExpr:
		return lastToken(e.Sel)
	case *ast.UnaryExpr:
		return lastToken(e.X)
	case *ast.StarExpr:
		return lastToken(e.X)
	case *ast.IndexExpr:
		return e.Rbrack, "]"
	}
	return e.End() - 1, ")"
}

// fixConstant writes out the value, because a constant cannot call Mul or Div.
func (k *numChecker) fixConstant(f *fix) {
	e := f.at.Node().(ast.Expr)
	value := k.intended(f, e)
	var text string
	if value%fixed.One == 0 {
		text = fmt.Sprintf("%d * %s", value.Int(), f.fixed("One"))
	} else {
		text = fmt.Sprintf("%s(%d) /* %v */", f.fixed("Num"), int64(value), value)
	}
	f.problem += " in a var, or write " + text
	f.title = "Write " + text
	f.replace(e.Pos(), e.End(), text)
}

// intended returns the value of a constant with Mul and Div for its wrong operators.
func (k *numChecker) intended(f *fix, e ast.Expr) fixed.Num {
	op, ok := ast.Unparen(e).(*ast.BinaryExpr)
	if !ok || k.count(e) || !isProduct(op) && op.Op != token.ADD && op.Op != token.SUB {
		steps, _ := constant.Int64Val(constant.ToInt(k.Types[e].Value))
		return fixed.Num(steps)
	}
	x, y := k.intended(f, op.X), k.intended(f, op.Y)
	if isProduct(op) && !k.wrong(op) {
		if op.Op == token.MUL {
			return x.MulDiv(y, fixed.Epsilon)
		}
		return x.MulDiv(fixed.Epsilon, y)
	}
	if k.untyped(op.X) {
		x = fixed.Int(int(x))
	}
	if k.untyped(op.Y) {
		y = fixed.Int(int(y))
	}
	switch {
	case op.Op == token.ADD:
		return x + y
	case op.Op == token.SUB:
		return x - y
	case f.misuse(op.Op) == "Mul":
		return x.Mul(y)
	}
	return x.Div(y)
}

func (k *numChecker) fixOpAssign(f *fix) {
	stmt := f.at.Node().(*ast.AssignStmt)
	target, value := stmt.Lhs[0], stmt.Rhs[0]
	call, closing := "."+f.misuse(stmt.Tok), ""
	if !is[*ast.ParenExpr](value) {
		call, closing = call+"(", ")"
	}
	kind, _ := f.at.ParentEdge()
	inList := kind == edge.BlockStmt_List || kind == edge.CaseClause_Body || kind == edge.CommClause_Body
	switch {
	case k.repeatable(target):
		receiver := f.text(target)
		if needsParens(target) {
			receiver = "(" + receiver + ")"
		}
		f.replace(stmt.TokPos, value.Pos(), "= "+receiver+call)
	case k.Types[target].Addressable() && inList:
		p := unusedName("p", stmt)
		f.replace(stmt.Pos(), stmt.Pos(), "{\n"+p+" := &")
		f.replace(target.End(), value.Pos(), "\n*"+p+" = "+p+call)
		closing += "\n}"
	default:
		return // no rewrite would evaluate the target only once
	}
	if closing != "" {
		f.replace(value.End(), value.End(), closing)
	}
}

// repeatable reports whether evaluating e twice is the same as once.
func (s *source) repeatable(e ast.Expr) bool {
	for n := range ast.Preorder(e) {
		if call, ok := n.(*ast.CallExpr); ok && !s.conversion(call) && !matches("len cap min max", s.builtin(call)) {
			return false
		}
	}
	return true
}

func unusedName(name string, in ast.Node) string {
	for slices.ContainsFunc(slices.Collect(ast.Preorder(in)), func(n ast.Node) bool {
		id, ok := n.(*ast.Ident)
		return ok && id.Name == name
	}) {
		name += "p"
	}
	return name
}
