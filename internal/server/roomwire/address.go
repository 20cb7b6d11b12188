package roomwire

import (
	"strings"
	"unicode"
)

// TrimAddress removes what pasting leaves around a URL: spaces, line ends, a byte order
// mark, and the invisible marks that chats put around links.
func TrimAddress(pasted string) string {
	return strings.TrimFunc(pasted, func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune("\ufeff\u200b\u200e\u200f\u202a\u202b\u202c\u2066\u2067\u2068\u2069", r)
	})
}
