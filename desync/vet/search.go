package vet

import (
	"cmp"
	"fmt"
	"go/token"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/analysis"
)

// A visit is a part that a Step reaches, and the way there.
type visit struct {
	*part
	from *visit
	by   site // in from
}

// searcher finds what the steps reach, breadth first, so that chains are short.
type searcher struct {
	*source
	*graph
	*diagnostics
	kind    gameKind
	saving  map[key]bool // what Save and Load of adopted games reach
	reached map[key]bool
	inStep  map[key]bool // reached other than through an initializer
	startup []*visit     // initializers, which wait until inStep is complete
	visits  []*visit
	types   []*visit
	invokes []*visit

	// What invokes turn out to do. Imported parts are shared, and must not change.
	calls  map[*part][]link
	writes map[*part][]hazard
}

// diagnostics is what the searches for all kinds of game have found.
type diagnostics struct {
	said  map[finding]int // an index of found
	found []analysis.Diagnostic
}

type finding struct {
	line
	category
	what string
}

// search reports each hazard that a Step reaches: in place if it is in this
// package, or else where the chain that leads to it leaves this package.
func search(src *source, g *graph) []analysis.Diagnostic {
	all := &diagnostics{said: map[finding]int{}}
	saving := searchFrom(src, g, savingKey, nil).reached
	var adopted map[key]bool
	for _, kind := range gameKinds {
		s := searchFrom(src, g, key(kind), adopted)
		s.diagnostics, s.kind, s.saving = all, kind, saving
		s.reportAll()
		if kind == adoptedGames {
			adopted = s.inStep
		}
	}
	return all.found
}

// searchFrom finds what a root reaches. It leaves out the steps that an adopted
// game calls, since those are a part of that game and none of their own.
func searchFrom(src *source, g *graph, root key, adopted map[key]bool) *searcher {
	s := &searcher{source: src, graph: g, reached: map[key]bool{root: true}, calls: map[*part][]link{}, writes: map[*part][]hazard{}}
	for _, p := range g.nodes[root] {
		steps := *p
		steps.Links = slices.DeleteFunc(slices.Clone(p.Links), func(l link) bool { return adopted[l.To] })
		s.visits = append(s.visits, &visit{part: &steps})
	}
	s.expandFrom(0)
	s.inStep = maps.Clone(s.reached)
	done := len(s.visits)
	s.visits = append(s.visits, s.startup...)
	s.expandFrom(done)
	return s
}

func (s *searcher) reportAll() {
	for _, v := range s.visits {
		if !s.local(v.part) {
			continue
		}
		for _, h := range s.hazards(v) {
			s.report(h.At.pos, v, h)
		}
		for _, l := range s.links(v.part) {
			s.reportBeyond(v, l)
		}
	}
	s.reportJoined()
}

func (s *searcher) enter(from *visit, l link) {
	if !s.reached[l.To] {
		s.reached[l.To] = true
		for _, p := range s.nodes[l.To] {
			v := (&visit{p, from, l.At})
			if p.Startup && s.inStep == nil {
				s.startup = append(s.startup, v)
			} else {
				s.visits = append(s.visits, v)
			}
		}
	}
}

func (s *searcher) expandFrom(i int) {
	for ; i < len(s.visits); i++ {
		s.expand(s.visits[i])
	}
}

func (s *searcher) expand(v *visit) {
	for _, l := range v.Links {
		s.enter(v, l)
	}
	if len(v.Methods) > 0 {
		s.types = append(s.types, v)
		for _, caller := range s.invokes {
			s.dispatch(caller, v)
		}
	}
	if len(v.Invokes) > 0 {
		s.invokes = append(s.invokes, v)
		for _, t := range s.types {
			s.dispatch(v, t)
		}
	}
}

// dispatch resolves the invokes of caller to the methods of type t.
func (s *searcher) dispatch(caller, t *visit) {
	index := func(name string) int {
		return slices.IndexFunc(t.Methods, func(m method) bool { return m.Name == name })
	}
	for _, in := range caller.Invokes {
		i := index(in.Method)
		if i < 0 || slices.ContainsFunc(in.Needs, func(name string) bool { return index(name) < 0 }) {
			continue
		}
		m := t.Methods[i]
		if m.Writes && in.On != "" {
			h := globalWrite(m.Name+" writes to", in.On)
			h.At = in.At
			s.writes[caller.part] = append(s.writes[caller.part], h)
		}
		if m.Code == "" {
			continue
		}
		s.enter(caller, link{in.At, m.Code})
		// If the call is elsewhere, the place to act is where the type was chosen.
		if !s.local(caller.part) && t.from != nil && s.local(t.from.part) {
			s.calls[t.from.part] = append(s.calls[t.from.part], link{t.by, m.Code})
		} else {
			s.calls[caller.part] = append(s.calls[caller.part], link{in.At, m.Code})
		}
	}
}

