//go:build !js

package vet_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/analysistest"
	"golang.org/x/tools/go/packages"

	"github.com/instep-netcode/instep/desync/vet"
	"github.com/instep-netcode/instep/internal/testkit/testenv"
)

// TestFindings loads the packages under testdata once, which is most of its cost.
// Their "want" comments and golden files are the expectations.
func TestFindings(t *testing.T) {
	testenv.Slow(t)
	module, err := filepath.Abs("../..")
	require.NoError(t, err)
	dirs, err := filepath.Glob(filepath.Join(module, "desync/vet/testdata/*"))
	require.NoError(t, err)
	results := analysistest.RunWithSuggestedFixes(t, module, vet.Analyzer, dirs...)
	byName := map[string]*analysistest.Result{}
	for _, r := range results {
		byName[r.Action.Package.Name] = r
	}
	require.Len(t, byName, 17)

	t.Run("have their categories", func(t *testing.T) {
		for start, want := range map[string]string{
			"range over the map": "maporder", "maps.Keys": "maporder", "float arithmetic": "float", "math.Sin computes": "float",
			"b.V * dt": "fma", "math.Sin is": "inexact", "int32(x)": "convert", "Step has": "receiver",
			"time.Now": "clock", "rand.N": "random", "a goroutine": "goroutine", "select": "goroutine",
			"write to package": "global", "fmt.Println": "io", "Num * Num": "nummul", "bare": "barenum", "//instep:allow": "allow",
		} {
			var got []string
			for _, r := range results {
				for _, d := range r.Diagnostics {
					if strings.HasPrefix(d.Message, start) {
						got = append(got, d.Category)
					}
				}
			}
			assert.Equal(t, []string{want}, slices.Compact(got), start)
		}
	})

	nums := byName["nums"].Action.Package
	t.Run("have fixes that compile alone", func(t *testing.T) {
		for _, d := range byName["nums"].Diagnostics {
			at := nums.Fset.Position(d.Pos)
			require.Len(t, d.SuggestedFixes, 1, at)
			assert.NoError(t, compile(t, nums, func(file string) []byte {
				if file != at.Filename {
					return read(t, file)
				}
				return edited(read(t, file), nums.Fset, d.SuggestedFixes[0].TextEdits)
			}), at)
		}
	})
	t.Run("have fixes that compile together", func(t *testing.T) {
		assert.NoError(t, compile(t, nums, func(file string) []byte { return read(t, file+".golden") }))
	})
}

func read(t *testing.T, file string) []byte {
	t.Helper()
	text, err := os.ReadFile(file)
	require.NoError(t, err)
	return text
}

func edited(text []byte, fset *token.FileSet, edits []analysis.TextEdit) []byte {
	edits = slices.Clone(edits)
	slices.SortStableFunc(edits, func(a, b analysis.TextEdit) int { return int(a.Pos - b.Pos) })
	for _, e := range slices.Backward(edits) {
		text = slices.Replace(text, fset.Position(e.Pos).Offset, fset.Position(e.End).Offset, e.NewText...)
	}
	return text
}

// compile checks the types of pkg with other contents for its files.
func compile(t *testing.T, pkg *packages.Package, content func(file string) []byte) error {
	t.Helper()
	fset := token.NewFileSet()
	var files []*ast.File
	for _, name := range pkg.GoFiles {
		file, err := parser.ParseFile(fset, name, content(name), parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		files = append(files, file)
	}
	_, err := (&types.Config{Importer: importsOf{pkg}}).Check(pkg.PkgPath, fset, files, nil)
	return err
}

type importsOf struct{ *packages.Package }

func (p importsOf) Import(path string) (*types.Package, error) { return p.Imports[path].Types, nil }
