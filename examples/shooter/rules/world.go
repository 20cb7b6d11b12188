// Package rules is a top-down shooter for a host and its clients. It does no I/O:
// [World] is the whole game.
//
// Robots fight in a walled yard, with a rifle that hits at once and a rocket that
// flies. Both are lag compensated, through package hitbox. Times are in seconds and
// speeds are per second.
package rules

import (
	"slices"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/hitbox"
)

const (
	// Version goes in Match.Version. Change it with any change to how the game plays.
	Version = "shooter 1"
	// MaxPlayers goes in Match.MaxPlayers.
	MaxPlayers = 8
	// Nobody wins a draw.
	Nobody = hitbox.Nobody
)

// Input is what one player holds, and where it aims.
type Input struct {
	Left, Right, Up, Down bool
	Fire, Rocket, Dash    bool
	Aim                   Heading
}

// Heading is a direction, in 65,536ths of a turn clockwise from the right.
type Heading uint16

// Toward returns the heading of a vector.
func Toward(v fixed.Vec2) Heading {
	return Heading(fixed.Round(v.Angle().MulDiv(1<<15*fixed.One, fixed.Pi)).Int())
}

// Angle returns the heading in radians.
func (h Heading) Angle() fixed.Num { return fixed.Pi.MulDiv(fixed.Int(int(int16(h))), 1<<15*fixed.One) }

// Settings says when a match is over.
type Settings struct {
	Goal    int // kills that win
	Seconds int // the time limit, which runs while there is someone to fight
}

// World is the state of a match.
type World struct {
	Settings Settings
	Robots   [MaxPlayers]Robot  // by seat
	Rockets  [MaxPlayers]Rocket // by the seat that fired it
	Traces   [MaxPlayers]Trace  // each seat's latest rifle shot
	Kits     [2]fixed.Num       // seconds until there is a repair kit at each of KitSpots
	Clock    fixed.Num          // seconds left
	Over     bool
	Winner   instep.Player // once Over

	history hitbox.History
	// predicted marks a client's copy. It has no history to judge shots by, so it
	// predicts movement and gunfire, and leaves harm to the host.
	predicted bool
}

// The game's loop receives these as instep.Effect events.
type (
	// Fired is a rifle shot.
	Fired struct{ Player instep.Player }
	// Launched is a rocket setting off.
	Launched struct{ Player instep.Player }
	// Exploded is the end of a rocket. Only the host emits it, and those below.
	Exploded struct{ At fixed.Vec2 }
	// Damaged is a robot taking a hit.
	Damaged struct {
		Player, By instep.Player
		Amount     int
		Critical   bool
	}
	// Destroyed is the end of a robot.
	Destroyed struct{ Player, By instep.Player }
	// Repaired is a robot taking a kit.
	Repaired struct{ Player instep.Player }
)

// New returns a yard with nobody in it.
func New(settings Settings) *World {
	return &World{Settings: settings, Clock: fixed.Int(settings.Seconds), Winner: Nobody}
}

// Step advances the match by one tick. Shots come before movement, because they
// were aimed from where their robots stood.
func (w *World) Step(f instep.Frame[Input]) {
	if !w.Over {
		seats := instep.Player(min(len(f.Seats), MaxPlayers))
		for p := range seats {
			w.seat(p, f.Seats[p])
		}
		w.shoot(f, seats)
		for p := range seats {
			w.move(f, p)
			if r := &w.Robots[p]; r.Alive() && !w.predicted {
				w.history.Record(p, r.pose(), f.DT)
			}
		}
		if !w.predicted {
			w.offerKits(f)
			w.judge(f.DT)
		}
	}
	if w.Over {
		w.history.Clear()
		f.End()
	}
}

// Hide keeps out of a client's snapshots what it has no use for: the history, which
// is most of the state, and the detail of other players' shots. The last state goes
// out whole, so that every peer ends on the same hash.
func (w *World) Hide(from []instep.Player) {
	if w.Over {
		return
	}
	w.history.Clear()
	w.predicted = true
	for p := range instep.Player(MaxPlayers) {
		if !slices.Contains(from, p) {
			w.Traces[p].Targets = [MaxPlayers]Target{}
		}
	}
}

// RevealsEffect lets every client hear everything.
func (w *World) RevealsEffect(instep.AnyEffect, []instep.Player) bool { return true }

// seat lets players drop in and out. One who comes back finds the score it left.
func (w *World) seat(p instep.Player, seat instep.Seat) {
	if seat == instep.Joining || seat == instep.Leaving {
		w.Robots[p] = Robot{Present: seat == instep.Joining, Score: w.Robots[p].Score}
		w.Rockets[p] = Rocket{}
		w.history.Forget(p)
	}
}

func (w *World) offerKits(f instep.Frame[Input]) {
	const reach, restock, repair = 34 * fixed.One, 12 * fixed.One, 50
	for i, spot := range KitSpots {
		countDown(&w.Kits[i], f.DT)
		for p := range instep.Player(MaxPlayers) {
			if r := &w.Robots[p]; w.Kits[i] == 0 && r.Alive() && r.Health < Health && r.Pos.Dist(spot) < reach {
				w.Kits[i], r.Health = restock, min(r.Health+repair, Health)
				instep.Emit(f, Repaired{p})
			}
		}
	}
}

// Ranking returns the players, best first.
func (w *World) Ranking() []instep.Player {
	ranks := make([]instep.Player, 0, MaxPlayers)
	for p := range instep.Player(MaxPlayers) {
		if w.Robots[p].Present {
			ranks = append(ranks, p)
		}
	}
	slices.SortStableFunc(ranks, func(a, b instep.Player) int { return w.Robots[b].Score - w.Robots[a].Score })
	return ranks
}

func (w *World) judge(dt fixed.Num) {
	ranks := w.Ranking()
	if len(ranks) < 2 {
		return
	}
	countDown(&w.Clock, dt)
	best, second := w.Robots[ranks[0]].Score, w.Robots[ranks[1]].Score
	w.Over = best >= w.Settings.Goal || w.Clock == 0
	if w.Over && best > second {
		w.Winner = ranks[0]
	}
}

func countDown(seconds *fixed.Num, dt fixed.Num) { *seconds = max(*seconds-dt, 0) }
