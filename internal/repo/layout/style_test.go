//go:build !js

package layout

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// hidesStatement reports whether an if header holds a statement whose result its condition does not test.
func hidesStatement(header *ast.IfStmt) bool {
	if header.Init == nil {
		return false
	}
	assignment, ok := header.Init.(*ast.AssignStmt)
	if !ok || assignment.Tok != token.DEFINE && assignment.Tok != token.ASSIGN {
		return true
	}
	for node := range ast.Preorder(header.Cond) {
		tested, ok := node.(ast.Expr)
		if ok && slices.ContainsFunc(assignment.Lhs, func(set ast.Expr) bool { return types.ExprString(set) == types.ExprString(tested) }) {
			return false
		}
	}
	return true
}

// hidingLines returns the lines of a file on which an if header hides a statement.
func hidingLines(t *testing.T, path string, source any) (lines []int) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, path, source, parser.SkipObjectResolution)
	require.NoError(t, err)
	for node := range ast.Preorder(file) {
		if header, ok := node.(*ast.IfStmt); ok && hidesStatement(header) {
			lines = append(lines, files.Position(header.Pos()).Line)
		}
	}
	return lines
}

func TestAnIfHeaderSetsOnlyWhatItTests(t *testing.T) {
	const sample = `package p
func f() {
	if err := g(); err != nil {}
	if m.changed = false; twin {}
	if n++; n > 3 {}
	if g(); done {}
}`
	require.Equal(t, []int{4, 5, 6}, hidingLines(t, "sample.go", sample))

	require.NoError(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == "testdata":
			return filepath.SkipDir
		case strings.HasSuffix(path, ".go"):
			assert.Empty(t, hidingLines(t, path, nil), "give the statement a line of its own: %s", path)
		}
		return nil
	}))
}
