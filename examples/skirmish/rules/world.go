// Package rules is skirmish, a strategy game for two to four. It does no I/O:
// [World] is the whole game. Only orders cross the network, so ten thousand units
// cost no more bandwidth than ten, which is what lockstep is for.
//
// Armies start in the corners and fight over five beacons. Each beacon held scores
// a point a second and swells the reinforcements. The first to the goal wins, or
// the last with any units, or the leader when time is up.
//
// The map runs from 0 to [World.Size] on both axes, and a unit is about 1 across.
// Times are in seconds, so the game plays alike at any tick rate.
package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/state"
)

const (
	// Version goes in Match.Version. Change it with any change to how the game plays.
	Version = "skirmish 1"
	// TickRate goes in Match.TickRate. Drawing between ticks makes it look smooth.
	TickRate = 30
	// MaxPlayers is the number of corners.
	MaxPlayers = 4
	// MaxArmy is the most units that one player can have.
	MaxArmy = 5000
	// Nobody owns an untaken beacon, and wins a draw.
	Nobody instep.Player = -1
)

// Settings describes a match. They are part of the state, so peers check that they
// agree and a replay carries them. Zero values mean the defaults.
type Settings struct {
	// Players is how many armies start the match. The default is 2.
	Players int
	// Army is the units per player. The map grows with it. The default is 150.
	Army int
	// Goal is the points that win. The default is 300.
	Goal int
	// Seconds is the time limit. The default is 600.
	Seconds int
	// Grace is the seconds for which a leaver's army waits for its player. By default
	// it does not wait.
	Grace int
	// Kinds is the kinds of unit. The default is StandardKinds.
	Kinds []Kind
}

// Side is one player's standing.
type Side struct {
	Home   fixed.Vec2 // where its units arrive
	Units  int        // alive; at 0 the side is out
	Score  int
	Raised int       // units that it has had in all
	Absent fixed.Num // seconds since its player left, or 0
}

// World is the state of a match.
type World struct {
	Settings Settings
	Tile     fixed.Num // the side of one of the map's tiles
	Sides    []Side    // by seat
	Units    state.Pool[Unit]
	Shells   []Shell
	Beacons  [5]Beacon
	Elapsed  fixed.Num
	Over     bool
	Winner   instep.Player // once Over

	// Caches. Each is a function of the state above, so it makes no difference
	// whether a peer has been filling it all match or has only just joined.
	routes routes `instep:"-"`
	crowd  crowd  `instep:"-"`
}

// New returns a match that is about to begin.
func New(settings Settings) (*World, error) {
	s := Settings{
		Players: cmp.Or(settings.Players, 2),
		Army:    cmp.Or(settings.Army, 150),
		Goal:    cmp.Or(settings.Goal, 300),
		Seconds: cmp.Or(settings.Seconds, 600),
		Grace:   max(settings.Grace, 0),
		Kinds:   slices.Clone(settings.Kinds),
	}
	if s.Kinds == nil {
		s.Kinds = StandardKinds()
	}
	if err := s.check(); err != nil {
		return nil, fmt.Errorf("skirmish: %w", err)
	}

	w := &World{Settings: s, Winner: Nobody}
	w.Tile = max(fixed.Ceil(fixed.Sqrt(fixed.Int(s.Army))/6), 2*fixed.One)
	for i, site := range beaconSites {
		w.Beacons[i] = Beacon{Pos: w.corner(site), Owner: Nobody, Claimant: Nobody}
	}
	for p := range instep.Player(s.Players) {
		w.Sides = append(w.Sides, Side{Home: w.corner(homeSites[p])})
		w.raise(p, s.Army)
	}
	return w, nil
}

func (s Settings) check() error {
	switch {
	case s.Players < 2 || s.Players > MaxPlayers:
		return fmt.Errorf("there are %d players; use 2 to %d", s.Players, MaxPlayers)
	case s.Army < 1 || s.Army > MaxArmy:
		return fmt.Errorf("an army has %d units; use 1 to %d", s.Army, MaxArmy)
	case s.Goal < 1 || s.Seconds < 1:
		return fmt.Errorf("the goal is %d and the time limit %d; make both positive", s.Goal, s.Seconds)
	}
	return checkKinds(s.Kinds)
}

// Step advances the match by one tick.
func (w *World) Step(f instep.Frame[Input]) {
	if !w.Over {
		w.obey(f)
		w.crowd.gather(w)
		w.act(f)
		w.flyShells(f)
		w.move(f.DT)
		w.bury(f)
		w.keepScore(f)
	}
	if w.Over {
		f.End()
	}
}

// The game's loop receives these as instep.Effect events.
type (
	// Died is the death of a unit.
	Died struct {
		Owner instep.Player
		Pos   fixed.Vec2
	}

	// Blast is the landing of a shell.
	Blast struct {
		Pos    fixed.Vec2
		Radius fixed.Num
	}

	// Captured is a beacon changing hands.
	Captured struct {
		Beacon int // an index into World.Beacons
		Owner  instep.Player
	}

	// Eliminated is a side losing its last unit, or its player.
	Eliminated struct{ Player instep.Player }
)
