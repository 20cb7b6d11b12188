package netsim_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/transport"
	"github.com/instep-netcode/instep/transport/netsim"
)

// slow passes a numbered packet, which costs 100 bytes, in 10 ms.
var slow = netsim.Line{Rate: 80_000, Overhead: 96}

func burst(t *testing.T, from, to transport.Conn, count int) {
	for i := range count {
		require.NoError(t, from.Send(to.Self(), numbered(i)))
	}
}

// arrivals returns the millisecond in which each packet of the next second arrives.
func arrivals(n *netsim.Network, c transport.Conn) (times []int) {
	for now := range 1000 {
		for range drain(c) {
			times = append(times, now)
		}
		n.Advance(ms)
	}
	return times
}

func TestALinePassesPacketsInTurnAndDropsThoseThatComeLast(t *testing.T) {
	inBytes, inPackets, tiny := slow, slow, slow
	inBytes.QueueBytes, inPackets.QueuePackets, tiny.QueueBytes = 300, 2, 1
	for line, want := range map[netsim.Line][]int{slow: {15, 25, 35, 45, 55}, inBytes: {15, 25, 35}, inPackets: {15, 25}, tiny: {15}} {
		for _, link := range []netsim.Link{{Delay: 5 * ms, Up: line}, {Delay: 5 * ms, Down: line}} {
			n := netsim.New(1, link)
			a, b := n.Join(), n.Join()
			burst(t, a, b, 5)
			assert.Equal(t, want, arrivals(n, b), "%+v", link)
		}
	}
}

func TestAllOfAPeersPacketsShareItsLines(t *testing.T) {
	n := netsim.New(1, netsim.Link{Up: slow})
	a, b, c := n.Join(), n.Join(), n.Join()
	n.Cut(a.Self(), b.Self())
	burst(t, a, b, 3)
	burst(t, a, c, 1)
	assert.Equal(t, []int{40}, arrivals(n, c), "packets that are lost later take their turn too")

	n = netsim.New(1, netsim.Link{Down: slow})
	a, b, c = n.Join(), n.Join(), n.Join()
	n.SetLink(a.Self(), c.Self(), netsim.Link{Delay: 5 * ms})
	burst(t, a, c, 1)
	burst(t, b, c, 1)
	n.Advance(10 * ms)
	first, _ := c.Receive()
	assert.Equal(t, b.Self(), first.From, "a downlink goes by arrival, not by the order of sending")
	assert.Equal(t, []int{10}, arrivals(n, c))
}

func TestLoadAccountsForEveryPacket(t *testing.T) {
	line := slow
	line.QueuePackets = 4
	n := netsim.New(1, netsim.Link{Up: line})
	a, b := n.Join(), n.Join()
	burst(t, a, b, 6)
	n.Advance(25 * ms)
	assert.Equal(t, netsim.Load{
		Offered: netsim.Traffic{Packets: 6, Bytes: 600}, Delivered: netsim.Traffic{Packets: 2, Bytes: 200},
		Dropped: netsim.Traffic{Packets: 2, Bytes: 200}, Wait: 15 * ms,
	}, a.Uplink())
	arrived := netsim.Traffic{Packets: 2, Bytes: 8}
	assert.Equal(t, netsim.Load{Offered: arrived, Delivered: arrived}, b.Downlink())
	assert.Equal(t, netsim.Traffic{Packets: 6, Bytes: 24}, a.Sent())
}

func TestAnOverloadedLineDeliversItsRateBehindAFullQueue(t *testing.T) {
	n := netsim.New(1, netsim.DSL)
	a, b := n.Join(), n.Join()
	for range 10_000 {
		require.NoError(t, a.Send(b.Self(), make([]byte, 410)))
		drain(b)
		n.Advance(ms)
	}
	assert.InDelta(t, 10*1_000_000/8, a.Uplink().Delivered.Bytes, 500)
	assert.InDelta(t, 500*ms, a.Uplink().Wait, float64(5*ms))
}

