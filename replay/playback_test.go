package replay_test

import (
	"bytes"
	"io"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/replay"
)

// viewer plays a replay of an arena in virtual time.
type viewer struct {
	*replay.Playback[orders]
	t    *testing.T
	game *arena
	now  time.Time
}

func newViewer(t *testing.T, game *arena, file []byte, cfg replay.Config) *viewer {
	t.Helper()
	p, err := replay.Play(game, bytes.NewReader(file), cfg)
	require.NoError(t, err)
	v := &viewer{Playback: p, t: t, game: game, now: time.Unix(1000, 0)}
	require.NoError(t, v.Update(v.now))
	return v
}

func view(t *testing.T, file []byte) *viewer {
	t.Helper()
	return newViewer(t, newArena(), file, replay.Config{})
}

// watch refreshes 50 times a second, and returns the first error.
func (v *viewer) watch(d time.Duration) error {
	for end := v.now.Add(d); v.now.Before(end); {
		v.now = v.now.Add(20 * time.Millisecond)
		if err := v.Update(v.now); err != nil {
			return err
		}
	}
	return nil
}

func (v *viewer) events() []instep.Event { return slices.Collect(v.Events()) }

// requireAt checks the tick, the state and the previous state.
func (v *viewer) requireAt(rec *recorder, tick, previous instep.Tick) {
	v.t.Helper()
	require.Equal(v.t, tick, v.Tick())
	require.Equal(v.t, rec.hashes[tick], arenaCodec.Hash(v.game), "state at %d", tick)
	require.Equal(v.t, rec.hashes[previous], arenaCodec.Hash(instep.Previous[arena](v)), "previous state at %d", tick)
}

func only[E instep.Event](events []instep.Event) (found []E) {
	for _, event := range events {
		if e, ok := event.(E); ok {
			found = append(found, e)
		}
	}
	return found
}

func withoutEffects(events []instep.Event) []instep.Event {
	return slices.DeleteFunc(slices.Clone(events), func(e instep.Event) bool {
		_, effect := e.(instep.AnyEffect)
		return effect
	})
}

func TestPlaybackRepeatsTheMatchAndItsEvents(t *testing.T) {
	rec := newRecorder(t, arenaHeader(), 0).run(60)
	rec.Note(instep.Paused{Tick: 60, By: 1})
	rec.Note(instep.Loading{Total: 5})
	rec.Note(instep.Unpaused{Tick: 60})
	rec.run(10).Note(instep.Desynced{Tick: 66, Report: []byte("not kept")})
	v := view(t, rec.jump(70).run(55).close(t))

	for v.Stats().Phase != instep.PhaseEnded {
		require.NoError(t, v.watch(20*time.Millisecond))
		require.Equal(t, v.Tick(), v.Confirmed())
		if tick := v.Tick(); tick != 70 {
			v.requireAt(rec, tick, max(tick-1, 0))
		}
	}
	assert.InDelta(t, 12.5, v.now.Sub(time.Unix(1000, 0)).Seconds(), 0.1)
	require.NoError(t, v.watch(time.Second))

	events := v.events()
	assert.Equal(t, []instep.Event{
		instep.Started{Seed: 7},
		instep.Joined{Player: 0}, instep.Joined{Player: 1}, instep.Joined{Tick: 25, Player: 2},
		instep.Left{Tick: 45, Player: 2, Reason: instep.TimedOut},
		instep.Paused{Tick: 60, By: 1}, instep.Unpaused{Tick: 60},
		instep.Desynced{Tick: 66}, instep.Resynced{Tick: 70},
		instep.Ended{Tick: 124, Hash: rec.hashes[125]},
	}, withoutEffects(events))

	byStatus := map[instep.EffectStatus][]instep.AnyEffect{}
	for _, e := range only[instep.Effect[shot]](events) {
		byStatus[e.Status] = append(byStatus[e.Status], e.With(instep.Fired))
		require.LessOrEqual(t, len(byStatus[instep.Confirmed]), len(byStatus[instep.Fired]))
	}
	require.NotEmpty(t, rec.effects)
	assert.Equal(t, map[instep.EffectStatus][]instep.AnyEffect{instep.Fired: rec.effects, instep.Confirmed: rec.effects}, byStatus)
	assert.Empty(t, v.events())
	assert.Empty(t, v.Local())
}

func TestDrawingTimeFollowsTheSpeedSmoothly(t *testing.T) {
	rec := newRecorder(t, arenaHeader(), 0).run(2000)
	file := rec.close(t)
	for _, speed := range []float64{0.01, 0.25, 1, 3.3, 37, -0.5, -12} {
		v := view(t, file)
		require.NoError(t, v.Seek(1000))
		require.NoError(t, v.SetSpeed(speed))
		for v.Tick() == 1000 {
			require.NoError(t, v.watch(20*time.Millisecond))
		}
		drawn := func() float64 { return float64(v.Tick()) + v.Alpha() }
		start := drawn()
		for i := range 100 {
			require.NoError(t, v.watch(20*time.Millisecond))
			require.InDelta(t, start+float64(i+1)*0.2*speed, drawn(), 0.01, "speed %v", speed)
			v.requireAt(rec, v.Tick(), v.Tick()-1)
		}
	}
}

