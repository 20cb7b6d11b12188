package replay

import (
	"errors"
	"fmt"
	"io"

	"github.com/instep-netcode/instep"
)

// Loss is a stretch of a file that [Repair] could not use.
type Loss struct {
	Offset, Bytes int64
	// From is the tick that was next to run before the stretch, and To the one
	// after it. They are the same if nothing that can be used follows.
	From, To instep.Tick
	Cause    error
}

// Repair copies all that can be read of a replay, from the start of src, to dst
// as a whole replay. Past a damaged block it goes on at the next sound keyframe,
// which becomes a resync. It returns the copy's Info and what was lost: nothing,
// if src was whole.
//
// It fails if the header or every stored state is lost. dst is then untouched.
func Repair(dst io.Writer, src io.ReadSeeker) (Info, []Loss, error) {
	size, err := src.Seek(0, io.SeekEnd)
	if err == nil {
		_, err = src.Seek(0, io.SeekStart)
	}
	if err != nil {
		return Info{}, nil, fmt.Errorf("replay: seeking: %w", err)
	}
	r, err := NewReader(src)
	if err != nil {
		return Info{}, nil, err
	}
	if r.blocks.file == savedFile {
		return Info{}, nil, fmt.Errorf("%w: this is a saved game, which has only one state, so no part of it can be spared", ErrForeign)
	}
	s := salvage{r: r, src: src, size: size, effort: 16*size + 1<<20, dst: dst, info: Info{Header: r.Header()}}
	s.log.start(replayFile, s.info.Header)
	if err := s.run(); err != nil {
		return Info{}, nil, err
	}
	return s.info, s.losses, nil
}

// maxLosses is how many stretches Repair skips before it gives up the rest of a file.
const maxLosses = 1 << 12

type salvage struct {
	r      *Reader
	src    io.ReadSeeker
	size   int64
	effort int64 // bytes that may still be read of blocks that then prove false

	dst    io.Writer
	log    logWriter
	info   Info // of the copy
	losses []Loss
	gap    bool // the last loss is not yet followed by a state
}

func (s *salvage) run() error {
	for {
		offset := s.r.blocks.offset
		if s.r.turns.left > 0 {
			offset = s.r.offset
		}
		e, err := s.r.Next()
		switch {
		case err == nil:
			err = s.copy(e)
		case errors.Is(err, io.EOF):
			return s.finish()
		case errors.Is(err, ErrDamaged), errors.Is(err, ErrIncomplete):
			var found bool
			if found, err = s.skip(offset, err); err == nil && !found {
				return s.finish()
			}
		}
		if err != nil {
			return err
		}
	}
}

func (s *salvage) copy(e *Entry) error {
	l := &s.log
	var err error
	switch e.Kind {
	case TurnEntry:
		s.info.Ticks++
		if err = l.turn(&e.Turn); err == nil && e.Hashed {
			l.turns.addHash(e.Hash)
		}
		if s.r.turns.left > 0 && !l.full() {
			return err
		}
		l.seal()
	case NoteEntry:
		l.note(e.Event)
	default:
		err = l.state(s.count(e), e.Tick, e.State)
	}
	if err != nil {
		return err
	}
	return s.write()
}

// count enters a state in the copy's Info, and returns the kind that it has there.
func (s *salvage) count(e *Entry) blockKind {
	jumped := s.gap || e.Kind == ResyncEntry
	if s.gap {
		s.losses[len(s.losses)-1].To, s.gap = e.Tick, false
	}
	if s.info.Keyframes == 0 {
		s.info.First = e.Tick
	} else if jumped {
		s.info.Resyncs++
		return resyncBlock
	}
	s.info.Keyframes++
	return keyframeBlock
}

// skip notes the loss of the block at offset, and moves the reader to the next
// sound state if there is one.
func (s *salvage) skip(offset int64, cause error) (found bool, err error) {
	if s.r.info.Ending != Incomplete { // the end mark is sound, and the fault follows it
		s.lose(s.r.info.Bytes, s.size, cause)
		return false, nil
	}
	resume := s.size
	if len(s.losses) < maxLosses {
		if resume, err = s.nextState(offset + 1); err != nil {
			return false, err
		}
	}
	s.lose(offset, resume, cause)
	if resume == s.size {
		return false, nil
	}
	return true, s.r.seek(s.src, resume)
}

func (s *salvage) lose(from, to int64, cause error) {
	s.losses = append(s.losses, Loss{Offset: from, Bytes: to - from, From: s.log.tick, To: s.log.tick, Cause: cause})
	s.gap = true
}

// nextState returns the offset of the first sound keyframe or resync from an
// offset on, or the file's size.
func (s *salvage) nextState(from int64) (int64, error) {
	blocks := &s.r.blocks
	err := blocks.seek(s.src, from)
	for err == nil && s.effort > 0 {
		var head []byte
		if head, err = blocks.src.Peek(headSize); err != nil {
			break
		}
		at := blocks.offset
		if !startsState(head) {
			blocks.offset++
			_, err = blocks.src.Discard(1)
			continue
		}
		if _, err = blocks.next(); err == nil {
			return at, nil
		}
		if errors.Is(err, ErrDamaged) || errors.Is(err, ErrIncomplete) {
			s.effort -= max(blocks.offset-at, int64(blocks.src.Size()))
			err = blocks.seek(s.src, at+1)
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return s.size, err
}

func startsState(head []byte) bool {
	if !blockKind(head[0]).holdsState() {
		return false
	}
	_, err := bodySize(head)
	return err == nil
}

func (s *salvage) finish() error {
	if s.info.Keyframes == 0 {
		return fmt.Errorf("%w; no state is left to play from", s.losses[0].Cause)
	}
	s.info.Ending = s.r.info.Ending
	if s.info.Ending == Incomplete {
		s.info.Ending = Repaired
	}
	s.log.end(s.info.Ending)
	s.info.Next = s.log.tick
	return s.write()
}

func (s *salvage) write() error {
	s.info.Bytes += int64(len(s.log.out))
	if err := s.log.drain(s.dst); err != nil {
		return fmt.Errorf("replay: writing the repaired copy: %w", err)
	}
	return nil
}
