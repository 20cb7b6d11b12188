package hitbox_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/hitbox"
	"github.com/instep-netcode/instep/state"
)

var (
	dt      = fixed.Ratio(1, 60)
	forward = cm(0, 0, 100)

	human = hitbox.Body{
		{Name: "head", Box: fixed.Box3{Min: cm(-20, 150, -20), Max: cm(20, 190, 20)}, Multiplier: 2 * fixed.One},
		{Name: "torso", Box: fixed.Box3{Min: cm(-30, 50, -20), Max: cm(30, 150, 20)}, Multiplier: fixed.One},
		{Name: "legs", Box: fixed.Box3{Min: cm(-20, 0, -15), Max: cm(20, 50, 15)}, Multiplier: fixed.Ratio(3, 4)},
	}
	crouched = hitbox.Body{
		{Name: "head", Box: fixed.Box3{Min: cm(-20, 60, -20), Max: cm(20, 100, 20)}, Multiplier: 2 * fixed.One},
	}
)

func cm(x, y, z int) fixed.Vec3 {
	return fixed.V3(fixed.Ratio(x, 100), fixed.Ratio(y, 100), fixed.Ratio(z, 100))
}

func open() *hitbox.Arena { return &hitbox.Arena{Bodies: []hitbox.Body{human, crouched}} }

// standing returns a history with a player at each place, from seat 0.
func standing(places ...fixed.Vec3) *hitbox.History {
	h := new(hitbox.History)
	for p, place := range places {
		h.Record(instep.Player(p), hitbox.Pose{Pos: place}, dt)
	}
	return h
}

// strafing returns a history in which seat 1, 10 m ahead, has gone from x = 0 at 1 m a tick.
func strafing(ticks int) *hitbox.History {
	h := new(hitbox.History)
	for x := range ticks + 1 {
		h.Record(1, hitbox.Pose{Pos: cm(100*x, 0, 1000)}, dt)
	}
	return h
}

func near(t *testing.T, want, got fixed.Vec3) {
	t.Helper()
	assert.Less(t, want.Dist(got), fixed.Ratio(1, 100000), "want %v, got %v", want, got)
}

func TestAShotNamesThePartWithItsPointNormalAndDamage(t *testing.T) {
	h := standing(cm(0, 0, 0), cm(0, 0, 1000))
	for _, c := range []struct {
		x, y, z int
		part    string
		damage  int
	}{
		{0, 170, 980, "head", 80}, {19, 189, 980, "head", 80}, {-29, 100, 980, "torso", 40}, {19, 25, 985, "legs", 30},
		{x: 21, y: 170}, {x: 0, y: 191}, {x: 31, y: 100}, {x: -21, y: 25}, {x: 0, y: -1},
	} {
		hit, ok := open().Cast(h, hitbox.Shot{Origin: cm(c.x, c.y, 0), Dir: forward})
		if assert.Equal(t, c.part != "", ok, "%+v", c) && ok {
			assert.Equal(t, instep.Player(1), hit.Victim)
			assert.Equal(t, -1, hit.Wall)
			assert.Equal(t, c.part, hit.Part.Name)
			assert.Equal(t, fixed.Int(c.damage), hit.Damage(40*fixed.One))
			assert.InDelta(t, float64(c.z)/100, hit.Dist.Float64(), 1e-6)
			near(t, cm(c.x, c.y, c.z), hit.Point)
			near(t, forward.Neg(), hit.Normal)
		}
	}
}

func TestTheNearestThingIsHitButNeverTheShooter(t *testing.T) {
	a, h := open(), standing(cm(0, 0, 0), cm(0, 0, 2000), cm(0, 0, 1000), cm(0, 0, -500), cm(0, 0, 1000))
	shot := hitbox.Shot{Origin: cm(0, 100, 0), Dir: forward}
	victim := func() instep.Player {
		hit, ok := a.Cast(h, shot)
		require.True(t, ok)
		return hit.Victim
	}
	assert.Equal(t, instep.Player(2), victim(), "a tie goes to the lower seat")
	a.Ignore = func(shooter, target instep.Player) bool { return shooter%2 == target%2 }
	assert.Equal(t, instep.Player(1), victim())
	a.Walls = []fixed.Box3{fixed.Box3At(cm(0, 0, 2500), cm(500, 500, 50))}
	assert.Equal(t, instep.Player(1), victim(), "a wall behind the victim")

	a.Walls = append(a.Walls, fixed.Box3At(cm(0, 0, 1500), cm(500, 500, 50)))
	hit, _ := a.Cast(h, shot)
	assert.Equal(t, hitbox.Hit{Victim: hitbox.Nobody, Wall: 1, Point: cm(0, 100, 1450), Normal: forward.Neg(), Dist: fixed.Ratio(29, 2)}, hit)
	assert.Zero(t, hit.Damage(fixed.One))

	shot.Range = 14 * fixed.One
	_, ok := a.Cast(h, shot)
	assert.False(t, ok, "out of range")
	a.Ignore, shot.Shooter = nil, hitbox.Nobody
	assert.Equal(t, instep.Player(0), victim())
}

