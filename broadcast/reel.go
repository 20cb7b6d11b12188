package broadcast

import (
	"bytes"
	"fmt"
	"io"
	"slices"

	"github.com/instep-netcode/instep/internal/server/broadcastwire"
)

// A reel takes no more pieces while this much waits behind its first chapter.
const (
	maxChaptersAhead = 8
	maxBytesAhead    = 16 << 20
)

// reel puts a download's pieces together into chapters.
type reel struct {
	download *download
	chapters []*chapter // the first is being played, or is next
	ended    bool       // the download has no more
	err      error      // why, if not for the end of the broadcast
}

// chapter is a replay that grows.
type chapter struct {
	place place
	tick  int64
	reach int64
	jump  bool
	data  []byte

	offset int64 // of Read
}

// fill takes in the pieces that have arrived, without waiting.
func (r *reel) fill() {
	for range piecesAhead {
		if r.ended || r.full() {
			return
		}
		select {
		case d, ok := <-r.download.pieces:
			if !ok {
				r.ended, r.err = true, r.download.err
			} else if err := r.add(d); err != nil {
				r.ended, r.err = true, err
				r.download.cancel()
			}
		default:
			return
		}
	}
}

// full is false until the second chapter can be played, so that the first always ends.
func (r *reel) full() bool {
	if r.at(1) == nil {
		return false
	}
	size := 0
	for _, c := range r.chapters[1:] {
		size += len(c.data)
	}
	return len(r.chapters) > maxChaptersAhead || size > maxBytesAhead
}

func (r *reel) add(d delivery) error {
	if d.Is(broadcastwire.Key) {
		// A chapter whose state was cut off is of no use.
		r.chapters = slices.DeleteFunc(r.chapters, func(c *chapter) bool { return !c.playable() })
		r.chapters = append(r.chapters, &chapter{
			place: place{d.stream, d.Number},
			tick:  d.Tick,
			reach: broadcastwire.Unplayable,
			jump:  d.Is(broadcastwire.Jump),
		})
	}
	if len(r.chapters) == 0 {
		return fmt.Errorf("%w: piece %d is listed as a keyframe, and is none", ErrDamaged, d.Number)
	}
	c := r.chapters[len(r.chapters)-1]
	if len(c.data)+len(d.Data) > maxChapter {
		return errLongChapter
	}
	c.data, c.reach = append(c.data, d.Data...), max(c.reach, d.Reach)
	return nil
}

// at returns the chapter at an index, if it can be played.
func (r *reel) at(i int) *chapter {
	if i < len(r.chapters) && r.chapters[i].playable() {
		return r.chapters[i]
	}
	return nil
}

func (r *reel) dropFirst() { r.chapters = slices.Delete(r.chapters, 0, 1) }

// ticksFrom returns how many ticks there are to play from a tick of the first chapter.
func (r *reel) ticksFrom(tick int64) int64 {
	var ticks int64
	for i, c := range r.chapters {
		if i > 0 {
			tick = c.tick
		}
		ticks += max(c.reach-tick, 0)
	}
	return ticks
}

func (c *chapter) playable() bool { return c.reach != broadcastwire.Unplayable }

func (c *chapter) Read(buf []byte) (int, error) {
	if c.offset >= int64(len(c.data)) {
		return 0, io.EOF
	}
	n := copy(buf, c.data[c.offset:])
	c.offset += int64(n)
	return n, nil
}

func (c *chapter) Seek(offset int64, whence int) (int64, error) {
	r := bytes.NewReader(c.data)
	_, _ = r.Seek(c.offset, io.SeekStart) // it is not negative
	offset, err := r.Seek(offset, whence)
	if err == nil {
		c.offset = offset
	}
	return offset, err
}
