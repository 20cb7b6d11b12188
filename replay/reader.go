package replay

import (
	"errors"
	"io"
	"strconv"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/state"
)

// Info sums up a replay.
type Info struct {
	Header
	First     instep.Tick // the tick that is next to run at the start
	Next      instep.Tick // and at the end: one more than the last
	Ticks     int64       // turns recorded: Next - First, unless a resync jumped
	Keyframes int         // the first state included
	Resyncs   int
	Bytes     int64
	Ending    Ending
	Seats     []SavedSeat // of a [SavedGame], and nil for any other replay

	// Changes lists how the game's types (A) differ from the replay's (B), which
	// are then converted by field name. Only [Play] and [Verify] set it.
	Changes []state.Difference
}

// Ending is how a replay ends.
type Ending uint8

// The endings. The numbers are those of the file format.
const (
	Incomplete Ending = iota // there is no end mark: the writer was killed, or the file cut short
	Stopped                  // the recording was closed before the game called End
	Finished                 // the game called End in the last tick
	Repaired                 // the original was incomplete, and [Repair] closed this copy
)

func (e Ending) String() string {
	if words := [...]string{"incomplete", "stopped", "finished", "repaired"}; int(e) < len(words) {
		return words[e]
	}
	return strconv.Itoa(int(e))
}

// Entry is one item of a replay. Its Kind says which fields are set.
type Entry struct {
	Kind EntryKind
	Tick instep.Tick // a turn's own; otherwise the next to run

	Turn   Turn
	Hash   uint64 // of the state after the turn, if Hashed
	Hashed bool

	State []byte // of a keyframe or resync, encoded as [Header.State] describes

	Event instep.Event // of a note: one that [Writer.Note] keeps
}

// EntryKind tells entries apart. Ignore unknown ones: later releases may add some.
type EntryKind uint8

// The kinds. A replay's first entry is a keyframe.
const (
	TurnEntry     EntryKind = iota // one tick ran
	KeyframeEntry                  // the state that the turns so far led to
	ResyncEntry                    // a state that replaced it; Tick may jump either way
	NoteEntry                      // an event of the match
)

// Reader streams a replay without the game, in constant memory.
type Reader struct {
	blocks blockReader
	turns  turnDecoder
	info   Info
	entry  Entry
	offset int64 // of the block that entry came from
	placed bool  // a state has been read, so the next block must go on from info.Next
	err    error
}

// NewReader reads a replay's header. It takes a [SavedGame] for a replay of no ticks.
func NewReader(src io.Reader) (*Reader, error) {
	r := &Reader{}
	var err error
	if r.info.Header, err = r.blocks.open(src, replayFile); err != nil {
		return nil, err
	}
	if r.blocks.file == savedFile {
		if _, r.info.Seats, err = readSeats(&r.blocks, r.info.MaxPlayers); err != nil {
			return nil, err
		}
	}
	r.turns = newTurnDecoder(r.info.MaxPlayers)
	return r, nil
}

// Header returns the replay's header.
func (r *Reader) Header() Header { return r.info.Header }

// Info sums up the blocks read so far: the whole replay once Next has returned io.EOF.
func (r *Reader) Info() Info { return r.info }

// Next returns the next entry, which is read-only and valid until the next call.
// After the last it returns io.EOF if the replay is whole, and otherwise an
// error that wraps [ErrIncomplete] or [ErrDamaged]. No entry comes from a block
// whose checksum fails.
func (r *Reader) Next() (*Entry, error) {
	if r.err == nil && r.turns.left == 0 {
		r.err = r.nextEntry()
	}
	if r.err == nil && r.turns.left > 0 {
		r.err = r.nextTurn()
	}
	if r.err != nil {
		return nil, r.err
	}
	return &r.entry, nil
}

func (r *Reader) nextTurn() error {
	d, e := &r.turns, &r.entry
	e.Tick = r.info.Next - instep.Tick(d.left)
	if err := d.next(); err != nil {
		return damaged(r.offset, err)
	}
	e.Turn.Lag, e.Hash, e.Hashed = d.turn.Lag, d.hash, d.hashed
	return nil
}

// nextEntry reads a block, and makes it the entry or begins on its turns.
func (r *Reader) nextEntry() error {
	b, err := r.nextBlock()
	if err != nil {
		return err
	}
	content, err := r.blocks.inflate(b)
	if err != nil {
		return err
	}
	r.entry, r.offset = Entry{Tick: b.tick}, b.offset
	switch b.kind {
	case turnsBlock:
		r.turns.begin(content, b.ticks)
		r.entry.Turn = r.turns.turn
	case noteBlock:
		r.entry.Kind = NoteEntry
		if r.entry.Event, err = parseNote(content, r.info.MaxPlayers); err != nil {
			return damaged(b.offset, err)
		}
	default:
		r.turns.forget()
		r.entry.Kind, r.entry.State = KeyframeEntry, content
		if b.kind == resyncBlock {
			r.entry.Kind = ResyncEntry
		}
	}
	return nil
}

// nextBlock returns the next block of turns, state or note, still compressed,
// and counts it.
func (r *Reader) nextBlock() (block, error) {
	b, err := r.blocks.next()
	if err != nil {
		return b, err
	}
	info := &r.info
	switch {
	case b.kind == headerBlock || b.kind == desyncBlock || b.kind == seatsBlock,
		!r.placed && !b.kind.holdsState(),
		r.placed && b.kind != resyncBlock && b.tick != info.Next:
		return b, damaged(b.offset, errOrder)
	case b.kind == endBlock:
		return b, r.end(b)
	case info.Keyframes == 0:
		// Whatever its kind, the first state replaces nothing.
		b.kind, info.First, info.Keyframes = keyframeBlock, b.tick, 1
	case b.kind == keyframeBlock:
		info.Keyframes++
	case b.kind == resyncBlock:
		info.Resyncs++
	}
	r.placed = true
	info.Next, info.Ticks, info.Bytes = b.tick+instep.Tick(b.ticks), info.Ticks+int64(b.ticks), r.blocks.offset
	return b, nil
}

// end returns io.EOF if the file ends well with b.
func (r *Reader) end(b block) error {
	if b.inflated > 0 || len(b.data) != 1 || Ending(b.data[0]) == Incomplete || Ending(b.data[0]) > Repaired {
		return damaged(b.offset, errors.New("the end mark is of an unknown kind"))
	}
	r.info.Ending, r.info.Bytes = Ending(b.data[0]), r.blocks.offset
	if err := r.blocks.finish(); err != nil {
		return err
	}
	return io.EOF
}

// seek goes on reading at a block that holds a state. Info's counts are then meaningless.
func (r *Reader) seek(file io.ReadSeeker, offset int64) error {
	r.placed, r.turns.left = false, 0
	r.err = r.blocks.seek(file, offset)
	return r.err
}
