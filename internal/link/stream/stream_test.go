package stream

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/budget"
	"github.com/instep-netcode/instep/internal/link/clocksync"
	"github.com/instep-netcode/instep/internal/link/wire"
)

// vary returns the same input, one with a byte changed, or a new one of any size.
func vary(rng *rand.Rand, last []byte) []byte {
	next := bytes.Clone(last)
	switch n := rng.IntN(20); {
	case n < 3:
		next = make([]byte, rng.IntN([]int{4, 100, 5000}[n]))
		for i := range next {
			next[i] = byte(rng.IntN(3))
		}
	case n < 10 && len(next) > 0:
		next[rng.IntN(len(next))]++
	}
	return next
}

func TestAPatchTurnsAnyInputIntoAnyOther(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	var old, held []byte
	for i := range 3000 {
		next := vary(rng, old)
		var ok bool
		held, ok = ApplyPatch(held, AppendPatch(nil, old, next), len(next))
		require.True(t, ok && bytes.Equal(next, held), "entry %d", i)
		old = next
	}
}

func TestMalformedPatchesAreRefused(t *testing.T) {
	for _, patch := range [][]byte{{}, {9}, {2, 2, 1, 7}, {2, 3, 0}, {2, 0, 2, 7}, {2, 0x80}} {
		_, ok := ApplyPatch([]byte{1, 2}, patch, 8)
		assert.False(t, ok, "%v", patch)
	}
}

// hop is a link that loses, doubles and reorders.
type hop struct {
	Sender
	flying []wire.Segment
	pulse  clocksync.Pulse
	uplink budget.Budget
}

// path returns the hop's path, one refresh later than the last time.
func (h *hop) path() *budget.Path {
	if h.pulse.Now == 0 {
		h.uplink.Init(&h.pulse, 0)
	}
	h.pulse.Advance(time.Second / 60)
	path := h.uplink.Path(1)
	path.Hear()
	return path
}

// segments returns what the sender gives in one update, and which of them are repairs.
func (h *hop) segments(from *Stream) (segments []wire.Segment, repairs int) {
	path := h.path()
	var seg wire.Segment
	keep := func(purpose budget.Purpose) {
		path.Pay(purpose, seg.Data)
		seg.Data = bytes.Clone(seg.Data)
		segments = append(segments, seg)
	}
	if h.Continues(from) {
		h.Next(&seg, from, path)
		keep(budget.Input)
	}
	for ; h.More(&seg, from, path); repairs++ {
		keep(budget.Repair)
	}
	return segments, repairs
}

func (h *hop) carry(rng *rand.Rand, from, to *Stream, read int64) {
	segments, _ := h.segments(from)
	for _, seg := range segments {
		for range rng.IntN(3) {
			h.flying = append(h.flying, seg)
		}
	}
	h.flying = slices.DeleteFunc(h.flying, func(seg wire.Segment) bool {
		arrives := rng.IntN(3) == 0
		if arrives {
			to.Receive(&seg, read)
		}
		return arrives
	})
	if rng.IntN(2) == 0 {
		h.Ack(to.Len())
	}
}

func TestEveryInputCrossesTwoFaultyLinksOnItsOwnTick(t *testing.T) {
	const ticks = 300
	for seed := range uint64(40) {
		rng := rand.New(rand.NewPCG(seed, 0))
		var own, middle, far Stream
		var first, second hop
		var cursor Cursor
		var input []byte
		var inputs [][]byte
		w, read := NewWriter(&own), instep.Tick(0)
		for round := 0; !far.Closed(); round++ {
			require.Less(t, round, 10*ticks, "seed %d", seed)
			if round < ticks {
				input = vary(rng, input)
				inputs = append(inputs, input)
				w.Append(input, Extras{HasDigest: round%32 == 0, Digest: Digest{States: uint32(round)}})
			} else {
				own.Close(wire.Quit)
			}
			first.carry(rng, &own, &middle, 0)
			second.carry(rng, &middle, &far, cursor.Offset)
			for ; read < far.Horizon(); read++ {
				entry := cursor.Read(&far, read, 5000)
				require.True(t, !entry.Faulty && bytes.Equal(inputs[read], cursor.Input), "seed %d, tick %d", seed, read)
				require.Equal(t, read%32 == 0, entry.HasDigest && entry.Digest.States == uint32(read), "seed %d", seed)
			}
			for _, s := range []*Stream{&own, &middle, &far} {
				if cursor.Offset <= min(first.Acked, second.Acked) {
					s.Trim(cursor.Position)
				}
			}
		}
		assert.EqualValues(t, ticks, read, "seed %d", seed)
	}
}

func TestIdleTicksCostNoBytesAndTheWriterKeepsNoArgument(t *testing.T) {
	var s Stream
	w, input := NewWriter(&s), []byte{1}
	assert.True(t, w.Append(input, Extras{}))
	size := s.Len()
	assert.False(t, w.Append(input, Extras{}))
	assert.Equal(t, size, s.Len())
	input[0] = 2
	assert.True(t, w.Append(input, Extras{Note: []byte("hi")}))

	var c Cursor
	assert.Equal(t, Entry{Changed: true}, c.Read(&s, 0, 1))
	assert.Equal(t, []byte{1}, c.Input)
	assert.Equal(t, Entry{Next: 2}, c.Read(&s, 1, 1))
	assert.Equal(t, Entry{Changed: true, Extras: Extras{Note: []byte("hi")}}, c.Read(&s, 2, 1))
}

