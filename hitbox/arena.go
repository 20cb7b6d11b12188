package hitbox

import (
	"slices"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/fixed"
)

// Nobody is the Victim of a shot that hit no player, and the Shooter of one that
// no player fired.
const Nobody instep.Player = -1

// longDir is a length at which a direction stays precise when it is turned.
const longDir = 1 << 20 * fixed.One

// Arena is the part of hit testing that does not change during a match. Keep it
// out of the state: in a package variable, or in a field tagged instep:"-".
type Arena struct {
	Bodies []Body
	Walls  []fixed.Box3
	Favor  Favor
	// Ignore, unless nil, says whom a shooter's shots pass through, such as its team.
	Ignore func(shooter, target instep.Player) bool
}

// Favor settles a shot at a victim who has since reached cover.
type Favor uint8

const (
	// FavorShooter counts what the shooter saw, so a victim can be hit behind a wall.
	FavorShooter Favor = iota
	// FavorVictim lets the shot pass if a wall now lies between its origin and the
	// spot on the victim's body that it would have hit.
	FavorVictim
)

// Shot is a ray through the past.
type Shot struct {
	Shooter instep.Player // is never hit
	Origin  fixed.Vec3
	Dir     fixed.Vec3 // of any length
	Range   fixed.Num  // 0 for no limit
	Lag     fixed.Num  // ticks to rewind the others by: Frame.Lag(Shooter)
}

// Hit is what a shot met first. Point and Normal are on the victim as rewound.
type Hit struct {
	Victim instep.Player // Nobody for a wall or a miss
	Part   Part          // of the victim
	Wall   int           // an index into Arena.Walls, or -1 for a player or a miss
	Point  fixed.Vec3
	Normal fixed.Vec3 // of the surface, facing out, with length 1
	Dist   fixed.Num
}

// miss is the Hit of a shot that met nothing. The zero Hit would name seat 0.
func miss() Hit { return Hit{Victim: Nobody, Wall: -1} }

// Damage returns base times the multiplier of the part that was hit: 0 for a wall.
func (h Hit) Damage(base fixed.Num) fixed.Num { return base.Mul(h.Part.Multiplier) }

// Cast returns the nearest wall or player that a shot meets. A tie goes to a wall,
// then to the lower seat. Call it before the tick's poses are recorded: a Lag of 0
// means the state at the start of the Step.
func (a *Arena) Cast(h *History, s Shot) (Hit, bool) {
	ray, reach := fixed.Ray3{Origin: s.Origin, Dir: s.Dir.WithLen(longDir)}, s.Range
	if reach == 0 {
		reach = fixed.Max
	}
	nearest, found := a.castWalls(fixed.Ray3{Origin: s.Origin, Dir: s.Dir}, reach)
	if found {
		reach = nearest.Dist
	}
	path := newCorridor(ray, a.Bodies)
	for p := range instep.Player(len(h.tracks)) {
		t := h.track(p)
		if t == nil || p == s.Shooter || !path.touches(t, s.Lag, reach) || a.Ignore != nil && a.Ignore(s.Shooter, p) {
			continue
		}
		then, _ := h.At(p, s.Lag)
		hit, ok := a.body(&then).cast(&then, ray, reach)
		if !ok || found && hit.Dist >= nearest.Dist || a.Favor == FavorVictim && a.covered(s.Origin, &hit, &then, t.back(0)) {
			continue
		}
		hit.Victim, hit.Wall = p, -1
		nearest, found, reach = hit, true, hit.Dist
	}
	return nearest, found
}

// Blocked reports whether a wall lies between two points.
func (a *Arena) Blocked(from, to fixed.Vec3) bool {
	dist := from.Dist(to)
	hit, ok := a.castWalls(fixed.Ray3{Origin: from, Dir: to.Sub(from)}, dist)
	return ok && hit.Dist < dist
}

func (a *Arena) castWalls(ray fixed.Ray3, reach fixed.Num) (nearest Hit, found bool) {
	nearest = miss()
	for i := range a.Walls {
		if h, ok := ray.CastBox(a.Walls[i], reach); ok && (!found || h.Dist < reach) {
			nearest, found, reach = Hit{Victim: Nobody, Wall: i, Point: h.Point, Normal: h.Normal, Dist: h.Dist}, true, h.Dist
		}
	}
	return nearest, found
}

func (a *Arena) body(pose *Pose) Body {
	if int(pose.Body) >= len(a.Bodies) {
		return nil
	}
	return a.Bodies[pose.Body]
}

// covered reports whether the spot that was hit in one pose is hidden in another.
// If the stance has changed, the spot moves with the part of the same name.
func (a *Arena) covered(origin fixed.Vec3, hit *Hit, then, now *Pose) bool {
	if *then == *now {
		return false
	}
	spot, body := then.placement().localPoint(hit.Point), a.body(now)
	if i := slices.IndexFunc(body, func(p Part) bool { return p.Name == hit.Part.Name }); i >= 0 && then.Body != now.Body {
		spot = body[i].Box.Closest(spot.Sub(hit.Part.Box.Center()).Add(body[i].Box.Center()))
	}
	return a.Blocked(origin, now.placement().worldPoint(spot))
}