func TestSpeedsAtTheLimitsStopAtEitherEnd(t *testing.T) {
	rec := newRecorder(t, arenaHeader(), 0).run(333)
	v := view(t, rec.close(t))
	for _, speed := range []float64{math.NaN(), math.Inf(1), -2e6} {
		require.ErrorIs(t, v.SetSpeed(speed), instep.ErrConfig)
	}
	assert.Equal(t, 1.0, v.Speed())
	for _, c := range []struct {
		speed          float64
		tick, previous instep.Tick
	}{{0, 0, 0}, {1e6, 333, 332}, {-1e6, 0, 0}} {
		require.NoError(t, v.SetSpeed(c.speed))
		require.NoError(t, v.watch(time.Second))
		v.requireAt(rec, c.tick, c.previous)
	}
	assert.Len(t, only[instep.Resynced](v.events()), 1)
}

func TestPauseHoldsThePictureAndStepRunsOneTick(t *testing.T) {
	rec := newRecorder(t, arenaHeader(), 0).run(50)
	v := view(t, rec.close(t))
	require.NoError(t, v.watch(2420*time.Millisecond))
	v.Pause()
	alpha := v.Alpha()
	require.NoError(t, v.watch(time.Minute))
	v.requireAt(rec, 24, 23)
	assert.Equal(t, alpha, v.Alpha())
	assert.Equal(t, instep.PhasePaused, v.Stats().Phase)

	v.Unpause()
	v.events()
	require.NoError(t, v.Step())
	require.NoError(t, v.Step())
	require.NoError(t, v.watch(time.Second))
	v.requireAt(rec, 26, 25)
	assert.True(t, v.Paused())
	assert.Equal(t, 1.0, v.Alpha())
	assert.Equal(t, []instep.Event{instep.Joined{Tick: 25, Player: 2}}, withoutEffects(v.events()))

	v.Unpause()
	require.NoError(t, v.watch(time.Second))
	v.requireAt(rec, 36, 35)
}

func TestAFrozenLoopDoesNotSkipThePlay(t *testing.T) {
	v := view(t, newRecorder(t, arenaHeader(), 0).run(100).close(t))
	require.NoError(t, v.Update(v.now.Add(time.Hour)))
	require.NoError(t, v.Update(v.now))
	assert.Equal(t, instep.Tick(3), v.Tick())
}

func TestASeekReachesAnyTickFromAnyOtherWithoutItsEvents(t *testing.T) {
	rec := newRecorder(t, arenaHeader(), 13).run(400)
	v := view(t, rec.close(t))
	assert.Equal(t, []instep.Event{instep.Started{Tick: 13, Seed: 7}}, v.events())

	targets := []instep.Tick{100, 100, 101, 99, 200, 13, 412, 413, 14, math.MinInt64, math.MaxInt64}
	rand := fixed.NewRand(1)
	for range 300 {
		targets = append(targets, instep.Tick(rand.IntN(430)))
	}
	for _, target := range targets {
		require.NoError(t, v.Seek(target))
		tick := min(max(target, 13), 413)
		v.requireAt(rec, tick, max(tick-1, 13))
		want := []instep.Event{instep.Resynced{Tick: tick}}
		if tick == 413 {
			want = append(want, instep.Ended{Tick: 412, Hash: rec.hashes[413]})
		}
		require.Equal(t, want, v.events())
	}

	require.NoError(t, v.Seek(45))
	require.NoError(t, v.Step())
	assert.Equal(t, []instep.Left{{Tick: 45, Player: 2, Reason: instep.TimedOut}}, only[instep.Left](v.events()))
}

func TestASeekCrossesAGapAndFindsTheLastRunOfATick(t *testing.T) {
	rec := newRecorder(t, arenaHeader(), 0).run(250).jump(180).run(40).jump(300).run(20)
	v := view(t, rec.close(t))
	for _, c := range []struct{ target, tick, previous instep.Tick }{
		{210, 210, 209}, {179, 179, 178}, {180, 180, 180}, {240, 300, 300}, {299, 220, 219}, {301, 301, 300},
	} {
		require.NoError(t, v.Seek(c.target))
		v.requireAt(rec, c.tick, c.previous)
	}

	require.NoError(t, v.Seek(0))
	v.events()
	require.NoError(t, v.watch(time.Minute))
	assert.Equal(t, []instep.Resynced{{Tick: 180}, {Tick: 300}}, only[instep.Resynced](v.events()))
	assert.Equal(t, int64(310), v.Info().Ticks)
}

