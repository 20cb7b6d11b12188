package directory

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// alphabet has no vowel, so that a code spells no word. It leaves out what is taken
// for something else when seen (0 and O, 1 and I, 2 and Z, 5 and S, 8 and B), and keeps
// one of the letters that are when heard (C of B, D, G, P, T and V; M of N; K of J).
const alphabet = "CFHKLMQRWXY34679"

// The lengths of codes, without their dashes.
const (
	// ShortCode is for a room that is created, which checks that its code is free.
	ShortCode = 6
	// LongCode is for a quick match. It is too long to be in use by chance, so
	// matching need not wait for a check.
	LongCode = 12
)

// Code names one of a game's rooms. It is in capitals, with a dash after every three.
type Code string

// OfMatch reports whether quick match made the code.
func (c Code) OfMatch() bool { return len(c) > LongCode }

// NewCode returns a random code.
func NewCode(length int) Code {
	symbols := make([]byte, length)
	_, _ = rand.Read(symbols) // it never fails
	for i, b := range symbols {
		symbols[i] = alphabet[int(b)%len(alphabet)]
	}
	return grouped(symbols)
}

// ParseCode reads a code as a person types or pastes it. Letter case, width, spaces,
// dashes and other punctuation do not matter. The error is for that person to read.
func ParseCode(typed string) (Code, error) {
	var symbols []byte
	for _, r := range strings.ToUpper(norm.NFKC.String(typed)) {
		switch {
		case strings.ContainsRune(alphabet, r):
			symbols = append(symbols, byte(r))
		case !separates(r):
			return "", fmt.Errorf("%.40q is not a room's code: no code has %q in it, only %s", typed, r, alphabet)
		}
	}
	if len(symbols) != ShortCode && len(symbols) != LongCode {
		return "", fmt.Errorf("%.40q is not a room's code: it has %d letters and digits, and a code has %d", typed, len(symbols), ShortCode)
	}
	return grouped(symbols), nil
}

// separates reports whether r may stand in or around a code and mean nothing. The
// three that are named are the minus sign, a Japanese keyboard's dash, and the quote
// that marks code in a chat.
func separates(r rune) bool {
	return unicode.IsSpace(r) || unicode.In(r, unicode.P, unicode.Cf) || strings.ContainsRune("−ー`", r)
}

func grouped(symbols []byte) Code {
	var groups []string
	for group := range slices.Chunk(symbols, 3) {
		groups = append(groups, string(group))
	}
	return Code(strings.Join(groups, "-"))
}