func TestSenselessEntriesAreFaulty(t *testing.T) {
	for name, log := range map[string][]byte{
		"for a past tick": {0, 0},
		"too large":       {1, 3 << flagBits, 1, 2, 3},
		"short digest":    {1, 1<<flagBits | flagDigest, 1},
		"short note":      {1, 1<<flagBits | flagNote, 9},
		"patch too large": {1, 1<<flagBits | flagPatch, 9},
	} {
		var s Stream
		s.Receive(&wire.Segment{Data: log, Horizon: 2}, 0)
		assert.True(t, new(Cursor).Read(&s, 1, 2).Faulty, name)
	}
}

func TestAPeerCannotMakeAStreamHoldMoreThanItsBounds(t *testing.T) {
	var s Stream
	data := make([]byte, wire.MaxSegment)
	for i := range int64(3000) {
		s.Receive(&wire.Segment{Start: 1 + i, Data: data}, 0)
	}
	assert.Len(t, s.parked, maxParked)
	for range 3000 {
		s.Receive(&wire.Segment{Start: s.Len(), Data: data}, 0)
	}
	assert.InDelta(t, maxUnread-wire.MaxSegment/2, s.Len(), wire.MaxSegment/2)
}

func TestALongLogIsWalkedOnlyOnce(t *testing.T) {
	s := Stream{log: bytes.Repeat([]byte{1, 0}, 50_000), horizon: 1 << 40}
	assert.EqualValues(t, 45_001, s.horizonAt(90_000))
	clear(s.log[:80_000]) // a second walk from the start would now lose count
	assert.EqualValues(t, 42_501, s.horizonAt(85_000))
}

func TestHugeGapsDoNotWrapTheHorizon(t *testing.T) {
	s := Stream{log: bytes.Repeat(append(wire.AppendCount(nil, int64(1<<54)), 0), 1000), horizon: 7}
	assert.EqualValues(t, 7, s.horizonAt(6000))
}

func TestAClosedStreamStaysAsItIsUntilRewound(t *testing.T) {
	s := New(Position{}, 9)
	s.Receive(&wire.Segment{Horizon: 6, Ending: wire.Lost}, 0)
	s.Receive(&wire.Segment{Horizon: 20, Data: []byte{1}}, 0)
	s.Close(wire.Quit)
	assert.Equal(t, Stream{horizon: 6, ending: wire.Lost}, s)
	s.Rewind(4)
	assert.Equal(t, Stream{horizon: 4}, s)
}

func TestASenderCopesWithAnyAcknowledgement(t *testing.T) {
	s := New(Position{Offset: 100}, 0)
	assert.False(t, (&Sender{Acked: -1 << 63}).Continues(&s))
	assert.False(t, (&Sender{Acked: 99}).Continues(&s))
	h := hop{Sender: Sender{Acked: 1<<63 - 1}}
	segments, _ := h.segments(&s)
	require.Len(t, segments, 1)
	assert.EqualValues(t, 100, segments[0].Start)
}

// large returns a stream whose one input is so many bytes of noise.
func large(size int) *Stream {
	s, input := new(Stream), make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(input)
	new(NewWriter(s)).Append(input, Extras{})
	return s
}

func TestOnALinkThatLosesNothingALargeInputGoesOnce(t *testing.T) {
	const size, trip = 40_000, 6 // bytes; updates
	from, sent := large(size), 0
	var h hop
	var to Stream
	var acks []int64
	for update := 0; h.Acked < from.Len(); update++ {
		require.Less(t, update, 120)
		segments, _ := h.segments(from)
		for _, seg := range segments {
			sent += len(seg.Data)
			to.Receive(&seg, 0)
		}
		acks = append(acks, to.Len())
		h.Ack(acks[max(update-trip, 0)])
	}
	assert.Less(t, sent, size*5/4)
}

func TestOnlyTheGapIsRepairedAndTheOldestFirst(t *testing.T) {
	from := large(6000)
	var h hop
	var to Stream
	var repaired []int64
	for update := range 120 {
		segments, repairs := h.segments(from)
		for i, seg := range segments {
			if i >= len(segments)-repairs {
				repaired = append(repaired, seg.Start)
			}
			if update != 1 {
				to.Receive(&seg, 0)
			}
		}
		h.Ack(to.Len())
	}
	require.Equal(t, from.Len(), to.Len())
	require.NotEmpty(t, repaired)
	assert.EqualValues(t, wire.MaxSegment, repaired[0], "the second segment was lost")
	assert.LessOrEqual(t, len(repaired), 4, "of the five that were overdue")
}

func TestASilentPeerIsSentNothingLarge(t *testing.T) {
	from := large(30_000)
	var h hop
	path := h.path()
	h.pulse.Advance(time.Second)
	var seg wire.Segment
	h.Next(&seg, from, path)
	assert.Empty(t, seg.Data)
	assert.False(t, h.More(&seg, from, path))
}