func TestSeeksStayRightWithMoreKeyframesThanTheIndexHolds(t *testing.T) {
	h := arenaHeader()
	h.TickRate = 1
	rec := newRecorder(t, h, 0)
	rand := fixed.NewRand(2)
	resynced := map[instep.Tick]bool{0: true}
	for range 30 {
		tick := rec.run(400+rand.IntN(100)).sim.Tick() - instep.Tick(rand.IntN(80))
		rec.jump(tick)
		resynced[tick] = true
	}
	file := rec.run(7).close(t)
	for _, file := range [][]byte{file, file[:len(file)-1]} {
		v := view(t, file)
		require.Greater(t, v.Info().Keyframes, 1100)
		targets := []instep.Tick{v.Info().Next}
		for tick := range resynced {
			targets = append(targets, tick, tick+1, max(tick-1, 0), instep.Tick(rand.IntN(int(v.Info().Next))))
		}
		for _, tick := range targets {
			require.NoError(t, v.Seek(tick))
			if resynced[tick] {
				v.requireAt(rec, tick, tick)
			} else {
				v.requireAt(rec, tick, tick-1)
			}
		}
	}
}

func TestABuildThatPlaysDifferentlyFollowsThePolicy(t *testing.T) {
	rec := newRecorder(t, arenaHeader(), 0).run(150)
	file := rec.close(t)
	play := func(policy instep.DesyncPolicy) (*viewer, []instep.Event, error) {
		v := newViewer(t, driftAt(53), file, replay.Config{OnDesync: policy})
		err := v.watch(time.Minute)
		events := v.events()
		assert.Equal(t, []instep.Desynced{{Tick: 59, Approximate: true, FieldsTick: 59}}, only[instep.Desynced](events), policy)
		return v, events, err
	}

	v, _, err := play(instep.StopOnDesync)
	var diverged *replay.DivergedError
	require.ErrorAs(t, err, &diverged)
	assert.Equal(t, instep.Tick(59), diverged.Tick)
	assert.Equal(t, instep.PhaseFailed, v.Stats().Phase)
	assert.Equal(t, []error{err, err, err}, []error{v.Update(v.now), v.Seek(0), v.Step()})

	v, _, err = play(instep.ContinueOnDesync)
	require.NoError(t, err)
	assert.Equal(t, rec.game.Ships[1].X+fixed.One, v.game.Ships[1].X)

	v, events, err := play(instep.RepairOnDesync)
	require.NoError(t, err)
	v.requireAt(rec, 150, 149)
	assert.Equal(t, []instep.Resynced{{Tick: 100}}, only[instep.Resynced](events))
}

func TestPlayChecksItsSettings(t *testing.T) {
	file := bytes.NewReader(newRecorder(t, arenaHeader(), 0).run(5).close(t))
	game := &arena{Noise: 5}
	_, err := replay.Play(game, file, replay.Config{Version: "1.3"})
	require.ErrorIs(t, err, replay.ErrVersion)
	assert.ErrorContains(t, err, `"1.2", and this is "1.3"`)
	_, err = replay.Play(game, file, replay.Config{OnDesync: 9})
	require.ErrorIs(t, err, instep.ErrConfig)
	assert.Equal(t, &arena{Noise: 5}, game)

	p, err := replay.Play(game, file, replay.Config{Version: "1.2"})
	require.NoError(t, err)
	require.NoError(t, p.Close())
	assert.ErrorIs(t, p.Update(time.Time{}), instep.ErrClosed)
}

func TestAReplayWithNoTicksStartsAndEnds(t *testing.T) {
	rec := newRecorder(t, arenaHeader(), 5)
	v := view(t, rec.close(t))
	require.NoError(t, v.watch(time.Second))
	assert.Equal(t, []instep.Event{instep.Started{Tick: 5, Seed: 7}, instep.Ended{Tick: 4, Hash: rec.hashes[5]}}, v.events())
}

// growing is a file that its recorder is still writing.
type growing struct{ *bytes.Buffer }

func (g growing) ReadAt(p []byte, offset int64) (int, error) {
	return bytes.NewReader(g.Bytes()).ReadAt(p, offset)
}

func TestAFileThatGrowsPlaysAsLongAsItWasWhenOpened(t *testing.T) {
	rec := newRecorder(t, arenaHeader(), 0).run(70)
	p, err := replay.Play(newArena(), io.NewSectionReader(growing{&rec.file}, 0, 1<<30), replay.Config{})
	require.NoError(t, err)
	rec.run(100)
	require.NoError(t, p.Seek(59))
	require.NoError(t, p.Step())
	require.NoError(t, p.Step())
	assert.Equal(t, instep.Tick(60), p.Tick())
	assert.Equal(t, replay.Incomplete, p.Info().Ending)
}

func TestEventsResumeWhereTheLoopBrokeOffAndDoNotPileUp(t *testing.T) {
	v := view(t, newRecorder(t, arenaHeader(), 0).run(3).close(t))
	require.NoError(t, v.Step())
	for range v.Events() {
		break
	}
	assert.Equal(t, []instep.Event{instep.Joined{Player: 0}, instep.Joined{Player: 1}}, withoutEffects(v.events()))

	for range 70_000 {
		if err := v.Seek(1); err != nil {
			t.Fatal(err)
		}
	}
	assert.LessOrEqual(t, len(v.events()), 65_537)
}
