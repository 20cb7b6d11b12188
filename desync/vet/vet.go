// Package vet finds, without running a game, code that would make its peers
// disagree. It is the analyzer behind "instep vet", for use in other drivers.
//
// In all code that a Step method, the Step given to instep.Adopt or an input's
// Predict method can reach, in any package, it reports these categories:
//
//	maporder   the order of a map
//	float      float arithmetic
//	clock      the wall clock and timers
//	random     random numbers that are not seeded by the match
//	goroutine  goroutines, select and channels
//	global     writes to package variables
//	io         files, the network, logs and facts about the machine
//	receiver   a Step method with a value receiver
//
// A game opts into floats with the tag instep:"float", or by being adopted. Then
// these take the place of float, the first with a suggested fix:
//
//	fma        a product that some CPUs fuse with a sum
//	inexact    a function of package math that is not exact
//	convert    a conversion to an integer that may be out of range
//
// Everywhere, it reports these, the first two with a suggested fix:
//
//	nummul     * or / between two fixed.Num values
//	barenum    a bare number other than 0 used as a fixed.Num
//	allow      an //instep:allow comment that gives no reason
//
// The comment "//instep:allow reason" silences the line that it ends, the line
// below if it stands alone, or the function whose doc comment it is in. The
// Analyzer's flag "off" takes a list of categories to leave out.
package vet

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/inspector"
)

// Analyzer reports code that can desync a game. Each diagnostic has one of the
// categories that the package comment lists.
var Analyzer = &analysis.Analyzer{
	Name:     "instep",
	Doc:      "report code that can desync an Instep game, and misuse of fixed.Num",
	URL:      "https://pkg.go.dev/github.com/instep-netcode/instep/desync/vet",
	Requires: []*analysis.Analyzer{reachAnalyzer},
	Run:      report,
}

// reachAnalyzer is the part that must run on dependencies too.
var reachAnalyzer = &analysis.Analyzer{
	Name:       "instepreach",
	Doc:        "find the hazards that a Step method can reach",
	FactTypes:  []analysis.Fact{new(graphFact)},
	ResultType: reflect.TypeFor[[]analysis.Diagnostic](),
	Run:        reach,
}

const (
	instepPath = "github.com/instep-netcode/instep"
	fixedPath  = instepPath + "/fixed"
	statePath  = instepPath + "/state"
)

func reach(pass *analysis.Pass) (any, error) {
	var found []analysis.Diagnostic
	if path := pass.Pkg.Path(); standard(path) || within(path, instepPath+"/transport") {
		return found, nil // judged by name, in known.go
	}
	src, g := newSource(pass), importGraph(pass)
	writes := findWrites(src, g)
	if !opaque(pass.Pkg) {
		build(src, g, writes)
		found = search(src, g)
	}
	pass.ExportPackageFact(g.export())
	return found, nil
}

func report(pass *analysis.Pass) (any, error) {
	src := newSource(pass)
	found := slices.Concat(pass.ResultOf[reachAnalyzer].([]analysis.Diagnostic), src.badAllows, checkNums(src))
	slices.SortStableFunc(found, func(a, b analysis.Diagnostic) int { return cmp.Compare(a.Pos, b.Pos) })
	for _, d := range found {
		if !slices.Contains(off, category(d.Category)) {
			pass.Report(d)
		}
	}
	return nil, nil
}

// source is the package under analysis.
type source struct {
	*analysis.Pass
	*types.Info
	root      inspector.Cursor
	allows    map[line]bool
	badAllows []analysis.Diagnostic
}

type line struct {
	file   *token.File
	number int
}

func newSource(pass *analysis.Pass) *source {
	src := &source{Pass: pass, Info: pass.TypesInfo, root: inspector.New(pass.Files).Root(), allows: map[line]bool{}}
	for file := range src.root.Children() {
		src.readAllows(file.Node().(*ast.File))
	}
	return src
}

func (s *source) line(pos token.Pos) line {
	file := s.Fset.File(pos)
	return line{file, file.PositionFor(pos, false).Line}
}
