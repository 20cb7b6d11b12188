package vet

import (
	"go/token"
	"maps"
	"slices"

	"golang.org/x/tools/go/analysis"
)

// A key names a node of the graph, in the same way in every package. A node is
// one of three things:
//
//   - Code: a function or a function literal. It links to every function that it
//     mentions, called or not, so a callback is charged to the code that passes
//     it and not to all callers of the helper that takes it.
//   - A slot: a variable, field, parameter or result that can hold a function or
//     an interface. It links to whatever is stored in it. Code links to the
//     fields and package variables that it mentions.
//   - A type that was put in an interface. One of its methods is reached once
//     the type is, and some reached code invokes a method of that name.
type key string

// A part is what one package adds to a node. Fields are exported for gob.
type part struct {
	Key     key
	Package string // none for a node that is the same wherever it is made
	Name    string // in a call chain; none to be left out
	Member  bool   // an exported method or field, which code can use without importing its package
	Startup bool   // the initializer of a package variable
	Links   []link
	Hazards []hazard
	Invokes []invoke
	Methods []method
	Effect  effect
	Holds   contents // of the types that are registered for an interface
}

// A site is a place in the source.
type site struct {
	File string
	Line int
	pos  token.Pos // meaningful only in the part's own package
}

type link struct {
	At site
	To key
}

// A hazard is something that Step must not do.
type hazard struct {
	At       site
	Category category
	What     string
	Advice   string // none for that of the category
	Edits    []edit // that mend it
	Variable string // the package variable that it writes to, if any
	Unless   key    // harmless if this node is reached too
}

// An invoke is a call through an interface or a type parameter.
type invoke struct {
	At     site
	Method string
	Needs  []string // all methods of the interface
	On     string   // the package variable that holds the receiver, if one does
}

type method struct {
	Name   string
	Code   key
	Writes bool // to its receiver
}

// graph holds the nodes of a package and of what it imports.
type graph struct {
	path    string
	nodes   map[key][]*part
	settled map[string]bool // hazards that some package has reported
}

// graphFact hands a graph to importers. Drivers need only deliver the facts of
// direct imports, so it repeats the parts of other packages that it depends on.
type graphFact struct {
	Parts   []*part
	Settled []string
}

func (*graphFact) AFact() {}

func importGraph(pass *analysis.Pass) *graph {
	g := &graph{path: pass.Pkg.Path(), nodes: map[key][]*part{}, settled: map[string]bool{}}
	for _, pkg := range pass.Pkg.Imports() {
		var fact graphFact
		if !pass.ImportPackageFact(pkg, &fact) {
			continue
		}
		for _, p := range fact.Parts {
			if g.find(p.Key, p.Package) == nil {
				g.nodes[p.Key] = append(g.nodes[p.Key], p)
			}
		}
		for _, id := range fact.Settled {
			g.settled[id] = true
		}
	}
	return g
}

func (g *graph) find(k key, pkg string) *part {
	for _, p := range g.nodes[k] {
		if p.Package == pkg {
			return p
		}
	}
	return nil
}

// own returns this package's part of a node, which it adds if need be.
func (g *graph) own(k key) *part {
	p := g.find(k, g.path)
	if p == nil {
		p = &part{Key: k, Package: g.path}
		g.nodes[k] = append(g.nodes[k], p)
	}
	return p
}

func (g *graph) local(p *part) bool { return p.Package == g.path }

// export returns the package's own nodes, the steps, the members, and all that those lead to.
func (g *graph) export() *graphFact {
	fact := &graphFact{Settled: slices.Sorted(maps.Keys(g.settled))}
	kept := map[key]bool{}
	var keep func(key)
	keep = func(k key) {
		if kept[k] {
			return
		}
		kept[k] = true
		for _, p := range g.nodes[k] {
			fact.Parts = append(fact.Parts, p)
			for _, l := range p.Links {
				keep(l.To)
			}
			for _, m := range p.Methods {
				keep(m.Code)
			}
		}
	}
	for _, k := range slices.Sorted(maps.Keys(g.nodes)) {
		if isRoot(k) || slices.ContainsFunc(g.nodes[k], func(p *part) bool { return g.local(p) || p.Member }) {
			keep(k)
		}
	}
	return fact
}
