package fixed

import (
	"fmt"
	"math/big"
	"strconv"
	"strings"
)

// String returns the shortest decimal text that parses back to x.
func (x Num) String() string { return string(x.appendShortest(make([]byte, 0, 24))) }

// AppendText implements [encoding.TextAppender] with the text of String.
func (x Num) AppendText(b []byte) ([]byte, error) { return x.appendShortest(b), nil }

// MarshalText implements [encoding.TextMarshaler] with the text of String.
func (x Num) MarshalText() ([]byte, error) { return x.AppendText(nil) }

// MarshalJSON writes x as a JSON number with the text of String.
func (x Num) MarshalJSON() ([]byte, error) { return x.AppendText(nil) }

// Format implements [fmt.Formatter]. The verbs %v, %s and %g print the text of
// String, and %q quotes it; %f, %e and %g with a precision round the exact value
// as they do a float's. The integer verbs and %#v print the count of steps.
func (x Num) Format(f fmt.State, verb rune) {
	_, precise := f.Precision()
	switch {
	case strings.ContainsRune("bdoOxX", verb), verb == 'v' && f.Flag('#'):
		fmt.Fprintf(f, fmt.FormatString(f, verb), int64(x))
	case verb == 's', verb == 'q':
		fmt.Fprintf(f, fmt.FormatString(f, verb), x.String())
	case strings.ContainsRune("vgG", verb) && !precise:
		x.pad(f, verb != 'v' && f.Flag('+')) // %+v asks for field names, not signs
	case strings.ContainsRune("veEfFgG", verb):
		exact := new(big.Float).SetInt64(int64(x))
		exact.SetMantExp(exact, -fracBits).Format(f, verb)
	default:
		fmt.Fprintf(f, "%%!%c(fixed.Num=%s)", verb, x.String())
	}
}

// pad writes the text of String with the sign and width that f asks for.
func (x Num) pad(f fmt.State, plus bool) {
	digits, negative := strings.CutPrefix(x.String(), "-")
	sign := ""
	switch {
	case negative:
		sign = "-"
	case plus:
		sign = "+"
	case f.Flag(' '):
		sign = " "
	}
	width, _ := f.Width()
	switch {
	case f.Flag('-'):
		width = -width
	case f.Flag('0'):
		sign += strings.Repeat("0", max(width-len(sign)-len(digits), 0))
	}
	fmt.Fprintf(f, "%*s", width, sign+digits)
}

// tuple returns the text of a vector.
func tuple(first Num, rest ...Num) string {
	b := first.appendShortest(append(make([]byte, 0, 96), '('))
	for _, x := range rest {
		b = x.appendShortest(append(b, ", "...))
	}
	return string(append(b, ')'))
}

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