func (s *searcher) links(p *part) []link { return slices.Concat(p.Links, s.calls[p]) }

func (s *searcher) hazards(v *visit) []hazard {
	startup := false
	for at := v; at != nil && len(v.Hazards) > 0; at = at.from {
		startup = startup || at.Startup || !s.inStep[at.Key]
	}
	return slices.DeleteFunc(slices.Concat(v.Hazards, s.writes[v.part]), func(h hazard) bool {
		return !s.kind.minds(h, s.saving) || s.inStep[h.Unless] || startup && !hazardAtStartup(h.Category)
	})
}

// reportBeyond reports, at a link of this package, the nearest hazard of each
// category that it leads to in others. Its fix mends them all.
func (s *searcher) reportBeyond(from *visit, exit link) {
	var queue []*visit
	seen, said := map[key]bool{}, map[category]int{}
	follow := func(from *visit, l link) {
		if !seen[l.To] {
			seen[l.To] = true
			for _, p := range s.nodes[l.To] {
				if !s.local(p) {
					queue = append(queue, &visit{p, from, l.At})
				}
			}
		}
	}
	follow(from, exit)
	for i := 0; i < len(queue); i++ {
		v := queue[i]
		for _, h := range s.hazards(v) {
			if nearest, ok := said[h.Category]; ok {
				s.suggest(&s.found[nearest], h.Edits)
			} else if !isRoot(from.Key) || !s.settled[hazardID(v, h)] {
				said[h.Category] = s.report(exit.At.pos, v, h)
			}
			s.settled[hazardID(v, h)] = true
		}
		for _, l := range s.links(v.part) {
			follow(v, l)
		}
	}
}

// reportJoined reports what only arises from importing two packages together, as
// when one fills a table that the other's Step calls.
func (s *searcher) reportJoined() {
	for _, v := range s.visits {
		for _, h := range s.hazards(v) {
			if !s.settled[hazardID(v, h)] {
				if pos := s.importOf(v); !s.allowed(pos) {
					s.report(pos, v, h)
				}
				s.settled[hazardID(v, h)] = true
			}
		}
	}
}

// importOf returns the import of the last package on the way to v that has
// one, or else the package clause.
func (s *searcher) importOf(v *visit) token.Pos {
	for ; v != nil; v = v.from {
		for _, file := range s.Files {
			for _, spec := range file.Imports {
				if path, _ := strconv.Unquote(spec.Path.Value); path == v.Package {
					return spec.Pos()
				}
			}
		}
	}
	return s.Files[0].Name.Pos()
}

func hazardID(v *visit, h hazard) string { return fmt.Sprint(v.Key, h.At.Line, h.What) }

// report returns the index of the hazard's diagnostic.
func (s *searcher) report(pos token.Pos, v *visit, h hazard) int {
	s.settled[hazardID(v, h)] = true
	f := finding{s.line(pos), h.Category, h.What}
	i, said := s.said[f]
	if !said {
		i = len(s.found)
		s.said[f] = i
		s.found = append(s.found, analysis.Diagnostic{Pos: pos, Category: string(h.Category), Message: s.message(v, h)})
	}
	s.suggest(&s.found[i], h.Edits)
	return i
}

func (s *searcher) message(v *visit, h hazard) string {
	if s.kind == adoptedGames && h.Variable != "" {
		h.Advice = "have Save and Load cover it"
	}
	message := fmt.Sprintf("%s; %s (%s)", h.What, cmp.Or(h.Advice, advice[h.Category]), cmp.Or(s.chain(v, h), "Step"))
	return strings.ReplaceAll(message, " variable "+s.Pkg.Name()+".", " variable ")
}

// chain spells the way from a Step to a hazard, and its place if that is in another package.
func (s *searcher) chain(last *visit, h hazard) string {
	var names []string
	for v := last; v != nil; v = v.from {
		if v.Name != "" {
			names = append(names, strings.TrimPrefix(v.Name, s.Pkg.Name()+"."))
		}
	}
	slices.Reverse(names)
	chain := strings.Join(slices.Compact(names), " → ")
	if last.Package == "" { // a member of an opaque package: show its use
		last, h.At = last.from, last.by
	}
	if s.local(last.part) {
		return chain
	}
	return fmt.Sprintf("%s at %s/%s:%d", chain, filepath.Base(filepath.Dir(h.At.File)), filepath.Base(h.At.File), h.At.Line)
}
