package fixed

import (
	"errors"
	"fmt"
	"math/big"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"
)

// The errors of Parse, FromDecimal and unmarshalling wrap one of these.
var (
	ErrSyntax = errors.New("not a decimal number")
	ErrRange  = errors.New("out of range")
)

// maxText is the most bytes that Parse reads. An exact Num needs 44.
const maxText = 1000

// Parse returns the number nearest the decimal text s, ties away from zero. It
// takes spaces around the number, a sign, and the forms "1.5", ".5", "5." and
// "1e-3". It refuses a number beyond ±2^31, and text over 1,000 bytes.
func Parse(s string) (Num, error) {
	if len(s) > maxText {
		return 0, fmt.Errorf("fixed: %.20q... is %w: it has %d bytes, and the limit is %d", s, ErrSyntax, len(s), maxText)
	}
	digits, exponent := strings.TrimSpace(s), "0"
	if i := strings.IndexAny(digits, "eE"); i >= 0 {
		digits, exponent = digits[:i], digits[i+1:]
	}
	// The exponent is read here so that a huge one is neither work nor bad syntax.
	exp, expErr := strconv.ParseInt(strings.Replace(exponent, "\u2212", "-", 1), 10, 16)
	d, err := decimal.NewFromString(digits)
	if err != nil || expErr != nil && !onlyTooBig(exponent, expErr) {
		return 0, fmt.Errorf("fixed: %q is %w: %s", s, ErrSyntax, advice(s))
	}
	x, ok := fromDecimal(d.Shift(int32(exp)))
	if !ok {
		return 0, rangeError(strconv.Quote(s))
	}
	return x, nil
}

// onlyTooBig reports whether size is all that is wrong with an exponent.
// ParseInt stops at the overflow and does not see what follows.
func onlyTooBig(exponent string, err error) bool {
	return errors.Is(err, strconv.ErrRange) && strings.Trim(strings.TrimLeft(exponent, "+-\u2212"), "0123456789") == ""
}

// advice says what to change in text that does not parse.
func advice(s string) string {
	switch word := strings.ToLower(strings.Trim(s, " \t\r\n+-")); {
	case strings.TrimSpace(s) == "":
		return "it is empty; write 0 for zero"
	case word == "nan", word == "inf", word == "infinity":
		return "fixed point has no NaN or infinity; write a finite number"
	case strings.Contains(s, ","):
		return "it has a comma; write a point before the fraction, and no thousands separators"
	case strings.Contains(s, "%"):
		return "it has a percent sign; write 0.5 for 50%"
	}
	return "write only digits with an optional sign, point and exponent, like -1.5 or 2e-3"
}

func rangeError(what string) error {
	return fmt.Errorf("fixed: %s is %w: a number must lie between -2147483648 and 2147483648", what, ErrRange)
}

// MustParse is like [Parse] but panics on an error. It is for literals, in
// package-level variables: parsing is too slow for every tick.
func MustParse(s string) Num {
	x, err := Parse(s)
	if err != nil {
		panic(err)
	}
	return x
}

// FromDecimal returns the number nearest d, ties away from zero, or an error if
// d is out of range.
func FromDecimal(d decimal.Decimal) (Num, error) {
	x, ok := fromDecimal(d)
	if !ok {
		return 0, rangeError(fmt.Sprintf("a decimal with %d digits before the point", wholeDigits(d)))
	}
	return x, nil
}

func wholeDigits(d decimal.Decimal) int64 { return int64(d.NumDigits()) + int64(d.Exponent()) }

func fromDecimal(d decimal.Decimal) (Num, bool) {
	// Judging by size first keeps an extreme exponent from costing time or memory.
	switch digits := wholeDigits(d); {
	case d.IsZero(), digits < -11:
		return 0, true
	case digits > 11:
		return 0, false
	}
	steps := d.Mul(decimal.NewFromInt(int64(One))).Round(0).BigInt()
	if !steps.IsInt64() {
		return 0, false
	}
	return Num(steps.Int64()), true
}

// Decimal returns the exact value of x, which has up to 32 decimal places.
func (x Num) Decimal() decimal.Decimal {
	n := new(big.Int).Exp(big.NewInt(5), big.NewInt(fracBits), nil) // 2^-32 is 5^32 · 10^-32
	return decimal.NewFromBigInt(n.Mul(n, big.NewInt(int64(x))), -fracBits)
}

// UnmarshalText implements [encoding.TextUnmarshaler] with [Parse]. An error
// leaves x as it was.
func (x *Num) UnmarshalText(text []byte) error {
	parsed, err := Parse(string(text))
	if err == nil {
		*x = parsed
	}
	return err
}

// UnmarshalJSON reads a JSON number, or a string that holds one, with [Parse]:
// no float comes in between. A null leaves x as it was.
func (x *Num) UnmarshalJSON(data []byte) error {
	text := string(data)
	if text == "null" {
		return nil
	}
	if strings.HasPrefix(text, `"`) {
		if unquoted, err := strconv.Unquote(text); err == nil {
			text = unquoted
		}
	}
	return x.UnmarshalText([]byte(text))
}

// Scan implements [fmt.Scanner]: it reads one word with [Parse].
func (x *Num) Scan(s fmt.ScanState, _ rune) error {
	word, err := s.Token(true, nil)
	if err != nil {
		return err
	}
	return x.UnmarshalText(word)
}
