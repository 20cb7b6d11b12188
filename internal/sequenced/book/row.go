package book

import (
	"bytes"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/stream"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/session/hashcheck"
	"github.com/instep-netcode/instep/internal/sim"
)

// A row is records of what is out of the ordinary. Without any, every seat keeps its
// input, and every member has used one more. A record opens with the distance from
// the last record's seat, as a zigzag number, above two bits that say what it is.
const (
	whole   = iota // the seat's input follows, sized
	patched        // a patch on its input follows, sized
	missing        // its holder's input was late, and the seats have its guess
	passed         // a count follows: late inputs of its holder that the guesses stood for

	recordBits = 2
)

// RowWriter builds the step of a row.
type RowWriter struct {
	step, patch []byte
	seat        instep.Player
}

// Reset starts a row.
func (w *RowWriter) Reset() { w.step, w.seat = append(w.step[:0], byte(Row)), 0 }

// Step returns the row, which is valid until the next Reset.
func (w *RowWriter) Step() []byte { return w.step }

func (w *RowWriter) open(seat instep.Player, record int64) {
	distance := int64(seat - w.seat)
	w.step, w.seat = wire.AppendCount(w.step, (distance<<1^distance>>63)<<recordBits|record), seat
}

// Set gives a seat its input, given the last.
func (w *RowWriter) Set(seat instep.Player, last, input []byte) {
	if bytes.Equal(last, input) {
		return
	}
	w.patch = stream.AppendPatch(w.patch[:0], last, input)
	if len(w.patch) < len(input) {
		w.open(seat, patched)
		w.step = wire.AppendSized(w.step, w.patch)
		return
	}
	w.open(seat, whole)
	w.step = wire.AppendSized(w.step, input)
}

// Use says how many inputs the holder of a seat has used up in this row.
func (w *RowWriter) Use(seat instep.Player, inputs int64) {
	switch {
	case inputs == 0:
		w.open(seat, missing)
	case inputs > 1:
		w.open(seat, passed)
		w.step = wire.AppendCount(w.step, inputs-1)
	}
}

func (b *Book) applyRow(records []byte) bool {
	if b.Paused || b.Stage != Playing {
		return false
	}
	b.Changed = b.Changed[:0]
	for p := range b.Seats {
		seat := &b.Seats[p]
		seat.Status = sim.SeatStatus(seat.Status.Held(), seat.Holder != 0)
	}
	for i := range b.Members {
		b.Members[i].Used++
	}
	r, seat := wire.NewReader(records), int64(0)
	for r.Len() > 0 {
		head := r.Count()
		zigzag := head >> recordBits
		seat += zigzag>>1 ^ -(zigzag & 1)
		if seat < 0 || seat >= int64(len(b.Seats)) || !b.applyRecord(instep.Player(seat), head&(1<<recordBits-1), &r) {
			return false
		}
	}
	b.Tick++
	if b.Tick%hashcheck.Window == 0 {
		b.Open = append(b.Open, Poll{Tick: b.Tick})
	}
	return r.OK()
}

func (b *Book) applyRecord(p instep.Player, record int64, r *wire.Reader) (sound bool) {
	seat := &b.Seats[p]
	if seat.Holder == 0 || len(b.Changed) > len(b.Seats) {
		return false
	}
	switch record {
	case whole:
		seat.Input, b.Changed = append(seat.Input[:0], r.Sized()...), append(b.Changed, p)
		return len(seat.Input) <= instep.MaxInput
	case patched:
		b.Changed = append(b.Changed, p)
		seat.Input, sound = stream.ApplyPatch(seat.Input, r.Sized(), instep.MaxInput)
		return sound
	}
	m := b.Member(seat.Holder)
	if record == missing {
		m.Used--
	} else {
		m.Used += r.Count()
	}
	return counts(m.Used)
}

// Moves yields an [instep.Joined] or an [instep.Left] for each seat that the last row did that to.
func (b *Book) Moves(yield func(instep.Event)) {
	for p := range b.Seats {
		switch seat := &b.Seats[p]; seat.Status {
		case instep.Joining:
			yield(instep.Joined{Tick: b.Tick - 1, Player: instep.Player(p), Peer: seat.Peer})
		case instep.Leaving:
			yield(instep.Left{Tick: b.Tick - 1, Player: instep.Player(p), Peer: seat.Peer, Reason: seat.Why})
		}
	}
}
