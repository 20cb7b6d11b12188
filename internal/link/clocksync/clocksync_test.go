package clocksync

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/pace"
)

const ms = time.Millisecond

// talk is two peers that update every millisecond and send on every tick.
type talk struct {
	ends   [2]Link
	pulse  Pulse
	rng    *rand.Rand
	flying map[time.Duration][]func()
}

func newTalk() *talk {
	return &talk{pulse: Pulse{Refresh: ms, Tick: 16 * ms}, rng: rand.New(rand.NewPCG(1, 0)), flying: map[time.Duration][]func(){}}
}

func (k *talk) run(d, oneWay, jitter time.Duration, loss float64) *Link {
	p := &k.pulse
	for end := p.Now + d; p.Now < end; p.Now += ms {
		for _, arrive := range k.flying[p.Now] {
			arrive()
		}
		for i := 0; i < 2 && p.Now%p.Tick == 0; i++ {
			var r wire.Report
			reports, to := k.ends[i].Send(&r, p), &k.ends[1-i]
			at := p.Now + (oneWay + time.Duration(k.rng.NormFloat64()*float64(jitter))).Round(ms)
			if k.rng.Float64() >= loss {
				k.flying[at] = append(k.flying[at], func() {
					to.Arrive()
					if reports {
						to.Receive(&r, p)
					}
				})
			}
		}
	}
	return &k.ends[0]
}

func TestALinkMeasuresTripJitterAndLoss(t *testing.T) {
	k := newTalk()
	assert.False(t, k.run(50*ms, 50*ms, 0, 0).Measured())
	assert.True(t, k.run(250*ms, 50*ms, 0, 0).Measured())
	l := k.run(5*time.Second, 50*ms, 0, 0)
	assert.InDelta(t, 100*ms, l.RoundTrip(), float64(2*ms))
	assert.Zero(t, l.Loss())
	assert.False(t, l.Unsteady())
	clean := l.SafeDepth(&k.pulse)

	k.run(time.Minute, 50*ms, 6*ms, 0.1)
	assert.InDelta(t, 100*ms, l.RoundTrip(), float64(5*ms))
	assert.InDelta(t, 6*ms, l.Jitter(), float64(1500*time.Microsecond))
	assert.InDelta(t, 0.1, l.Loss(), 0.03)
	assert.True(t, l.Unsteady())
	assert.Greater(t, l.SafeDepth(&k.pulse), clean+2)
}

func TestAnOutageIsNotLossAndANewRouteIsFollowedAtOnce(t *testing.T) {
	k := newTalk()
	k.run(3*time.Second, 20*ms, 0, 0)
	l := k.run(15*time.Second, 20*ms, 0, 1)
	assert.Less(t, l.Answered, 3100*ms)
	k.run(2*time.Second, 100*ms, 0, 0)
	assert.Zero(t, l.Loss())
	assert.InDelta(t, 200*ms, l.RoundTrip(), float64(2*ms))
}

func TestAnyReportsLeaveTheFiguresInRange(t *testing.T) {
	rng, p, d := rand.New(rand.NewPCG(1, 0)), Pulse{Refresh: 16 * ms, Tick: 16 * ms}, pace.Dilation{}.WithDefaults()
	b := func() uint8 { return uint8(rng.Uint32()) }
	var l Link
	var s Steering
	for range 5000 {
		p.Now += p.Tick
		l.Send(new(wire.Report), &p)
		l.Arrive()
		l.Receive(&wire.Report{
			Number: b(), Packets: b(), Echo: b(), Hold: b(), Loss: b(), Refresh: b(), Drift: int8(b()), Depth: int64(rng.Uint64()) >> (b() % 64),
		}, &p)
		s.Add(&l)
		require.InDelta(t, 1, s.Factor(d, 1), d.Max+1e-9)
		require.InDelta(t, 0.5, l.Loss(), 0.5)
		want := l.Latency(&p) + l.SafeDepth(&p)
		require.False(t, math.IsNaN(want) || math.IsInf(want, 0) || l.RoundTrip() < 0)
	}
}

func TestSteeringEvensOutClocksThatDifferAndKeepsTheirSpeed(t *testing.T) {
	const lag = 10 // ticks by which each knows the other late
	d := pace.Dilation{}.WithDefaults()
	var steering [2]Steering
	leads, speeds := make([]float64, lag, 3000), [2]float64{}
	for lead := 30.0; len(leads) < cap(leads); leads = append(leads, lead) {
		seen := leads[len(leads)-lag]
		for i, sign := range []float64{1, -1} {
			steering[i].Add(&Link{Remote: 2 + sign*seen, Local: 2 - sign*seen, theirs: wire.Report{Drift: steering[1-i].Drift()}})
			speeds[i] = (1 + sign*0.005) / steering[i].Factor(d, 1)
		}
		lead += speeds[0] - speeds[1]
	}
	for _, lead := range leads[1500:] {
		require.InDelta(t, 0, lead, 0.02)
	}
	assert.InDelta(t, 1, speeds[0], 0.001)
}

func TestTheDelayRisesSoonFallsSlowlyAndIgnoresBlips(t *testing.T) {
	var d Delay
	var now time.Duration
	follow := func(ticks float64, span time.Duration) int {
		for end := now + span; now < end; now += 50 * ms {
			d.Follow(ticks, now)
		}
		return d.Ticks
	}
	d.Set(3.4)
	assert.Equal(t, 3, follow(9, 200*ms))
	assert.Equal(t, 3, follow(3, time.Second))
	assert.Equal(t, 9, follow(9, 400*ms))
	assert.Equal(t, 9, follow(2, lowerAfter-100*ms))
	assert.Equal(t, 8, follow(2, 200*ms))
	assert.Equal(t, 2, follow(2, 3*time.Second))
	assert.Equal(t, MaxDelay, follow(1e30, time.Second))
}
