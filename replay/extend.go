package replay

import (
	"bufio"
	"errors"
	"fmt"
	"io"
)

// Extend takes in what has been added to the end of the file since Play or the last
// Extend, for a replay that is still being written. A playback that has reached
// the old end goes on from there, although it has already emitted [instep.Ended].
func (p *Playback[I]) Extend() error {
	if p.err == nil {
		p.err = p.track.extend()
	}
	return p.err
}

func (t *track[I]) extend() error {
	if t.whole.Ending != Incomplete {
		return nil
	}
	position, err := t.file.Seek(0, io.SeekCurrent)
	if err == nil {
		err = t.scanOn()
	}
	if err != nil {
		return err
	}
	if _, err := t.file.Seek(position, io.SeekStart); err != nil {
		return fmt.Errorf("replay: seeking: %w", err)
	}
	if !t.ended() {
		return nil
	}
	return t.readAhead()
}

// scanOn indexes the blocks after the last known one, with a reader of its own.
func (t *track[I]) scanOn() error {
	scout := &Reader{info: t.whole, placed: true, blocks: t.blocks.fork()}
	err := scout.blocks.seek(t.file, t.whole.Bytes)
	for err == nil {
		var b block
		b, err = scout.nextBlock()
		if err == nil && b.kind.holdsState() {
			t.index.add(b)
		}
	}
	if !errors.Is(err, io.EOF) && !errors.Is(err, ErrIncomplete) {
		return err
	}
	t.whole = scout.info
	return nil
}

// fork returns another reader for the same file, which must seek before it reads.
func (r *blockReader) fork() blockReader {
	return blockReader{src: bufio.NewReader(nil), salt: r.salt}
}
