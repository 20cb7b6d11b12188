package book

import (
	"bytes"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/stream"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/internal/session/terms"
	"github.com/instep-netcode/instep/transport"
)

var agreed = terms.Terms{Mode: terms.SequencedRollback, TickRate: 60, Players: 1, MaxPlayers: 3, Reserve: time.Second}

func admission(peer transport.Peer, seats ...instep.Player) []byte {
	who := roster.Identity{Peer: peer, Badge: roster.Badge{byte(peer)}}
	return (&Event{Kind: Admit, Admitted: []Member{{Identity: who, Seats: seats}}}).Append(nil)
}

func row(fill func(*RowWriter)) []byte {
	var w RowWriter
	w.Reset()
	fill(&w)
	return w.Step()
}

var long = bytes.Repeat([]byte{1}, 40)

// story is a log in which two members come, one is late, and one times out.
var story = [][]byte{
	admission(5, 2),
	admission(6, 0, 1),
	row(func(w *RowWriter) {
		w.Set(2, nil, long)
		w.Use(0, 0)
	}),
	row(func(w *RowWriter) {
		w.Set(2, long, append(long[:39:39], 2))
		w.Use(0, 3)
	}),
	(&Event{Kind: Share}).Append(nil),
	(&Event{Kind: Judge, Verdict: Verdict{Void: true}}).Append(nil),
	(&Event{Kind: Leave, Member: 1, By: 2, Why: instep.TimedOut}).Append(nil),
	row(func(*RowWriter) {}),
}

func fresh() *Book { return New(agreed, Opening{Claims: make(roster.Claims, 3)}) }

func TestABookFollowsFromItsLog(t *testing.T) {
	b, log := fresh(), NewLog(stream.Position{})
	for _, step := range story {
		require.True(t, b.Apply(step, log.Append(step)))
	}
	assert.Equal(t, story, log.Steps(b.At))
	assert.Equal(t, append(long[:39:39], 2), b.Seats[2].Input)
	require.Len(t, b.Members, 1)
	assert.Equal(t, [2]int64{4, 1}, [2]int64{b.Members[0].Used, b.Members[0].Asked})
	assert.Equal(t, instep.Tick(62), b.Claims[2].Until)
	var moves []instep.Event
	b.Moves(func(e instep.Event) { moves = append(moves, e) })
	assert.Equal(t, []instep.Event{instep.Left{Tick: 2, Player: 2, Peer: 5, Reason: instep.TimedOut}}, moves)
	assert.Equal(t, b.Sum(), Decode(b.Append(nil), &agreed).Sum())
}

func TestStepsThatBreakTheRulesAreRefused(t *testing.T) {
	for name, step := range map[string][]byte{
		"a taken seat":         admission(7, 2),
		"a seat beyond":        admission(7, 3),
		"a token twice":        admission(5, 0),
		"an empty seat's move": row(func(w *RowWriter) { w.Set(0, nil, long) }),
		"a verdict unasked":    (&Event{Kind: Judge}).Append(nil),
		"a stranger's request": (&Event{Kind: Pause, By: 9}).Append(nil),
		"nothing":              nil,
	} {
		b := fresh()
		require.True(t, b.Apply(story[0], stream.Position{}))
		assert.False(t, b.Apply(step, stream.Position{}), name)
	}
}

func TestABookThatWouldOverflowIsNotWritable(t *testing.T) {
	for _, forge := range []func(*Book){
		func(b *Book) { b.NextID = math.MaxUint32 },
		func(b *Book) { b.Judged = maxCount },
		func(b *Book) { b.Members[0].Used = maxCount },
		func(b *Book) { b.Members[1].Badge = b.Members[0].Badge },
	} {
		b := fresh()
		require.True(t, b.Apply(story[0], stream.Position{}) && b.Apply(story[1], stream.Position{}) && b.Writable())
		forge(b)
		assert.False(t, b.Writable())
	}
}

// FuzzHandover does what a sequencer does with a client's book and log, and a client with a sequencer's.
func FuzzHandover(f *testing.F) {
	b := fresh()
	for i, step := range story {
		var rest []byte
		for _, later := range story[i:] {
			rest = wire.AppendSized(rest, later)
		}
		f.Add(b.Append(nil), rest)
		b.Apply(step, stream.Position{})
	}
	f.Fuzz(func(t *testing.T, encoded, steps []byte) {
		b := Decode(encoded, &agreed)
		if b == nil {
			return
		}
		log := NewLog(b.At)
		for r := wire.NewReader(steps); r.Len() > 0; {
			step := r.Sized()
			if !b.Apply(step, log.Append(step)) {
				return
			}
			require.True(t, b.Sound() || !b.Writable())
			require.Len(t, b.Seating(), 3)
		}
	})
}
