package replay

import (
	"fmt"
	"io"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/state"
)

// Hashes, blocks and keyframes fall on whole multiples of their periods, counted
// from tick 0, so that two recordings of one match have them on the same ticks.
const (
	blockSeconds = 2
	// The period of keyframes doubles from the shortest until they take no more
	// than keyframeBudget bytes a second.
	minKeyframeSeconds = 10
	maxKeyframeSeconds = 160
	keyframeBudget     = 8 << 10
)

// Writer records a match. A session makes its own for Match.Record; use one
// directly to record a game that is stepped by an [instep.Sim].
//
// It writes whole blocks, at least once per two seconds of play, from the
// goroutine that calls it. After a failure it drops what it is given: see
// [Writer.Err].
type Writer struct {
	dst       io.Writer
	log       logWriter
	rate      instep.Tick
	everyHash bool

	nextSecond instep.Tick
	hash       uint64 // after the last turn
	hashStored bool   // or it is not known
	encoded    []byte

	ending  Ending
	stopped bool // by Close or by a failure
	err     error
}

// NewWriter writes the header and the first state, which is the one with tick
// next to run: 0, or later for a late joiner or spectator. If h.State is nil it
// is taken from first.
func NewWriter(w io.Writer, h Header, tick instep.Tick, first state.Value) (*Writer, error) {
	if h.State == nil {
		h.State = first.Schema()
	}
	if err := h.complete(); err != nil {
		return nil, fmt.Errorf("replay: cannot record: %w", err)
	}
	writer := &Writer{dst: w, rate: instep.Tick(h.TickRate), everyHash: h.EveryHash, ending: Stopped}
	writer.log.start(replayFile, h)
	writer.store(keyframeBlock, tick, first)
	if writer.err != nil {
		return nil, writer.err
	}
	return writer, nil
}

// Step records the next tick: what went into it, the state after it, and that
// state's Hash. It keeps none of their memory.
func (w *Writer) Step(turn Turn, hash uint64, after state.Value) {
	if w.add(turn) {
		w.hash, w.hashStored = hash, false
		w.stepped(after)
	}
}

// StepUnhashed is Step for a caller that does not hash every tick. The writer
// hashes the state itself where it must: once a second, or for [Header.EveryHash].
func (w *Writer) StepUnhashed(turn Turn, after state.Value) {
	if !w.add(turn) {
		return
	}
	if w.everyHash || w.log.tick == w.nextSecond {
		w.hash, w.hashStored = after.Hash(), false
	}
	w.stepped(after)
}

// Crash records the next ticks, in the last of which Step panicked, and closes
// the replay. They have no hashes. Playing the replay then repeats the panic.
func (w *Writer) Crash(turns ...Turn) error {
	w.Flush()
	for _, turn := range turns {
		if w.add(turn) && w.log.full() {
			w.Flush()
		}
	}
	return w.Close()
}

// add reports whether it has recorded a turn, whose hash is not known yet.
func (w *Writer) add(turn Turn) bool {
	if w.stopped {
		return false
	}
	if err := w.log.turn(&turn); err != nil {
		w.Flush()
		w.fail(err)
		return false
	}
	w.hashStored = true
	return true
}

// stepped does what is due after a turn.
func (w *Writer) stepped(after state.Value) {
	if w.everyHash {
		w.storeHash()
	}
	if w.log.tick == w.nextSecond {
		w.second(after)
	}
	if w.log.pending != 0 {
		w.pack()
	}
	if w.log.full() {
		w.Flush()
	}
}

// second does what is due at a whole second of play.
func (w *Writer) second(after state.Value) {
	w.nextSecond += w.rate
	w.storeHash()
	switch tick := w.log.tick; {
	case tick%w.keyframePeriod() == 0:
		w.startState(keyframeBlock, tick, after)
	case tick%(blockSeconds*w.rate) == 0:
		w.Flush()
	}
}

func (w *Writer) storeHash() {
	if !w.hashStored && w.log.turns.ticks > 0 {
		w.log.turns.addHash(w.hash)
		w.hashStored = true
	}
}

// Keyframe stores s, the state after the last Step, unless that is stored
// already. The writer takes keyframes by itself, but one before Close lets
// [Verify] name the fields that differ in the last seconds too.
func (w *Writer) Keyframe(s state.Value) {
	if w.log.stateTick != w.log.tick {
		w.store(keyframeBlock, w.log.tick, s)
	}
}

// Resync records that the state was replaced by s, with tick next to run. That
// may lie before or after the tick that the recording has reached.
func (w *Writer) Resync(tick instep.Tick, s state.Value) { w.store(resyncBlock, tick, s) }

func (w *Writer) store(kind blockKind, tick instep.Tick, s state.Value) {
	w.startState(kind, tick, s)
	w.Flush()
}

// startState leaves the state's block pending, and those before it unwritten.
func (w *Writer) startState(kind blockKind, tick instep.Tick, s state.Value) {
	if w.stopped {
		return
	}
	w.seal()
	w.encoded = s.Append(w.encoded[:0])
	if err := w.log.startState(kind, tick, w.encoded); err != nil {
		w.write()
		w.fail(err)
	}
	w.nextSecond = (tick/w.rate + 1) * w.rate
}

// pack compresses a tick's share of a pending keyframe. Spread over a second, a
// large one delays no refresh.
func (w *Writer) pack() {
	if w.log.packer.work(len(w.encoded)/int(w.rate) + 1) {
		w.log.finishState()
	}
	w.write()
}

// keyframePeriod follows from the size of the last keyframe.
func (w *Writer) keyframePeriod() instep.Tick {
	seconds := minKeyframeSeconds
	for seconds < maxKeyframeSeconds && w.log.stateSize > seconds*keyframeBudget {
		seconds *= 2
	}
	return instep.Tick(seconds) * w.rate
}

// Note records an [instep.Left] (before the Step of its tick), an
// [instep.Paused], an [instep.Unpaused] or the tick of an [instep.Desynced]. It
// ignores other events.
func (w *Writer) Note(e instep.Event) {
	switch e.(type) {
	case instep.Left, instep.Paused, instep.Unpaused, instep.Desynced:
		if !w.stopped {
			w.seal()
			w.log.note(e)
			w.write()
		}
	}
}

// End records that the last Step called [instep.Frame.End], so that the replay
// is of a whole match and did not merely stop. Close must still be called.
func (w *Writer) End() { w.ending = Finished }

// Flush writes all that was recorded so far.
func (w *Writer) Flush() {
	if !w.stopped {
		w.seal()
		w.write()
	}
}

// Err returns the failure that stopped the recording, if any. What was written
// before it can still be read.
func (w *Writer) Err() error { return w.err }

// Close completes the replay and returns Err. It does not close the io.Writer.
func (w *Writer) Close() error {
	if !w.stopped {
		w.seal()
		w.log.end(w.ending)
		w.write()
		w.stopped = true
	}
	return w.err
}

// seal closes the open block with a hash, so that a file can be verified up to
// wherever it stops.
func (w *Writer) seal() {
	w.storeHash()
	w.log.seal()
}

func (w *Writer) write() {
	if err := w.log.drain(w.dst); err != nil {
		w.fail(err)
	}
}

func (w *Writer) fail(err error) {
	if w.err == nil {
		w.stopped, w.err = true, fmt.Errorf("replay: cannot record: %w", err)
	}
}
