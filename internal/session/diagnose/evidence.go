package diagnose

import (
	"slices"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/transfer"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/session/hashcheck"
	"github.com/instep-netcode/instep/internal/sim"
	"github.com/instep-netcode/instep/internal/sim/timeline"
	"github.com/instep-netcode/instep/replay"
)

// Kind is the kind of the keys of evidence. Their A is the window's first tick.
// Their B is 0 for the summary, or one more than the tick that a state has next to run.
const Kind = 'e'

// summary is what a peer first tells of its side of a desync.
type summary struct {
	Hashes   []uint64      // of each tick of the window, or timeline.Unhashed
	Kept     []instep.Tick // ascending: the states that can be asked for
	Platform replay.Platform
}

var summaryCodec = wire.Codec[summary]()

// Evidence is what one peer has of one window.
type Evidence struct {
	from  instep.Tick
	mine  summary
	blobs map[int64]*transfer.Blob
	rows  []sim.Row // from the first state kept

	timeline *timeline.Timeline
	over     instep.Tick // the timeline's, when the window was retraced
}

// Gather sets aside what the timeline has of the window that starts at a tick.
func Gather(t *timeline.Timeline, from instep.Tick, hashes []uint64) *Evidence {
	e := &Evidence{from: from, mine: summary{Hashes: slices.Clone(hashes), Platform: replay.ThisPlatform()}, blobs: map[int64]*transfer.Blob{}, timeline: t}
	confirmed := t.Confirmed()
	for tick := from; tick <= confirmed; tick++ {
		// The confirmed state is always there, for when the budget kept no other.
		if s, ok := t.State(tick); ok && (tick <= from+hashcheck.Window || tick == confirmed) {
			e.mine.Kept = append(e.mine.Kept, tick)
			e.blobs[stateKey(tick)] = transfer.NewBlob(s.Append(nil))
		}
		if len(e.mine.Kept) > 0 && tick < confirmed {
			e.rows = append(e.rows, slices.Clone(t.Row(tick)))
		}
	}
	if t.Sparse() {
		e.retrace()
	}
	e.blobs[0] = transfer.NewBlob(summaryCodec.Append(nil, &e.mine))
	return e
}

// Forgotten returns the summary of a peer that has nothing of a window.
func Forgotten() *transfer.Blob { return transfer.NewBlob(summaryCodec.Append(nil, &summary{})) }

func stateKey(tick instep.Tick) int64 { return int64(tick) + 1 }

// Blob returns what another peer asks for, or nil if it is not of this window.
func (e *Evidence) Blob(key transfer.Key) *transfer.Blob {
	if key.Kind != Kind || key.A != int64(e.from) {
		return nil
	}
	if key.B == 0 {
		return e.blobs[0]
	}
	return e.state(instep.Tick(key.B - 1))
}
