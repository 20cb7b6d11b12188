package sim

import (
	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/replay"
)

const (
	// LagStep is the resolution of a lag in a row: an eighth of a tick.
	LagStep = fixed.One / 8
	// lagged marks a seat whose input is followed by a lag, in LagSteps.
	lagged = 0x80
)

// Row is all that one tick's Step depends on besides the state: for each seat
// its status and, if it is held, its encoded input. Equal bytes give Step the
// same frame, which is how a guess is found to have been right.
type Row []byte

// Add appends the next seat.
func (r Row) Add(seat instep.Seat, input []byte) Row {
	r = append(r, byte(seat))
	if seat.Held() {
		r = wire.AppendSized(r, input)
	}
	return r
}

// AddLagged is Add with the amount for [instep.Frame.Lag], in LagSteps.
func (r Row) AddLagged(seat instep.Seat, input []byte, lag uint16) Row {
	if lag == 0 || !seat.Held() {
		return r.Add(seat, input)
	}
	return append(wire.AppendSized(append(r, byte(seat)|lagged), input), byte(lag), byte(lag>>8))
}

// Unpack fills a turn with views of the row.
func (r Row) Unpack(turn *replay.Turn) {
	turn.Seats, turn.Inputs, turn.Lag = turn.Seats[:0], turn.Inputs[:0], turn.Lag[:0]
	for reader := wire.NewReader(r); reader.Len() > 0; {
		seat, input, lag := NextSeat(&reader)
		turn.Seats, turn.Inputs = append(turn.Seats, seat), append(turn.Inputs, input)
		turn.Lag = append(turn.Lag, fixed.Num(lag)*LagStep)
	}
}

// short returns the front seat's input and the rest of the row, if that seat is
// playing with a small input and no lag, as nearly all are.
func (r Row) short() (input []byte, rest Row, ok bool) {
	if len(r) < 2 || r[0] != byte(instep.Playing) || r[1] >= 0x80 {
		return nil, r, false
	}
	end := 2 + int(r[1])
	return r[2:end], r[end:], true
}

// NextSeat takes one seat off the front of a row.
func NextSeat(r *wire.Reader) (seat instep.Seat, input []byte, lag uint16) {
	mark := r.Byte()
	seat = instep.Seat(mark &^ lagged)
	if !seat.Held() {
		return seat, nil, 0
	}
	input = r.Sized()
	if mark&lagged != 0 {
		lag = r.Uint16()
	}
	return seat, input, lag
}
