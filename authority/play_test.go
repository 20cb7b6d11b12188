package authority_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/authority"
	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/internal/testkit/testenv"
	"github.com/instep-netcode/instep/internal/testkit/virtual"
	"github.com/instep-netcode/instep/pace"
	"github.com/instep-netcode/instep/replay"
	"github.com/instep-netcode/instep/transport/netsim"
)

var far = netsim.Link{Delay: 50 * time.Millisecond}

func TestBufferHoldsItsTargetUnderDrift(t *testing.T) {
	for _, drift := range []float64{0.01, -0.01} {
		r := newRoom(t, netsim.WiFi, authority.Config{})
		host, client := r.pair(virtual.Display{Fast: drift})
		var sum, ticks float64
		client.give = func() input { return input{Move: int8(client.Tick())} }
		host.drawn = func() { sum, ticks = sum+host.Stats().Depth, ticks+1 }
		r.Run(2 * time.Minute)
		t.Logf("drift %v: depth %.2f, starved %.2f%%", drift, sum/ticks, 100*float64(host.Guessed(1))/ticks)
		assert.InDelta(t, 2, sum/ticks, 0.5)
		assert.Less(t, float64(host.Guessed(1))/ticks, 0.01)
	}
}

func TestSendingFasterGainsNothing(t *testing.T) {
	r := newRoom(t, netsim.LAN, authority.Config{})
	host, client := r.pair(virtual.Display{Fast: 3})
	client.next.Move = 1
	start := host.Tick()
	r.Run(5 * time.Second)
	assert.InDelta(t, 300, int(host.Tick()-start), 1)
	assert.InDelta(t, 280, host.world.X[1], 20)
}

func TestOverrunLosesNoCommandAndRecovers(t *testing.T) {
	r := newRoom(t, netsim.Bad, authority.Config{})
	host, client := r.pair(virtual.Display{})
	var given, used []uint64
	client.give = func() input {
		given = append(given, uint64(len(given)+1))
		return input{Order: given[len(given)-1]}
	}
	host.world.spy = func(f instep.Frame[input]) {
		if f.Inputs[1].Order != 0 {
			used = append(used, f.Inputs[1].Order)
		}
	}
	r.Net.Cut(2, 1)
	r.Run(4 * time.Second)
	assert.Equal(t, instep.PhaseWaiting, client.Stats().Phase)
	assert.EqualValues(t, 128, client.Tick()-client.Confirmed())
	r.Net.Heal()
	r.Run(6 * time.Second)
	assert.Equal(t, given[:len(used)], used)
	assert.Less(t, len(given)-len(used), 15)
	assert.Equal(t, instep.PhaseRunning, client.Stats().Phase)
}

func TestOwnInputShowsOnTheNextTickAndNeedsNoCorrection(t *testing.T) {
	r := newRoom(t, far, authority.Config{})
	host, client := r.pair(virtual.Display{})
	rollbacks, tick := client.Stats().Rollbacks, client.Tick()
	client.next.Move = 1
	r.RunUntil(time.Second, func() bool { return client.Tick() > tick })
	assert.EqualValues(t, []int32{1, 0}, []int32{client.world.X[1], host.world.X[1]})
	r.Run(time.Second)
	assert.Equal(t, rollbacks, client.Stats().Rollbacks)

	client.SetEnabled(authority.Prediction, false)
	r.Run(time.Second)
	assert.Equal(t, client.Confirmed(), client.Tick())
	assert.Less(t, client.world.X[1], host.world.X[1])
}

func TestCorrectionIsBlendedOrSnaps(t *testing.T) {
	largestStep := func(blend pace.Blend) (largest float64) {
		r := newRoom(t, far, authority.Config{})
		host, client := r.pair(virtual.Display{})
		var last float64
		client.drawn = func() {
			x := blend.At(int64(client.Tick()), float64(instep.Previous[world](client).X[0]), float64(client.world.X[0]), client.Alpha(), time.Second/60)
			largest, last = max(largest, math.Abs(x-last)), x
		}
		r.Run(time.Second)
		host.next.Move = 1
		r.Run(time.Second)
		assert.Greater(t, client.world.X[0], host.world.X[0], "the host's input is guessed to go on")
		return largest
	}
	assert.Less(t, largestStep(pace.Blend{}), 3.0)
	assert.Greater(t, largestStep(pace.Blend{Snap: 2}), 6.0)
}

