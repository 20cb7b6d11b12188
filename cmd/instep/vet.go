//go:build !js

package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/checker"
	"golang.org/x/tools/go/analysis/unitchecker"
	"golang.org/x/tools/go/packages"

	"github.com/instep-netcode/instep/desync/vet"
)

type vetCommand struct {
	Packages []string `arg:"" optional:"" default:"./..." help:"Packages to check, as for go build (default: ./...)."`
	Dir      string   `short:"C" type:"existingdir" default:"." placeholder:"DIR" help:"Work in this directory."`
	Tags     string   `placeholder:"LIST" help:"Build tags, separated by commas."`
	Tests    bool     `help:"Check test files too."`
	Off      string   `placeholder:"LIST" help:"Report nothing in these categories, separated by commas."`
	Fix      bool     `help:"Apply the suggested fixes, and report what is left."`
	JSON     bool     `help:"Print the findings as a JSON array."`
}

func (*vetCommand) Help() string {
	return `In all code that a Step can reach, it reports map order, floats, clocks, global random numbers, goroutines, writes to package variables and I/O. In a game that opts into floats it reports only what differs between CPUs: products that may be fused, inexact functions of math, and conversions out of range. Everywhere, it reports Num * Num, Num / Num and bare numbers used as a fixed.Num. The comment "//instep:allow reason" silences a line.

Examples:

    instep vet ./...
    instep vet --fix ./rules
    instep vet --off convert,io ./...
    go vet -vettool=$(which instep) ./...`
}

// serveGoVet takes over the process if go vet started it as its -vettool.
func serveGoVet(args []string) {
	if calledByGoVet(args) {
		unitchecker.Main(vet.Analyzer)
	}
}

// calledByGoVet recognizes two queries, and flags followed by a file that describes a package.
func calledByGoVet(args []string) bool {
	if len(args) == 0 {
		return false
	}
	last := args[len(args)-1]
	if len(args) == 1 && (last == "-V=full" || last == "-flags") {
		return true
	}
	return filepath.Base(last) == "vet.cfg" && (len(args) == 1 || strings.HasPrefix(args[0], "-"))
}

// finding is one diagnostic, as --json prints it.
type finding struct {
	Package  string `json:"package"`
	File     string `json:"file"`
	Line     int    `json:"line"`
	Column   int    `json:"column"`
	Category string `json:"category"`
	Message  string `json:"message"`
	Edits    []edit `json:"edits,omitempty"`
}

func (c *vetCommand) Run(ctx context.Context, con *console) error {
	if err := vet.Analyzer.Flags.Set("off", c.Off); err != nil {
		return exit(statusUsage, fmt.Errorf("--off: %w", err))
	}
	found, err := c.check(ctx, nil)
	if err == nil && c.Fix {
		found, err = c.fix(ctx, found, con.Stderr)
	}
	if err != nil {
		return err
	}
	if err := c.print(con.Stdout, found); err != nil || len(found) == 0 {
		return err
	}
	if slices.ContainsFunc(found, func(f finding) bool { return len(f.Edits) > 0 }) && !c.Fix && !c.JSON {
		fmt.Fprintln(con.Stderr, `Run "instep vet --fix" to mend those that have a fix.`)
	}
	return exit(statusFound, nil)
}

func (c *vetCommand) print(w io.Writer, found []finding) error {
	if c.JSON {
		out := json.NewEncoder(w)
		out.SetIndent("", "  ")
		out.SetEscapeHTML(false)
		return out.Encode(append([]finding{}, found...))
	}
	for _, f := range found {
		if _, err := fmt.Fprintf(w, "%s:%d:%d: %s: %s\n", nearby(f.File), f.Line, f.Column, f.Category, f.Message); err != nil {
			return err
		}
	}
	return nil
}

// nearby shortens a path that starts with the working directory.
func nearby(path string) string {
	if dir, err := filepath.Abs("."); err == nil {
		return strings.TrimPrefix(path, dir+string(filepath.Separator))
	}
	return path
}

// check analyzes the packages, with the files in overlay in place of those on disk.
func (c *vetCommand) check(ctx context.Context, overlay map[string][]byte) ([]finding, error) {
	pkgs, err := c.load(ctx, overlay)
	if err != nil {
		return nil, err
	}
	graph, err := checker.Analyze([]*analysis.Analyzer{vet.Analyzer}, pkgs, nil)
	if err != nil {
		return nil, err
	}
	var found []finding
	editable := editableFiles(pkgs)
	for _, root := range graph.Roots {
		if root.Err != nil {
			return nil, fmt.Errorf("check %s: %w", root.Package, root.Err)
		}
		for _, d := range root.Diagnostics {
			at := root.Package.Fset.Position(d.Pos)
			found = append(found, finding{
				root.Package.PkgPath, at.Filename, at.Line, at.Column, d.Category, d.Message, editsOf(root.Package.Fset, d, editable),
			})
		}
	}
	order := func(a, b finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column, cmp.Compare(a.Message, b.Message))
	}
	slices.SortFunc(found, order)
	// With --tests, a package is checked both with and without its test files.
	return slices.CompactFunc(found, func(a, b finding) bool { return order(a, b) == 0 }), nil
}

const maxLoadErrors = 10

func (c *vetCommand) load(ctx context.Context, overlay map[string][]byte) ([]*packages.Package, error) {
	cfg := &packages.Config{Mode: packages.LoadAllSyntax | packages.NeedModule, Context: ctx, Dir: c.Dir, Tests: c.Tests, Overlay: overlay}
	if c.Tags != "" {
		cfg.BuildFlags = []string{"-tags=" + c.Tags}
	}
	pkgs, err := packages.Load(cfg, c.Packages...)
	if err != nil {
		return nil, fmt.Errorf("cannot list the packages; vet needs the go command and a Go module: %w", err)
	}
	if len(pkgs) == 0 {
		return nil, exit(statusUsage, fmt.Errorf("no Go packages match %s in %s", strings.Join(c.Packages, " "), c.Dir))
	}
	var problems []string
	for pkg := range packages.Postorder(pkgs) {
		for _, e := range pkg.Errors {
			if problem := nearby(strings.TrimPrefix(e.Error(), "-: ")); !slices.Contains(problems, problem) {
				problems = append(problems, problem)
			}
		}
	}
	if more := len(problems) - maxLoadErrors; more > 0 {
		problems = append(problems[:maxLoadErrors], fmt.Sprintf("and %d more", more))
	}
	if len(problems) > 0 {
		return nil, errors.New("vet needs packages that compile:\n\t" + strings.Join(problems, "\n\t"))
	}
	return pkgs, nil
}
