package replay

import (
	"encoding/binary"
	"fmt"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/fixed"
)

// Turn is all that goes into one tick. Each slice has [Header.MaxPlayers] elements.
type Turn struct {
	Seats  []instep.Seat
	Inputs [][]byte    // encoded by package state; nil for a seat that is not Held
	Lag    []fixed.Num // for [instep.Sim.StepLagged]; nil if all are 0
}

// Turns are stored as records of what changed. Each opens with one number,
// gap*(seats+1) + who, where gap is the ticks since the record before. If who is
// above 0, the input of seat who-1 changed and kept its length. Otherwise one of
// these follows.
const (
	hashRecord = iota
	seatRecord
	lagRecord
)

// maxUnmasked is the longest input that is stored whole when it changes. A longer
// one is stored as the bytes that changed, each eight behind a mask.
const maxUnmasked = 2

// seatState is what the records have said of a seat since the last keyframe.
type seatState struct {
	seat  instep.Seat
	input []byte
	lag   fixed.Num
}

// turnEncoder gathers the content of a block of turns.
type turnEncoder struct {
	seats    []seatState
	records  []byte
	ticks    int // turns in the block
	recorded int // the value of ticks at the last record, or 1 if there is none
}

func newTurnEncoder(seats int) turnEncoder {
	return turnEncoder{seats: make([]seatState, seats), recorded: 1}
}

// forget makes the next turn independent of those before it.
func (e *turnEncoder) forget() {
	for i := range e.seats {
		e.seats[i] = seatState{input: e.seats[i].input[:0]}
	}
}

// nextBlock drops the records, once they are written.
func (e *turnEncoder) nextBlock() { e.records, e.ticks, e.recorded = e.records[:0], 0, 1 }

// add appends a turn, or nothing and returns an error. After an error the block
// is sound, but takes no more turns.
func (e *turnEncoder) add(t *Turn) error {
	n := len(e.seats)
	if len(t.Seats) != n || len(t.Inputs) != n || len(t.Lag) != n && len(t.Lag) != 0 {
		return fmt.Errorf("a turn has %d seats, %d inputs and %d lags, but the header has %d seats", len(t.Seats), len(t.Inputs), len(t.Lag), n)
	}
	size, recorded := len(e.records), e.recorded
	e.ticks++
	for i := range e.seats {
		was, seat := &e.seats[i], t.Seats[i]
		var input []byte
		if seat.Held() {
			input = t.Inputs[i]
		}
		if seat != was.seat || len(input) != len(was.input) {
			if err := e.setSeat(i, seat, input); err != nil {
				e.records, e.recorded, e.ticks = e.records[:size], recorded, e.ticks-1
				return err
			}
		} else if string(input) != string(was.input) {
			e.patchInput(i, input)
		}
		var lag fixed.Num
		if i < len(t.Lag) {
			lag = t.Lag[i]
		}
		if lag != was.lag {
			e.begin(0)
			e.records = binary.AppendVarint(appendInt(append(e.records, lagRecord), i), int64(lag-was.lag))
			was.lag = lag
		}
	}
	return nil
}

func (e *turnEncoder) begin(who int) {
	e.records = appendInt(e.records, (e.ticks-e.recorded)*(len(e.seats)+1)+who)
	e.recorded = e.ticks
}

func (e *turnEncoder) setSeat(i int, seat instep.Seat, input []byte) error {
	switch {
	case seat > instep.Leaving:
		return fmt.Errorf("seat %d has the unknown status %d", i, seat)
	case len(input) > instep.MaxInput:
		return fmt.Errorf("seat %d: %w", i, instep.ErrInputTooLarge)
	}
	e.begin(0)
	e.records = append(appendInt(append(e.records, seatRecord), i), byte(seat))
	if seat.Held() {
		e.records = appendBytes(e.records, input)
	}
	e.seats[i].seat, e.seats[i].input = seat, append(e.seats[i].input[:0], input...)
	return nil
}

func (e *turnEncoder) patchInput(i int, input []byte) {
	e.begin(i + 1)
	was := e.seats[i].input
	if len(input) <= maxUnmasked {
		e.records = append(e.records, input...)
	} else {
		mask := 0
		for j, b := range input {
			if j%8 == 0 {
				mask, e.records = len(e.records), append(e.records, 0)
			}
			if b != was[j] {
				e.records[mask] |= 1 << (j % 8)
				e.records = append(e.records, b)
			}
		}
	}
	copy(was, input)
}

// addHash stores the hash of the state after the last turn, which must be in this block.
func (e *turnEncoder) addHash(hash uint64) {
	e.begin(0)
	e.records = binary.LittleEndian.AppendUint64(append(e.records, hashRecord), hash)
}
