package fixed

import "strconv"

// String returns the shortest decimal text that parses back to x.
func (x Num) String() string { return string(x.appendShortest(make([]byte, 0, 24))) }

func (x Num) appendShortest(b []byte) []byte {
	if x < 0 {
		b = append(b, '-')
	}
	m := magnitude(x)
	b = strconv.AppendUint(b, m>>fracBits, 10)
	rest := m & uint64(fracMask)
	if rest == 0 {
		return b
	}
	// Digits are written until what is left, either way, is under half a step.
	b = append(b, '.')
	for step := uint64(10); ; step *= 10 {
		digit := byte('0' + rest*10>>fracBits)
		rest = rest * 10 & uint64(fracMask)
		if 2*min(rest, uint64(One)-rest) < step {
			return append(b, digit+byte(rest>>(fracBits-1)))
		}
		b = append(b, digit)
	}
}
