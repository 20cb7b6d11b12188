package state

import (
	"iter"
	"strconv"
	"strings"
)

// Describer is a whole state that marshals itself, and can say what its bytes
// mean. The differences of a [Value] of it then name fields, not a byte's offset.
type Describer interface {
	// DescribeBinary yields the path and the value of each field in data, or
	// nothing if it cannot. The data may come from another peer.
	DescribeBinary(data []byte) iter.Seq2[string, string]
}

// diffOpaque compares the bytes of two whole values that marshal themselves.
func (s *Schema) diffOpaque(a, b []byte) []Difference {
	if s.describer != nil {
		if found := diffDescribed(s.describer, a, b); found != nil {
			return found
		}
	}
	at := firstMismatch(a, b)
	var d differences
	d.add(path("byte "+strconv.Itoa(at)), bytesFrom(a, at), bytesFrom(b, at))
	if len(a) != len(b) {
		d.add(nil, lengthText(len(a)), lengthText(len(b)))
	}
	return d.found
}

func firstMismatch(a, b []byte) (at int) {
	for at < min(len(a), len(b)) && a[at] == b[at] {
		at++
	}
	return at
}

func bytesFrom(data []byte, at int) string {
	const shown = 8
	switch {
	case at == len(data):
		return missing
	case at+shown < len(data):
		return blobText(kindMarshaled, data[at:at+shown]) + "..."
	}
	return blobText(kindMarshaled, data[at:])
}

func diffDescribed(describer Describer, a, b []byte) []Difference {
	pathsA, inA := described(describer, a)
	pathsB, inB := described(describer, b)
	if pathsA == nil || pathsB == nil {
		return nil
	}
	var d differences
	for _, at := range pathsA {
		if other, there := inB[at]; !there {
			d.add(path(safeText(at)), safeText(inA[at]), missing)
		} else if other != inA[at] {
			d.add(path(safeText(at)), safeText(inA[at]), safeText(other))
		}
	}
	for _, at := range pathsB {
		if _, there := inA[at]; !there {
			d.add(path(safeText(at)), missing, safeText(inB[at]))
		}
	}
	return d.found
}

// described returns nothing if the describer panics: the bytes of a peer that
// has desynced must not bring this one down, and the offset can still be named.
func described(describer Describer, data []byte) (paths []string, values map[string]string) {
	defer func() {
		if recover() != nil {
			paths = nil
		}
	}()
	values = map[string]string{}
	for at, value := range describer.DescribeBinary(data) {
		paths, values[at] = append(paths, at), value
	}
	return paths, values
}

// safeText quotes a game's text if a terminal might act on it.
func safeText(text string) string {
	if strings.ToValidUTF8(text, "") != text || strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) }) {
		text = strconv.Quote(text)
	}
	return shorten(text)
}
