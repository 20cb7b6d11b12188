package replay

import (
	"errors"
	"math"
	"math/bits"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/fixed"
)

// turnDecoder reads what a turnEncoder wrote, a turn at a time.
type turnDecoder struct {
	turn   Turn // the current one
	hash   uint64
	hashed bool   // the current turn has a hash
	fresh  []bool // by seat: set when the input changes, for the caller to clear

	buffers [][]byte // by seat: the memory of turn.Inputs, never nil
	lag     []fixed.Num
	lagged  int // seats whose lag is not 0

	records cursor
	left    int // turns still to come from this block
	due     int // the value of left once the next record's turn is current; -1 if there is no record
	who     int // of the next record
}

func newTurnDecoder(seats int) turnDecoder {
	d := turnDecoder{
		turn:  Turn{Seats: make([]instep.Seat, seats), Inputs: make([][]byte, seats)},
		fresh: make([]bool, seats), buffers: make([][]byte, seats), lag: make([]fixed.Num, seats),
	}
	for i := range d.buffers {
		d.buffers[i] = []byte{}
	}
	return d
}

// forget empties every seat, as a keyframe does.
func (d *turnDecoder) forget() {
	clear(d.turn.Seats)
	clear(d.turn.Inputs)
	clear(d.lag)
	d.turn.Lag, d.lagged, d.left = nil, 0, 0
	for i := range d.fresh {
		d.fresh[i] = true
	}
}

// begin starts on a block of one or more turns.
func (d *turnDecoder) begin(records []byte, ticks int) {
	d.records, d.left, d.due = cursor{data: records}, ticks, ticks-1
	d.peek()
}

// peek reads the number that opens the next record.
func (d *turnDecoder) peek() {
	if len(d.records.data) == 0 {
		d.due = -1
		return
	}
	n, radix := uint32(d.records.int("a record's position", math.MaxInt32)), uint32(len(d.buffers)+1)
	d.who = int(n % radix)
	d.due -= int(n / radix)
	if d.due < 0 {
		d.records.fail(errors.New("a record lies beyond its block's last tick"))
	}
}

// next moves to the next turn, while left is above 0.
func (d *turnDecoder) next() error {
	d.left--
	d.hash, d.hashed = 0, false
	for d.due == d.left {
		if d.who > 0 {
			d.patchInput(d.who - 1)
		} else {
			d.other()
		}
		d.peek()
	}
	return d.records.err
}

func (d *turnDecoder) patchInput(i int) {
	c, input := &d.records, d.turn.Inputs[i]
	d.fresh[i] = true
	switch {
	case len(input) == 0:
		c.fail(errors.New("a record changes an input that has no bytes"))
	case len(input) <= maxUnmasked:
		copy(input, c.take(len(input)))
	default:
		for start := 0; start < len(input); start += 8 {
			d.patchGroup(input[start:])
		}
	}
}

// patchGroup applies one mask and its bytes to the start of input.
func (d *turnDecoder) patchGroup(input []byte) {
	c := &d.records
	first := c.take(1)
	if first == nil {
		return
	}
	mask := first[0]
	if bits.Len8(mask) > len(input) {
		c.fail(errors.New("a record changes bytes beyond the end of an input"))
		return
	}
	for _, b := range c.take(bits.OnesCount8(mask)) {
		input[bits.TrailingZeros8(mask)] = b
		mask &= mask - 1
	}
}

func (d *turnDecoder) other() {
	c := &d.records
	switch c.int("a record's type", lagRecord) {
	case hashRecord:
		d.hash, d.hashed = c.uint64(), true
	case seatRecord:
		i := c.int("a seat", len(d.buffers)-1)
		seat := instep.Seat(c.int("a seat's status", int(instep.Leaving)))
		d.turn.Seats[i], d.turn.Inputs[i], d.fresh[i] = seat, nil, true
		if seat.Held() {
			d.buffers[i] = append(d.buffers[i][:0], c.bytes("an input's length", instep.MaxInput)...)
			d.turn.Inputs[i] = d.buffers[i]
		}
	case lagRecord:
		i := c.int("a seat", len(d.buffers)-1)
		zigzag := c.uvarint("a lag", math.MaxUint64)
		d.setLag(i, d.lag[i]+fixed.Num(zigzag>>1^-(zigzag&1)))
	}
}

func (d *turnDecoder) setLag(i int, lag fixed.Num) {
	if d.lag[i] != 0 {
		d.lagged--
	}
	if lag != 0 {
		d.lagged++
	}
	d.lag[i], d.turn.Lag = lag, nil
	if d.lagged > 0 {
		d.turn.Lag = d.lag
	}
}
