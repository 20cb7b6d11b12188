package p2p_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/testkit/testenv"
	"github.com/instep-netcode/instep/internal/testkit/virtual"
	"github.com/instep-netcode/instep/lockstep"
	"github.com/instep-netcode/instep/pace"
	"github.com/instep-netcode/instep/transport/netsim"
)

// inBothModes runs a test in each mode on a few seeds.
func inBothModes(t *testing.T, test func(t *testing.T, mode string, seed uint64)) {
	for _, mode := range modes {
		t.Run(mode, func(t *testing.T) {
			for seed := range uint64(3) {
				test(t, mode, seed+1)
			}
		})
	}
}

// depthErrors returns a player's depth less its target, averaged over each of some seconds.
func depthErrors(w *workload, p *player, seconds int) (errors []float64) {
	for range seconds {
		sum := 0.0
		for range 20 {
			w.Run(50 * time.Millisecond)
			stats := p.Stats()
			if w.mode == "rollback" {
				stats.TargetDepth = stats.Peers[0].LocalDepth
			}
			sum += stats.Depth - stats.TargetDepth
		}
		errors = append(errors, sum/20)
	}
	return errors
}

func mean(values []float64) (sum float64) {
	for _, v := range values {
		sum += v
	}
	return sum / float64(len(values))
}

func TestDepthSettlesAtItsTargetAtFullSpeed(t *testing.T) {
	testenv.Slow(t)
	type upset func(w *workload)
	for name, c := range map[string]struct {
		displays []virtual.Display
		upset    upset
	}{
		"clocks 1% apart": {displays: []virtual.Display{{Fast: 0.01}, {}}},
		"30 and 144 Hz":   {displays: []virtual.Display{{Hz: 30}, {Hz: 144}}},
		"60 and 144 Hz":   {displays: []virtual.Display{{}, {Hz: 144, Fast: -0.01}}},
		"30 and 60 Hz":    {displays: []virtual.Display{{}, {Hz: 30}}},
		"a late start": {displays: sixty(2), upset: func(w *workload) {
			w.RunUntil(5*time.Second, func() bool { return w.players[0].Tick() > 0 })
			w.Freeze(w.players[1].machine, 500*time.Millisecond)
		}},
		"a 2 s freeze": {displays: sixty(2), upset: func(w *workload) {
			w.Run(5 * time.Second)
			w.Freeze(w.players[1].machine, 2*time.Second)
			w.Run(2 * time.Second)
		}},
		"clocks that jump": {displays: sixty(2), upset: func(w *workload) {
			w.Run(5 * time.Second)
			w.players[0].machine.Offset, w.players[1].machine.Offset = time.Hour, -time.Hour
		}},
	} {
		for _, link := range []string{"lan", "good", "wifi"} {
			t.Run(name+"/"+link, func(t *testing.T) {
				inBothModes(t, func(t *testing.T, mode string, seed uint64) {
					w := newWorkload(t, seed, mode, linkNamed(link), c.displays)
					if c.upset != nil {
						c.upset(w)
					}
					w.Run(10 * time.Second)
					p := w.players[0]
					start := p.Tick()
					errors := depthErrors(w, p, 20)
					limit := 0.5
					if mode == "lockstep" && c.upset != nil {
						// A whole delay can leave the depth exactly half a tick off, and
						// the jolt leaves the clocks off mid-tick for half a minute.
						limit = 0.75
					}
					assert.InDelta(t, 0, mean(errors), limit, "mean error, seed %d", seed)
					assert.InDelta(t, 1, float64(p.Tick()-start)/(20*60), 0.01, "speed, seed %d", seed)
					assert.Empty(t, told[instep.Left](p))
				})
			})
		}
	}
}

func TestALeadIsWorkedOffWithoutOscillating(t *testing.T) {
	for seed := range uint64(5) {
		w := newWorkload(t, seed, "rollback", netsim.Link{Delay: 40 * time.Millisecond}, []virtual.Display{{Hz: 144}, {Hz: 144}})
		w.Run(5 * time.Second)
		w.Freeze(w.players[1].machine, 500*time.Millisecond)
		w.Run(700 * time.Millisecond)
		lead := func() float64 {
			peer := w.players[0].Stats().Peers[0]
			return (peer.Depth - peer.LocalDepth) / 2
		}
		first, overshoot := lead(), 0.0
		require.Greater(t, math.Abs(first), 2.0, "the freeze left no lead to work off")
		for i := range 100 {
			w.Run(100 * time.Millisecond)
			overshoot = max(overshoot, -lead()*math.Copysign(1, first))
			if i >= 40 {
				require.InDelta(t, 0, lead(), 0.25, "after %d ms", 100*i)
			}
		}
		assert.Less(t, overshoot, 0.5)
	}
}

func TestDilationStaysWithinItsSetLimit(t *testing.T) {
	w := newWorkload(t, 1, "lockstep", netsim.LAN, nil)
	w.match.Dilation = pace.Dilation{Target: 6, Max: 0.02}
	a, b := w.add(virtual.Display{}, w.match), w.add(virtual.Display{}, w.match)
	w.Run(3 * time.Second)
	w.Freeze(b.machine, 400*time.Millisecond)
	slowest := 1.0
	a.each = func() { slowest = max(slowest, a.Stats().Dilation) }
	w.Run(10 * time.Second)
	assert.InDelta(t, 1.02, slowest, 1e-9)
	assert.InDelta(t, 6, a.Stats().Depth, 0.5)
}

