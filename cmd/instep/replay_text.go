//go:build !js

package main

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

// escapeControls writes, as \u001b and the like, what a terminal would act on:
// control codes other than tabs and line feeds, and the marks that turn text
// round. Bytes that are not UTF-8 become U+FFFD.
func escapeControls(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) && r != '\t' && r != '\n' || unicode.Is(unicode.Bidi_Control, r) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

var (
	negativeNumber = regexp.MustCompile(`^-[0-9]+(\.[0-9]+)?(e[+-][0-9]+)?$`)
	formulaAtStart = regexp.MustCompile(`^ *[=+\-@\t\n']`)
	// A spreadsheet that splits at semicolons, as is usual where the decimal mark
	// is a comma, ignores our quotes and starts cells and rows in the middle of ours.
	formulaInside = regexp.MustCompile(`([;\n])([ \t"]*[=+\-@'])`)
)

// inertCell keeps a spreadsheet from running a player's text as a formula, by an
// apostrophe wherever one could start. Text that has an apostrophe there gets one
// too, so that dropping the first undoes it.
func inertCell(cell string) string {
	if negativeNumber.MatchString(cell) {
		return cell
	}
	cell = escapeControls(cell)
	cell = formulaInside.ReplaceAllString(cell, "$1'$2")
	if formulaAtStart.MatchString(cell) {
		return "'" + cell
	}
	return cell
}
