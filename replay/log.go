package replay

import (
	"errors"
	"fmt"

	"github.com/instep-netcode/instep"
)

// fullBlock is the size at which a block of turns is closed early.
const fullBlock = 1 << 20

// logWriter lays turns, states and notes out as blocks in a buffer. Its user
// decides which to store and when to write them. After an error it can be sealed,
// but takes nothing more.
type logWriter struct {
	blockWriter
	turns turnEncoder
	tick  instep.Tick // the next to run

	pending   blockKind   // of the state that is being packed, which comes before the open turns; or 0
	stateTick instep.Tick // of the last state
	stateSize int         // of the last state's block, once it is packed
}

// start opens a file with a header that is complete.
func (l *logWriter) start(t fileType, h Header) {
	l.turns = newTurnEncoder(h.MaxPlayers)
	l.open(t, h)
}

func (l *logWriter) turn(t *Turn) error {
	if l.tick >= maxTick {
		return checkTick(l.tick + 1)
	}
	if err := l.turns.add(t); err != nil {
		return fmt.Errorf("tick %d: %w", l.tick, err)
	}
	l.tick++
	return nil
}

// full reports whether the open block of turns must be sealed before it takes another.
func (l *logWriter) full() bool {
	return len(l.turns.records) >= fullBlock || l.turns.ticks == maxBlockTicks
}

// seal closes the pending state and the open block of turns, if there are any.
func (l *logWriter) seal() {
	l.finishState()
	if n := l.turns.ticks; n > 0 {
		l.block(turnsBlock, l.tick-instep.Tick(n), n, l.turns.records)
		l.turns.nextBlock()
	}
}

// state stores a keyframe or a resync, with tick next to run.
func (l *logWriter) state(kind blockKind, tick instep.Tick, encoded []byte) error {
	defer l.finishState()
	return l.startState(kind, tick, encoded)
}

// startState is like state, but leaves it pending, and keeps encoded that long.
// Turns may be added meanwhile.
func (l *logWriter) startState(kind blockKind, tick instep.Tick, encoded []byte) error {
	if err := checkTick(tick); err != nil {
		return err
	}
	if len(encoded) > maxStateSize {
		return tooMany("the state's size", len(encoded), maxStateSize)
	}
	l.seal()
	l.packer.start(encoded)
	l.turns.forget()
	l.pending, l.stateTick, l.tick = kind, tick, tick
	return nil
}

func (l *logWriter) finishState() {
	if l.pending != 0 {
		l.stateSize, l.pending = l.packed(l.pending, l.stateTick, 0), 0
	}
}

func (l *logWriter) note(event instep.Event) {
	if content := appendNote(nil, event, len(l.turns.seats)); content != nil {
		l.seal()
		l.block(noteBlock, l.tick, 0, content)
	}
}

func (l *logWriter) end(ending Ending) {
	l.seal()
	l.block(endBlock, l.tick, 0, []byte{byte(ending)})
}

func checkTick(tick instep.Tick) error {
	if tick < 0 {
		return errors.New("a tick is negative")
	}
	if tick > maxTick {
		return tooMany("a tick", int64(tick), maxTick)
	}
	return nil
}
