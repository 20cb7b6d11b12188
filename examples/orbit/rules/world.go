// Package rules is orbit, a space shooter that players drop into and out of. It does
// no I/O: [World] is the whole game.
//
// Ships fight round a planet whose gravity bends their shots, inside a round arena
// with its centre at the origin. Times are in seconds and speeds are per second, so
// the game plays alike at any tick rate.
package rules

import (
	"slices"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/fixed"
)

const (
	// Version goes in Match.Version. Change it with any change to how the game plays.
	Version = "orbit 1"
	// MaxPlayers goes in Match.MaxPlayers.
	MaxPlayers = 8
	// MaxCrowd goes there instead in a match with Match.Sequenced.
	MaxCrowd = 32
	// Nobody wins a draw, and is to blame for a crash.
	Nobody instep.Player = -1

	// Arena is the radius at which ships bounce back.
	Arena = 900 * fixed.One
	// Planet is the radius of the planet.
	Planet = 110 * fixed.One

	// gravity is the pull at the planet's surface.
	gravity = 260 * fixed.One
)

// Input is the buttons that one player holds.
type Input struct{ Left, Right, Thrust, Brake, Fire bool }

// Settings says when a match is over.
type Settings struct {
	Goal    int // kills that win
	Seconds int // the time limit, which runs while there is someone to fight
}

// World is the state of a match.
type World struct {
	Settings Settings
	Ships    [MaxPlayers]Ship            // by seat
	Crowd    [MaxCrowd - MaxPlayers]Ship // those of the further seats
	Shots    []Shot
	Moons    [3]Moon
	Clock    fixed.Num // seconds left
	Over     bool
	Winner   instep.Player // once Over
}

// Moon is cover that circles the planet.
type Moon struct {
	Orbit, Radius fixed.Num
	Angle, Speed  fixed.Num
}

// Body returns where the moon is.
func (m Moon) Body() fixed.Circle {
	return fixed.Circle{Center: fixed.Polar(m.Orbit, m.Angle), Radius: m.Radius}
}

// Shot is a bolt in flight.
type Shot struct {
	Pos, Vel fixed.Vec2
	Life     fixed.Num // seconds left
	Owner    instep.Player
}

// The game's loop receives these as instep.Effect events. None holds a position,
// which a corrected guess would alter slightly and so make into another effect.
type (
	// Fired is a shot leaving a ship.
	Fired struct{ Player instep.Player }
	// Damaged is a ship taking a hit or a hard knock.
	Damaged struct{ Player instep.Player }
	// Destroyed is the end of a ship. By is Nobody if it has only itself to blame.
	Destroyed struct{ Player, By instep.Player }
)

// New returns an arena with nobody in it.
func New(settings Settings) *World {
	return &World{
		Settings: settings,
		Clock:    fixed.Int(settings.Seconds),
		Winner:   Nobody,
		Moons: [...]Moon{
			{Orbit: fixed.Int(330), Radius: fixed.Int(34), Speed: fixed.Ratio(3, 10)},
			{Orbit: fixed.Int(520), Radius: fixed.Int(52), Speed: fixed.Ratio(-3, 20), Angle: fixed.Int(2)},
			{Orbit: fixed.Int(720), Radius: fixed.Int(42), Speed: fixed.Ratio(1, 10), Angle: fixed.Int(4)},
		},
	}
}

// Ship returns the ship of a seat below MaxCrowd.
func (w *World) Ship(p instep.Player) *Ship {
	if p < MaxPlayers {
		return &w.Ships[p]
	}
	return &w.Crowd[p-MaxPlayers]
}

// Bodies returns all that is solid: the planet, then the moons.
func (w *World) Bodies() [4]fixed.Circle {
	return [...]fixed.Circle{{Radius: Planet}, w.Moons[0].Body(), w.Moons[1].Body(), w.Moons[2].Body()}
}

// Players returns how many seats are held.
func (w *World) Players() int {
	n := 0
	for i := range instep.Player(MaxCrowd) {
		if w.Ship(i).Present {
			n++
		}
	}
	return n
}

// Step advances the match by one tick.
func (w *World) Step(f instep.Frame[Input]) {
	if !w.Over {
		for i := range w.Moons {
			m := &w.Moons[i]
			m.Angle = fixed.WrapAngle(m.Angle + m.Speed.Mul(f.DT))
		}
		bodies := w.Bodies()
		for p := range instep.Player(min(len(f.Seats), MaxCrowd)) {
			w.seat(p, f.Seats[p])
			w.fly(f, p, bodies[:])
		}
		w.jostle()
		w.flyShots(f, bodies[:])
		w.judge(f.DT)
	}
	if w.Over {
		f.End()
	}
}

// seat lets players drop in and out. One who comes back to a seat finds the score
// that was left there.
func (w *World) seat(p instep.Player, seat instep.Seat) {
	switch seat {
	case instep.Joining:
		*w.Ship(p) = Ship{Present: true, Score: w.Ship(p).Score}
	case instep.Leaving:
		*w.Ship(p) = Ship{Score: w.Ship(p).Score}
	}
}

func (w *World) flyShots(f instep.Frame[Input], bodies []fixed.Circle) {
	for i := range w.Shots {
		shot := &w.Shots[i]
		shot.Vel = shot.Vel.Add(pull(shot.Pos).Mul(3 * f.DT))
		shot.Pos = shot.Pos.Add(shot.Vel.Mul(f.DT))
		shot.Life -= f.DT
		if slices.ContainsFunc(bodies, func(b fixed.Circle) bool { return b.Contains(shot.Pos) }) {
			shot.Life = 0
		}
		for p := range instep.Player(MaxCrowd) {
			ship := w.Ship(p)
			if shot.Life > 0 && p != shot.Owner && ship.Alive() && ship.Pos.DistSq(shot.Pos) < hitRadius.Mul(hitRadius) {
				shot.Life, ship.Vel = 0, ship.Vel.Add(shot.Vel.Div(14*fixed.One))
				w.damage(f, p, shot.Owner)
			}
		}
	}
	w.Shots = slices.DeleteFunc(w.Shots, func(s Shot) bool { return s.Life <= 0 })
}

// pull returns the planet's gravity at a point. It falls off with the distance, not
// its square, so that it is felt all over the arena.
func pull(at fixed.Vec2) fixed.Vec2 {
	return at.WithLen(-gravity.MulDiv(Planet, max(at.Len(), Planet)))
}

func (w *World) judge(dt fixed.Num) {
	if w.Players() > 1 {
		w.Clock = max(w.Clock-dt, 0)
	}
	leader, best := Nobody, -1
	for p := range instep.Player(MaxCrowd) {
		switch ship := w.Ship(p); {
		case !ship.Present:
		case ship.Score > best:
			leader, best = p, ship.Score
		case ship.Score == best:
			leader = Nobody
		}
	}
	if best >= w.Settings.Goal || w.Clock == 0 {
		w.Over, w.Winner = true, leader
	}
}
