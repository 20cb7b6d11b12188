package desync

import (
	"fmt"
	"reflect"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/state"
)

// How much a message shows. The saved replay has the rest.
const (
	shownFields = 10
	shownLines  = 30
	shownLeaves = 12
	shownText   = 80
)

var headlines = map[fault]string{
	misuse:       "the test cannot go on",
	crashed:      "the game panics",
	violated:     "the invariant does not hold",
	unrepeatable: "two runs of the same match differ",
	keptInput:    "the state changes after Step has returned",
	guessCrashed: "the game panics on a guess",
	rolledBack:   "a rollback changes the result",
	reloaded:     "decoding the state into a new world changes the result",
	networked:    "real sessions on a faulty network fail",
}

// sides names the two values of each difference.
var sides = map[fault]string{
	misuse:       "before vs after",
	unrepeatable: "first run vs second",
	keptInput:    "after Step vs once the frame is overwritten",
	rolledBack:   "straight run vs after the rollback",
	reloaded:     "straight run vs decoded",
	networked:    "one side vs the other",
}

// describe explains a failure of s, a match that had fullTicks when it was found.
func (t *tester[I]) describe(s *script[I], f *failure, fullTicks int, recurred bool) string {
	var b strings.Builder
	fmt.Fprintf(&b, "desync: %s %s\n", headlines[f.fault], s.origin.when(f.tick))
	if f.model != "" {
		fmt.Fprintf(&b, "    under %s, where delays move the inputs below to later ticks\n", f.model)
	}
	if f.err != nil {
		fmt.Fprintf(&b, "    %v\n", f.err)
	}
	if f.crash != nil {
		fmt.Fprintf(&b, "    panic: %v\n", f.crash.value)
		writeLines(&b, f.crash.stack(), shownLines)
	}
	if diffs := append(t.fields(f), f.others...); len(diffs) > 0 {
		writeDifferences(&b, sides[f.fault], diffs)
	} else if f.got != nil {
		b.WriteString("    the states are too large to have been kept, so the fields are not known\n")
	}
	if f.fault == misuse {
		return b.String()
	}
	if cause := t.cause(s, f); cause != "" {
		fmt.Fprintf(&b, "likely cause: %s\n", cause)
	}
	if s.ticks() == 0 {
		return b.String()
	}
	switch {
	case !recurred:
		fmt.Fprintf(&b, "the match, not shrunk because it did not fail again (seed %d):\n", s.match.Seed)
	case s.ticks() < fullTicks:
		fmt.Fprintf(&b, "the match, shrunk from %d ticks to %d (seed %d):\n", fullTicks, s.ticks(), s.match.Seed)
	default:
		fmt.Fprintf(&b, "the match (seed %d):\n", s.match.Seed)
	}
	writeLines(&b, bothEnds(t.story(s, f), shownLines), shownLines)
	return b.String()
}

func (o origin) when(tick int) string {
	if tick == start && o.state == nil {
		return "before tick 0, in what newWorld returns"
	}
	return fmt.Sprint("at tick ", o.tick+instep.Tick(tick))
}

// fields returns where the two states of a failure differ.
func (t *tester[I]) fields(f *failure) []state.Difference {
	diffs, _ := t.saved.Schema().Diff(f.want, f.got) // a state that was not kept gives none
	return diffs
}

func writeDifferences(b *strings.Builder, sides string, diffs []state.Difference) {
	fmt.Fprintf(b, "what differs (%s):\n", sides)
	lines := make([]string, len(diffs))
	for i, diff := range diffs {
		lines[i] = diff.String()
	}
	writeLines(b, lines, shownFields)
}

func writeLines(b *strings.Builder, lines []string, most int) {
	for _, line := range abridge(lines, most) {
		fmt.Fprintf(b, "    %s\n", line)
	}
}

func abridge(texts []string, most int) []string {
	if len(texts) <= most {
		return texts
	}
	return append(texts[:most:most], fmt.Sprintf("and %d more", len(texts)-most))
}

