package vet

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// category is the stable name of a kind of diagnostic.
type category string

const (
	mapOrder      category = "maporder"
	float         category = "float"
	fused         category = "fma"
	inexact       category = "inexact"
	convert       category = "convert"
	clock         category = "clock"
	random        category = "random"
	goroutine     category = "goroutine"
	global        category = "global"
	inOut         category = "io"
	valueReceiver category = "receiver"
	numMul        category = "nummul"
	bareNum       category = "barenum"
	badAllow      category = "allow"
)

var allCategories = categories{
	mapOrder, float, fused, inexact, convert, clock, random, goroutine, global, inOut, valueReceiver, numMul, bareNum, badAllow,
}

// advice is for the hazards that have none of their own.
var advice = map[category]string{
	mapOrder:  "use a state.Map, which keeps its order, or sort the keys first",
	float:     `use fixed.Num, or opt into floats with the tag instep:"float"`,
	inexact:   "compute it with package fixed, or from a table of constants",
	convert:   "clamp it first, as in min(max(x, -1e9), 1e9)",
	clock:     "count time with Frame.Tick and Frame.DT",
	random:    "use Frame.Rand, or a fixed.Rand in the state",
	goroutine: "do the work in order, in Step itself",
	global:    "keep it in the game's struct",
	inOut:     "do it in the game loop, and tell the loop with instep.Emit",
}

// categories is a list that a flag can set.
type categories []category

// off is the categories that the Analyzer's flag of that name has switched off.
var off categories

func init() {
	Analyzer.Flags.Var(&off, "off", "report nothing in these `categories`, separated by commas")
}

func (c categories) String() string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint([]category(c)), "[]"), " ", ", ")
}

// Set replaces the list.
func (c *categories) Set(text string) error {
	var named categories
	for name := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
		if !slices.Contains(allCategories, category(name)) {
			return fmt.Errorf("%q is no category; there are %v", name, allCategories)
		}
		named = append(named, category(name))
	}
	*c = named
	return nil
}
