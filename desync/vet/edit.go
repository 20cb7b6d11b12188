package vet

import (
	"go/token"
	"slices"

	"golang.org/x/tools/go/analysis"
)

// An edit is a part of a hazard's fix, in a form that means the same in every
// package. Fields are exported for gob.
type edit struct {
	File       string
	Size       int // of the file
	Start, End int
	Text       string
}

func (s *source) edits(all ...analysis.TextEdit) (edits []edit) {
	for _, e := range all {
		file := s.Fset.File(e.Pos)
		edits = append(edits, edit{file.Name(), file.Size(), file.Offset(e.Pos), file.Offset(e.End), string(e.NewText)})
	}
	return edits
}

// suggest adds edits to a diagnostic's fix. It leaves out those in files that
// the driver has not parsed, as go vet has not those of other packages.
func (s *source) suggest(d *analysis.Diagnostic, edits []edit) {
	for _, e := range edits {
		file := s.parsed(e.File, e.Size)
		if file == nil {
			continue
		}
		if d.SuggestedFixes == nil {
			d.SuggestedFixes = []analysis.SuggestedFix{{Message: "Mend it"}}
		}
		fix, next := &d.SuggestedFixes[0], analysis.TextEdit{Pos: file.Pos(e.Start), End: file.Pos(e.End), NewText: []byte(e.Text)}
		same := func(old analysis.TextEdit) bool {
			return old.Pos == next.Pos && old.End == next.End && string(old.NewText) == e.Text
		}
		if !slices.ContainsFunc(fix.TextEdits, same) {
			fix.TextEdits = append(fix.TextEdits, next)
		}
	}
}

func (s *source) parsed(name string, size int) *token.File {
	for file := range s.Fset.Iterate {
		if file.Name() == name && file.Size() == size {
			return file
		}
	}
	return nil
}
