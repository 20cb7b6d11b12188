package desync

import (
	"fmt"
	"reflect"
	"testing"
	"time"

	"github.com/instep-netcode/instep/desync/internal/shape"
	"github.com/instep-netcode/instep/fixed"
)

// patience is how long Test spends on shrinking one failure.
const patience = 20 * time.Second

// Test fails the test if the game can desync or panic. newWorld returns the game
// as it is before tick 0, and is called many times.
//
// It makes up matches, with seats that join and leave, and compares the state,
// the effects and End after each tick of a straight run with those of
//
//   - a second run,
//   - a run that rolls back from wrong guesses at every tick,
//   - a run whose state is encoded and decoded into new worlds, and
//   - for Config.NetworkRuns of the matches, real sessions on a faulty network.
//
// Without a Config.Bot it also explores: it keeps the states that reached something
// new, and plays on from those. Config.Duration gives that the time to get far.
// A test that passes logs how much it reached, such as the fields that never changed.
//
// A match takes about seven Steps for each tick. A failure is shrunk to the fewest
// ticks and simplest inputs that Test can find, and saved as a replay under
// testdata/desync. Saved replays run first from then on: commit them.
//
// With no config the defaults apply, and with several each is tested in turn.
// Tests of a game that has package variables must not run in parallel.
func Test[W, I any, G Game[W, I]](t testing.TB, newWorld func() G, configs ...Config[W, I]) {
	t.Helper()
	for _, tester := range testers(t, newWorld, configs, defaultRuns) {
		if flags.seed != nil {
			tester.Seed = *flags.seed
		}
		if flags.runs != nil {
			tester.Runs = int(*flags.runs)
		}
		if flags.duration != nil {
			tester.Duration = *flags.duration
		}
		tester.Duration = inTime(t, tester.Duration)
		tester.noteBlindSpots(t)
		tester.rerunSaved(t)
		if s, f, run := tester.explore(); f != nil {
			args := fmt.Sprintf(" -desync.seed=%d -desync.runs=%d", tester.Seed, run+1)
			t.Fatalf("%sto repeat: %s", tester.shrinkAndSave(t, s, f), command(t, args))
		}
		t.Log(tester.reachText())
	}
}

// inTime shortens a duration that would leave no time to shrink a failure before go test times out.
func inTime(tb testing.TB, d time.Duration) time.Duration {
	tb.Helper()
	t, ok := tb.(*testing.T)
	if !ok || d <= 0 {
		return d
	}
	deadline, ok := t.Deadline()
	left := max(0, time.Until(deadline)-3*patience)
	if !ok || d <= left {
		return d
	}
	tb.Logf("desync: going on for %v and not %v, because of the -timeout of go test", left.Round(time.Second), d)
	return left
}

// noteBlindSpots logs the parts of the input that are never varied.
func (t *tester[I]) noteBlindSpots(tb testing.TB) {
	tb.Helper()
	if t.Generate != nil || t.Bot != nil {
		return
	}
	for _, path := range paths(t.inputShape, reflect.ValueOf(new(I)).Elem(), shape.Opaque) {
		if path == "" {
			tb.Fatalf("desync: %v marshals itself, so no inputs can be made from its type; set Config.Generate or Config.Bot", reflect.TypeFor[I]())
		}
		tb.Logf("desync: the input's %s marshals itself and stays zero; set Config.Generate to vary it", path)
	}
}

// explore plays matches until one fails, and returns it and its number.
func (t *tester[I]) explore() (s *script[I], f *failure, run int) {
	var (
		r          fixed.Rand
		first      *script[I]
		firstTrace trace
	)
	s = new(script[I])
	deep, until := explorer[I]{tester: t}, time.Now().Add(t.Duration)
	for ; run < t.Runs || time.Now().Before(until); run++ {
		r.Seed(t.Seed, uint64(run))
		if t.explores(run) {
			f = deep.run(s, &r)
		} else {
			f = t.blindRun(s, run, &r)
		}
		if f != nil {
			return s, f, run
		}
		if run == 0 {
			first, firstTrace, t.trace = s.clone(), t.trace, trace{keepFrom: start}
		}
	}
	if first == nil {
		return nil, nil, 0
	}
	// By now a coarse clock has moved, and package variables have seen every match.
	t.trace = firstTrace
	f = t.follow(first, unrepeatable, nil)
	if f != nil {
		f.late = true
	}
	return first, f, run - 1
}

// blindRun checks a match that owes nothing to earlier ones.
func (t *tester[I]) blindRun(s *script[I], run int, r *fixed.Rand) *failure {
	t.watching = true
	f := t.checkAll(s, t.draft(s, r), r)
	t.watching = false
	t.reach.add(s.ticks())
	if f == nil && run < t.NetworkRuns {
		return t.overNetwork(s, models[run%len(models)])
	}
	return f
}

// shrinkAndSave returns the description of a failure, and keeps it for later runs of tb.
func (t *tester[I]) shrinkAndSave(tb testing.TB, s *script[I], f *failure) string {
	s, text := t.investigate(s, f, patience)
	if f.fault == misuse {
		return text
	}
	file, err := t.save(tb, s)
	if err != nil {
		return fmt.Sprintf("%snot saved: %v\n", text, err)
	}
	return fmt.Sprintf("%ssaved as %s, which runs first from now on\n", text, file)
}

// investigate shrinks a failure, and returns the smaller match and a description.
func (t *tester[I]) investigate(s *script[I], f *failure, limit time.Duration) (*script[I], string) {
	k := &shrinker[I]{tester: t, best: s, failure: f}
	if f.fault != misuse {
		k.shrink(limit)
	}
	t.deadline = time.Now().Add(limit / 4)
	return k.best, t.describe(k.best, k.failure, s.ticks(), k.recurred)
}

func (t *tester[I]) outOfTime() bool { return time.Now().After(t.deadline) }
