package netsim_test

import (
	"encoding/binary"
	"math"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/transport"
	"github.com/instep-netcode/instep/transport/netsim"
)

const ms = time.Millisecond

func numbered(i int) []byte { return binary.LittleEndian.AppendUint32(nil, uint32(i)) }

func drain(c transport.Conn) (numbers []int) {
	for p, ok := c.Receive(); ok; p, ok = c.Receive() {
		numbers = append(numbers, int(binary.LittleEndian.Uint32(p.Data)))
	}
	return numbers
}

// stream sends a packet a millisecond, and returns what arrived and how many
// milliseconds each took.
func stream(t *testing.T, seed uint64, link netsim.Link, count int) (numbers, delays []int) {
	n := netsim.New(seed, link)
	a, b := n.Join(), n.Join()
	for now := range count + 1000 {
		if now < count {
			require.NoError(t, a.Send(b.Self(), numbered(now)))
		}
		for _, i := range drain(b) {
			numbers, delays = append(numbers, i), append(delays, now-i)
		}
		n.Advance(ms)
	}
	return numbers, delays
}

func TestBadLinkDelaysLosesAndReorders(t *testing.T) {
	numbers, delays := stream(t, 1, netsim.Bad, 50_000)
	assert.InDelta(t, 45_000, len(numbers), 300)
	assert.Equal(t, 51, slices.Min(delays))
	assert.Equal(t, 100, slices.Max(delays))
	assert.False(t, slices.IsSorted(numbers))
}

func TestLinkWithoutJitterKeepsOrder(t *testing.T) {
	numbers, delays := stream(t, 1, netsim.LAN, 1000)
	assert.Len(t, numbers, 1000)
	assert.True(t, slices.IsSorted(numbers))
	assert.Equal(t, []int{1}, slices.Compact(delays))
}

func TestSeedDecidesEverything(t *testing.T) {
	first, _ := stream(t, 7, netsim.Bad, 500)
	again, _ := stream(t, 7, netsim.Bad, 500)
	other, _ := stream(t, 8, netsim.Bad, 500)
	assert.Equal(t, first, again)
	assert.NotEqual(t, first, other)
}

func TestBurstsBunchLossesAndKeepTheirShare(t *testing.T) {
	const count = 100_000
	numbers, _ := stream(t, 1, netsim.Link{Loss: 0.1, Burst: 5}, count)
	runs := 0
	for i := 1; i < len(numbers); i++ {
		if numbers[i] > numbers[i-1]+1 {
			runs++
		}
	}
	lost := float64(count - len(numbers))
	assert.InDelta(t, 0.1, lost/count, 0.01)
	assert.InDelta(t, 5, lost/float64(runs), 0.3)
}

func TestDuplicatesArriveTwice(t *testing.T) {
	numbers, _ := stream(t, 1, netsim.Link{Duplicate: 0.25}, 10_000)
	assert.InDelta(t, 12_500, len(numbers), 200)
	assert.Len(t, slices.Compact(numbers), 10_000)
}

func TestValuesOutOfRangeAreClamped(t *testing.T) {
	_, delays := stream(t, 1, netsim.Link{Delay: -ms, Jitter: -ms, Loss: math.NaN(), Duplicate: -1}, 100)
	assert.Equal(t, make([]int, 100), delays)
	numbers, _ := stream(t, 1, netsim.Link{Loss: 7, Burst: 3}, 100)
	assert.Empty(t, numbers)
	numbers, _ = stream(t, 1, netsim.Link{Delay: math.MaxInt64, Jitter: ms}, 100)
	assert.Empty(t, numbers)
}

