package desync

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"strconv"
	"testing"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/fixed"
)

// Game is a pointer to the struct W, with a Step method for inputs of type I. It
// lets the compiler infer both types from a func() *W.
type Game[W, I any] interface {
	*W
	instep.Game[I]
}

// Config says which matches to play with a game whose struct is W and whose
// input is I. Zero values mean the defaults.
type Config[W, I any] struct {
	// Players is the seats taken at tick 0. The default is 2.
	Players int
	// MaxPlayers is the seats in a match. Those beyond Players are left for late
	// joiners. The default is Players.
	MaxPlayers int
	// TickRate is the ticks per second. The default is 60.
	TickRate int

	// Runs is how many matches to play. The default is 40, or 2 in [Golden].
	// Without a Bot, [Test] spends most runs after the first 20 on exploring, each
	// for about as long as a match takes.
	Runs int
	// Duration has Test go on with further runs until it has taken this long, or
	// until go test is about to time out. The default is to stop after Runs.
	Duration time.Duration
	// NetworkRuns is how many of the matches are also played by real sessions. If it
	// is negative, none is. The default is 2.
	NetworkRuns int
	// Ticks is the length of a match that does not End sooner. The default is 600,
	// and up to 18,000 for a match that was found by exploring.
	Ticks int
	// Seed chooses the matches: the same seed gives the same ones. The default is 0.
	Seed uint64

	// Generate returns an input, which a seat then holds for a while. Without
	// it and Bot, inputs are made from the type I: any value may come, as it
	// may from a peer. Types that marshal themselves stay zero.
	Generate func(r *fixed.Rand) I
	// Bot returns a seat's input for the next tick, to reach states that chance
	// would not. It must not change the world. With Generate too, each seat of
	// each match takes one or the other.
	Bot func(world *W, p instep.Player, r *fixed.Rand) I
	// Invariant is called after each tick, and fails the test with its error.
	// It must not change the world. It never sees the result of a guess.
	Invariant func(world *W) error
}

const (
	defaultRuns   = 40
	defaultTicks  = 600
	exploredTicks = 18000
	maxTickRate   = 240 // that a session takes
	maxTicks      = 1 << 20
)

// settings is a Config that does not name the game's struct. See tester for why.
type settings[I any] struct {
	Players, MaxPlayers, TickRate int
	Runs, NetworkRuns, Ticks      int
	Duration                      time.Duration
	Seed                          uint64

	Generate  func(*fixed.Rand) I
	Bot       func(instep.Game[I], instep.Player, *fixed.Rand) I
	Invariant func(instep.Game[I]) error
}

func settingsOf[W, I any, G Game[W, I]](c Config[W, I]) settings[I] {
	s := settings[I]{
		Players: c.Players, MaxPlayers: c.MaxPlayers, TickRate: c.TickRate,
		Runs: c.Runs, NetworkRuns: c.NetworkRuns, Ticks: c.Ticks,
		Duration: c.Duration, Seed: c.Seed, Generate: c.Generate,
	}
	if c.Bot != nil {
		s.Bot = func(world instep.Game[I], p instep.Player, r *fixed.Rand) I { return c.Bot(world.(G), p, r) }
	}
	if c.Invariant != nil {
		s.Invariant = func(world instep.Game[I]) error { return c.Invariant(world.(G)) }
	}
	return s
}

// settle checks c, and fills in its defaults.
func (c *settings[I]) settle(runs int) error {
	c.Players = cmp.Or(c.Players, min(2, cmp.Or(c.MaxPlayers, 2)))
	c.MaxPlayers = cmp.Or(c.MaxPlayers, c.Players)
	c.TickRate = cmp.Or(c.TickRate, instep.DefaultTickRate)
	c.Runs = cmp.Or(c.Runs, runs)
	c.NetworkRuns = cmp.Or(c.NetworkRuns, 2)
	c.Ticks = cmp.Or(c.Ticks, defaultTicks)
	return errors.Join(
		within("Players", c.Players, 1, instep.MaxSeats),
		within("MaxPlayers", c.MaxPlayers, min(c.Players, instep.MaxSeats), instep.MaxSeats),
		within("TickRate", c.TickRate, 1, maxTickRate),
		within("Runs", c.Runs, 1, 1<<30),
		within("Ticks", c.Ticks, 1, maxTicks),
	)
}

func within(name string, value, least, most int) error {
	if value < least || value > most {
		return fmt.Errorf("%s is %d; it must be from %d to %d", "Config."+name, value, least, most)
	}
	return nil
}

// flags holds the command line's settings. A nil number was not given.
var flags struct {
	runs, seed *uint64
	duration   *time.Duration
	update     bool
}

func init() {
	if !testing.Testing() {
		return
	}
	number := func(into **uint64, bits int) func(string) error {
		return func(text string) error {
			n, err := strconv.ParseUint(text, 10, bits)
			*into = &n
			return err
		}
	}
	flag.Func("desync.runs", "play `N` matches in each desync.Test", number(&flags.runs, 30))
	flag.Func("desync.seed", "make the matches of desync.Test from seed `N`", number(&flags.seed, 64))
	flag.Func("desync.duration", "go on with each desync.Test for this `time`, such as 1m", func(text string) error {
		d, err := time.ParseDuration(text)
		flags.duration = &d
		return err
	})
	flag.BoolVar(&flags.update, "desync.update", false, "record the files of desync.Golden")
}
