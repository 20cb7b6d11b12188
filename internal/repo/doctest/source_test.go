//go:build !js

package doctest

import (
	"fmt"
	"go/ast"
	"go/build/constraint"
	"go/parser"
	"go/token"
	"go/types"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	module = "github.com/instep-netcode/instep"
	ebiten = "github.com/hajimehoshi/ebiten/v2"
)

// implied holds the packages that a fragment may use without importing them.
var implied = []string{
	"bufio", "bytes", "cmp", "context", "errors", "flag", "fmt", "image/color", "io", "log", "log/slog", "maps", "math",
	"math/rand/v2", "net/http", "os", "slices", "strings", "sync", "syscall/js", "testing", "time", "unicode", "unicode/utf8",
	module, module + "/authority", module + "/browser", module + "/desync", module + "/fixed", module + "/hitbox", module + "/physics",
	module + "/lockstep", module + "/pace", module + "/replay", module + "/replay/replaytest", module + "/rollback",
	module + "/state", module + "/transport", module + "/transport/conntest", module + "/transport/netsim",
	module + "/transport/rtc", module + "/transport/signal",
	module + "/sequencer/report", module + "/sequencer/service",
	module + "/broadcast", module + "/lobby", module + "/sequencer",
}

var (
	packageClause = regexp.MustCompile(`(?m)^package \w+`)
	declaration   = regexp.MustCompile(`^(func|type|import|const) `)
	elidedBody    = regexp.MustCompile(`\{ (\.\.\.|…) \}`)
	bareReturn    = regexp.MustCompile(`(?m)^\s*return$`)
)

// source is a block or a file of testdata, as Go.
type source struct {
	*ast.File
	whole bool // it is a file of the manual, and gets no allowances
}

func parseBlock(files *token.FileSet, pagePath string, b block) (source, error) {
	whole := packageClause.MatchString(b.code)
	text := fmt.Sprintf("//line %s:%d\n%s", pagePath, b.line, b.code)
	if !whole {
		text = complete(pagePath, b)
	}
	file, err := parser.ParseFile(files, "", text, parser.ParseComments)
	for _, spec := range file.Imports {
		if spec.Name == nil && spec.Path.Value == strconv.Quote(ebiten) {
			spec.Name = &ast.Ident{NamePos: spec.Pos(), Name: "ebiten"} // or the checker, which lacks it, would call it v2
		}
	}
	return source{file, whole}, err
}

// complete makes a file of a fragment: its declarations, then a function with
// its statements. Errors keep their lines in the page.
func complete(pagePath string, b block) string {
	code := elidedBody.ReplaceAllString(b.code, "{ panic(0) }")
	if value, err := parser.ParseExpr(code); err == nil {
		if _, ok := value.(*ast.CompositeLit); ok {
			code = "_ = " + code
		}
	}
	var declarations, statements, open string
	hasFunctions := strings.Contains("\n"+code, "\nfunc ")
	for i, line := range strings.SplitAfter(code, "\n") {
		marked := fmt.Sprintf("//line %s:%d\n%s", pagePath, b.line+i, line)
		shared := hasFunctions && strings.HasPrefix(line, "var ")
		if open == "" && !shared && !declaration.MatchString(line) {
			statements += marked
			continue
		}
		open += marked
		if _, err := parser.ParseFile(token.NewFileSet(), "", "package p\n"+open, 0); err == nil {
			declarations, open = declarations+open, ""
		}
	}
	result := "error"
	if bareReturn.MatchString(statements) {
		result = ""
	}
	return fmt.Sprintf("package main\n%s%s\nfunc _() %s {\n%s\npanic(0) }", declarations, open, result, statements)
}

// addImports imports the implied packages that the source uses.
func (s source) addImports() {
	used := map[string]bool{}
	for _, name := range s.Unresolved {
		used[name.Name] = true
	}
	imports := &ast.GenDecl{Tok: token.IMPORT}
	for _, p := range implied {
		if used[path.Base(strings.TrimSuffix(p, "/v2"))] && !s.imports(p) {
			spec := &ast.ImportSpec{Path: &ast.BasicLit{ValuePos: s.Package, Kind: token.STRING, Value: strconv.Quote(p)}}
			imports.Specs, s.Imports = append(imports.Specs, spec), append(s.Imports, spec)
		}
	}
	s.Decls = slices.Insert(s.Decls, 0, ast.Decl(imports))
}

func (s source) imports(p string) bool {
	return slices.ContainsFunc(s.Imports, func(spec *ast.ImportSpec) bool { return spec.Path.Value == strconv.Quote(p) })
}

// platforms returns the values of GOOS for which the source is meant.
func (s source) platforms() []string {
	for _, group := range s.Comments {
		for _, comment := range group.List {
			if expr, err := constraint.Parse(comment.Text); err == nil {
				return slices.DeleteFunc([]string{native, web}, func(goos string) bool {
					return !expr.Eval(func(tag string) bool { return tag == goos || tag == "wasm" && goos == web })
				})
			}
		}
	}
	if s.imports("syscall/js") || s.imports(module+"/browser") {
		return []string{web}
	}
	return []string{native, web}
}

// yield removes the declarations of names that are taken, and takes the others.
// Each declaration in testdata names one thing.
func (s source) yield(taken map[string]bool) {
	s.Decls = slices.DeleteFunc(s.Decls, func(d ast.Decl) bool {
		return slices.ContainsFunc(names(d), func(name string) bool { return taken[name] })
	})
	s.take(taken)
}

func (s source) take(taken map[string]bool) {
	for _, d := range s.Decls {
		for _, name := range names(d) {
			taken[name] = true
		}
	}
}

func names(d ast.Decl) (list []string) {
	switch d := d.(type) {
	case *ast.FuncDecl:
		if d.Recv != nil {
			return []string{strings.TrimPrefix(types.ExprString(d.Recv.List[0].Type), "*") + "." + d.Name.Name}
		}
		return []string{d.Name.Name}
	case *ast.GenDecl:
		for _, spec := range d.Specs {
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				list = append(list, spec.Name.Name)
			case *ast.ValueSpec:
				for _, name := range spec.Names {
					list = append(list, name.Name)
				}
			}
		}
	}
	return list
}