func TestEqualRatesRunOneTickPerRefreshDespiteNoise(t *testing.T) {
	noisy := virtual.Display{Noise: time.Millisecond}
	for _, link := range linkNames {
		t.Run(link, func(t *testing.T) {
			inBothModes(t, func(t *testing.T, mode string, seed uint64) {
				w := newWorkload(t, seed, mode, linkNamed(link), []virtual.Display{noisy, noisy})
				for _, f := range w.measure(10*time.Second, 2*time.Minute) {
					assert.GreaterOrEqual(t, f.even(), 0.995, "seed %d", seed)
				}
			})
		})
	}
}

func TestStandardWorkloadMeetsItsTargets(t *testing.T) {
	testenv.Slow(t)
	bytes := map[int][]float64{2: {42.0 / 3, 47.0 / 3, 50.0 / 3, 58.0 / 3}, 4: {23, 23, 25, 29}}
	reruns, delays := []float64{0, 0.0005, 0.087, 0.29}, []int{3, 4, 6, 9}
	for _, peers := range []int{2, 4} {
		for i, link := range linkNames {
			for _, mode := range modes {
				t.Run(fmt.Sprint(mode, "/", peers, "/", link), func(t *testing.T) {
					w := newWorkload(t, 1, mode, linkNamed(link), sixty(peers))
					f := new(figures).add(w.measure(10*time.Second, 3*time.Minute))
					assert.LessOrEqual(t, f.bytes(), bytes[peers][i])
					assert.LessOrEqual(t, f.packets(), 1.1)
					assert.InDelta(t, 1, f.speed(), 0.002)
					if mode == "lockstep" {
						assert.LessOrEqual(t, f.maxDelay, delays[i])
						assert.Less(t, f.waiting(), 0.001)
						assert.Zero(t, f.rerun)
					} else {
						assert.GreaterOrEqual(t, f.speed(), 0.999)
						if peers == 2 {
							assert.LessOrEqual(t, f.reruns(), reruns[i])
						}
					}
				})
			}
		}
	}
}

func TestAFastClockDoesNotBearMoreRollbacks(t *testing.T) {
	assert.LessOrEqual(t, unfairness(t, 1, 5*time.Minute), 1.25)
}

func TestAutomaticDelayFollowsTheLinkUpAndDown(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode string, seed uint64) {
		w := newWorkload(t, seed, mode, netsim.LAN, sixty(2))
		delayOn := func(link netsim.Link, after time.Duration) int {
			w.Net.SetLink(1, 2, link)
			w.Net.SetLink(2, 1, link)
			w.Run(after)
			return w.players[0].Stats().InputDelay
		}
		for _, p := range w.players {
			require.NoError(t, p.SetInputDelay(instep.AutoDelay))
		}
		assert.LessOrEqual(t, delayOn(netsim.LAN, 5*time.Second), 3)
		assert.InDelta(t, 7.5, delayOn(netsim.Link{Delay: 100 * time.Millisecond}, 3*time.Second), 1.5) // a trip is 6 ticks
		assert.LessOrEqual(t, delayOn(netsim.LAN, 12*time.Second), 3)
	})
}

func TestLockstepNeedsOneTripOfDelayNotTheRoundTrip(t *testing.T) {
	w := newWorkload(t, 1, "lockstep", netsim.Link{Delay: 50 * time.Millisecond}, nil)
	for i := range uint64(2) {
		m := w.Add(virtual.Display{})
		s, err := lockstep.New(&virtual.Standard{}, virtual.StandardInput(i), m.Conn, lockstep.Config{InputDelay: 4})
		require.NoError(t, err)
		w.drive(m, s)
	}
	f := new(figures).add(w.measure(5*time.Second, time.Minute))
	assert.InDelta(t, 1, f.speed(), 0.002)
	assert.Less(t, f.waiting(), 0.001)
}

func TestStatsDescribeEachLink(t *testing.T) {
	w := newWorkload(t, 1, "rollback", netsim.Bad, []virtual.Display{{Hz: 144}, {Hz: 144}, {Hz: 144}})
	w.Run(time.Minute)
	stats := w.players[0].Stats()
	assert.Equal(t, instep.PhaseRunning, stats.Phase)
	assert.Positive(t, stats.Rollbacks)
	require.Len(t, stats.Peers, 2)
	for i, peer := range stats.Peers {
		assert.Equal(t, []instep.Player{instep.Player(i + 1)}, peer.Players)
		assert.InDelta(t, 150, peer.RoundTrip.Milliseconds(), 8)
		assert.InDelta(t, 14.4, peer.Jitter.Milliseconds(), 4) // of a uniform ±25
		assert.InDelta(t, 0.10, peer.Loss, 0.025)
	}
}

func TestASpectatorPlaysSmoothlyBehindASmallBuffer(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode string, seed uint64) {
		w := newWorkload(t, seed, mode, netsim.WiFi, sixty(3))
		w.Run(3 * time.Second)
		watcher := w.add(virtual.Display{}, instep.Match{Players: 3, Spectate: true})
		f := w.measure(10*time.Second, time.Minute)[3]
		assert.Greater(t, f.even(), 0.98)
		assert.Less(t, f.waiting(), 0.001)
		assert.Less(t, w.players[0].Tick()-watcher.Tick(), instep.Tick(40))
	})
}
