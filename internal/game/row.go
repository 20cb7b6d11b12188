package game

import (
	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/wire"
	"github.com/instep-netcode/instep/replay"
)

// Row is all that one tick's Step depends on besides the state: for each seat
// its status and, if it is held, its encoded input. Equal bytes mean an equal
// frame, which is how a guess is found to have been right.
type Row []byte

// Add appends the next seat.
func (r Row) Add(seat instep.Seat, input []byte) Row {
	r = append(r, byte(seat))
	if seat.Held() {
		r = wire.AppendSized(r, input)
	}
	return r
}

// Unpack fills a turn with views of the row.
func (r Row) Unpack(turn *replay.Turn) {
	turn.Seats, turn.Inputs = turn.Seats[:0], turn.Inputs[:0]
	for reader := wire.NewReader(r); reader.Len() > 0; {
		seat, input := nextSeat(&reader)
		turn.Seats, turn.Inputs = append(turn.Seats, seat), append(turn.Inputs, input)
	}
}

func nextSeat(r *wire.Reader) (instep.Seat, []byte) {
	seat := instep.Seat(r.Byte())
	if !seat.Held() {
		return seat, nil
	}
	return seat, r.Sized()
}
