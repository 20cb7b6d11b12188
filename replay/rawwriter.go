package replay

import (
	"fmt"
	"io"

	"github.com/instep-netcode/instep"
)

// RawWriter writes a replay without the game, as a [Reader] reads one. It is for a
// sequencer, or for a tool that makes one replay out of a part of another. The replay
// holds only the first state, and only the hashes that Step is given. Otherwise a
// RawWriter behaves as a [Writer]. A game has no need of it.
type RawWriter struct {
	writer    Writer
	nextBlock instep.Tick // the first hash from here on closes the open block
}

// NewRawWriter writes the header, which must have both schemas, and the encoding of
// the state that has tick next to run.
func NewRawWriter(w io.Writer, h Header, tick instep.Tick, first []byte) (*RawWriter, error) {
	h.EveryHash = false
	if err := h.complete(); err != nil {
		return nil, fmt.Errorf("replay: cannot record: %w", err)
	}
	raw := &RawWriter{writer: Writer{dst: w, rate: instep.Tick(h.TickRate), ending: Stopped, hashStored: true}, nextBlock: tick}
	raw.writer.log.start(replayFile, h)
	if err := raw.writer.log.state(keyframeBlock, tick, first); err != nil {
		raw.writer.fail(err)
	}
	raw.writer.Flush()
	if err := raw.Err(); err != nil {
		return nil, err
	}
	return raw, nil
}

// Step records the next tick, and the hash of the state after it. The recorded ticks are
// written out at the first such hash in each two seconds of play, or when a block is full.
func (r *RawWriter) Step(turn Turn, hash uint64) {
	w := &r.writer
	if !w.add(turn) {
		return
	}
	w.log.turns.addHash(hash)
	if w.log.tick >= r.nextBlock || w.log.full() {
		r.nextBlock = w.log.tick + blockSeconds*w.rate
		w.Flush()
	}
}

// StepUnhashed records the next tick, whose hash is not known.
func (r *RawWriter) StepUnhashed(turn Turn) {
	if r.writer.add(turn) && r.writer.log.full() {
		r.writer.Flush()
	}
}

// Note is [Writer.Note].
func (r *RawWriter) Note(e instep.Event) { r.writer.Note(e) }

// End is [Writer.End].
func (r *RawWriter) End() { r.writer.End() }

// Err is [Writer.Err].
func (r *RawWriter) Err() error { return r.writer.Err() }

// Close is [Writer.Close].
func (r *RawWriter) Close() error { return r.writer.Close() }