func TestAHoldKeepsPacketsUntilItEnds(t *testing.T) {
	n := netsim.New(1, netsim.LAN)
	a, b := n.Join(), n.Join()
	n.Hold(a.Self(), 400*ms, 0)
	burst(t, a, b, 2)
	assert.Equal(t, []int{401, 401}, arrivals(n, b))

	n.SetLines(b.Self(), netsim.Line{}, slow)
	n.Hold(b.Self(), 0, 100*ms)
	burst(t, a, b, 2)
	assert.Equal(t, []int{110, 120}, arrivals(n, b))
}

func TestARadioIsHeldOnceInEveryPeriod(t *testing.T) {
	numbers, delays := stream(t, 1, netsim.Link{Up: netsim.Line{Hold: 100 * ms, HoldEvery: time.Second}}, 10_000)
	require.Len(t, numbers, 10_000)
	assert.True(t, slices.IsSorted(numbers))
	var begins []int
	for i, delay := range delays {
		if delay == 100 {
			begins = append(begins, i%1000)
		}
	}
	assert.Len(t, begins, 10)
	assert.Greater(t, len(slices.Compact(begins)), 5, "at random moments")
	assert.Equal(t, 100, slices.Max(delays))
}

// A downlink is worked out when somebody looks, which must not show.
func TestADownlinkDoesNotDependOnWhenItIsRead(t *testing.T) {
	received := func(seed uint64, readEvery int) (numbers []int) {
		link := netsim.Bad
		link.Down = netsim.Line{Rate: 400_000, Overhead: 90, QueueBytes: 2000, Hold: 30 * ms, HoldEvery: 300 * ms}
		n, random := netsim.New(seed, link), rand.New(rand.NewPCG(seed, 0))
		conns := []*netsim.Conn{n.Join(), n.Join(), n.Join()}
		for i := range 2000 {
			require.NoError(t, conns[1+i%2].Send(1, numbered(i)))
			n.Advance(time.Duration(random.IntN(3)) * ms)
			if i%readEvery == 0 {
				numbers = append(numbers, drain(conns[0])...)
			}
		}
		n.Advance(time.Second)
		numbers = append(numbers, drain(conns[0])...)
		load := conns[0].Downlink()
		assert.Positive(t, load.Dropped.Packets)
		assert.EqualValues(t, len(numbers), load.Delivered.Packets)
		assert.Equal(t, load.Offered.Bytes, load.Delivered.Bytes+load.Dropped.Bytes)
		return numbers
	}
	for seed := range uint64(10) {
		assert.Equal(t, received(seed, 1), received(seed, 700), "seed %d", seed)
	}
}

func TestALineOutOfRangeCountsAsTheNearestInRange(t *testing.T) {
	for _, line := range []netsim.Line{
		{Rate: -1, QueueBytes: -1, QueuePackets: -1, Overhead: -1, Hold: -1, HoldEvery: -1},
		{Rate: math.MaxInt, QueueBytes: math.MaxInt, QueuePackets: math.MaxInt, Overhead: math.MaxInt, Hold: math.MaxInt64},
	} {
		n := netsim.New(1, netsim.Link{Up: line, Down: line})
		a, b := n.Join(), n.Join()
		burst(t, a, b, 3)
		n.Advance(ms)
		assert.Equal(t, []int{0, 1, 2}, drain(b), "%+v", line)
	}
}

func TestWrapQueuesForItsLinesOnTheWallClock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		line := slow
		line.QueuePackets = 4
		n := netsim.New(1, netsim.Link{})
		a, b := netsim.Wrap(n.Join(), 1, netsim.Link{Up: line, Down: line}), n.Join()
		burst(t, a, b, 6)
		burst(t, b, a, 6)
		assert.ErrorIs(t, a.Send(9, nil), transport.ErrUnreachable)
		assert.Empty(t, drain(a))
		assert.Equal(t, []int{0}, drain(b))
		time.Sleep(20 * ms)
		assert.Equal(t, []int{0, 1}, drain(a))
		assert.Equal(t, []int{1, 2}, drain(b))
		require.NoError(t, a.Close())
		assert.Equal(t, []int{3}, drain(b))
	})
}
