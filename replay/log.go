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

// seal closes the open block of turns, if there is one.
func (l *logWriter) seal() {
	if n := l.turns.ticks; n > 0 {
		l.block(turnsBlock, l.tick-instep.Tick(n), n, l.turns.records)
		l.turns.nextBlock()
	}
}

// state stores a keyframe or a resync, with tick next to run.
func (l *logWriter) state(kind blockKind, tick instep.Tick, encoded []byte) error {
	if err := checkTick(tick); err != nil {
		return err
	}
	if len(encoded) > maxStateSize {
		return tooMany("the state's size", len(encoded), maxStateSize)
	}
	l.seal()
	l.block(kind, tick, 0, encoded)
	l.turns.forget()
	l.tick = tick
	return nil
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
