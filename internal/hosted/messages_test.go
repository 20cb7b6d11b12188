package hosted_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/hosted"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/pace"
)

var (
	timing  = hosted.Timing{HasReport: true, Report: wire.Report{Number: 1, Packets: 2, Echo: 3, Hold: 4, Loss: 5, Refresh: 6, Depth: 700}}
	segment = wire.Segment{Start: 1 << 33, Data: []byte("bytes"), Horizon: 90, Ending: wire.Quit}
	little  = wire.Segment{Data: []byte{1}}
)

// bodyOf returns what the receiver of an unsealed packet gets to parse.
func bodyOf(t *testing.T, packet []byte) []byte {
	t.Helper()
	body, ok := wire.Open(wire.Seal(packet, 1), 1)
	require.True(t, ok)
	return body
}

func parseUpdate(body []byte) (u hosted.Update, rest []byte, ok bool) {
	r := wire.NewReader(body)
	ok = u.Parse(&r)
	return u, r.Rest(), ok
}

func TestACommandArrivesWholeOrNotAtAll(t *testing.T) {
	all := hosted.Prediction | hosted.Interpolation | hosted.LagCompensation
	for _, sent := range []hosted.Command{
		{Snapshot: -1, Inputs: little},
		{Timing: timing, Off: all, Echo: 300, News: 1 << 34, Snapshot: 1 << 35, Inputs: segment},
	} {
		body := bodyOf(t, sent.Append(nil))
		var got hosted.Command
		require.True(t, got.Parse(body))
		assert.Equal(t, sent, got)

		for size := range body {
			assert.False(t, got.Parse(body[:size]), "cut to %d bytes", size)
		}
		assert.False(t, got.Parse(append(body, 0)), "a byte too many")
	}
}

func TestAnUpdateArrivesWholeAndLeavesWhatFollows(t *testing.T) {
	for _, sent := range []hosted.Update{
		{By: -1, News: little},
		{
			Timing: timing, Status: hosted.Over, Serial: 300, Tick: 1 << 35, By: hosted.MaxSeats - 1,
			Inputs: 1 << 34, Horizon: 500, Depth: hosted.MaxPending, News: segment,
		},
	} {
		got, rest, ok := parseUpdate(bodyOf(t, append(sent.Append(nil), "part"...)))
		require.True(t, ok)
		assert.Equal(t, sent, got)
		assert.Equal(t, "part", string(rest))

		body := bodyOf(t, sent.Append(nil))
		for size := range body {
			_, _, ok = parseUpdate(body[:size])
			assert.False(t, ok, "cut to %d bytes", size)
		}
	}
}

func TestAnUpdateIsHeldToWhatCanBe(t *testing.T) {
	_, _, ok := parseUpdate(bodyOf(t, (&hosted.Update{Status: hosted.Over + 1}).Append(nil)))
	assert.False(t, ok, "an unknown status")

	_, _, ok = parseUpdate(bodyOf(t, (&hosted.Update{News: wire.Segment{Data: make([]byte, wire.MaxSegment+1)}}).Append(nil)))
	assert.False(t, ok, "an oversized segment")

	got, _, ok := parseUpdate(bodyOf(t, (&hosted.Update{By: 1 << 20}).Append(nil)))
	require.True(t, ok)
	assert.Less(t, int(got.By), hosted.MaxSeats)
}

func TestAWelcomeCarriesTheHostsDilationWithinItsLimits(t *testing.T) {
	var w hosted.Welcome
	sent := pace.Dilation{Target: 3.5, Gain: 0.07, Max: 0.1}
	w.SetDilation(sent)
	assert.Equal(t, sent, w.HostsDilation())

	w.Dilation = [3]int64{math.MaxInt64, math.MaxInt64, math.MaxInt64}
	assert.Equal(t, pace.Dilation{Target: 32, Gain: 1, Max: 0.5}, w.HostsDilation())
	w.Dilation = [3]int64{-1, math.MinInt64, 0}
	assert.Equal(t, pace.Dilation{}.WithDefaults(), w.HostsDilation())
}

func TestAChangeBecomesItsEvent(t *testing.T) {
	change := hosted.Change{Player: 255, Peer: 3}
	assert.Equal(t, instep.Joined{Tick: 9, Player: 255, Peer: 3}, change.Event(9))
	change.Left, change.Reason = true, instep.Kicked
	assert.Equal(t, instep.Left{Tick: 9, Player: 255, Peer: 3, Reason: instep.Kicked}, change.Event(9))
}