func TestCutsAreSilentAndHeal(t *testing.T) {
	n := netsim.New(1, netsim.Link{})
	a, b, c := n.Join(), n.Join(), n.Join()
	reaches := func(from, to *netsim.Conn) bool {
		require.NoError(t, from.Send(to.Self(), numbered(0)))
		return len(drain(to)) == 1
	}
	n.Cut(1, 2)
	assert.False(t, reaches(a, b))
	assert.True(t, reaches(b, a))
	assert.Equal(t, []transport.Peer{2, 3}, a.Peers())

	n.Heal()
	n.Partition([]transport.Peer{3})
	assert.True(t, reaches(a, b))
	assert.False(t, reaches(a, c))
	assert.False(t, reaches(c, b))

	n.Heal()
	n.SetLink(1, 3, netsim.Link{Loss: 1})
	assert.False(t, reaches(a, c))
	assert.True(t, reaches(c, a))
	assert.Equal(t, netsim.Traffic{Packets: 4, Bytes: 16}, a.Sent())
	assert.PanicsWithValue(t, "netsim: peer 4 never joined this network", func() { n.Cut(1, 4) })
}

func TestReaderWhoWasAwayFindsTheNewestPackets(t *testing.T) {
	n := netsim.New(1, netsim.Link{})
	a, b := n.Join(), n.Join()
	for i := range 100_000 {
		require.NoError(t, a.Send(b.Self(), numbered(i)))
	}
	numbers := drain(b)
	require.Len(t, numbers, 4096)
	assert.Equal(t, 100_000-4096, numbers[0])
}

func TestParseLinkNamesTheChoices(t *testing.T) {
	for name, want := range map[string]netsim.Link{"lan": netsim.LAN, "good": netsim.Good, "wifi": netsim.WiFi, "bad": netsim.Bad, "dsl": netsim.DSL, " Mobile\n": netsim.Mobile} {
		got, err := netsim.ParseLink(name)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	_, err := netsim.ParseLink("dialup")
	assert.EqualError(t, err, `netsim: no link is called "dialup"; use lan, good, wifi, bad, dsl or mobile`)
}

func TestWrapDelaysOnTheWallClockAndFollowsSetLink(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := netsim.New(1, netsim.Link{})
		a, b := n.Join(), netsim.Wrap(n.Join(), 1, netsim.Link{Delay: 30 * ms})
		require.NoError(t, a.Send(b.Self(), numbered(1)))
		assert.Empty(t, drain(b))
		time.Sleep(29 * ms)
		assert.Empty(t, drain(b))
		time.Sleep(ms)
		assert.Equal(t, []int{1}, drain(b))

		b.SetLink(netsim.Link{Loss: 1})
		require.NoError(t, a.Send(b.Self(), numbered(2)))
		assert.Empty(t, drain(b))
		b.SetLink(netsim.Link{Duplicate: 1})
		require.NoError(t, a.Send(b.Self(), numbered(3)))
		assert.Equal(t, []int{3, 3}, drain(b))
	})
}

// besideABrowser is a Conn to which peer 7 runs in a browser.
type besideABrowser struct{ transport.Conn }

func (besideABrowser) InBrowser(peer transport.Peer) bool { return peer == 7 }

func TestWrapPassesOnWhichPeersAreBrowsers(t *testing.T) {
	n := netsim.New(1, netsim.Link{})
	knowing := netsim.Wrap(besideABrowser{n.Join()}, 1, netsim.Link{})
	assert.True(t, knowing.InBrowser(7))
	assert.False(t, knowing.InBrowser(8))
	assert.False(t, netsim.Wrap(n.Join(), 1, netsim.Link{}).InBrowser(7))
}

// refresh returns a function that passes one packet over the bad link.
func refresh(size int) func() {
	n := netsim.New(1, netsim.Bad)
	a, b, data := n.Join(), n.Join(), make([]byte, size)
	return func() {
		_ = a.Send(2, data)
		n.Advance(time.Second / 60)
		for _, ok := b.Receive(); ok; _, ok = b.Receive() {
		}
	}
}

func TestWarmNetworkDoesNotAllocate(t *testing.T) {
	for _, size := range []int{16, transport.MaxPacket} {
		step := refresh(size)
		assert.Zero(t, testing.AllocsPerRun(1, func() {
			for range 20_000 {
				step()
			}
		}))
	}
}

func BenchmarkPacket(b *testing.B) {
	step := refresh(16)
	b.ReportAllocs()
	for b.Loop() {
		step()
	}
}
