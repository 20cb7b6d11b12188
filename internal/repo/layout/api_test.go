//go:build !js

package layout

import (
	"flag"
	"fmt"
	"go/types"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/packages"
)

const listing = root + "/api/instep.txt"

var update = flag.Bool("update", false, "add what is new to the listing of the public API")

// Each line of the listing is a promise, so -update only ever adds lines. An
// interface is one line, as a new method would break those who implement it.
func TestThePublicAPIOnlyGrows(t *testing.T) {
	content, err := os.ReadFile(listing)
	require.NoError(t, err)
	promised := strings.FieldsFunc(string(content), func(r rune) bool { return r == '\n' || r == '\r' })

	var present []string
	for _, platform := range platforms {
		var public []string
		for _, p := range load(t, 0, platform, "./...") {
			if p.Name != "main" && !strings.Contains(p.PkgPath, "/internal/") && !strings.Contains(p.PkgPath, "/examples/") {
				public = append(public, p.PkgPath)
			}
		}
		for _, p := range load(t, packages.NeedTypes, platform, public...) {
			present = append(present, describe(p.Types)...)
		}
	}

	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(promised, present))))
	if *update {
		require.NoError(t, os.WriteFile(listing, []byte(strings.Join(all, "\n")+"\n"), 0o644))
	}
	for _, line := range all {
		assert.True(t, slices.Contains(present, line), "gone or changed, which breaks programs: %s", line)
		assert.True(t, *update || slices.Contains(promised, line), "new; to promise it, run go test ./internal/repo/layout -update: %s", line)
	}
}

// describe returns a line for each exported feature of a package.
func describe(pkg *types.Package) (lines []string) {
	text := func(t types.Type) string {
		return types.TypeString(t, func(other *types.Package) string {
			if other == pkg {
				return ""
			}
			return other.Name()
		})
	}
	add := func(format string, args ...any) {
		lines = append(lines, strings.TrimPrefix(pkg.Path(), "github.com/instep-netcode/")+": "+fmt.Sprintf(format, args...))
	}
	for _, name := range pkg.Scope().Names() {
		object := pkg.Scope().Lookup(name)
		if !object.Exported() {
			continue
		}
		switch o := object.(type) {
		case *types.Const:
			add("const %s %s = %s", name, text(o.Type()), o.Val().ExactString())
		case *types.Var:
			add("var %s %s", name, text(o.Type()))
		case *types.Func:
			add("func %s%s", name, signature(o, text))
		case *types.TypeName:
			describeType(o, text, add)
		}
	}
	return lines
}

func describeType(o *types.TypeName, text func(types.Type) string, add func(string, ...any)) {
	switch under := o.Type().Underlying().(type) {
	case *types.Interface:
		var methods []string
		for m := range under.Methods() {
			if m.Exported() {
				methods = append(methods, m.Name()+signature(m, text))
			} else {
				methods = append(methods, m.Name()+"()") // it only seals the interface, so its signature may change
			}
		}
		add("type %s interface { %s }", text(o.Type()), strings.Join(methods, "; "))
		return
	case *types.Struct:
		add("type %s struct", text(o.Type()))
		if types.Comparable(under) {
			add("type %s is comparable", o.Name())
		}
		for field := range under.Fields() {
			if field.Exported() {
				add("field %s.%s %s", o.Name(), field.Name(), text(field.Type()))
			}
		}
	default:
		add("type %s %s", text(o.Type()), text(under))
	}
	byValue := types.NewMethodSet(o.Type())
	for m := range types.NewMethodSet(types.NewPointer(o.Type())).Methods() {
		receiver := o.Name()
		if byValue.Lookup(o.Pkg(), m.Obj().Name()) == nil {
			receiver = "*" + receiver
		}
		if m.Obj().Exported() {
			add("method (%s) %s%s", receiver, m.Obj().Name(), signature(m.Obj().(*types.Func), text))
		}
	}
}

// signature leaves out the names of parameters, which are free to change.
func signature(f *types.Func, text func(types.Type) string) string {
	sig := f.Signature()
	list := func(tuple *types.Tuple) (items []string) {
		for v := range tuple.Variables() {
			items = append(items, text(v.Type()))
		}
		return items
	}
	var out string
	var generic []string
	for p := range sig.TypeParams().TypeParams() {
		generic = append(generic, text(p)+" "+text(p.Constraint()))
	}
	if generic != nil {
		out = "[" + strings.Join(generic, ", ") + "]"
	}
	params := list(sig.Params())
	last := len(params) - 1
	if sig.Variadic() {
		params[last] = "..." + strings.TrimPrefix(params[last], "[]")
	}
	out += "(" + strings.Join(params, ", ") + ")"
	if results := list(sig.Results()); results != nil {
		out += " (" + strings.Join(results, ", ") + ")"
	}
	return out
}
