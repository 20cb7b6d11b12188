package session_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/session"
	"github.com/instep-netcode/instep/internal/session/hello"
	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/transport"
)

// tendTicks is enough ticks for the source to be tended.
const tendTicks = int(session.TendEvery/tickTime) + 1

var (
	steps     = []string{"handle one", "tend", "simulate", "send"}
	errBroken = errors.New("broken")
)

func TestAnUpdateTakesItsStepsInOrder(t *testing.T) {
	f := newFake(t, instep.Match{})
	f.halted = true
	f.arrive("one")
	require.NoError(t, f.update(tendTicks))
	assert.Equal(t, steps, f.calls)

	require.NoError(t, f.update(0))
	assert.Equal(t, []string{"simulate", "send"}, f.calls, "tending waits for its time")
}

func TestANewRoleTakesTheNextStep(t *testing.T) {
	for i, step := range steps {
		f := newFake(t, instep.Match{})
		next := &fake{driver: f.driver, halted: true}
		f.halted = true
		f.hooks[step] = func() { f.driver.Become(next) }
		f.arrive("one")
		require.NoError(t, f.update(tendTicks))
		assert.Equal(t, steps[:i+1], f.calls)
		assert.Equal(t, steps, slices.Concat(f.calls, next.calls))
	}
}

func TestAFailureEndsTheUpdateAndIsFinal(t *testing.T) {
	for i, step := range steps {
		f := newFake(t, instep.Match{})
		f.halted = true
		f.hooks[step] = func() { f.driver.Fail(errBroken) }
		f.arrive("one")
		require.ErrorIs(t, f.update(tendTicks), errBroken, step)
		assert.Equal(t, slices.Concat(steps[:i+1], []string{"leave: broken"}), f.calls)

		f.arrive("two")
		require.ErrorIs(t, f.update(tendTicks), errBroken, step)
		require.NoError(t, f.driver.Close())
		assert.Empty(t, f.calls, "the source leaves once, and is then left alone")
		require.ErrorIs(t, f.update(1), errBroken, "the first error stays")
	}
}

func TestCloseLeavesTheMatch(t *testing.T) {
	f := newFake(t, instep.Match{})
	require.NoError(t, f.driver.Close())
	assert.Contains(t, f.calls, "leave: "+instep.ErrClosed.Error())
	assert.ErrorIs(t, f.update(1), instep.ErrClosed)
}

func TestPacketsThatAreNotSoundAreCounted(t *testing.T) {
	f := newFake(t, instep.Match{})
	f.arrive("one", "junk", strings.Repeat("x", transport.MaxPacket+1))
	require.NoError(t, f.update(0))
	assert.Equal(t, []string{"handle one", "handle junk"}, f.callsOf("handle"), "no source sees an oversized packet")
	stats := f.driver.Stats()
	assert.EqualValues(t, 3, stats.PacketsReceived)
	assert.EqualValues(t, 2, stats.PacketsDropped)
}

func TestAFloodOfPacketsIsSpreadOverUpdates(t *testing.T) {
	const flood = 10_000
	f := newFake(t, instep.Match{})
	f.arrive(slices.Repeat([]string{"one"}, flood)...)
	require.NoError(t, f.update(0))
	assert.NotEmpty(t, f.conn.waiting)
	assert.Contains(t, f.calls, "send")
	require.NoError(t, f.update(0))
	assert.EqualValues(t, flood, f.driver.Stats().PacketsReceived)
}

func TestTheSessionsTimeNeverJumps(t *testing.T) {
	f := newFake(t, instep.Match{})
	require.NoError(t, f.update(2))
	assert.Equal(t, 2*tickTime, f.driver.Now())
	require.NoError(t, f.update(-1000))
	assert.Equal(t, 2*tickTime, f.driver.Now())
	require.NoError(t, f.update(3600*tickRate))
	assert.Less(t, f.driver.Now(), time.Second)
}

func TestARefusalIsToldOfOnce(t *testing.T) {
	f := newFake(t, instep.Match{})
	c := &hello.Contact{Peer: 2}
	f.driver.Refuse(c, roster.Full)
	f.driver.Refuse(c, roster.Full)
	assert.Equal(t, []instep.Event{instep.Refused{Peer: 2, Err: instep.ErrFull}}, f.events())
}

func TestOnlyALastingStallShowsInThePhase(t *testing.T) {
	f := newFake(t, instep.Match{})
	require.NoError(t, f.update(1))
	assert.True(t, f.driver.Tally.Stalled())
	assert.Equal(t, instep.PhaseRunning, f.driver.Stats().Phase)

	for range tickRate / 2 {
		require.NoError(t, f.update(1))
	}
	assert.Equal(t, instep.PhaseWaiting, f.driver.Stats().Phase)
	assert.EqualValues(t, 1+tickRate/2, f.driver.Stats().Waits)
	f.play(0)
	assert.Equal(t, instep.PhaseWaiting, f.driver.Stats().Phase, "an update with no tick due says nothing of the stall")

	f.final = make([]uint8, 10)
	require.NoError(t, f.update(1))
	assert.False(t, f.driver.Tally.Stalled())
	assert.Equal(t, instep.PhaseRunning, f.driver.Stats().Phase)
}

func TestEachPhaseOutranksTheOneBefore(t *testing.T) {
	f := newFake(t, instep.Match{})
	for range tickRate {
		require.NoError(t, f.update(1))
	}
	for _, c := range []struct {
		cause func()
		want  instep.Phase
	}{
		{func() {}, instep.PhaseWaiting},
		{func() { f.driver.TellPaused(0, 0) }, instep.PhasePaused},
		{func() { f.activity = instep.PhaseLoading }, instep.PhaseLoading},
		{func() { f.activity = instep.PhaseGathering }, instep.PhaseGathering},
		{func() { f.driver.Fail(errBroken) }, instep.PhaseFailed},
		{f.driver.End, instep.PhaseEnded},
	} {
		c.cause()
		assert.Equal(t, c.want, f.driver.Stats().Phase)
	}
}
