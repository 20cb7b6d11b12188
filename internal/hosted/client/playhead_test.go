package client

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/hosted"
	"github.com/instep-netcode/instep/state"
)

const (
	// delayTicks is the delay of interpolation, and gap the ticks between snapshots.
	delayTicks, gap = 6, 3
	// extrapolation is a runner's MaxExtrapolation, in ticks.
	extrapolation = 5
)

// viewer draws a race in which seat 0's place is the host's tick.
type viewer struct {
	*runner
	t       *testing.T
	now     time.Time
	host    instep.Tick
	running bool
}

// newViewer returns one that has been drawing steadily for a second.
func newViewer(t *testing.T) *viewer {
	t.Helper()
	v := &viewer{runner: newRunner(t), t: t, now: time.Unix(1000, 0), host: 300, running: true}
	v.Clock.Advance(v.now)
	for range 17 * gap {
		v.refresh(true)
	}
	return v
}

// refresh lets a tick's time pass. If a snapshot is due, it arrives or is lost.
func (v *viewer) refresh(arrives bool) {
	v.now = v.now.Add(tickTime)
	v.Clock.Advance(v.now)
	v.Pulse.Advance(v.Clock.Elapsed())
	if v.running {
		v.host++
	}
	if v.running && arrives && v.host%gap == 0 {
		v.arrive()
	}
	v.playhead.advance(v.Peer, v.running, delayTicks*tickTime)
}

func (v *viewer) arrive() {
	save := v.playhead.room()
	require.NoError(v.t, save.Decode(v.saved(race{Places: [3]int{int(v.host)}}).Append(nil)))
	v.playhead.hear(v.Peer, v.host, true)
	v.playhead.add(v.host, save, v.Now())
}

// drawn returns the place that the game's loop would draw.
func (v *viewer) drawn() float64 {
	place := func(value state.Value) float64 {
		var world race
		into, err := state.Of(&world)
		require.NoError(v.t, err)
		into.CopyFrom(value)
		return float64(world.Places[0])
	}
	from, to, alpha := v.playhead.pair()
	return place(from) + (place(to)-place(from))*alpha
}

func TestBeforeAnySnapshotTheGamesOwnStructIsDrawn(t *testing.T) {
	r := newRunner(t)
	r.playhead.advance(r.Peer, true, delayTicks*tickTime)
	from, to, _ := r.playhead.pair()
	assert.Equal(t, r.Game.Live(), from)
	assert.Equal(t, r.Game.Live(), to)
}

func TestThePlayheadStaysItsDelayBehindThroughALoss(t *testing.T) {
	v := newViewer(t)
	for i := range 100 * gap {
		v.refresh(i/gap%5 != 0)
		require.InDelta(t, float64(v.host-delayTicks), v.drawn(), 0.01)
	}
	assert.Less(t, len(v.playhead.kept)+len(v.playhead.free), 8, "the memory of old snapshots is used again")
}

func TestThePlayheadRunsOnALittleInAnOutageAndLeapsAfterIt(t *testing.T) {
	v := newViewer(t)
	newest := v.host
	for range 20 * gap {
		v.refresh(false)
	}
	assert.InDelta(t, float64(newest+extrapolation), v.drawn(), 0.01)
	for range gap {
		v.refresh(true)
	}
	assert.InDelta(t, float64(v.host-delayTicks), v.drawn(), 0.01)
}

func TestThePlayheadNeverGoesBackWhenTheHostFallsBehind(t *testing.T) {
	v := newViewer(t)
	v.running = false
	newest := v.host
	for range 10 * gap {
		v.refresh(true)
	}
	require.InDelta(t, float64(newest), v.drawn(), 0.01, "a pause is played out, and no further")

	v.running = true
	for range 2 * tickRate {
		before := v.drawn()
		v.refresh(true)
		require.GreaterOrEqual(t, v.drawn(), before)
	}
	assert.InDelta(t, float64(v.host-delayTicks), v.drawn(), 0.01)
}

func TestWithoutInterpolationTheNewestSnapshotIsDrawn(t *testing.T) {
	v := newViewer(t)
	v.Off = hosted.Interpolation
	for range 3 * gap {
		v.refresh(true)
		assert.InDelta(t, float64(v.host-v.host%gap), v.drawn(), 0)
		assert.InDelta(t, float64(v.host%gap)/gap, v.playhead.sinceNewest(v.Peer), 0.01)
	}
}

func TestAFloodOfSnapshotsIsBoundedAndSparesThePairBeingDrawn(t *testing.T) {
	v := newViewer(t)
	before := v.drawn()
	for range 2 * maxKept {
		v.host++
		v.arrive()
	}
	assert.Len(t, v.playhead.kept, maxKept)
	assert.InDelta(t, before, v.drawn(), 0)
}