func TestHitboxesTurnWithTheirPose(t *testing.T) {
	nose := hitbox.Body{{Name: "nose", Box: fixed.Box3At(cm(0, 0, 200), cm(10, 10, 50))}}
	var h hitbox.History
	h.Record(1, hitbox.Pose{Pos: cm(0, 0, 1000), Yaw: fixed.HalfPi}, dt)
	hit, ok := (&hitbox.Arena{Bodies: []hitbox.Body{nose}}).Cast(&h, hitbox.Shot{Origin: cm(240, 0, 0), Dir: forward})
	require.True(t, ok)
	near(t, cm(240, 0, 990), hit.Point)
	near(t, forward.Neg(), hit.Normal)
	near(t, cm(200, 0, 0), fixed.QuatEuler(fixed.HalfPi, 0, 0).Rotate(cm(0, 0, 200)))
}

func TestARewindLandsBetweenTicks(t *testing.T) {
	h := strafing(200)
	for lag, x := range map[string]int{"0": 20000, "1": 19900, "2.5": 19750, "59.75": 14025, "60": 14000, "1000": 14000, "-3": 20000} {
		pose, ok := h.At(1, fixed.MustParse(lag))
		assert.True(t, ok)
		assert.Equal(t, cm(x, 0, 1000), pose.Pos, "lag %s", lag)
	}
	for lag, hits := range map[string]bool{"2": false, "2.5": true, "3": false} {
		_, ok := open().Cast(h, hitbox.Shot{Origin: cm(19750, 100, 0), Dir: forward, Lag: fixed.MustParse(lag)})
		assert.Equal(t, hits, ok, "lag %s", lag)
	}
}

func TestARewindTurnsTheShortWayAndTakesTheNearerStance(t *testing.T) {
	var h hitbox.History
	h.Record(0, hitbox.Pose{Yaw: 3 * fixed.One, Body: 1}, dt)
	h.Record(0, hitbox.Pose{Yaw: -3 * fixed.One}, dt)
	for lag, body := range map[fixed.Num]uint8{fixed.One / 4: 0, fixed.One * 3 / 4: 1} {
		pose, _ := h.At(0, lag)
		assert.Greater(t, fixed.Abs(pose.Yaw), 3*fixed.One)
		assert.Equal(t, body, pose.Body)
	}
}

func TestARewindNeverCrossesARespawnOrTeleport(t *testing.T) {
	for _, before := range []int{3, 60, 100} {
		h := strafing(before)
		h.Forget(1)
		_, ok := h.At(1, fixed.One)
		assert.False(t, ok, "the dead cannot be hit")
		h.Record(1, hitbox.Pose{Pos: cm(-5000, 0, 0)}, dt)
		h.Record(1, hitbox.Pose{Pos: cm(-5100, 0, 0)}, dt)
		for quarters := 4; quarters < 300; quarters++ {
			pose, _ := h.At(1, fixed.Ratio(quarters, 4))
			require.Equal(t, cm(-5000, 0, 0), pose.Pos)
		}
	}
}

func TestHistoryIsOneSecondInAFewKilobytes(t *testing.T) {
	for _, rate := range []int{1, 30, 60, 128, 240} {
		var h hitbox.History
		for x := range 1000 {
			h.Record(0, hitbox.Pose{Pos: cm(100*x, 0, 0)}, fixed.Ratio(1, rate))
		}
		oldest, _ := h.At(0, fixed.Max)
		assert.Equal(t, fixed.Int(999-rate), oldest.Pos.X)

		value, err := state.Of(&h)
		require.NoError(t, err)
		t.Logf("%d bytes at %d ticks a second", len(value.Append(nil)), rate)
		assert.Less(t, len(value.Append(nil)), 33*(rate+2))
		h.Clear()
		assert.Len(t, value.Append(nil), 1)
	}
}

