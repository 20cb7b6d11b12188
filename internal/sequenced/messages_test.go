package sequenced

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/sequenced/book"
	"github.com/instep-netcode/instep/transport"
)

// FuzzUp checks that whatever parses is written back as something that parses the same.
func FuzzUp(f *testing.F) {
	f.Add((&Up{
		Visit: 3, Ack: 900, Inputs: wire.Segment{Start: 7, Data: []byte{1, 2}, Horizon: 40}, Ready: true, HasReport: true, Step: 12,
		Ballots: []book.Ballot{{Hash: 1, Sum: 2, Extra: 3}}, Requests: []Request{{Kind: book.Leave, Member: 4}},
	}).Append(nil)[1:])
	f.Fuzz(func(t *testing.T, body []byte) {
		var up, again Up
		if up.Parse(body) {
			packet := up.Append(nil)
			require.True(t, again.Parse(packet[1:]))
			require.Equal(t, packet, again.Append(nil))
		}
	})
}

// FuzzDown is the same for a Down.
func FuzzDown(f *testing.F) {
	f.Add((&Down{Visit: 3, Log: wire.Segment{Data: []byte{1}}, HasHead: true, Head: Head{Step: 5, Halted: true}, HasReport: true}).Append(nil)[1:])
	f.Fuzz(func(t *testing.T, body []byte) {
		var down, again Down
		if down.Parse(body) {
			packet := down.Append(nil)
			require.True(t, again.Parse(packet[1:]))
			require.Equal(t, packet, again.Append(nil))
		}
	})
}

func TestABundleKeepsEachGuess(t *testing.T) {
	seats := []Given{{Input: []byte{1, 2}, Guess: []byte{1, 2}}, {Input: []byte{3}, Guess: []byte{}}}
	bundle, read := seats[1].Append(seats[0].Append(nil)), make([]Given, 2)
	require.True(t, SplitBundle(read, bundle))
	assert.Equal(t, seats, read)
	assert.False(t, SplitBundle(read[:1], bundle))
	assert.False(t, SplitBundle(read, bundle[:len(bundle)-1]))
}

func TestAQueueKeepsItsNumbersAsItGrows(t *testing.T) {
	var q Queue[int64]
	q.Reset(5)
	for n := range int64(100) {
		*q.Add() = n + 5
		q.Drop(n / 2)
	}
	assert.Nil(t, q.At(q.First()-1))
	assert.Nil(t, q.At(q.Next()))
	for n := q.First(); n < q.Next(); n++ {
		assert.Equal(t, n, *q.At(n))
	}
}

func TestTheFullestDownFitsAPacket(t *testing.T) {
	const late = 1 << 41 // bytes, steps or ticks
	down := Down{
		Visit: 1 << 20, Log: wire.Segment{Start: late, Horizon: late, Data: make([]byte, wire.MaxSegment)}, HasHead: true, HasReport: true,
		Head: Head{Step: late, Tick: 1 << 47, Member: 1 << 20, Ack: late, Used: late, Asked: late, Voted: late}, Report: wire.Report{Depth: 4096},
	}
	assert.LessOrEqual(t, 1+wire.ProbeSize+len(wire.Seal(down.Append(nil), 0)), transport.MaxPacket)
}
