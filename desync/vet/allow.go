package vet

import (
	"go/ast"
	"go/token"
	"strings"

	"golang.org/x/tools/go/analysis"
)

// allowed reports whether a comment silences the line of pos.
func (s *source) allowed(pos token.Pos) bool { return len(s.allows) > 0 && s.allows[s.line(pos)] }

func (s *source) readAllows(file *ast.File) {
	for _, group := range file.Comments {
		for _, comment := range group.List {
			reason, ok := parseAllow(comment.Text)
			if !ok {
				continue
			}
			if reason == "" {
				s.badAllows = append(s.badAllows, analysis.Diagnostic{
					Pos: comment.Pos(), End: comment.End(), Category: string(badAllow),
					Message: "//instep:allow silences nothing without a reason; say after it why the line cannot desync",
				})
				continue
			}
			for at, last := s.allowedLines(file, group, comment); at.number <= last; at.number++ {
				s.allows[at] = true
			}
		}
	}
}

func parseAllow(comment string) (reason string, ok bool) {
	comment, _, _ = strings.Cut(strings.TrimPrefix(comment, "//"), " //")
	words := strings.Fields(comment)
	if len(words) == 0 || words[0] != "instep:allow" {
		return "", false
	}
	return strings.Join(words[1:], " "), true
}

func (s *source) allowedLines(file *ast.File, group *ast.CommentGroup, comment *ast.Comment) (first line, last int) {
	first = s.line(comment.Pos())
	for _, decl := range file.Decls {
		if fn, ok := decl.(*ast.FuncDecl); ok && fn.Doc == group {
			return first, s.line(fn.End()).number
		}
	}
	for n := range ast.Preorder(file) {
		switch n.(type) {
		case *ast.Comment, *ast.CommentGroup:
			continue
		}
		for _, pos := range []token.Pos{n.Pos(), n.End()} {
			if pos.IsValid() && pos <= comment.Pos() && s.line(pos) == first {
				return first, first.number // the comment ends a line of code
			}
		}
	}
	return first, s.line(group.End()).number + 1
}
