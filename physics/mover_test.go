package physics_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/internal/testkit/testenv"
	"github.com/instep-netcode/instep/physics"
)

// hero is a mover 1.6 high and 0.8 wide, in a rig.
type hero struct {
	*rig
	physics.Mover
}

// forHeroes runs a test with a box and with a capsule. The test builds its world and then calls spawn.
func forHeroes(t *testing.T, test func(t *testing.T, r *rig, spawn func(x, feet float64) *hero)) {
	for name, shape := range map[string]physics.Shape{"box": box(0.4, 0.8), "capsule": capsule(0.4, 0.4)} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			test(t, r, func(x, feet float64) *hero {
				h := &hero{r, r.AddMover(v(x, feet+0.8), shape)}
				require.NoError(t, r.Err())
				h.walk(0, 0.1)
				return h
			})
		})
	}
}

func (h *hero) walk(speed, seconds float64, each ...func()) {
	move := func() {
		h.Vel = fixed.V2(n(speed), h.Vel.Y+h.Gravity.Y.Mul(dt))
		h.Move(&h.Mover, dt)
	}
	h.run(seconds, append([]func(){move}, each...)...)
}

func (h *hero) at() float64   { return h.x(h.Body) }
func (h *hero) feet() float64 { return h.y(h.Body) - 0.8 }
func (h *hero) onGround()     { require.True(h.t, h.Grounded, "in the air at %v", h.Pos(h.Body)) }

func TestAMoverNeverCatchesOnSeams(t *testing.T) {
	for ground, shapes := range flats() {
		t.Run(ground, func(t *testing.T) {
			forHeroes(t, func(t *testing.T, r *rig, spawn func(x, feet float64) *hero) {
				r.level(shapes...)
				// It starts a little inside the floor, across a seam.
				h := spawn(9.62, -0.1)
				at := h.at()
				for _, speed := range []float64{-7.5, 0.25, 8, -0.01} {
					h.walk(speed, 2, h.onGround, func() { require.InDelta(t, 0, h.feet(), 0.003) })
					at += 2 * speed
					assert.InDelta(t, at, h.at(), 0.001)
				}
				assert.InDelta(t, 9.62, at-2*0.74, 0.01)
			})
		})
	}
}

func TestAMoverSlidesAlongAWallOfBoxesAndBumpsItsHead(t *testing.T) {
	forHeroes(t, func(t *testing.T, r *rig, spawn func(x, feet float64) *hero) {
		r.floor(4)
		for y := 0.5; y < 6; y++ {
			r.static(2.5, y, box(0.5, 0.5))
		}
		r.static(1, 6.5, box(2, 0.5))
		h := spawn(0, 0)
		h.walk(5, 1)
		assert.InDelta(t, 1.6, h.at(), 0.001)
		assert.True(t, h.Blocked)
		assert.Equal(t, v(-1, 0), h.WallNormal)
		assert.Zero(t, h.Vel)

		top, bumped := 0.0, false
		watch := func() { top, bumped = max(top, h.feet()), bumped || h.Bumped }
		h.Vel.Y = n(8)
		h.walk(5, 1.65, watch)
		assert.InDelta(t, 3.2, top, 0.1)
		assert.True(t, h.Grounded && !bumped)
		h.Vel.Y = n(100)
		h.walk(5, 1.1, watch)
		assert.InDelta(t, 4.4, top, 0.001)
		assert.True(t, h.Grounded && bumped)
	})
}

func TestAMoverWalksSlopesUpToItsLimit(t *testing.T) {
	for _, degrees := range []float64{5, 30, 45, 50, 52, 70} {
		t.Run(fmt.Sprint(degrees), func(t *testing.T) {
			forHeroes(t, func(t *testing.T, r *rig, spawn func(x, feet float64) *hero) {
				sin, cos := math.Sincos(degrees * math.Pi / 180)
				r.floor(4)
				for i := 0.5; i < 12; i++ {
					r.static(i*cos+sin/2, i*sin-cos/2, box(0.5, 0.5).Turned(n(math.Atan2(sin, cos))))
				}
				h := spawn(-2, 0)
				h.walk(3, 2, h.onGround)
				if degrees > 50 {
					assert.Less(t, h.feet(), 0.01)
					h.SetPos(h.Body, v(5*cos, 5*sin+2.5))
					h.walk(0, 3)
					assert.Less(t, h.feet(), 0.01)
					h.walk(-3, 0.5, h.onGround)
					assert.Less(t, h.at(), -1.5)
					return
				}
				start := h.Pos(h.Body)
				h.walk(0, 1, h.onGround)
				assert.Less(t, h.Pos(h.Body).Dist(start).Float64(), 1e-4, "it stands without sliding")
				h.walk(3, 2, h.onGround)
				assert.Less(t, h.Pos(h.Body).Dist(start.Add(v(6*cos, 6*sin))).Float64(), 0.01)
				h.walk(-12, 1, h.onGround)
				assert.InDelta(t, -2, h.at(), 0.15)
			})
		})
	}
}

