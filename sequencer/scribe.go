package sequencer

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/sequenced"
	"github.com/instep-netcode/instep/internal/sequenced/book"
	"github.com/instep-netcode/instep/internal/sim/timeline"
	"github.com/instep-netcode/instep/replay"
	"github.com/instep-netcode/instep/state"
)

var (
	errNoSnapshot = errors.New("sequencer: no replay: the players gave no first state that most of them agreed on")
	errOutrun     = errors.New("sequencer: the replay ends early: the players compared no hashes for longer than MaxBacklog holds")
)

// scribe writes a match's replay. It begins at a snapshot, and follows the log with a book of
// its own, as far as the verdicts go. So the replay has the majority's hashes, and ends with the game.
type scribe struct {
	out    io.Writer
	writer *replay.RawWriter // nil until the snapshot has come
	book   *book.Book
	zero   []byte
	turn   replay.Turn
	err    error

	waiting []agreement // the verdicts from before then
}

// agreement is the majority's ballot on the window that ends before a tick.
type agreement struct {
	end    instep.Tick
	ballot book.Ballot
}

// newScribe returns nil if there is nowhere to write.
func newScribe(out io.Writer) *scribe {
	if out == nil {
		return nil
	}
	return &scribe{out: out}
}

func (s *scribe) wants() bool { return s.writer == nil && s.err == nil }
func (s *scribe) begun() bool { return s.writer != nil && s.err == nil }

func (s *scribe) fail(err error) { s.err = cmp.Or(s.err, err) }

// begin starts the replay at a snapshot, given the book at that step.
func (s *scribe) begin(log *book.Log, b *book.Book, encoded []byte) {
	var snapshot sequenced.Snapshot
	if b == nil || sequenced.SnapshotCodec.Decode(&snapshot, encoded) != nil || snapshot.Over != timeline.Endless {
		s.fail(errNoSnapshot)
		return
	}
	header := replay.Header{
		Version: snapshot.Version, Mode: b.Terms.Mode.String(), Seed: b.Seed,
		TickRate: int(b.Terms.TickRate), Players: int(b.Terms.Players), MaxPlayers: int(b.Terms.MaxPlayers),
	}
	var stateErr, inputErr error
	header.State, stateErr = state.ParseSchema(snapshot.StateSchema)
	header.Input, inputErr = state.ParseSchema(snapshot.InputSchema)
	if err := errors.Join(stateErr, inputErr); err != nil {
		s.fail(fmt.Errorf("sequencer: no replay: %w", err))
		return
	}
	s.book, s.zero = b, snapshot.Zero
	s.writer, s.err = replay.NewRawWriter(s.out, header, b.Tick, snapshot.State)
	for _, a := range s.waiting {
		s.agreed(log, a.end, a.ballot)
	}
	s.waiting = nil
}

// agreed records the ticks up to the end of a window that has its verdict.
func (s *scribe) agreed(log *book.Log, end instep.Tick, ballot book.Ballot) {
	if s.wants() {
		s.waiting = append(s.waiting[max(len(s.waiting)+1-maxSteps, 0):], agreement{end, ballot})
	}
	if !s.begun() {
		return
	}
	if s.book.At.Offset < log.Base().Offset {
		s.fail(errOutrun)
		return
	}
	if ballot.Extra != 0 {
		end = min(end, instep.Tick(ballot.Extra))
		s.writer.End()
	}
	for s.book.Tick < end && s.book.Apply(log.Next(s.book.At)) {
		s.note(s.book.Tick == end, ballot.Hash)
	}
	s.fail(s.writer.Err())
}

// note records the step that the book has just taken. If that is the last row of a window, the state has a hash.
func (s *scribe) note(last bool, hash uint64) {
	switch b := s.book; b.Event.Kind {
	case book.Pause:
		s.writer.Note(instep.Paused{Tick: b.Tick, By: b.PausedBy})
	case book.Unpause:
		s.writer.Note(instep.Unpaused{Tick: b.Tick})
	case book.Row:
		b.Moves(s.writer.Note)
		s.fillTurn()
		if last {
			s.writer.Step(s.turn, hash)
		} else {
			s.writer.StepUnhashed(s.turn)
		}
	}
}

func (s *scribe) fillTurn() {
	t := &s.turn
	t.Seats, t.Inputs = t.Seats[:0], t.Inputs[:0]
	for i := range s.book.Seats {
		seat := &s.book.Seats[i]
		input := seat.Input
		if len(input) == 0 {
			input = s.zero
		}
		t.Seats, t.Inputs = append(t.Seats, seat.Status), append(t.Inputs, input)
	}
}

// close completes the replay, and returns why it is missing or cut short.
func (s *scribe) close() error {
	if s.writer == nil {
		return cmp.Or(s.err, errNoSnapshot)
	}
	return cmp.Or(s.err, s.writer.Close())
}
