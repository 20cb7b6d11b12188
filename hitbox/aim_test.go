package hitbox_test

import (
	"bytes"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/authority"
	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/hitbox"
	"github.com/instep-netcode/instep/internal/testkit/testenv"
	"github.com/instep-netcode/instep/internal/testkit/virtual"
	"github.com/instep-netcode/instep/replay"
	"github.com/instep-netcode/instep/transport/netsim"
)

// gallery is a game in which one player strafes at 6 m/s, and another shoots at
// its torso from 20 m.
type gallery struct {
	Target      fixed.Num // its X
	Shots, Hits int
	Error, Lag  fixed.Num // summed over the shots, in metres and ticks
	History     hitbox.History
}

type galleryInput struct {
	Strafe int8
	Fire   bool
	Aim    fixed.Num // the X aimed at
}

func (in galleryInput) Predict() galleryInput { return galleryInput{Strafe: in.Strafe} }

const dummy instep.Player = 2 // the target's track; no seat fires from it

var galleryArena = open()

func (g *gallery) Step(f instep.Frame[galleryInput]) {
	for p, in := range f.Inputs {
		lag := f.Lag(instep.Player(p))
		if in.Fire {
			shot := hitbox.Shot{Shooter: instep.Player(p), Origin: cm(0, 100, 0), Dir: fixed.V3(in.Aim, 0, 20*fixed.One), Lag: lag}
			then, _ := g.History.At(dummy, lag)
			g.Shots, g.Error, g.Lag = g.Shots+1, g.Error+fixed.Abs(then.Pos.X-in.Aim), g.Lag+lag
			if _, ok := galleryArena.Cast(&g.History, shot); ok {
				g.Hits++
			}
		}
		g.Target += fixed.Int(6 * int(in.Strafe)).Mul(f.DT)
	}
	g.History.Record(dummy, hitbox.Pose{Pos: fixed.V3(g.Target, 0, 20*fixed.One)}, f.DT)
}

func (g *gallery) Hide([]instep.Player) { g.History.Clear() }

// trial is a server and two clients, each a link away from it.
type trial struct {
	link    netsim.Link
	display virtual.Display // the marksman's
	config  authority.Config
	off     authority.Feature
}

// run returns the server's game after some shots, once its replay has verified.
func (c trial) run(t testing.TB, seed uint64, shots int) *gallery {
	room, r := virtual.NewRoom(seed, c.link), fixed.NewRand(seed)
	join := func(g *gallery, d virtual.Display, cfg authority.Config, input func(instep.Player) galleryInput) *authority.Session[galleryInput] {
		m := room.Add(d)
		s, err := authority.New(g, input, m.Conn, cfg)
		require.NoError(t, err)
		m.Refresh = func(now time.Time) { require.NoError(t, s.Update(now), "seed %d", seed) }
		return s
	}
	c.config.Seed = seed
	var record bytes.Buffer
	var truth, runner gallery
	hosting := c.config
	hosting.Host, hosting.Spectate, hosting.Record = true, true, &record
	host := join(&truth, virtual.Display{}, hosting, nil)

	way, stride := int8(1), 0
	join(&runner, virtual.Display{}, c.config, func(instep.Player) galleryInput {
		stride--
		if stride < 0 { // it turns every 0.5 to 1.5 s, and keeps near the middle
			way, stride = -way, r.IntRange(30, 60)
			if runner.Target > 0 == (way < 0) {
				stride += 30
			}
		}
		return galleryInput{Strafe: way}
	})

	var marksman *authority.Session[galleryInput]
	wait := 120
	marksman = join(new(gallery), c.display, c.config, func(instep.Player) galleryInput {
		wait--
		if wait > 0 {
			return galleryInput{}
		}
		wait = r.IntRange(4, 9)
		from, to, alpha := authority.Interpolated[gallery](marksman)
		return galleryInput{Fire: true, Aim: fixed.Lerp(from.Target, to.Target, fixed.FromFloat(alpha))}
	})
	marksman.SetEnabled(c.off, false)

	require.True(t, room.RunUntil(time.Duration(shots)*time.Second, func() bool { return truth.Shots >= shots }), "seed %d", seed)
	require.NoError(t, host.Close())
	var replayed gallery
	_, err := replay.Verify(&replayed, &record)
	require.NoError(t, err, "seed %d", seed)
	require.Equal(t, truth.Hits, replayed.Hits)
	return &truth
}

func (g *gallery) percent() float64 { return 100 * float64(g.Hits) / float64(g.Shots) }

var (
	galleryLinks = []struct {
		name string
		netsim.Link
	}{
		{"0ms", netsim.Link{}}, {"50ms", netsim.Link{Delay: 25 * time.Millisecond}}, {"100ms", netsim.Link{Delay: 50 * time.Millisecond}},
		{"good", netsim.Good}, {"wifi", netsim.WiFi},
	}
	// roomy clamps no view on those links.
	roomy = authority.Config{MaxRewind: 400 * time.Millisecond}
)

func TestShotsAimedAtWhatIsSeenHitOnlyWithCompensation(t *testing.T) {
	testenv.Slow(t)
	for i, link := range galleryLinks {
		t.Run(link.name, func(t *testing.T) {
			rate := func(c trial) float64 {
				c.link = link.Link
				return c.run(t, uint64(i+1), 300).percent()
			}
			assert.GreaterOrEqual(t, rate(trial{config: roomy}), 99.0)
			assert.GreaterOrEqual(t, rate(trial{config: roomy, display: virtual.Display{Hz: 144, Fast: 0.01}}), 99.0)
			assert.GreaterOrEqual(t, rate(trial{config: roomy, off: authority.Interpolation}), 99.0)
			assert.GreaterOrEqual(t, rate(trial{config: roomy, off: authority.Prediction}), 99.0)
			assert.Less(t, rate(trial{off: authority.LagCompensation}), 25.0)
			assert.Less(t, rate(trial{config: authority.Config{Rewind: authority.RewindHalfTrip}}), 25.0)
		})
	}
}

// BenchmarkAim plays one match of 1,000 shots for each iteration, on its own seed.
func BenchmarkAim(b *testing.B) {
	for _, link := range galleryLinks {
		for _, c := range []struct {
			name string
			trial
		}{
			{"view", trial{config: roomy}},
			{"view-default-clamp", trial{}},
			{"half-trip", trial{config: authority.Config{Rewind: authority.RewindHalfTrip}}},
			{"none", trial{off: authority.LagCompensation}},
		} {
			b.Run(fmt.Sprint(link.name, "/", c.name), func(b *testing.B) {
				var sum gallery
				c.link = link.Link
				for seed := uint64(1); b.Loop(); seed++ {
					g := c.run(b, seed, 1000)
					sum.Shots, sum.Hits, sum.Error, sum.Lag = sum.Shots+g.Shots, sum.Hits+g.Hits, sum.Error+g.Error, sum.Lag+g.Lag
				}
				b.ReportMetric(sum.percent(), "%hits")
				b.ReportMetric(sum.Error.Float64()*100/float64(sum.Shots), "cm-off")
				b.ReportMetric(sum.Lag.Float64()*1000/60/float64(sum.Shots), "ms-rewound")
			})
		}
	}
}
