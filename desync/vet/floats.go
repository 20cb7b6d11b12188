package vet

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"math"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
)

// Go rounds + - * / as IEEE 754 does, on every CPU, with one exception. It may
// fuse a product with a sum and round only once, also across statements and
// inlined calls. Only an explicit conversion forbids that.

const floatArithmetic = "float arithmetic differs between CPUs"

// addArithmetic records the hazards of the operation at c, whose result has type t.
func (b *builder) addArithmetic(fn function, c inspector.Cursor, op token.Token, pos token.Pos, t types.Type) {
	if !isArithmetic(op) {
		return
	}
	in, ok := b.withFloats(fn, t)
	if !ok {
		return
	}
	b.hazard(in, pos, hazard{Category: float, What: floatArithmetic})
	x, y, divides, isProduct := factors(c.Node())
	switch {
	case !isProduct:
	case isBasic(t, types.IsComplex):
		b.hazard(in, pos, hazard{
			Category: inexact, What: "a complex product or quotient is fused on some CPUs",
			Advice: "compute the real and imaginary parts as floats",
		})
	case b.mayFuse(x, y, divides) && !b.neverAdded(c, 0):
		b.hazard(in, pos, b.fusedProduct(c, x, y, t))
	}
}

func isArithmetic(op token.Token) bool {
	switch op {
	case token.ADD, token.SUB, token.MUL, token.QUO, token.INC, token.DEC,
		token.ADD_ASSIGN, token.SUB_ASSIGN, token.MUL_ASSIGN, token.QUO_ASSIGN:
		return true
	}
	return false
}

// withFloats returns the part that holds the hazards of computing in type t, if
// that is a float, or is a type parameter and so may be one.
func (b *builder) withFloats(fn function, t types.Type) (*part, bool) {
	if isFloat(t) {
		return fn.part, true
	}
	param, ok := types.Unalias(t).(*types.TypeParam)
	if !ok {
		return nil, false
	}
	asFloat := b.own(floatParamKey(fn.decl, param))
	asFloat.Name = b.own(fn.decl).Name
	return asFloat, true
}

// factors returns the operands of x * y, x / y, x *= y or x /= y.
func factors(n ast.Node) (x, y ast.Expr, divides, ok bool) {
	switch n := n.(type) {
	case *ast.BinaryExpr:
		return n.X, n.Y, n.Op == token.QUO, n.Op == token.MUL || n.Op == token.QUO
	case *ast.AssignStmt:
		return n.Lhs[0], n.Rhs[0], n.Tok == token.QUO_ASSIGN, n.Tok == token.MUL_ASSIGN || n.Tok == token.QUO_ASSIGN
	}
	return nil, nil, false, false
}

// mayFuse reports whether fusing could change a result. Doubling is exact. Halving
// is not, once a value has decayed to the smallest floats, and the compiler
// turns a division by a power of two into a product.
func (b *builder) mayFuse(x, y ast.Expr, divides bool) bool {
	exponent, isPower := b.powerOfTwo(y)
	if divides {
		return isPower && exponent >= 0
	}
	if !isPower {
		exponent, isPower = b.powerOfTwo(x)
	}
	return !isPower || exponent <= 0
}

// powerOfTwo returns n if e is the constant 2^n or its negative.
func (b *builder) powerOfTwo(e ast.Expr) (n int, ok bool) {
	value, isConstant := b.constantFloat(e)
	fraction, exponent := math.Frexp(math.Abs(value))
	return exponent - 1, isConstant && fraction == 0.5
}

func (s *source) constantFloat(e ast.Expr) (float64, bool) {
	value := s.Types[e].Value
	if value == nil || constant.ToFloat(value).Kind() != constant.Float {
		return 0, false
	}
	x, _ := constant.Float64Val(constant.ToFloat(value))
	return x, true
}

