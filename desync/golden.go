package desync

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/replay"
	"github.com/instep-netcode/instep/state"
)

const (
	goldenRuns = 2
	// keyframeBudget is about how many bytes a golden file spends on states,
	// besides the first and the last. They are what lets it name fields.
	keyframeBudget = 16 << 10
)

// Golden fails the test unless this build plays recorded matches exactly as the
// build that recorded them did. Run it on each CPU that the game ships for, and
// with each new Go version: it finds what [Test], on one machine, cannot.
//
// With the flag -desync.update it records the matches under testdata/desync, with
// the hash of every tick. Commit them, and record them again when the rules change.
func Golden[W, I any, G Game[W, I]](t testing.TB, newWorld func() G, configs ...Config[W, I]) {
	t.Helper()
	for _, tester := range testers(t, newWorld, configs, goldenRuns) {
		prefix := "golden." + tester.label + "-"
		if flags.update {
			tester.recordGolden(t, prefix)
		}
		files := replays(t, prefix)
		if len(files) == 0 {
			t.Fatalf("desync: %s has no golden matches yet\nto record them: %s", folder(t), command(t, " -desync.update"))
		}
		for _, file := range files {
			if text := tester.verify(file); text != "" {
				t.Fatalf("%sto repeat: %s\nif the game was changed on purpose, add -desync.update", text, command(t, ""))
			}
		}
	}
}

// recordGolden replaces the files, unless the game fails on this machine already.
func (t *tester[I]) recordGolden(tb testing.TB, prefix string) {
	tb.Helper()
	t.noteBlindSpots(tb)
	must := func(err error) {
		tb.Helper()
		if err != nil {
			tb.Fatalf("desync: cannot record the golden matches: %v", err)
		}
	}
	platform, err := json.Marshal(replay.ThisPlatform())
	must(err)
	var r fixed.Rand
	matches := make([][]byte, t.Runs)
	for run := range matches {
		s := new(script[I])
		r.Seed(t.Seed, uint64(run))
		if f := t.checkAll(s, t.draft(s, &r), &r); f != nil {
			_, text := t.investigate(s, f, patience)
			tb.Fatalf("%snothing was recorded\nto repeat: %s", text, command(tb, " -desync.update"))
		}
		const overhead = 32 // of a keyframe
		every := 1 + s.ticks()*(len(t.saved.Append(nil))+overhead)/keyframeBudget
		matches[run], err = t.record(s, map[string]string{platformKey: string(platform)}, every)
		must(err)
	}
	stale := replays(tb, prefix)
	for run, data := range matches {
		file, err := writeReplay(tb, fmt.Sprint(prefix, run+1), data)
		must(err)
		stale = slices.DeleteFunc(stale, func(old string) bool { return old == file })
	}
	for _, file := range stale {
		must(os.Remove(file))
	}
}

// verify says how this build departs from a golden file, or returns "".
func (t *tester[I]) verify(file string) string {
	var b strings.Builder
	var diverged *replay.DivergedError
	recorder, f, err := t.playGolden(file)
	switch {
	case f != nil:
		fmt.Fprintf(&b, "desync: the game panics in %s\n    panic: %v\n", file, f.crash.value)
		writeLines(&b, f.crash.stack(), shownLines)
	case errors.As(err, &diverged):
		writeDivergence(&b, file, diverged)
	case err != nil:
		return fmt.Sprintf("desync: cannot play %s: %v\n", file, err)
	default:
		return ""
	}
	here := replay.ThisPlatform()
	fmt.Fprintf(&b, "this build: %s\nrecorded on: %s\n", platformText(here), platformText(recorder))
	fmt.Fprintf(&b, "likely cause: %s\n", cmp.Or(platformCause(here, recorder), "the game's rules have changed, for the platform has not."))
	return b.String()
}

func (t *tester[I]) playGolden(file string) (recorder replay.Platform, f *failure, err error) {
	defer catch(&f, &failure{fault: crashed})
	data, err := os.ReadFile(file)
	if err != nil {
		return recorder, nil, err
	}
	r, err := replay.NewReader(bytes.NewReader(data))
	if err != nil {
		return recorder, nil, err
	}
	_ = json.Unmarshal([]byte(r.Header().Meta[platformKey]), &recorder) // it only helps to explain
	first, err := r.Next()
	if err != nil {
		return recorder, nil, err
	}
	// Verify starts from the recorded state, so it would not notice another newWorld.
	world := t.newWorld()
	value, err := state.Of(world)
	if err == nil && value.Schema().Fingerprint() == r.Header().State.Fingerprint() {
		if fields, _ := value.Schema().Diff(value.Append(nil), first.State); len(fields) > 0 {
			return recorder, nil, &replay.DivergedError{Tick: start, FieldsTick: start, Fields: fields}
		}
	}
	_, err = replay.Verify(world, bytes.NewReader(data))
	return recorder, nil, err
}

func writeDivergence(b *strings.Builder, file string, d *replay.DivergedError) {
	fmt.Fprintf(b, "desync: this build departs from %s %s\n", file, origin{}.when(int(d.Tick)))
	if len(d.Fields) == 0 {
		b.WriteString("the states agree again by the next one that is stored, so the fields are not known\n")
		return
	}
	sides := "this build vs recorded"
	if d.FieldsTick != d.Tick {
		sides += fmt.Sprint(", as of tick ", d.FieldsTick)
	}
	writeDifferences(b, sides, d.Fields)
}

func platformText(p replay.Platform) string {
	// A file may be a stranger's, and must not drive the terminal.
	text := fmt.Sprintf("%+q", strings.Join(strings.Fields(p.OS+"/"+p.Arch+" "+p.CPU+" "+p.Go), " "))
	return text[1 : len(text)-1]
}

// platformCause names what commonly differs between two platforms, if they do.
func platformCause(a, b replay.Platform) string {
	narrow := func(p replay.Platform) bool { return slices.Contains([]string{"386", "arm", "mips", "mipsle"}, p.Arch) }
	const floats = "float arithmetic, which some CPUs fuse or round in another way. Use fixed.Num."
	switch {
	case narrow(a) != narrow(b):
		return "an int or uint that overflows where it has 32 bits. Use int64. Failing that, " + floats
	case a.Arch != b.Arch || a.CPU != b.CPU:
		return floats
	case a.Go != b.Go:
		return "a library function whose result changed with the Go version, such as a sort that is not stable."
	case a.OS != b.OS:
		return "something that comes from the system, such as the line endings of a data file."
	}
	return ""
}
