package broadcast

import (
	"fmt"
	"slices"

	"github.com/instep-netcode/instep/internal/server/broadcastwire"
)

// maxBacklog is the most bytes of finished chapters that wait to be sent.
const maxBacklog = 16 << 20

var errLongChapter = fmt.Errorf("%w: a state and the turns up to the next take more than %d MiB", ErrDamaged, maxChapter>>20)

// backlog holds a replay as chapters, and hands it out in pieces. It keeps all of the
// chapter that is being sent, so that a server that has lost it can have it again.
type backlog struct {
	cutter   cutter
	chapters []*draft
	sent     int  // bytes of the first chapter that have been handed out
	ended    bool // no more is to be written
	drained  bool // the last piece has been handed out
	skipped  int  // chapters that were dropped to stay within maxBacklog
}

// draft is a chapter on the publisher's side.
type draft struct {
	tick int64
	jump bool
	data []byte
	ends []blockEnd
}

// blockEnd says which tick a chapter reaches with its first bytes.
type blockEnd struct {
	size  int
	reach int64
}

func (b *backlog) write(data []byte) error { return b.cutter.cut(data, b.add) }

func (b *backlog) add(block block) error {
	begins := block.kind == keyframeBlock || block.kind == resyncBlock
	if b.ended || !begins && len(b.chapters) == 0 {
		return errNoReplay
	}
	if begins {
		jump := block.kind == resyncBlock || len(b.chapters) == 0
		b.chapters = append(b.chapters, &draft{tick: block.tick, jump: jump, data: slices.Clone(b.cutter.header)})
		b.trim()
	}
	c := b.chapters[len(b.chapters)-1]
	if len(c.data)+len(block.bytes) > maxChapter {
		return errLongChapter
	}
	c.data = append(c.data, block.bytes...)
	c.ends = append(c.ends, blockEnd{len(c.data), block.reach})
	b.ended = block.kind == endBlock
	return nil
}

// trim skips to the newest chapter if too much waits before it. The chapter that is
// being sent does not count, or a large one could never be finished.
func (b *backlog) trim() {
	waiting := 0
	for _, c := range b.chapters[1:] {
		waiting += len(c.data)
	}
	if waiting > maxBacklog {
		b.skipped += len(b.chapters) - 1
		b.chapters = slices.Delete(b.chapters, 0, len(b.chapters)-1)
		b.rewind()
	}
}

// rewind makes the next piece the first of its chapter.
func (b *backlog) rewind() {
	b.sent, b.drained = 0, false
	if len(b.chapters) > 0 {
		b.chapters[0].jump = true
	}
}

// next hands out a piece with up to size bytes and no number, if there is one. Its
// data does not change afterwards.
func (b *backlog) next(size int) (broadcastwire.Piece, bool) {
	if len(b.chapters) > 1 && b.sent == len(b.chapters[0].data) {
		b.chapters, b.sent = slices.Delete(b.chapters, 0, 1), 0
	}
	c := &draft{}
	if len(b.chapters) > 0 {
		c = b.chapters[0]
	}
	end := min(b.sent+size, len(c.data))
	piece := broadcastwire.Piece{Tick: c.tick, Reach: c.reach(end), Data: c.data[b.sent:end]}
	if b.sent == 0 && end > 0 {
		piece.Flags |= broadcastwire.Key
		if c.jump {
			piece.Flags |= broadcastwire.Jump
		}
	}
	if b.ended && !b.drained && len(b.chapters) <= 1 && end == len(c.data) {
		piece.Flags |= broadcastwire.Last
		b.drained = true
	}
	b.sent = end
	return piece, len(piece.Data) > 0 || piece.Is(broadcastwire.Last)
}

// reach returns the first tick that is not within a chapter's first bytes.
func (d *draft) reach(size int) int64 {
	for _, end := range slices.Backward(d.ends) {
		if end.size <= size {
			return end.reach
		}
	}
	return broadcastwire.Unplayable
}

// waiting returns the bytes that have not been handed out.
func (b *backlog) waiting() int {
	size := -b.sent
	for _, c := range b.chapters {
		size += len(c.data)
	}
	return size
}
