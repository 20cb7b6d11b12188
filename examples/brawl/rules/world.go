// Package rules is the whole game of Brawl: one plain struct and its Step. It draws
// nothing, and knows neither the engine nor the network.
//
// Hits add to a fighter's damage, and the more damage it has the further the next hit
// throws it. The last one out of the sea wins the round.
package rules

import (
	"fmt"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/examples/brawl/level"
	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/physics"
)

// Version changes whenever the rules do, so that only equal builds meet.
const Version = "brawl 1"

const (
	// Seats is the most fighters in a match.
	Seats = 8
	// MaxWins is the most wins that a match may be played to.
	MaxWins = 9
	// Second is a second in ticks, which is what every timer here counts.
	Second = instep.DefaultTickRate
)

const gravity = 44 * fixed.One

// The layers of shapes. Fighters pass through each other.
const (
	groundLayer = 1 << iota
	crateLayer
	fighterLayer
)

// Settings is what the players agree on before a match.
type Settings struct {
	Map   level.Map
	Wins  int32 // rounds that win the match
	Bots  int32 // bots that fight besides the players, as far as there are seats
	Skill Skill
}

// Check returns why no match can be played with the settings, or nil.
func (s *Settings) Check() error {
	switch {
	case s.Wins < 1 || s.Wins > MaxWins:
		return fmt.Errorf("a match is played to between 1 and %d wins, not %d", MaxWins, s.Wins)
	case s.Bots < 0 || s.Bots >= Seats:
		return fmt.Errorf("a match has from 0 to %d bots, not %d", Seats-1, s.Bots)
	case s.Skill > Hard:
		return fmt.Errorf("bots have no skill number %d", s.Skill)
	}
	if err := s.Map.Check(); err != nil {
		return fmt.Errorf("the arena cannot be played: %w", err)
	}
	return nil
}

// World is the state of a match.
type World struct {
	Settings Settings
	Round    Round
	Fighters [Seats]Fighter
	Crates   [MaxCrates]Crate
	Lifts    [level.MaxLifts]physics.BodyID
	Physics  physics.World
}

type frame = instep.Frame[Input]

// New returns a match before its first tick. Every peer calls it with the same settings.
func New(settings Settings) (*World, error) {
	if err := settings.Check(); err != nil {
		return nil, err
	}
	tiles, err := physics.Tiles(int(settings.Map.Width), int(settings.Map.Height), fixed.One, settings.Map.At)
	if err != nil {
		return nil, fmt.Errorf("the arena cannot be played: %w", err)
	}
	ground, err := physics.NewLevel(tiles)
	if err != nil {
		return nil, err
	}
	// A session writes into the state's slices, so the world needs a copy of its own.
	settings.Map = settings.Map.Clone()
	w := &World{Settings: settings}
	w.Physics.Gravity = fixed.V2(0, -gravity)
	w.Physics.SetLevel(ground)
	return w, nil
}

// Step runs one tick.
func (w *World) Step(f instep.Frame[Input]) {
	w.seatPlayers(f)
	w.runRound(f)
	if w.Round.Phase <= Knockout {
		w.steerLifts(f)
		w.Physics.Step(f.DT)
		w.runCrates(f)
		w.runFighters(f)
	}
	instep.Emit(f, w.Picture())
}

// seatPlayers gives each fighter to its player, or to a bot while its seat is empty.
// So whoever leaves is replaced in mid-jump, and takes over again on coming back.
func (w *World) seatPlayers(f frame) {
	for p, seat := range f.Seats {
		me := &w.Fighters[p]
		me.Human = seat.Held()
		me.Entered = me.Entered || me.Human
	}
	if w.Round.Number > 0 {
		return
	}
	bots := w.Settings.Bots
	for p := range w.Fighters {
		if bots > 0 && !w.Fighters[p].Entered {
			w.Fighters[p].Entered = true
			bots--
		}
	}
}
