//go:build !js

package doctest

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/instep-netcode/instep/internal/testkit/testenv"
)

const native, web = runtime.GOOS, "js"

var (
	unused      = regexp.MustCompile(`(declared|imported( as \w+)?) and not used`)
	looksLikeGo = regexp.MustCompile(`(?m)^(package \w+$|func [\w(]|type \w+ struct)| := `)
)

// unit is a package to check: some of a page's code, for one platform.
type unit struct {
	page    string
	goos    string
	sources []source
}

// check returns the faults in the code of the pages, by page.
func check(t *testing.T, pages []page) map[string][]string {
	files, faults := token.NewFileSet(), map[string][]string{}
	var units []unit
	for _, p := range pages {
		more, err := p.units(files)
		if err != nil {
			faults[p.path] = []string{err.Error()}
		}
		units = append(units, more...)
	}
	libraries := map[string]library{native: load(t, files, native, units), web: load(t, files, web, units)}
	for _, u := range units {
		for _, fault := range u.check(files, libraries[u.goos]) {
			if !slices.Contains(faults[u.page], fault) {
				faults[u.page] = append(faults[u.page], fault)
			}
		}
	}
	return faults
}

// units returns the page's files alone, and then with its fragments and their
// context. A page is checked for the browser only if some of it is for that alone.
func (p page) units(files *token.FileSet) ([]unit, error) {
	var all []source
	platforms := []string{native}
	for _, b := range p.blocks {
		if b.language != "go" {
			if b.language == "golang" || b.language == "" && looksLikeGo.MatchString(b.code) {
				return nil, fmt.Errorf("%s:%d: mark this block as go, or as text", p.path, b.line)
			}
			continue
		}
		s, err := parseBlock(files, p.path, b)
		if err != nil {
			return nil, fmt.Errorf("neither a file nor a fragment: %w", err)
		}
		if !s.whole && strings.Contains(b.code, `"`+ebiten) {
			return nil, fmt.Errorf("%s:%d: only a whole file may import Ebitengine, as nothing would check a fragment", p.path, b.line)
		}
		if !s.whole {
			s.addImports()
		}
		if len(s.platforms()) == 0 {
			return nil, fmt.Errorf("%s:%d: this block is for no platform that is checked", p.path, b.line)
		}
		if !slices.Contains(s.platforms(), native) {
			platforms = []string{native, web}
		}
		all = append(all, s)
	}

	var units []unit
	for _, goos := range platforms {
		sources := slices.DeleteFunc(slices.Clone(all), func(s source) bool { return !slices.Contains(s.platforms(), goos) })
		whole := slices.DeleteFunc(slices.Clone(sources), func(s source) bool { return !s.whole })
		units = append(units, unit{p.path, goos, whole})
		if len(whole) < len(sources) {
			context, err := p.context(files, sources)
			if err != nil {
				return nil, err
			}
			units = append(units, unit{p.path, goos, append(sources, context...)})
		}
	}
	return units, nil
}

// context returns what testdata declares for the page, less what sources do.
func (p page) context(files *token.FileSet, sources []source) ([]source, error) {
	taken := map[string]bool{}
	for _, s := range sources {
		s.take(taken)
	}
	var context []source
	for _, name := range []string{strings.TrimSuffix(p.path, ".md"), "common"} {
		file, err := parser.ParseFile(files, "testdata/"+name+".go", nil, 0)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		s := source{File: file}
		s.addImports()
		s.yield(taken)
		context = append(context, s)
	}
	return context, nil
}

func (u unit) check(files *token.FileSet, imports library) (faults []string) {
	var syntax []*ast.File
	strict := true
	for _, s := range u.sources {
		s.Name.Name = "main"
		syntax, strict = append(syntax, s.File), strict && s.whole
	}
	config := types.Config{Importer: imports, Error: func(err error) {
		if strings.Contains(err.Error(), "could not import "+ebiten) {
			return // the checker then lets every use of it pass
		}
		if strict || !unused.MatchString(err.Error()) {
			faults = append(faults, err.Error())
		}
	}}
	_, _ = config.Check("main", files, syntax, nil) // Error has had them all
	return faults
}

func TestCodeCompiles(t *testing.T) {
	testenv.Slow(t)
	for page, faults := range check(t, manual(t)) {
		t.Errorf("mend %s, or declare what it assumes in testdata/%s.go:\n%s",
			page, strings.TrimSuffix(page, ".md"), strings.Join(faults, "\n"))
	}
}

func TestFaultsAreFound(t *testing.T) {
	testenv.Slow(t)
	cases := map[string]struct{ text, want string }{
		"field":    {"```go\nx := 1\n_ = instep.Match{Plyers: x}\n```", "field:3: unknown field Plyers"},
		"body":     {"```go\nfunc f() int { ... }\nvar s string = f()\n```", "body:3: cannot use f()"},
		"unknown":  {"```go\nlaunch()\n```", "unknown:2: undefined: launch"},
		"prose":    {"```go\ncall it twice\n```", "neither a file nor a fragment: prose:2"},
		"unmarked": {"```\nx := 1\n```", "unmarked:2: mark this block"},
		"unused":   {"```go\npackage main\nimport \"os\"\n```\n```go\nx := 1\n```", `unused:3: "os" imported and not used`},
		"leaning":  {"```go\npackage main\nvar w World\n```\n```go\nx := 1\n```", "leaning:3: undefined: World"},
		"internal": {"```go\npackage main\nimport _ \"" + module + "/internal/link/wire\"\n```", "open to users"},
		"browser":  {"```go\njs.Global().Fly()\n```", "Fly undefined"},
		"engine":   {"```go\npackage main\nimport e \"" + ebiten + "\"\nvar a, b = e.KeyA, c\n```", "engine:4: undefined: c"},
		"part":     {"```go\nimport \"" + ebiten + "\"\n```", "only a whole file"},
		"nowhere":  {"```go\n//go:build ignore\n\npackage main\n```", "no platform"},
	}
	var pages []page
	for name, c := range cases {
		pages = append(pages, parsePage(name, c.text))
	}
	faults := check(t, pages)
	for name, c := range cases {
		if assert.Len(t, faults[name], 1, name) {
			assert.Contains(t, faults[name][0], c.want)
		}
	}
}
