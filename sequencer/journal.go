package sequencer

import (
	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/stream"
	"github.com/instep-netcode/instep/internal/sequenced"
	"github.com/instep-netcode/instep/internal/sequenced/book"
)

// maxSteps is the most steps of the log that are kept.
const maxSteps = 1 << 15

// journal is the sequencer's book, and as much of the log behind it as clients may need.
type journal struct {
	book  *book.Book
	log   *book.Log
	marks sequenced.Queue[mark] // by step, from the log's base on
}

// mark is the book after one step.
type mark struct {
	at    stream.Position
	chain uint64
	tick  instep.Tick
}

func newJournal(b *book.Book) *journal {
	j := &journal{book: b, log: book.NewLog(b.At)}
	j.marks.Reset(b.Step())
	j.mark()
	return j
}

func (j *journal) mark() {
	*j.marks.Add() = mark{at: j.book.At, chain: j.book.Chain, tick: j.book.Tick}
}

// add appends a step and applies it, and reports whether it made sense.
func (j *journal) add(step []byte) bool {
	sound := j.book.Apply(step, j.log.Append(step))
	j.mark()
	return sound
}

// locate returns where a client's place is in the log, if it is.
func (j *journal) locate(place *sequenced.Place) (at stream.Position, found bool) {
	if m := j.marks.At(place.Step); place.Held && m != nil && m.chain == place.Chain {
		return m.at, true
	}
	return at, false
}

// offsetBefore returns where the log ended some steps ago, or else where it begins.
func (j *journal) offsetBefore(steps int64) int64 {
	return j.marks.At(max(j.book.Step()-steps, j.marks.First())).at.Offset
}

// trim frees the steps before an offset, and then as many as must go to keep to a size.
func (j *journal) trim(needed int64, maxBytes int) {
	for j.marks.Len() > 1 {
		second := j.marks.At(j.marks.First() + 1).at.Offset
		if second > needed && j.marks.Len() <= maxSteps && j.book.At.Offset-second <= int64(maxBytes) {
			break
		}
		j.marks.Drop(j.marks.First() + 1)
	}
	j.log.Trim(j.marks.At(j.marks.First()).at)
}
