//go:build !js

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/format"
	"go/token"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/packages"
)

// edit replaces the bytes from Start up to End in a file.
type edit struct {
	Start int    `json:"start"`
	End   int    `json:"end"`
	Text  string `json:"text"`
	File  string `json:"file,omitempty"` // none for the finding's own
}

// editableFiles returns the names of the source files that are neither generated nor of another module.
func editableFiles(pkgs []*packages.Package) map[string]bool {
	editable := map[string]bool{}
	for pkg := range packages.Postorder(pkgs) {
		ours := pkg.Module != nil && pkg.Module.Main || pkg.Module == nil && slices.Contains(pkgs, pkg)
		for _, file := range pkg.Syntax {
			editable[pkg.Fset.File(file.Pos()).Name()] = ours && !ast.IsGenerated(file)
		}
	}
	return editable
}

// editsOf returns the part of the suggested fix that lies in editable files.
func editsOf(fset *token.FileSet, d analysis.Diagnostic, editable map[string]bool) (edits []edit) {
	if len(d.SuggestedFixes) == 0 {
		return nil
	}
	for _, e := range d.SuggestedFixes[0].TextEdits {
		file := fset.File(e.Pos)
		next := edit{Start: file.Offset(e.Pos), End: file.Offset(e.End), Text: string(e.NewText)}
		if file != fset.File(d.Pos) {
			next.File = file.Name()
		}
		if editable[file.Name()] {
			edits = append(edits, next)
		}
	}
	return edits
}

// fix applies the suggested fixes and returns the findings that remain. It
// changes no file unless the result compiles.
func (c *vetCommand) fix(ctx context.Context, found []finding, log io.Writer) ([]finding, error) {
	edits := map[string][]edit{}
	for _, f := range found {
		for _, e := range f.Edits {
			file := cmp.Or(e.File, f.File)
			edits[file] = append(edits[file], edit{Start: e.Start, End: e.End, Text: e.Text})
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
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Or(a.Start-b.Start, a.End-b.End, cmp.Compare(a.Text, b.Text)) })
	var out []byte
	done := 0
	for _, e := range slices.Compact(edits) { // several fixes may add the same import, or mend the same function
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
