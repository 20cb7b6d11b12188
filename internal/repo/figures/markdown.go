package main

import (
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
)

// row is the cells of one line of a table. It may stop short of the last columns.
type row []string

// table is a heading row and the rows below it.
type table []row

func (t table) markdown() string {
	var text strings.Builder
	for i, cells := range t {
		for _, cell := range cells {
			text.WriteString(strings.TrimSuffix("| "+cell, " ") + " ")
		}
		text.WriteString(strings.Repeat("| ", len(t[0])-len(cells)) + "|\n")
		if i == 0 {
			text.WriteString(strings.Repeat("|---", len(cells)) + "|\n")
		}
	}
	return text.String()
}

// block is generated text, which stands in the page between two comments.
type block struct{ name, text string }

const blockEnd = "<!-- end -->"

func (b block) start() string { return "<!-- figures: " + b.name + " -->\n" }

// rewrite replaces these blocks in a file, or changes nothing if one has no place there.
func rewrite(path string, blocks []block) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	text := string(data)
	for _, b := range blocks {
		before, rest, _ := strings.Cut(text, b.start())
		old, after, found := strings.Cut(rest, blockEnd)
		if !found || strings.Contains(old, "<!--") {
			return fmt.Errorf("%s has no place for %q; add the lines\n%s%s", path, b.name, b.start(), blockEnd)
		}
		text = before + b.start() + "\n" + b.text + "\n" + blockEnd + after
	}
	return os.WriteFile(path, []byte(text), 0o644)
}

// number gives three significant digits at most, but every digit of a whole part.
func number(x float64) string {
	if x >= 999.5 && !math.IsInf(x, 0) {
		digits := strconv.FormatFloat(x, 'f', 0, 64)
		for i := len(digits) - 3; i > 0; i -= 3 {
			digits = digits[:i] + "," + digits[i:]
		}
		return digits
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', 3, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

func percent(x float64) string { return fmt.Sprintf("%.2f%%", x) }

// duration formats nanoseconds.
func duration(ns float64) string {
	for _, unit := range []string{" ns", " µs", " ms"} {
		if ns < 999.5 {
			return number(ns) + unit
		}
		ns /= 1000
	}
	return number(ns) + " s"
}

// in returns a format for numbers of a unit.
func in(unit string) func(float64) string {
	return func(x float64) string { return number(x) + " " + unit }
}
