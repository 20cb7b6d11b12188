package diagnose

import (
	"slices"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/transfer"
	"github.com/instep-netcode/instep/internal/session/hashcheck"
	"github.com/instep-netcode/instep/internal/sim"
	"github.com/instep-netcode/instep/internal/sim/timeline"
)

// retrace fills in the ticks that a sparse timeline has skipped, by running the
// window again. If that does not lead to the hashes of the first run, the cause
// of the desync has not repeated, and the gaps stay.
func (e *Evidence) retrace() {
	t, first, end := e.timeline, e.mine.Kept[0], e.from+hashcheck.Window
	if first >= end {
		return
	}
	hashes, final, repeats := slices.Clone(e.mine.Hashes), t.Settled().Hash(), true
	e.over = t.Over()
	err := e.rerun(end, func(tick instep.Tick, after sim.Save) {
		switch hash := &hashes[tick-e.from]; {
		case tick+1 >= e.over: // the verdict's hashes carry a mark from here on
			repeats = repeats && after.Hash() == final
		case *hash == timeline.Unhashed:
			*hash = after.Hash()
		default:
			repeats = repeats && after.Hash() == *hash
		}
	})
	if err != nil || !repeats {
		return
	}
	e.mine.Hashes = hashes
	for tick := first; tick <= end; tick++ {
		e.mine.Kept = append(e.mine.Kept, tick)
	}
	slices.Sort(e.mine.Kept)
	e.mine.Kept = slices.Compact(e.mine.Kept)
}

// rerun visits the states from the first that is kept up to that with end next to run.
func (e *Evidence) rerun(end instep.Tick, visit func(instep.Tick, sim.Save)) error {
	first := e.mine.Kept[0]
	return e.timeline.Retrace(e.blobs[stateKey(first)].Data(), first, e.rows[:end-first], visit)
}

// state returns the state that had a tick next to run, or nil. One that was only
// retraced is made when it is first asked for, since few are and each may be huge.
func (e *Evidence) state(next instep.Tick) *transfer.Blob {
	key := stateKey(next)
	if blob, made := e.blobs[key]; made || !slices.Contains(e.mine.Kept, next) {
		return blob
	}
	e.blobs[key] = nil
	_ = e.rerun(next, func(tick instep.Tick, after sim.Save) { // a failure leaves it nil
		if tick+1 == next && (next >= e.over || after.Hash() == e.mine.Hashes[tick-e.from]) {
			e.blobs[key] = transfer.NewBlob(after.Append(nil))
		}
	})
	return e.blobs[key]
}
