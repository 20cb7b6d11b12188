package desync

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/desync/internal/spy"
	"github.com/instep-netcode/instep/replay"
	"github.com/instep-netcode/instep/state"
	"github.com/instep-netcode/instep/transport"
)

// sampleReport has one player hold A for the ticks 500 and 501, from N = 40.
func sampleReport(t *testing.T) *replay.Report {
	world, err := state.For[probe[buttons]]()
	require.NoError(t, err)
	input, err := state.For[buttons]()
	require.NoError(t, err)
	with := func(n int64) []byte { return world.Append(nil, &probe[buttons]{N: n}) }
	turn := replay.Turn{Seats: []instep.Seat{instep.Playing, instep.Empty}, Inputs: [][]byte{input.Append(nil, &buttons{A: true}), nil}}
	return &replay.Report{
		Header: replay.Header{Players: 2, Seed: 5, State: world.Schema(), Input: input.Schema()},
		Tick:   501, From: 500, StatesTick: 501, Agreed: with(40), Turns: []replay.Turn{turn, turn},
		Sides: [2]replay.Side{
			{Peers: []transport.Peer{1}, State: with(41), Platform: replay.Platform{OS: "linux", Arch: "arm"}},
			{Peers: []transport.Peer{2, 3}, State: with(42), Platform: replay.Platform{OS: "js", Arch: "wasm"}},
		},
	}
}

func rerun[W, I any, G Game[W, I]](t *testing.T, newWorld func() G, report *replay.Report) (agreed []transport.Peer, result spy.Result) {
	inNewFolder(t)
	data, err := report.MarshalBinary()
	require.NoError(t, err)
	require.NoError(t, os.WriteFile("a.desync", data, 0o666))
	result = spy.On(t, "TestGame", func(tb testing.TB) { agreed = Rerun(tb, newWorld, "a.desync") })
	return agreed, result
}

func TestRerunSaysWhichSideThisBuildAgreesWith(t *testing.T) {
	agreed, got := rerun(t, probeOf(countsA), sampleReport(t))
	assert.Empty(t, got.Failure)
	assert.Equal(t, []transport.Peer{2, 3}, agreed)
	assert.Regexp(t, `after ticks 500-501, this build \(.*\) agrees with peers \[2 3\] \(js/wasm\)`, got.Log)
	assert.Contains(t, got.Log, "(this build vs peers [1] (linux/arm)):\n    N: 42 vs 41\n")
	assert.Contains(t, got.Log, "an int or uint that overflows")
}

func TestRerunFailsWithTheCauseAtTheMatchsOwnTick(t *testing.T) {
	agreed, got := rerun(t, probeOf(func(w *probe[buttons], f instep.Frame[buttons]) {
		if f.Tick == 501 {
			w.hidden++
			w.N = w.hidden
		}
	}), sampleReport(t))
	assert.Nil(t, agreed)
	assert.Contains(t, got.Log, "agrees with neither side")
	assert.Contains(t, got.Failure, "a rollback changes the result at tick 501")
	assert.Contains(t, got.Failure, "Step changes hidden")
}

func TestRerunSaysWhyAReportCannotRun(t *testing.T) {
	_, got := rerun(t, func() *seatKeeper { return new(seatKeeper) }, sampleReport(t))
	assert.Contains(t, got.Failure, "the game's struct has changed")

	_, got = rerun(t, probeOf(func(*probe[bool], instep.Frame[bool]) {}), sampleReport(t))
	assert.Contains(t, got.Failure, "the input type has changed")

	bare := sampleReport(t)
	bare.Agreed, bare.Turns, bare.From = nil, nil, 502
	_, got = rerun(t, probeOf(countsA), bare)
	assert.Contains(t, got.Failure, "no agreed state")

	got = spy.On(t, "TestGame", func(tb testing.TB) { Rerun(tb, probeOf(countsA), "missing.desync") })
	assert.Contains(t, got.Failure, "cannot run missing.desync")
}