func TestAMoverClimbsStepsUpToItsLimitAndSnapsDownThem(t *testing.T) {
	for _, c := range []struct{ rise, speed float64 }{{0.1, 4}, {0.3, 0.5}, {0.4, 4}, {0.4, 12}, {0.43, 4}, {0.43, 12}} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			forHeroes(t, func(t *testing.T, r *rig, spawn func(x, feet float64) *hero) {
				r.floor(9)
				for i := range 5 {
					r.static(4.5+0.3*float64(i), c.rise*(float64(i)+0.5), box(4.5-0.3*float64(i), c.rise/2))
				}
				h := spawn(-2, 0)
				h.walk(c.speed, 7/c.speed, h.onGround)
				if c.rise > 0.4 {
					assert.InDelta(t, 0, h.feet(), 0.01)
					return
				}
				assert.InDelta(t, 5*c.rise, h.feet(), 0.005)
				assert.InDelta(t, 5, h.at(), 0.9)
				h.walk(-c.speed, 8/c.speed, h.onGround)
				assert.InDelta(t, 0, h.feet(), 0.005)
			})
		})
	}
}

func TestAMoverFallsOffACliffAndJumpsOutOfACleft(t *testing.T) {
	forHeroes(t, func(t *testing.T, r *rig, spawn func(x, feet float64) *hero) {
		r.level(must(physics.Chain(points(-4, 0, 0, 0, 0, -2, 1, -5, 2, -2, 2, 0)...)))
		h := spawn(-1, 0)
		h.walk(3, 0.6)
		assert.False(t, h.Grounded)
		h.walk(0, 2)
		h.onGround()
		assert.InDelta(t, 1, h.at(), 0.01)
		h.Vel.Y = n(11)
		h.walk(-2, 2.5)
		assert.InDelta(t, 0, h.feet(), 0.005)
	})
}

func TestAMoverRidesPlatformsAndConveyors(t *testing.T) {
	for _, vel := range []fixed.Vec2{v(3, 0), v(1, 4), v(-1, -9)} {
		for name, shape := range map[string]physics.Shape{"solid": box(2, 0.1), "one-way": oneWay(box(2, 0.1))} {
			t.Run(fmt.Sprint(name, vel), func(t *testing.T) {
				forHeroes(t, func(t *testing.T, r *rig, spawn func(x, feet float64) *hero) {
					shape.Conveyor = n(0.5)
					lift := r.kinematic(0, -0.1, fixed.Vec2{}, shape)
					h := spawn(-1, 0)
					start := h.at()
					r.SetVel(lift, vel)
					h.walk(0, 2, h.onGround, func() { require.InDelta(t, r.y(lift)+0.1, h.feet(), 0.005) })
					assert.InDelta(t, start+r.x(lift)+1, h.at(), 0.001)
					assert.Equal(t, lift, h.Ground.Body)
					assert.Less(t, h.GroundVel.Dist(vel.Add(v(0.5, 0))).Float64(), 1e-4)

					h.Vel.Y = n(2) + min(vel.Y, 0)
					h.walk(vel.X.Float64(), 0.5)
					assert.InDelta(t, r.y(lift)+0.1, h.feet(), 0.005, "it lands on it again")
				})
			})
		}
	}
}

