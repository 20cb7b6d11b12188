package stream

import "github.com/instep-netcode/instep/internal/link/wire"

// AppendPatch appends what turns old into next: next's length, then pairs of a
// count of bytes to keep and a sized run of bytes to write. Beyond its end old
// counts as zeros, which also shrinks the small numbers of a new command list.
func AppendPatch(buf, old, next []byte) []byte {
	const worthSkipping = 3 // a pair costs two bytes
	same := func(i int) bool {
		if i < len(old) {
			return next[i] == old[i]
		}
		return next[i] == 0
	}
	buf = wire.AppendCount(buf, len(next))
	for done, start := 0, 0; start < len(next); start++ {
		if same(start) {
			continue
		}
		end := start + 1
		for i := end; i < len(next) && i-end < worthSkipping; i++ {
			if !same(i) {
				end = i + 1
			}
		}
		buf = wire.AppendSized(wire.AppendCount(buf, start-done), next[start:end])
		done, start = end, end
	}
	return buf
}

// ApplyPatch changes old in place where it can, and returns the result. It
// refuses a patch that is malformed or whose result is above limit bytes.
func ApplyPatch(old, patch []byte, limit int) (next []byte, ok bool) {
	r := wire.NewReader(patch)
	size := r.Count()
	if size > int64(limit) {
		return old, false
	}
	next = old[:min(len(old), int(size))]
	next = append(next, make([]byte, int(size)-len(next))...)
	for at := int64(0); r.Len() > 0; {
		at += r.Count()
		run := r.Sized()
		if at+int64(len(run)) > size {
			return next, false
		}
		at += int64(copy(next[at:], run))
	}
	return next, r.OK()
}
