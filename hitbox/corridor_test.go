package hitbox

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/fixed"
)

// crowd is players who wander over a square, and shots aimed near them.
type crowd struct {
	Arena
	history History
	shots   []Shot
}

func newCrowd(seed uint64, players int, side fixed.Num) *crowd {
	r, c := fixed.NewRand(seed), new(crowd)
	within := func(d fixed.Num) fixed.Vec3 {
		return fixed.V3(r.Range(-d, d), r.Range(-d, d)/8, r.Range(-d, d))
	}
	var body Body
	for i := range 3 {
		center := within(fixed.One / 4).Add(fixed.V3(0, fixed.Ratio(1+2*i, 3), 0))
		body = append(body, Part{Name: fmt.Sprint(i), Box: fixed.Box3At(center, fixed.V3(fixed.One/3, fixed.One/3, fixed.One/5))})
	}
	c.Bodies = []Body{body}
	for p := range instep.Player(players) {
		pose := Pose{Pos: within(side / 2)}
		for range 90 {
			pose.Pos, pose.Yaw = pose.Pos.Add(within(fixed.One/4)), pose.Yaw+r.Range(-fixed.One, fixed.One)
			c.history.Record(p, pose, fixed.Ratio(1, 60))
		}
	}
	for range 256 {
		s := Shot{Shooter: Nobody, Origin: within(side / 2), Lag: r.Range(0, 12*fixed.One)}
		target, _ := c.history.At(instep.Player(r.IntN(players)), s.Lag)
		s.Dir = target.Pos.Add(body[r.IntN(3)].Box.Center()).Add(within(fixed.Half)).Sub(s.Origin)
		c.shots = append(c.shots, s)
	}
	return c
}

// castAtAll is Cast with no broad phase.
func (c *crowd) castAtAll(s Shot) (nearest Hit, found bool) {
	nearest = miss()
	ray := fixed.Ray3{Origin: s.Origin, Dir: s.Dir.WithLen(longDir)}
	for p := range instep.Player(len(c.history.tracks)) {
		pose, _ := c.history.At(p, s.Lag)
		if hit, ok := c.Bodies[0].cast(&pose, ray, fixed.Max); ok && (!found || hit.Dist < nearest.Dist) {
			hit.Victim, hit.Wall = p, -1
			nearest, found = hit, true
		}
	}
	return nearest, found
}

func TestTheBroadPhaseLosesNoHit(t *testing.T) {
	for seed, side := range []int{3, 10, 30, 100, 1000, 30_000, 1_000_000} {
		c, hits := newCrowd(uint64(seed), 64, fixed.Int(side)), 0
		for i, s := range c.shots {
			want, found := c.castAtAll(s)
			got, _ := c.Cast(&c.history, s)
			require.Equal(t, want, got, "seed %d, shot %d", seed, i)
			if found {
				hits++
			}
		}
		require.Greater(t, hits, len(c.shots)/2)
	}
}

func TestAFullHistoryRecordsAndCastsWithoutAllocating(t *testing.T) {
	c := newCrowd(1, 64, 100*fixed.One)
	require.Zero(t, testing.AllocsPerRun(100, func() {
		c.Cast(&c.history, c.shots[0])
		c.history.Record(5, Pose{}, fixed.Ratio(1, 60))
	}))
}

func BenchmarkCast(b *testing.B) {
	for _, players := range []int{16, 64} {
		c := newCrowd(1, players, 100*fixed.One)
		b.Run(fmt.Sprint(players), func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				c.Cast(&c.history, c.shots[i%len(c.shots)])
			}
		})
		b.Run(fmt.Sprint(players, "/no-broad-phase"), func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				c.castAtAll(c.shots[i%len(c.shots)])
			}
		})
	}
}

func BenchmarkRecord64(b *testing.B) {
	c, dt := newCrowd(1, 64, 100*fixed.One), fixed.Ratio(1, 60)
	for b.Loop() {
		for p := range instep.Player(64) {
			c.history.Record(p, Pose{}, dt)
		}
	}
}