func TestAMoverJumpsAndDropsThroughOneWayTiles(t *testing.T) {
	forHeroes(t, func(t *testing.T, r *rig, spawn func(x, feet float64) *hero) {
		rows := []string{"#########", "#.......#", "#..---###", "#..---..#"}
		r.level(must(physics.Tiles(9, 4, fixed.One, func(x, y int) physics.Tile {
			return map[byte]physics.Tile{'#': physics.Solid, '-': physics.Platform}[rows[y][x]]
		})))
		h := spawn(4.5, 1)
		h.Vel.Y = n(6)
		h.walk(0, 1.5)
		assert.InDelta(t, 1, h.feet(), 0.005, "a short jump")
		h.Vel.Y = n(8.5)
		h.walk(0, 1.5)
		assert.InDelta(t, 4, h.feet(), 0.005)
		for _, below := range []float64{3, 1, 1} {
			h.Drop = true
			h.walk(0, 1.0/60)
			h.Drop = false
			h.walk(0, 1)
			assert.InDelta(t, below, h.feet(), 0.005)
			if below == 3 {
				// It steps from the platform onto rock and back.
				h.walk(3, 0.8, h.onGround)
				assert.InDelta(t, 6.9, h.at(), 0.005)
				h.walk(-3, 0.8, h.onGround)
			}
		}
	})
}

func TestAMoverPushesWhatItsForceAllows(t *testing.T) {
	for _, density := range []float64{1, 20} {
		t.Run(fmt.Sprint(density), func(t *testing.T) {
			forHeroes(t, func(t *testing.T, r *rig, spawn func(x, feet float64) *hero) {
				r.floor(9)
				r.static(7, 1, box(0.5, 1))
				crate := r.dynamic(0, 0.5, dense(box(0.5, 0.5), density))
				h := spawn(-2, 0)
				h.walk(0, 1)
				h.walk(2, 3)
				assert.InDelta(t, r.x(crate)-0.9, h.at(), 0.01)
				assert.Equal(t, crate, h.Wall.Body)
				if density > 1 {
					assert.InDelta(t, 0, r.x(crate), 0.02)
					return
				}
				assert.InDelta(t, 2, r.vx(crate), 0.15)
				h.walk(2, 2)
				assert.InDelta(t, 6, r.x(crate), 0.01)
				assert.InDelta(t, 0, r.angle(crate), 0.01)
			})
		})
	}
}

func TestAMoverTipsASeesawAndStopsACrate(t *testing.T) {
	forHeroes(t, func(t *testing.T, r *rig, spawn func(x, feet float64) *hero) {
		r.floor(7)
		plank := r.dynamic(0, 0.6, box(3, 0.1))
		r.join(physics.JointDef{Kind: physics.Hinge, B: plank, Anchor: v(0, 0.6)})
		h := spawn(2, 0.7)
		h.walk(0, 3, h.onGround)
		assert.InDelta(t, -0.17, r.angle(plank), 0.01)
		assert.False(t, r.Awake(plank))
		h.walk(-2, 2, h.onGround)
		h.walk(0, 1, h.onGround)
		assert.InDelta(t, 0.17, r.angle(plank), 0.01)

		h.walk(-2, 1.5)
		crate := r.dynamic(h.at(), 4, box(0.3, 0.3))
		h.walk(0, 1.5)
		assert.InDelta(t, 1.9, r.y(crate), 0.01)
		assert.InDelta(t, 0, h.feet(), 0.005)
		h.walk(-2, 0.75)
		h.walk(0, 1)
		assert.Less(t, r.y(crate), 0.5)
	})
}

func TestAMoverIsShovedAndCrushedButNotThroughAWall(t *testing.T) {
	forHeroes(t, func(t *testing.T, r *rig, spawn func(x, feet float64) *hero) {
		r.level(must(physics.Chain(points(-5, 0, 2, 0, 2, 3)...)))
		coin := r.static(1, 1, sensor(disc(0.1)))
		r.kinematic(-2, 1, v(1, 0), box(1, 1))
		h := spawn(0, 0)
		h.walk(0, 1.9)
		assert.InDelta(t, 1.4, h.at(), 0.01)
		assert.False(t, h.Crushed)
		require.NotEmpty(t, r.log)
		assert.Equal(t, []physics.BodyID{coin, h.Body}, []physics.BodyID{r.log[0].A.Body, r.log[0].B.Body})
		h.walk(0, 0.6)
		assert.True(t, h.Crushed)
		assert.InDelta(t, 1.6, h.at(), 0.01)
	})
}

func TestAMoverWalksUpsideDownAndThroughAGapOfItsOwnHeight(t *testing.T) {
	r := newRig(t)
	r.Gravity = v(0, 10)
	rows := []string{"..####..", "........", "##----##"}
	r.level(must(physics.Tiles(8, 3, fixed.One, func(x, y int) physics.Tile {
		return map[byte]physics.Tile{'#': physics.Solid, '-': physics.PlatformFlipped}[rows[y][x]]
	})))
	h := &hero{r, r.AddMover(v(0.5, 1), box(0.5, 0.5))}
	h.walk(0, 0.5)
	h.walk(7, 1, h.onGround)
	assert.Less(t, r.Pos(h.Body).Dist(v(7.5, 1.5)).Float64(), 0.001)
}