func TestOthersAreDrawnSmoothlyInThePastAndExtrapolationIsBounded(t *testing.T) {
	r := newRoom(t, netsim.WiFi, authority.Config{})
	host, client := r.pair(virtual.Display{})
	last := client.viewed()
	client.drawn = func() {
		require.InDelta(t, 1, client.viewed()-last, 0.15)
		last = client.viewed()
		require.InDelta(t, 6+2.4, float64(host.Tick())-last, 2, "100 ms and one trip")
	}
	r.Run(20 * time.Second)
	client.drawn = nil
	r.Net.Cut(1, 2)
	r.Run(time.Second)
	assert.InDelta(t, float64(client.Confirmed())+6, client.viewed(), 1e-6)
}

func TestRewindMatchesWhatThePlayerSawAndTheReplayVerifies(t *testing.T) {
	for _, link := range []netsim.Link{{}, far, netsim.WiFi} {
		for _, hz := range []float64{60, 144} {
			for _, smooth := range []bool{true, false} {
				r := newRoom(t, link, authority.Config{MaxRewind: time.Second})
				var file bytes.Buffer
				host := r.add(virtual.Display{}, func(c *authority.Config) { c.Host, c.Record, c.RecordEveryHash = true, &file, true })
				client := r.add(virtual.Display{Hz: hz}, nil)
				client.SetEnabled(authority.Interpolation, smooth)
				r.Run(4 * time.Second)
				client.give = func() input { return input{Saw: fixed.FromFloat(client.viewed())} }
				var sum, n float64
				var lags []fixed.Num
				host.world.spy = func(f instep.Frame[input]) {
					lags = append(lags, f.Lag(1))
					if f.Inputs[1].Saw != 0 {
						sum, n = sum+math.Abs((fixed.Int(int(f.Tick))-f.Lag(1)-f.Inputs[1].Saw).Float64()), n+1
					}
				}
				r.Run(10 * time.Second)
				t.Logf("%v %v Hz, interpolating %v: off by %.2f ticks of %v", link, hz, smooth, sum/n, host.Rewound(1))
				assert.Less(t, sum/n, map[bool]float64{true: 0.75, false: 1.25}[smooth], "ticks")

				require.NoError(t, host.Close())
				var replayed []fixed.Num
				_, err := replay.Verify(&world{spy: func(f instep.Frame[input]) { replayed = append(replayed, f.Lag(1)) }}, &file)
				require.NoError(t, err)
				assert.Equal(t, lags, replayed[len(replayed)-len(lags):])
			}
		}
	}
}

func TestRewindAmountsClampAndSwitches(t *testing.T) {
	r := newRoom(t, far, authority.Config{Rewind: authority.RewindHalfTrip})
	host, client := r.pair(virtual.Display{})
	assert.InDelta(t, 0.05, host.Rewound(1).Seconds(), 0.01)
	r.Net.SetLink(2, 1, netsim.Link{Delay: 900 * time.Millisecond}) // all that a liar can do is answer late
	r.Run(4 * time.Second)
	assert.InDelta(t, 0.2, host.Rewound(1).Seconds(), 1e-6)
	for _, p := range []*peer{host, client} {
		p.SetEnabled(authority.LagCompensation, false)
		r.Run(2 * time.Second)
		assert.Zero(t, host.Rewound(1))
		p.SetEnabled(authority.LagCompensation, true)
		r.Run(2 * time.Second)
		assert.NotZero(t, host.Rewound(1))
	}
}

func TestLargeChangingStateArrives(t *testing.T) {
	for _, churn := range []int{100, 5000, 100_000} {
		r := newRoom(t, netsim.Bad, authority.Config{})
		r.first = func(w *world) {
			w.Ballast = make([]byte, 200_000)
			w.spy = func(f instep.Frame[input]) {
				if f.Tick%30 == 0 {
					_, _ = rand.NewChaCha8([32]byte{byte(f.Tick)}).Read(w.Ballast[:churn])
				}
			}
		}
		host, client := r.pair(virtual.Display{})
		host.next.End = true
		r.Run(10 * time.Second)
		require.Len(t, eventsOf[instep.Ended](client), 1)
		assert.Equal(t, eventsOf[instep.Ended](host), eventsOf[instep.Ended](client))
		assert.True(t, bytes.Equal(host.world.Ballast, client.world.Ballast))
	}
}

func TestWarmTicksAllocateNothing(t *testing.T) {
	if testenv.Race {
		t.Skip("the race detector makes pools allocate")
	}
	r := newRoom(t, netsim.Good, authority.Config{})
	host, client := r.pair(virtual.Display{})
	host.give = func() input { return input{Move: int8(host.Tick() / 7)} }
	client.drawn = func() { client.viewed() }
	r.Run(30 * time.Second)
	assert.Zero(t, testing.AllocsPerRun(10, func() { r.Run(time.Second) }))
}
