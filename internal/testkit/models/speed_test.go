package models_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/authority"
	"github.com/instep-netcode/instep/fixed"
)

func TestTheSpeedChangesOnOneTickEverywhereAndDTStays(t *testing.T) {
	inEveryWay(t, instep.Match{}, func(t *testing.T, r *room) {
		a := r.add()
		r.play(a, r.add(), r.add(watching))
		speeds := []float64{4, 0.25, 1.5, 1}
		for _, speed := range speeds {
			require.NoError(t, a.SetSpeed(speed))
			r.Run(4 * time.Second)
			var before []instep.Tick
			for _, p := range r.peers {
				before = append(before, p.Confirmed())
			}
			r.Run(8 * time.Second)
			for i, p := range r.peers {
				require.NoError(t, p.err)
				assert.InEpsilon(t, speed, float64(p.Confirmed()-before[i])/(8*60), 0.04, "peer %d at speed %v", i+1, speed)
				assert.Equal(t, speed, p.Stats().Speed)
				assert.Equal(t, fixed.Ratio(1, 60), p.world.DT)
			}
		}
		require.Len(t, told[instep.SpeedChanged](a), len(speeds))
		for _, p := range r.peers {
			assert.Equal(t, told[instep.SpeedChanged](a), told[instep.SpeedChanged](p))
			assert.Empty(t, told[instep.Resynced](p))
			assert.Empty(t, told[instep.Interrupted](p))
		}
	})
}

func TestALatecomerTakesUpTheSpeedWithoutStallingTheMatch(t *testing.T) {
	for _, speed := range []float64{0.25, 4} {
		inEveryWay(t, instep.Match{Players: 1, MaxPlayers: 2}, func(t *testing.T, r *room) {
			a := r.add()
			r.play(a)
			require.NoError(t, a.SetSpeed(speed))
			r.Run(time.Second)
			from, late := a.Confirmed(), r.add()
			r.Run(8 * time.Second)
			assert.InEpsilon(t, speed, float64(a.Confirmed()-from)/(8*60), 0.06)
			require.Len(t, told[instep.Joined](a), 2)
			assert.Equal(t, []instep.SpeedChanged{{Tick: told[instep.Started](late)[0].Tick, Speed: speed}}, told[instep.SpeedChanged](late))
		})
	}
}

func TestTheLastSpeedThatIsAskedForHolds(t *testing.T) {
	inEveryWay(t, instep.Match{}, func(t *testing.T, r *room) {
		a, b := r.add(), r.add()
		r.play(a, b)
		for _, speed := range []float64{2, 1, 3, 2, 1} {
			require.NoError(t, a.SetSpeed(speed))
			r.Run(10 * time.Millisecond)
		}
		r.play(a, b)
		assert.Equal(t, 1.0, b.Stats().Speed)
	})
}

func TestASpeedOutOfRangeOrOutOfTurnIsRefused(t *testing.T) {
	inEveryWay(t, instep.Match{}, func(t *testing.T, r *room) {
		a, b, watcher := r.add(), r.add(), r.add(watching)
		assert.ErrorContains(t, a.SetSpeed(2), "no say")
		r.play(a, b, watcher)
		for _, speed := range []float64{0, 0.24, 4.01, -1, math.NaN(), math.Inf(1)} {
			assert.ErrorIs(t, a.SetSpeed(speed), instep.ErrConfig)
		}
		assert.ErrorContains(t, watcher.SetSpeed(2), "no say")
		assert.Equal(t, r.mode == "authority", b.LockSeats() != nil)
	})
}

func TestAClientDrawsSmoothlyAndIsInTimeAtAnySpeed(t *testing.T) {
	for _, speed := range []float64{0.25, 4} {
		r := newRoom(t, "authority", instep.Match{})
		host, client := r.add(), r.add()
		r.play(host, client)
		require.NoError(t, host.SetSpeed(speed))
		r.Run(5 * time.Second)
		viewed := func() float64 {
			from, to, alpha := authority.Interpolated[world](client.session.(*authority.Session[uint16]))
			return float64(from.Ticks) + float64(to.Ticks-from.Ticks)*alpha
		}
		guessed := host.session.(*authority.Session[uint16]).Guessed
		last, before := viewed(), guessed(1)
		client.machine.Refresh = func(now time.Time) {
			client.refresh(now)
			require.InEpsilon(t, speed, viewed()-last, 0.25)
			last = viewed()
		}
		r.Run(5 * time.Second)
		assert.Less(t, float64(guessed(1)-before), 0.05*speed*5*60, "at speed %v", speed)
	}
}