func TestSeatsAndBodiesThatDoNotExistCannotBeHit(t *testing.T) {
	var h hitbox.History
	h.Forget(7)
	h.Record(hitbox.Nobody, hitbox.Pose{}, dt)
	h.Record(3, hitbox.Pose{Pos: cm(0, 0, 500), Body: 9}, 0)
	for _, p := range []instep.Player{hitbox.Nobody, 0, 4} {
		_, ok := h.At(p, 0)
		assert.False(t, ok)
	}
	for _, dir := range []fixed.Vec3{forward, {}} {
		_, ok := open().Cast(&h, hitbox.Shot{Origin: cm(0, 100, 0), Dir: dir})
		assert.False(t, ok)
	}
}

func TestFavorSettlesAShotAtAVictimInCover(t *testing.T) {
	corner := fixed.Box3{Min: cm(150, 0, 800), Max: cm(900, 300, 850)}
	parapet := fixed.Box3{Min: cm(-500, 0, 900), Max: cm(500, 130, 950)}
	for name, c := range map[string]struct {
		wall    fixed.Box3
		now     hitbox.Pose
		covered bool
	}{
		"round a corner":     {corner, hitbox.Pose{Pos: cm(300, 0, 1000)}, true},
		"still in the open":  {corner, hitbox.Pose{Pos: cm(100, 0, 1000)}, false},
		"ducked":             {parapet, hitbox.Pose{Pos: cm(0, 0, 1000), Body: 1}, true},
		"along that parapet": {parapet, hitbox.Pose{Pos: cm(200, 0, 1000)}, false},
	} {
		a, h := open(), strafing(0)
		a.Walls = []fixed.Box3{c.wall}
		h.Record(1, c.now, dt)
		shot := hitbox.Shot{Origin: cm(0, 170, 0), Dir: forward, Lag: fixed.One}
		_, ok := a.Cast(h, shot)
		assert.True(t, ok, name)
		a.Favor = hitbox.FavorVictim
		_, ok = a.Cast(h, shot)
		assert.Equal(t, !c.covered, ok, name)
	}
}

func TestAProjectileStartsInThePast(t *testing.T) {
	fire := func(x int, lag fixed.Num) *hitbox.Projectile {
		return &hitbox.Projectile{Pos: cm(x, 100, 0), Vel: cm(0, 0, 18000), Lag: lag} // 3 m a tick
	}
	// Fired 10 ticks ago, it arrives 3 ticks later, when the target was at 13 m.
	for x, hits := range map[int]bool{1000: false, 1300: true, 2000: false} {
		p := fire(x, 10*fixed.One)
		hit, ok := open().Fly(strafing(20), p, dt)
		if assert.Equal(t, hits, ok, x) && ok {
			assert.InDelta(t, 9.8, hit.Dist.Float64(), 1e-5)
			near(t, cm(x, 100, 980), p.Pos)
		}
	}

	p := fire(0, fixed.Ratio(5, 2))
	p.Accel = cm(0, -1000, 0)
	for range 57 {
		open().Fly(new(hitbox.History), p, dt)
	}
	open().Fly(new(hitbox.History), p, dt/2)
	near(t, cm(0, -400, 18000), p.Pos) // a second in all

	p = fire(0, fixed.Max)
	open().Fly(new(hitbox.History), p, dt)
	near(t, cm(0, 100, 18300), p.Pos) // a second at most, and this tick
}

func TestAProjectileNeverSlipsThroughAThinWall(t *testing.T) {
	r := fixed.NewRand(1)
	for range 2000 {
		vel := fixed.V3(r.Range(-fixed.One, fixed.One), 0, r.Range(fixed.One, 900*fixed.One))
		z := vel.Z.Mul(dt)*3 + fixed.Num(r.IntRange(-3, 4))
		a := hitbox.Arena{Walls: []fixed.Box3{{Min: fixed.V3(-fixed.One, -fixed.One, z), Max: fixed.V3(fixed.One, fixed.One, z)}}}
		_, ok := a.Fly(new(hitbox.History), &hitbox.Projectile{Vel: vel, Lag: 5 * fixed.One}, dt)
		require.True(t, ok, vel)
	}
}

func TestAMissNamesNoSeatAndNoWall(t *testing.T) {
	var empty hitbox.Arena
	var history hitbox.History
	up := fixed.V3(0, fixed.One, 0)
	cast, _ := empty.Cast(&history, hitbox.Shot{Dir: up})
	flown, _ := empty.Fly(&history, &hitbox.Projectile{Vel: up}, fixed.One/60)
	for _, hit := range []hitbox.Hit{cast, flown} {
		assert.Equal(t, hitbox.Hit{Victim: hitbox.Nobody, Wall: -1}, hit)
	}
}
