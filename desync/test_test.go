package desync

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/desync/internal/spy"
	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/replay"
)

type buttonsConfig = Config[probe[buttons], buttons]

func setFlag(t *testing.T, name, value string) {
	before := flags
	t.Cleanup(func() { flags = before })
	require.NoError(t, flag.Set(name, value))
}

func savedFiles(t *testing.T) []string {
	files, err := filepath.Glob("testdata/desync/TestGame/*")
	require.NoError(t, err)
	return files
}

func TestASoundGamePassesAndSavesNothing(t *testing.T) {
	inNewFolder(t)
	type spark struct{ Seat int }
	// It joins, leaves, emits, rolls, ends, and writes to its frame, all of which it may.
	newWorld := probeOf(func(w *probe[[]int8], f instep.Frame[[]int8]) {
		for p, in := range f.Inputs {
			w.N += int64(len(in)) + int64(f.Seats[p]) + int64(f.Rand.IntN(3))
			if len(in) > 2 {
				instep.Emit(f, spark{p})
				w.List = append(w.List[len(w.List)/8:], int64(in[0]))
			}
			clear(in)
		}
		clear(f.Inputs)
		if w.N > 3000 {
			f.End()
		}
	})
	type config = Config[probe[[]int8], []int8]
	Test(t, newWorld, config{Runs: 6, NetworkRuns: 6}, config{Players: 1, MaxPlayers: 4, Runs: 12, NetworkRuns: 12},
		config{Players: 16, Runs: 2, Ticks: 20}, config{TickRate: 5, Runs: 2, Ticks: 1}, config{TickRate: maxTickRate, Runs: 2})
	assert.NoDirExists(t, "testdata")
}

func TestTheCommandRepeatsTheFailure(t *testing.T) {
	rare := probeOf(func(w *probe[uint8], f instep.Frame[uint8]) {
		if f.Tick == 2 && f.Inputs[0] == 255 {
			w.N = 1
		}
	})
	config := Config[probe[uint8], uint8]{Seed: 77, Runs: 1000, Ticks: 5, Invariant: below[uint8](1)}
	inNewFolder(t)
	first := failureOf(t, rare, config)
	args := regexp.MustCompile(`\nto repeat: go test \S+ -run '\^TestGame\$' -desync.seed=(77) -desync.runs=(\d+)$`).FindStringSubmatch(first)
	require.NotNil(t, args, first)

	inNewFolder(t)
	config.Seed, config.Runs = 0, 1
	require.Empty(t, failureOf(t, rare, config))
	setFlag(t, "desync.seed", args[1])
	setFlag(t, "desync.runs", args[2])
	assert.Equal(t, first, failureOf(t, rare, config))
}

func TestOddTestNamesAreQuotedAndStayInTheFolder(t *testing.T) {
	inNewFolder(t)
	got := spy.On(t, "TestGame/../it's_(2)", func(tb testing.TB) { Test(tb, probeOf(leaksB)) }).Failure
	assert.Contains(t, got, `-run '^TestGame$/^\.\.$/^it'\''s_\(2\)$'`)
	assert.Contains(t, got, "saved as testdata/desync/TestGame/_/it_s__2_/probe")
}

func TestAFailureIsSavedAsAReplayAndRunsFirst(t *testing.T) {
	inNewFolder(t)
	require.Contains(t, failureOf(t, probeOf(countsA), buttonsConfig{Invariant: below[buttons](4)}), "saved as")
	files := savedFiles(t)
	require.Len(t, files, 1)
	file, err := os.Open(files[0])
	require.NoError(t, err)
	defer file.Close()
	world := probeOf(countsA)()
	_, err = replay.Verify(world, file)
	require.NoError(t, err)
	assert.EqualValues(t, 4, world.N)

	tooShort := buttonsConfig{Ticks: 1, Invariant: below[buttons](4)}
	assert.Contains(t, failureOf(t, probeOf(countsA), tooShort), "found by running "+filepath.ToSlash(files[0]))
	assert.Empty(t, failureOf(t, probeOf(func(*probe[buttons], instep.Frame[buttons]) {}), tooShort), "once the game is fixed")
	assert.Equal(t, files, savedFiles(t))
}

func TestTheGuessesAreSavedToo(t *testing.T) {
	inNewFolder(t)
	newWorld := probeOf(func(w *probe[uint64], f instep.Frame[uint64]) {
		if f.Inputs[0] == 123456789 {
			w.hidden = 1
		}
		w.N = w.hidden
	})
	tester := testers(t, newWorld, nil, 1)[0]
	s := new(script[uint64])
	s.reset(tester.match(1), 1)
	s.reseat()
	s.guesses[0], s.detours[0].Ahead = 123456789, 1
	spy.On(t, "TestGame", func(tb testing.TB) {
		_, err := tester.save(tb, s)
		assert.NoError(t, err)
	})
	assert.Contains(t, failureOf(t, newWorld), "guessed player 0 {123456789}")
}

