package wire

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
)

func TestASealHoldsOnlyForItsBytesNoncesAndDirection(t *testing.T) {
	salt := Between(1, 2)
	packet := Seal([]byte{byte(KindFeed), 7, 8}, salt)
	body, ok := Open(packet, salt)
	require.True(t, ok)
	assert.Equal(t, []byte{7, 8}, body)

	opens := func(packet []byte, salt Salt) bool { _, ok := Open(packet, salt); return ok }
	assert.False(t, opens(packet, Between(2, 1)))
	assert.False(t, opens(packet, Between(1, 3)))
	assert.False(t, opens(Seal(nil, salt), salt), "it has no kind")
	for bit := range 8 * len(packet) {
		flipped := bytes.Clone(packet)
		flipped[bit/8] ^= 1 << (bit % 8)
		assert.False(t, opens(flipped, salt) || opens(packet[:bit/8], salt), "bit %d", bit)
	}
}

func TestFlagsDoNotChangeTheKind(t *testing.T) {
	assert.Equal(t, []Kind{0, KindRelay, KindInputs}, []Kind{KindOf(nil), KindOf([]byte{byte(KindRelay)}), KindOf([]byte{0xff})})
}

func TestAReaderReadsWhatWasAppendedAndFailsOnEveryPrefix(t *testing.T) {
	seg := Segment{Start: 1 << 40, Data: []byte("abc"), Horizon: 99, Ending: Lost}
	data := seg.Append(binary.AppendVarint(binary.LittleEndian.AppendUint64(nil, 1<<63|5), -300))
	r := NewReader(data)
	assert.Equal(t, uint64(1<<63|5), r.Uint64())
	assert.EqualValues(t, -300, r.Signed())
	assert.Equal(t, seg, r.Segment())
	assert.True(t, r.OK() && r.Len() == 0)
	for n := range data {
		r := NewReader(data[:n])
		r.Uint64()
		r.Signed()
		r.Segment()
		assert.False(t, r.OK(), "%d bytes", n)
	}
}

func TestAReaderRefusesWhatIsOutOfRange(t *testing.T) {
	for name, data := range map[string][]byte{
		"number": Segment{Start: maxNumber + 1}.Append(nil),
		"ending": Segment{Ending: Kicked + 1}.Append(nil),
		"size":   Segment{Data: make([]byte, MaxSegment+1)}.Append(nil),
	} {
		r := NewReader(append(data, 1))
		r.Segment()
		assert.False(t, r.OK(), name)
		assert.Zero(t, r.Byte(), name)
	}
}

func TestInputsAreCompletedFromWhatTheReceiverKnows(t *testing.T) {
	for seed := range uint64(2000) {
		rng := rand.New(rand.NewPCG(seed, 0))
		sent := Inputs{Ack: 1<<21 + rng.Int64N(1<<40), Unpaused: instep.Tick(rng.IntN(2) * 777), Segment: Segment{
			Start: rng.Int64N(1 << 40), Horizon: instep.Tick(rng.Int64N(1 << 40)),
			Ending: Ending(rng.IntN(3)), Data: make([]byte, rng.IntN(2)*MaxSegment),
		}}
		sent.HasReport = seed%3 == 0
		if sent.HasReport {
			sent.Report = Report{1, 2, 3, 4, 5, 6, -7, -800, sent.Segment.Horizon - 9}
		}
		near := seed%2 == 0
		known := Known{
			Acked: sent.Ack + 1000 - rng.Int64N(1<<21), Written: sent.Ack + rng.Int64N(9),
			Horizon: sent.Segment.Horizon + instep.Tick(rng.IntN(60000)-30000),
		}
		if near {
			known.Received = sent.Segment.Start + rng.Int64N(256)
		}
		packet := sent.Append(nil, 5, near)
		var got Inputs
		require.True(t, got.Parse(packet, 5, known), "seed %d", seed)
		require.Equal(t, sent, got, "seed %d", seed)
		require.LessOrEqual(t, len(packet), MaxUnrelayed)
	}
}

func TestInputsThatCannotBeRightAreDropped(t *testing.T) {
	sent := Inputs{Ack: 10, Segment: Segment{Start: 20, Horizon: 30}}
	packet := sent.Append(nil, 5, true)
	assert.Len(t, packet, 9, "an idle tick")
	var got Inputs
	require.True(t, got.Parse(packet, 5, Known{Written: 10, Received: 20}))
	assert.False(t, got.Parse(packet, 6, Known{Written: 10, Received: 20}), "another match")
	assert.False(t, got.Parse(packet, 5, Known{Written: 9, Received: 20}), "acknowledges what was never written")
	assert.False(t, got.Parse(packet, 5, Known{Written: 10, Received: 20 + 256}), "stale start")
	assert.False(t, got.Parse(packet, 5, Known{Written: 10, Received: 20, Horizon: 1 << 16}), "stale horizon")
	for n := range packet {
		assert.False(t, got.Parse(packet[:n], 5, Known{Written: 10, Received: 20}), "%d bytes", n)
	}

	sent.Segment.Horizon, sent.Segment.Ending = -1, Quit
	assert.False(t, got.Parse(sent.Append(nil, 5, true), 5, Known{Written: 10, Received: 20}), "it could not be forwarded")
}

func TestASegmentKeepsEachEnding(t *testing.T) {
	for ending := range Kicked + 1 {
		want := Segment{Start: 5, Data: []byte{7}, Horizon: 900, Ending: ending}
		r := NewReader(want.Append(nil))
		assert.Equal(t, want, r.Segment())
		assert.True(t, r.OK())
	}
}
