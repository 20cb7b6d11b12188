//go:build !js

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/format"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/packages"
)

// edit replaces the bytes from Start up to End in a finding's file.
type edit struct {
	Start int    `json:"start"`
	End   int    `json:"end"`
	Text  string `json:"text"`
}

// editsOf returns the suggested fix, unless it is for a generated file or for
// one of another module.
func editsOf(pkg *packages.Package, d analysis.Diagnostic) (edits []edit) {
	generated := func(f *ast.File) bool { return f.FileStart <= d.Pos && d.Pos < f.FileEnd && ast.IsGenerated(f) }
	if len(d.SuggestedFixes) == 0 || slices.ContainsFunc(pkg.Syntax, generated) || pkg.Module != nil && !pkg.Module.Main {
		return nil
	}
	file := pkg.Fset.File(d.Pos)
	for _, e := range d.SuggestedFixes[0].TextEdits {
		edits = append(edits, edit{file.Offset(e.Pos), file.Offset(e.End), string(e.NewText)})
	}
	return edits
}

// fix applies the suggested fixes and returns the findings that remain. It
// changes no file unless the result compiles.
func (c *vetCommand) fix(ctx context.Context, found []finding, log io.Writer) ([]finding, error) {
	edits := map[string][]edit{}
	for _, f := range found {
		if len(f.Edits) > 0 {
			edits[f.File] = append(edits[f.File], f.Edits...)
		}
	}
	if len(edits) == 0 {
		return found, nil
	}
	mended := map[string][]byte{}
	for file := range edits {
		text, err := os.ReadFile(file)
		if err == nil {
			mended[file], err = applyEdits(text, edits[file])
		}
		if err != nil {
			return nil, fmt.Errorf("no file was changed: fix %s: %w", nearby(file), err)
		}
	}
	left, err := c.check(ctx, mended)
	if err != nil {
		return nil, fmt.Errorf("no file was changed, because after the fixes %w", err)
	}
	for _, file := range slices.Sorted(maps.Keys(mended)) {
		if err := rewriteSource(file, mended[file]); err != nil {
			return nil, err
		}
		fmt.Fprintln(log, "fixed", nearby(file))
	}
	return left, nil
}

func applyEdits(text []byte, edits []edit) ([]byte, error) {
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
	var out []byte
	done := 0
	for _, e := range slices.Compact(edits) { // several fixes may add the same import
		if e.Start < done || e.End > len(text) {
			return nil, errors.New("its fixes overlap, or it was edited meanwhile")
		}
		out = append(append(out, text[done:e.Start]...), e.Text...)
		done = e.End
	}
	return format.Source(append(out, text[done:]...))
}

// rewriteSource replaces a file's content in one step, so that a full disk cannot truncate it.
func rewriteSource(path string, text []byte) error {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(path), ".instep-*")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	_, err = temp.Write(text)
	if err := errors.Join(err, temp.Chmod(info.Mode()), temp.Close()); err != nil {
		return err
	}
	return os.Rename(temp.Name(), path)
}
