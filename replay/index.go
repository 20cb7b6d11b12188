package replay

import (
	"errors"
	"io"
	"sort"

	"github.com/instep-netcode/instep"
)

// maxMarks bounds an index, so that its memory does not grow with the replay.
const maxMarks = 512

// mark is a stored state that a seek can start from.
type mark struct {
	from   instep.Tick // the earliest target that it serves
	offset int64
}

// markOf returns the mark for a state's block. A keyframe does not serve its own
// tick, because the state before that is wanted too; the first state and a
// resync have none before them.
func markOf(b block, first bool) mark {
	if b.kind == keyframeBlock && !first {
		return mark{b.tick + 1, b.offset}
	}
	return mark{b.tick, b.offset}
}

// index finds the state to seek from: the last in the file that serves the
// target. So where a resync went back and ticks ran twice, it finds the second run.
type index struct {
	marks   []mark // ascending in both fields
	stride  int    // keyframes per mark
	skipped int    // keyframes since the last mark
}

// scan reads the rest of a replay's blocks, which may be incomplete, without inflating them.
func scan(r *Reader) (index, error) {
	x := index{marks: make([]mark, 0, maxMarks), stride: 1}
	for {
		b, err := r.nextBlock()
		switch {
		case errors.Is(err, io.EOF), errors.Is(err, ErrIncomplete) && len(x.marks) > 0:
			return x, nil
		case err != nil:
			return x, err
		case b.kind.holdsState():
			x.add(b)
		}
	}
}

func (x *index) add(b block) {
	m, first := markOf(b, len(x.marks) == 0), len(x.marks) == 0
	x.skipped++
	if b.kind == keyframeBlock && !first && x.skipped < x.stride {
		return
	}
	x.marks = x.marks[:x.serving(m.from-1)]
	if len(x.marks) == maxMarks {
		for i := range maxMarks / 2 {
			x.marks[i] = x.marks[2*i]
		}
		x.marks, x.stride = x.marks[:maxMarks/2], 2*x.stride
	}
	x.marks, x.skipped = append(x.marks, m), 0
}

// serving returns how many marks serve a target.
func (x *index) serving(target instep.Tick) int {
	return sort.Search(len(x.marks), func(i int) bool { return x.marks[i].from > target })
}

// earliest returns the lowest target that can be found.
func (x *index) earliest() instep.Tick { return x.marks[0].from }

// find returns the offset of the state to seek from, and whether it had to move
// r to look among those without a mark. The replay's blocks take size bytes.
func (x *index) find(target instep.Tick, r *Reader, file io.ReadSeeker, size int64) (offset int64, moved bool, err error) {
	n := x.serving(target)
	offset = x.marks[n-1].offset
	if x.stride == 1 {
		return offset, false, nil
	}
	if n < len(x.marks) {
		size = x.marks[n].offset
	}
	err = r.seek(file, offset)
	for err == nil && r.blocks.offset < size {
		var b block
		if b, err = r.nextBlock(); err == nil && b.kind.holdsState() && markOf(b, false).from <= target {
			offset = b.offset
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return offset, true, err
}
