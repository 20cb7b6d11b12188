package directory

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// invisible holds the marks that text picks up on its way through chats and editors:
// the soft hyphen, spaces of no width, and marks of direction. The joiners that some
// scripts and emoji are spelled with are not among them.
var invisible = &unicode.RangeTable{R16: []unicode.Range16{
	{Lo: 0x00ad, Hi: 0x00ad, Stride: 1},
	{Lo: 0x200b, Hi: 0x200b, Stride: 1},
	{Lo: 0x200e, Hi: 0x200f, Stride: 1},
	{Lo: 0x202a, Hi: 0x202e, Stride: 1},
	{Lo: 0x2060, Hi: 0x2060, Stride: 1},
	{Lo: 0x2066, Hi: 0x2069, Stride: 1},
	{Lo: 0xfeff, Hi: 0xfeff, Stride: 1},
}}

// Tidy returns the one spelling of all texts that look like this one: in Unicode's
// composed form, with single plain spaces between words and no invisible marks.
func Tidy(text string) string {
	visible := strings.Map(func(r rune) rune {
		if unicode.Is(invisible, r) {
			return -1
		}
		return r
	}, text)
	words := strings.FieldsFunc(strings.TrimSpace(visible), func(r rune) bool { return unicode.Is(unicode.Z, r) })
	return norm.NFC.String(strings.Join(words, " "))
}

// RoomName returns the name of the room that an address means: tidy, and with no
// slash at either end. Letter case is kept, because programs make names that differ
// in nothing else.
func RoomName(typed string) string {
	return strings.TrimFunc(Tidy(typed), func(r rune) bool { return r == '/' || unicode.IsSpace(r) })
}

// Password returns the composed form of a password, since which form a keyboard
// gives is not the typist's choice.
func Password(typed string) string { return norm.NFC.String(typed) }

// fold is Tidy for text whose letter case does not matter.
func fold(text string) string { return Tidy(cases.Fold().String(text)) }

// Tags returns a set of tags in the form in which they are compared: tidy, in lower
// case, sorted, and with none empty or twice.
func Tags(typed []string) []string {
	var tags []string
	for _, tag := range typed {
		if tag := fold(tag); tag != "" {
			tags = append(tags, tag)
		}
	}
	slices.Sort(tags)
	return slices.Compact(tags)
}
