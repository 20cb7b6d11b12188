package snapshot_test

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/hosted/snapshot"
	"github.com/instep-netcode/instep/internal/link/wire"
)

const never = instep.Tick(1) << 60

func newPool() snapshot.Pool { return snapshot.NewPool(wire.Codec[[4001]byte]().Schema()) }

// send returns the only part of a snapshot of 4 KB in which one byte is the tick.
func send(s *snapshot.Sender, pool *snapshot.Pool, tick instep.Tick) []byte {
	snap := pool.Take(tick)
	defer pool.Drop(snap)
	snap.State = append(append(snap.State, bytes.Repeat([]byte("ballast "), 500)...), byte(tick))
	s.Add(snap, snapshot.Head{Used: tick}, 0)
	return s.Part(0).Append(nil)
}

func take(r *snapshot.Receiver, packet []byte) *snapshot.Snapshot {
	reader := wire.NewReader(packet)
	if part, ok := snapshot.ReadPart(&reader); ok {
		r.Receive(part, 0)
	}
	snap, _ := r.Take(never)
	return snap
}

func TestDeltasFollowTheAcknowledgedBaseAndStaleOnesAreIgnored(t *testing.T) {
	pool := newPool()
	var r snapshot.Receiver
	s := snapshot.NewSender(&pool)
	require.NotNil(t, take(&r, send(&s, &pool, 1)))
	s.Ack(1, 0)
	late, next := send(&s, &pool, 2), send(&s, &pool, 3)
	assert.Less(t, len(next), 16)
	assert.Equal(t, []byte("ballast \x03"), take(&r, next).State[3992:])
	assert.Nil(t, take(&r, late))
	s.Ack(7, 0)
	assert.EqualValues(t, 1, s.Acked(), "it was never sent")
}

func FuzzReceiver(f *testing.F) {
	pool := newPool()
	s := snapshot.NewSender(&pool)
	first := send(&s, &pool, 1)
	s.Ack(1, 0)
	f.Add(first, send(&s, &pool, 2))
	f.Fuzz(func(t *testing.T, a, b []byte) {
		var r snapshot.Receiver
		for _, packet := range [][]byte{a, b, a} {
			latest := r.Latest()
			r.Chunk(1, packet, 0)
			if snap := take(&r, packet); snap != nil {
				require.Greater(t, snap.Tick, latest)
				require.LessOrEqual(t, len(snap.State), instep.MaxState)
			}
		}
	})
}