func TestASavedReplayThatCannotRunIsReportedAndKept(t *testing.T) {
	inNewFolder(t)
	require.NotEmpty(t, failureOf(t, probeOf(leaksB)))
	file := savedFiles(t)[0]
	assert.Contains(t, failureOf(t, probeOf(leaksB), buttonsConfig{MaxPlayers: 3}), "it has 2 seats, but Config.MaxPlayers is 3")

	data, err := os.ReadFile(file)
	require.NoError(t, err)
	other := testers(t, probeOf(func(*probe[bool], instep.Frame[bool]) {}), nil, 1)[0]
	_, err = other.loadSaved(file)
	assert.ErrorContains(t, err, "the input type has changed")

	for _, size := range []int{0, 10, len(data) - 1} {
		require.NoError(t, os.WriteFile(file, data[:size], 0o666))
		assert.Regexp(t, "^desync: cannot run .*; delete the file", failureOf(t, probeOf(leaksB)))
		assert.FileExists(t, file)
	}
}

func TestAFailureThatCannotBeSavedIsStillReported(t *testing.T) {
	inNewFolder(t)
	tester := testers(t, probeOf(leaksB), nil, 1)[0]
	s, f, _ := tester.explore()
	require.NoError(t, os.WriteFile("testdata", nil, 0o666))
	got := tester.shrinkAndSave(t, s, f)
	assert.Contains(t, got, "N: ")
	assert.Contains(t, got, "not saved: ")
}

type floating struct{ Stick float32 }

func TestMistakesInTheTestAreNamed(t *testing.T) {
	inNewFolder(t)
	sound := probeOf(countsA)
	for want, config := range map[string]buttonsConfig{
		"Config.Players is 17; it must be from 1 to 16":   {Players: 17},
		"Config.MaxPlayers is 2; it must be from 3 to 16": {Players: 3, MaxPlayers: 2},
		"Config.Ticks is -1":                              {Ticks: -1},
		"Config.Runs is -1":                               {Runs: -1},
		"Config.TickRate is 241":                          {TickRate: 241},
		"Config.Bot and Config.Invariant may only read":   {Invariant: func(w *probe[buttons]) error { w.N++; return nil }},
		"the test cannot go on at tick 0\n    panic: bot": {Bot: func(*probe[buttons], instep.Player, *fixed.Rand) buttons { panic("bot") }},
	} {
		assert.Contains(t, failureOf(t, sound, config), want)
	}
	one := sound()
	assert.Contains(t, failureOf(t, func() *probe[buttons] { return one }), "the same pointer twice")
	assert.Contains(t, failureOf(t, func() *probe[buttons] { return nil }), "got a nil")
	assert.Contains(t, failureOf(t, probeOf(func(*probe[floating], instep.Frame[floating]) {})), "floating.Stick is a float32")
	assert.Contains(t, failureOf(t, probeOf(func(*probe[time.Time], instep.Frame[time.Time]) {})), "set Config.Generate or Config.Bot")
	assert.Empty(t, savedFiles(t))
}

func TestAPartOfTheInputThatStaysZeroIsLogged(t *testing.T) {
	type input struct{ At time.Time }
	got := spy.On(t, "TestGame", func(tb testing.TB) {
		Test(tb, probeOf(func(*probe[input], instep.Frame[input]) {}), Config[probe[input], input]{Runs: 1, Ticks: 10})
	})
	assert.Empty(t, got.Failure)
	assert.Contains(t, got.Log, "the input's At marshals itself and stays zero")
}

func TestWorldsThatStartApartAreReported(t *testing.T) {
	inNewFolder(t)
	var made int64
	got := failureOf(t, func() *probe[buttons] {
		made++
		return &probe[buttons]{N: made, rules: countsA}
	})
	assert.Contains(t, got, "differ before tick 0, in what newWorld returns")
	assert.Contains(t, got, "a package variable that counts")
}

func TestKeepingTheSeatsIsFound(t *testing.T) {
	inNewFolder(t)
	assert.Contains(t, failureOf(t, func() *seatKeeper { return new(seatKeeper) }), "the state changes after Step has returned at tick 0")
}

type seatKeeper struct{ Seats []instep.Seat }

func (w *seatKeeper) Step(f instep.Frame[bool]) { w.Seats = f.Seats }

func TestTheInvariantNeverSeesAGuess(t *testing.T) {
	inNewFolder(t)
	// Only a guess holds A, for the bot lets go at once.
	Test(t, probeOf(func(w *probe[buttons], f instep.Frame[buttons]) {
		w.N++
		if !f.Inputs[0].A {
			w.N = 0
		}
	}), buttonsConfig{
		Bot: func(w *probe[buttons], _ instep.Player, _ *fixed.Rand) buttons { return buttons{A: w.N == 0} },
		Invariant: func(w *probe[buttons]) error {
			if w.N > 1 {
				return errors.New("A was held")
			}
			return nil
		},
	})
}
