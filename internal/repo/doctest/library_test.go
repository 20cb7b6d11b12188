//go:build !js

package doctest

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/packages"
)

// library holds packages by the paths that import them.
type library map[string]*types.Package

func (l library) Import(path string) (*types.Package, error) {
	if l[path] == nil {
		return nil, errors.New("no such package is open to users")
	}
	return l[path], nil
}

// load returns what the units for a platform import. It reads declarations from
// source, which is many times faster than compiling for a second platform.
func load(t *testing.T, files *token.FileSet, goos string, units []unit) library {
	var paths []string
	for _, u := range units {
		for _, s := range u.sources {
			for _, spec := range s.Imports {
				path, err := strconv.Unquote(spec.Path.Value)
				require.NoError(t, err)
				if u.goos == goos && !strings.Contains(path, "/internal/") && !strings.HasPrefix(path, ebiten) {
					paths = append(paths, path)
				}
			}
		}
	}
	if len(paths) == 0 {
		return nil
	}
	config := &packages.Config{
		Mode: packages.NeedName | packages.NeedFiles | packages.NeedImports | packages.NeedDeps,
		Env:  append(os.Environ(), "CGO_ENABLED=0"),
	}
	if goos == web {
		config.Env = append(config.Env, "GOOS=js", "GOARCH=wasm")
	}
	slices.Sort(paths)
	roots, err := packages.Load(config, slices.Compact(paths)...)
	require.NoError(t, err)

	for p := range packages.Postorder(roots) {
		require.Empty(t, p.Errors, p.PkgPath)
		p.Types, err = declarations(files, p)
		require.NoError(t, err)
	}
	l := library{}
	for _, p := range roots {
		l[p.PkgPath] = p.Types
	}
	return l
}

// declarations returns the types of a package whose imports have theirs.
func declarations(files *token.FileSet, p *packages.Package) (*types.Package, error) {
	if p.PkgPath == "unsafe" {
		return types.Unsafe, nil
	}
	imports := library{}
	for path, imported := range p.Imports {
		imports[path] = imported.Types
	}
	var syntax []*ast.File
	for _, name := range p.GoFiles {
		file, err := parser.ParseFile(files, name, nil, parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		syntax = append(syntax, file)
	}
	config := types.Config{Importer: imports, IgnoreFuncBodies: true}
	return config.Check(p.PkgPath, files, syntax, nil)
}