func TestAMoverSeenFromAboveSlidesAlongWallsAndPushes(t *testing.T) {
	for name, shape := range map[string]physics.Shape{"box": box(0.4, 0.4), "disc": disc(0.4)} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.Gravity = fixed.Vec2{}
			r.level(append(flats()["boxes"], physics.Segment(v(6, 3), v(12, 0)))...)
			crate := r.add(physics.BodyDef{Kind: physics.Dynamic, Pos: v(-8, 2), Damping: n(5)}, box(0.5, 0.5))
			m := r.AddMover(v(-10, 2), shape)
			roam := func(vel fixed.Vec2, seconds float64) {
				r.run(seconds, func() {
					m.Vel = vel
					r.Move(&m, dt)
				})
			}
			roam(v(2, 0), 1.5)
			assert.Greater(t, r.x(crate), -6.5)
			roam(v(0, -3), 1)
			start := r.x(m.Body)
			roam(v(3, -3), 4)
			assert.Less(t, r.Pos(m.Body).Dist(v(start+12, 0.4)).Float64(), 0.001)
			assert.Equal(t, v(3, 0), m.Vel)
			assert.False(t, m.Grounded)

			roam(v(3, 0), 3)
			wedged := r.Pos(m.Body)
			roam(v(3, 0), 1)
			assert.Less(t, r.Pos(m.Body).Dist(wedged).Float64(), 0.001)
			roam(v(-3, 0), 1)
			assert.InDelta(t, wedged.X.Float64()-3, r.x(m.Body), 0.001)
		})
	}
}

// The ground is random hills and steps, all within the mover's limits, cut into many pieces.
func TestAMoverCrossesAnyWalkableGround(t *testing.T) {
	testenv.Slow(t)
	for seed := range uint64(120) {
		random := fixed.NewRand(seed)
		line := points(-3, 0, 0, 0)
		var columns []physics.Shape
		for last := line[1]; last.X < n(20); last = line[len(line)-1] {
			if random.Chance(n(0.15)) {
				flat := last.Add(v(0.9, 0))
				step := flat.Add(fixed.V2(0, random.Range(n(0.02), n(0.35))*fixed.Num(random.IntN(2)*2-1)))
				line = append(line, flat, step, step.Add(v(0.9, 0)))
				continue
			}
			line = append(line, last.Add(fixed.Polar(random.Range(n(0.05), n(2)), random.Range(n(-0.85), n(0.85)))))
		}
		line = append(line, line[len(line)-1].Add(v(3, 0)))
		for i, b := range line[1:] {
			a := line[i]
			if seed%3 == 1 {
				columns = append(columns, physics.Segment(a, b))
			} else if a.X < b.X {
				columns = append(columns, must(physics.Polygon(a, b, b.Add(v(0, -2)), a.Add(v(0, -2)))))
			}
		}
		if seed%3 == 2 {
			columns = []physics.Shape{must(physics.Chain(line...))}
		}
		cross := func(t *testing.T, r *rig, spawn func(x, feet float64) *hero) {
			r.level(columns...)
			h := spawn(-1, 0)
			speed, end := random.Range(n(1), n(12)).Float64(), line[len(line)-1].X.Float64()-1.5
			for _, dir := range []float64{1, -1} {
				for before := h.at(); dir > 0 && before < end || dir < 0 && before > -1; before = h.at() {
					h.walk(dir*speed, 1.0/60, h.onGround)
					require.Greater(t, dir*(h.at()-before), speed/60*0.5, "seed %d: it is held up at %v", seed, r.Pos(h.Body))
				}
			}
		}
		t.Run(fmt.Sprint(seed), func(t *testing.T) { forHeroes(t, cross) })
	}
}

func TestAMoverNeedsASolidConvexShape(t *testing.T) {
	for _, shape := range []physics.Shape{physics.Segment(v(0, 0), v(1, 0)), sensor(disc(1)), flats()["chain"][0], disc(0.01)} {
		var w physics.World
		assert.Zero(t, w.AddMover(fixed.Vec2{}, shape))
		assert.ErrorContains(t, w.Err(), "a mover needs a solid circle, capsule or polygon, at least 0.04 thick")
	}
}