// bothEnds leaves out the middle of a story that is too long, since the bug shows at its end.
func bothEnds(lines []string, most int) []string {
	if len(lines) <= most {
		return lines
	}
	head, tail := most/2, most-most/2-1
	gap := fmt.Sprintf("... %d more lines ...", len(lines)-head-tail)
	return slices.Concat(lines[:head], []string{gap}, lines[len(lines)-tail:])
}

// story tells the match, with one line for ticks that are alike.
func (t *tester[I]) story(s *script[I], f *failure) (lines []string) {
	texts := make([]string, s.ticks())
	for tick := range texts {
		texts[tick] = t.tickText(s, tick, f.fault)
	}
	for from, to := 0, 0; from < len(texts); from = to + 1 {
		for to = from; to+1 < len(texts) && texts[to+1] == texts[from]; {
			to++
		}
		lines = append(lines, tickRange(s.origin.tick+instep.Tick(from), s.origin.tick+instep.Tick(to))+": "+texts[from])
	}
	return lines
}

func tickRange(first, last instep.Tick) string {
	if first == last {
		return fmt.Sprint("tick ", first)
	}
	return fmt.Sprintf("ticks %d-%d", first, last)
}

func (t *tester[I]) tickText(s *script[I], tick int, kind fault) string {
	var parts []string
	switch d := s.detours[tick]; {
	case kind == reloaded && d.Reload:
		parts = append(parts, "decoded into a new world")
	case (kind == rolledBack || kind == guessCrashed) && d.Ahead > 0:
		guess := t.rowText(row(s.guesses, s.width(), tick))
		if d.Ahead > 1 {
			guess += fmt.Sprintf(" for %d ticks", d.Ahead)
		}
		parts = append(parts, "guessed "+guess+", rolled back")
	}
	for p, seat := range row(s.seats, s.width(), tick) {
		if seat == instep.Leaving || seat == instep.Joining && s.origin.tick+instep.Tick(tick) > 0 {
			parts = append(parts, fmt.Sprintf("player %d is %v", p, seat))
		}
	}
	return strings.Join(append(parts, t.rowText(row(s.inputs, s.width(), tick))), "; ")
}

func (t *tester[I]) rowText(inputs []I) string {
	var parts []string
	for p := range inputs {
		if !t.isZero(&inputs[p]) {
			parts = append(parts, fmt.Sprintf("player %d {%s}", p, t.inputText(&inputs[p])))
		}
	}
	if parts == nil {
		return "no input"
	}
	return strings.Join(parts, ", ")
}

// inputText lists the parts of an input that the zero input does not have.
func (t *tester[I]) inputText(input *I) string {
	leaves := func(input *I) (texts []string) {
		all, _ := t.input.Schema().Leaves(t.input.Append(nil, input)) // the encoding is good
		for path, text := range all {
			if len(text) > shownText {
				text = fmt.Sprintf("%.*s...", shownText, text)
			}
			texts = append(texts, strings.TrimPrefix(path+": "+text, ": "))
		}
		return texts
	}
	zero := leaves(new(I))
	set := slices.DeleteFunc(leaves(input), func(leaf string) bool { return slices.Contains(zero, leaf) })
	return strings.Join(abridge(set, shownLeaves), ", ")
}

func effectText(effect instep.AnyEffect) string {
	return fmt.Sprintf("%#v", reflect.ValueOf(effect).FieldByName("Value").Interface())
}

// command returns the shell command that runs this test alone.
func command(tb testing.TB, args string) string {
	pkg := "."
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasSuffix(info.Path, ".test") && !strings.HasPrefix(info.Path, "command-line-arguments") {
		pkg = strings.TrimSuffix(info.Path, ".test")
	}
	levels := strings.Split(tb.Name(), "/")
	for i, name := range levels {
		levels[i] = "^" + regexp.QuoteMeta(name) + "$"
	}
	return fmt.Sprintf("go test %s -run '%s'%s", pkg, strings.ReplaceAll(strings.Join(levels, "/"), "'", `'\''`), args)
}

var unsafeInFileName = regexp.MustCompile(`[^\pL\pN_]+`)

// fileName turns the name of a test or type into one that every system allows.
func fileName(name string) string { return unsafeInFileName.ReplaceAllString(name, "_") }