// neverAdded reports whether the value at c plainly goes into no sum as it is.
// It looks through a few local variables, and depth counts those.
func (b *builder) neverAdded(c inspector.Cursor, depth int) bool {
	if !is[ast.Expr](c.Node()) {
		return false
	}
	switch user := c.Parent().Node().(type) {
	case *ast.ParenExpr:
		return b.neverAdded(c.Parent(), depth)
	case *ast.UnaryExpr:
		return user.Op != token.AND && b.neverAdded(c.Parent(), depth)
	case *ast.BinaryExpr:
		return user.Op != token.ADD && user.Op != token.SUB
	case *ast.CallExpr:
		if b.conversion(user) {
			t := b.TypeOf(user)
			return isBasic(t, types.IsNumeric) || is[*types.TypeParam](t)
		}
		name := b.builtin(user) + fullName(b.callee(user))
		return matches("min max math.*", name) && name != "math.Dim"
	case *ast.AssignStmt:
		if _, _, _, isProduct := factors(user); isProduct {
			return true
		}
		kind, i := c.ParentEdge()
		return user.Tok == token.DEFINE && kind == edge.AssignStmt_Rhs && depth < 3 && b.usesNeverAdded(c, user.Lhs[i], depth+1)
	}
	return false
}

// usesNeverAdded is neverAdded for every use of the variable that name declares near c.
func (b *builder) usesNeverAdded(c inspector.Cursor, name ast.Expr, depth int) bool {
	v := b.Defs[name.(*ast.Ident)]
	for block := range c.Enclosing((*ast.BlockStmt)(nil)) {
		for use := range block.Preorder((*ast.Ident)(nil)) {
			if b.Uses[use.Node().(*ast.Ident)] == v && !b.neverAdded(use, depth) {
				return false
			}
		}
		return v != nil
	}
	return false
}

// fusedProduct returns the hazard of the product at c, with a fix where its type can be spelled.
func (b *builder) fusedProduct(c inspector.Cursor, x, y ast.Expr, t types.Type) hazard {
	f := &fix{source: b.source, at: c}
	name, spelled := f.typeName(t)
	const problem = " may be fused with a sum, which rounds differently on some CPUs"
	h := hazard{Category: fused}
	switch n := c.Node().(type) {
	case *ast.BinaryExpr:
		h.What = types.ExprString(n) + problem
		h.Advice = fmt.Sprintf("write %s(%s)", name, types.ExprString(n))
		if is[*ast.ParenExpr](c.Parent().Node()) {
			f.replace(c.Parent().Node().Pos(), c.Parent().Node().Pos()+1, name+"(")
		} else {
			f.replace(n.Pos(), n.Pos(), name+"(")
			f.replace(n.End(), n.End(), ")")
		}
	case *ast.AssignStmt:
		operator := n.Tok.String()[:1]
		h.What = fmt.Sprint(types.ExprString(x), " ", n.Tok, " ", types.ExprString(y), problem)
		h.Advice = fmt.Sprintf("write %s = %s(%[1]s %[3]s ...)", types.ExprString(x), name, operator)
		opening, closing := "", ")"
		if is[*ast.BinaryExpr](y) {
			opening, closing = "(", "))"
		}
		spelled = spelled && b.repeatable(x)
		f.replace(n.TokPos, y.Pos(), fmt.Sprintf("= %s(%s %s %s", name, f.text(x), operator, opening))
		f.replace(y.End(), y.End(), closing)
	}
	if spelled {
		h.Edits = b.edits(f.edits...)
	}
	return h
}

// typeName returns how to write a type here, and whether that is possible without a new import.
func (f *fix) typeName(t types.Type) (name string, spelled bool) {
	spelled = true
	name = types.TypeString(t, func(pkg *types.Package) string {
		if pkg == f.Pkg {
			return ""
		}
		for file := range f.at.Enclosing((*ast.File)(nil)) {
			for _, spec := range file.Node().(*ast.File).Imports {
				if imported := f.PkgNameOf(spec); imported != nil && imported.Imported() == pkg && token.IsIdentifier(imported.Name()) && imported.Name() != "_" {
					return imported.Name()
				}
			}
		}
		spelled = false
		return pkg.Name()
	})
	named, isNamed := t.(interface{ Obj() *types.TypeName })
	return name, spelled && (!isNamed || named.Obj().Pkg() == f.Pkg || named.Obj().Exported())
}

// addFloatToInteger records the hazards of a conversion to an integer type.
func (b *builder) addFloatToInteger(fn function, call *ast.CallExpr) {
	in, ok := b.withFloats(fn, b.TypeOf(call.Args[0]))
	if !ok {
		return
	}
	b.hazard(in, call.Pos(), hazard{Category: float, What: floatArithmetic})
	if !integerRange(b.TypeOf(call)).holds(b.rangeOf(call.Args[0])) {
		b.hazard(in, call.Pos(), hazard{Category: convert, What: types.ExprString(call) + " differs between CPUs if the float is out of range or NaN"})
	}
}
