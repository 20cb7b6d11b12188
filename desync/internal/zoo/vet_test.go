//go:build !js

package zoo_test

import (
	"go/ast"
	"go/token"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/checker"
	"golang.org/x/tools/go/packages"

	"github.com/instep-netcode/instep/desync/vet"
	"github.com/instep-netcode/instep/internal/testkit/testenv"
)

func TestAnalyzerFlagsTheBugsThatShowInTheSource(t *testing.T) {
	testenv.Slow(t)
	pkgs, err := packages.Load(&packages.Config{Mode: packages.LoadAllSyntax | packages.NeedModule}, "./testdata/games")
	require.NoError(t, err)
	graph, err := checker.Analyze([]*analysis.Analyzer{vet.Analyzer}, pkgs, nil)
	require.NoError(t, err)
	require.NoError(t, graph.Roots[0].Err)

	// Every bug that the analyzer can see lies in a method of its own game, so a
	// diagnostic anywhere else, in a twin above all, fails the comparison.
	got, want := map[string][]string{}, map[string][]string{}
	for _, d := range graph.Roots[0].Diagnostics {
		if owner := receiverAt(pkgs[0], d.Pos); !slices.Contains(got[owner], d.Category) {
			got[owner] = append(got[owner], d.Category)
		}
	}
	for _, e := range slices.Concat(zoo(), deepZoo()) {
		if e.vet != nil {
			want[e.bug.name] = e.vet
		}
	}
	assert.Equal(t, want, got)
}

// receiverAt names the type in whose method pos lies, or else its file.
func receiverAt(pkg *packages.Package, pos token.Pos) string {
	for _, file := range pkg.Syntax {
		for _, decl := range file.Decls {
			if f, ok := decl.(*ast.FuncDecl); ok && f.Recv != nil && f.Pos() <= pos && pos < f.End() {
				receiver := pkg.TypesInfo.TypeOf(f.Recv.List[0].Type).String()
				return receiver[strings.LastIndex(receiver, ".")+1:]
			}
		}
	}
	return filepath.Base(pkg.Fset.Position(pos).Filename)
}
