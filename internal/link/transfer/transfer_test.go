package transfer

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/klauspost/compress/s2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zeebo/xxh3"

	"github.com/instep-netcode/instep/internal/link/wire"
)

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

func body(packet []byte) *wire.Reader {
	r := wire.NewReader(packet[1:])
	ReadKey(&r)
	return &r
}

// move fetches data over a link, and returns how long that took and how many chunks were sent.
func move(t *testing.T, data []byte, trip time.Duration, loss float64) (now time.Duration, sent int) {
	t.Helper()
	const step = 10 * time.Millisecond
	rng, key := rand.New(rand.NewPCG(1, 0)), Key{Kind: 's', A: 1, B: 2}
	blob, fetch, arrivals := NewBlob(bytes.Clone(data)), NewFetch(key, 0), map[time.Duration][][]byte{}
	var allowance Allowance
	for ; now < time.Minute; now += step {
		for _, packet := range arrivals[now] {
			require.True(t, fetch.Receive(body(packet), now))
		}
		if got, done := fetch.Data(); done {
			require.True(t, bytes.Equal(data, got) && bytes.Equal(data, blob.Data()))
			received, total := fetch.Progress()
			require.Equal(t, total, received)
			require.Nil(t, fetch.Want(nil, now))
			return now, sent
		}
		if want := fetch.Want(nil, now); want != nil && rng.Float64() >= loss {
			blob.Serve(key, body(want), &allowance, now, nil, func(packet []byte) {
				require.LessOrEqual(t, len(wire.Seal(packet, 0)), wire.Room)
				sent++
				if rng.Float64() >= loss {
					arrivals[now+trip] = append(arrivals[now+trip], bytes.Clone(packet))
				}
			})
		}
	}
	require.Fail(t, "the fetch never finished")
	return now, sent
}

func TestBlobsOfAnySizeArriveThroughHeavyLoss(t *testing.T) {
	for _, size := range []int{0, 1, chunkSize - 5, chunkSize, 200_000} {
		move(t, noise(size), 100*time.Millisecond, 0.4)
	}
}

func TestAMegabyteTakesUnderFiveSecondsAndZerosAlmostNone(t *testing.T) {
	took, _ := move(t, noise(1<<20), 100*time.Millisecond, 0.05)
	assert.Less(t, took, 5*time.Second)
	_, sent := move(t, make([]byte, 1<<20), 20*time.Millisecond, 0)
	assert.Less(t, sent, 5)
}

func TestASlowLinkIsNotAskedForEverythingTwice(t *testing.T) {
	for _, ms := range []time.Duration{50, 300, 380, 420, 600, 900} {
		_, sent := move(t, noise(1<<20), ms*time.Millisecond, 0)
		assert.Less(t, sent, 1400, "%d ms", ms)
	}
}

func TestAGreedyReceiverGetsNoMoreThanTheRate(t *testing.T) {
	blob, sent := NewBlob(noise(5000)), 0
	var allowance Allowance
	for now := time.Hour; now < time.Hour+time.Second; now += time.Millisecond {
		r := wire.NewReader(make([]byte, 1000))
		blob.Serve(Key{}, &r, &allowance, now, nil, func([]byte) { sent++ })
	}
	assert.InDelta(t, maxRate+2*maxBurst, sent, 2)

	r := wire.NewReader([]byte{5})
	blob.Serve(Key{}, &r, &allowance, 2*time.Hour, nil, func([]byte) { assert.Fail(t, "there is no such chunk") })
}

func chunkOf(sum uint64, size, index int64, data []byte) *wire.Reader {
	r := wire.NewReader(append(wire.AppendCount(wire.AppendCount(binary.LittleEndian.AppendUint64(nil, sum), size), index), data...))
	return &r
}

func TestAMalformedChunkLeavesNoTrace(t *testing.T) {
	f, packed := NewFetch(Key{}, 0), s2.Encode(nil, []byte("state"))
	assert.False(t, f.Receive(chunkOf(1, 2*MaxSize, 0, make([]byte, chunkSize)), 0))
	assert.False(t, f.Receive(chunkOf(1, MaxSize, 0, nil), 0))
	assert.False(t, f.Receive(chunkOf(1, 1, 1, []byte{1}), 0))
	assert.False(t, f.Receive(chunkOf(1, 0, 0, nil), 0))
	assert.True(t, f.Receive(chunkOf(xxh3.Hash(packed), int64(len(packed)), 0, packed), 0))
}

func TestABlobThatFailsItsChecksIsNeverDone(t *testing.T) {
	good, bomb, garbage := s2.Encode(nil, []byte("state")), wire.AppendCount(nil, MaxSize+1), []byte{5, 0xff}
	for sum, packed := range map[uint64][]byte{1: good, xxh3.Hash(bomb): bomb, xxh3.Hash(garbage): garbage} {
		f := NewFetch(Key{}, 0)
		assert.False(t, f.Receive(chunkOf(sum, int64(len(packed)), 0, packed), 0))
		_, done := f.Data()
		assert.False(t, done)
	}
}
