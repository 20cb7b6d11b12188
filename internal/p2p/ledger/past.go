package ledger

import (
	"slices"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/stream"
	"github.com/instep-netcode/instep/internal/session/roster"
)

// markEvery is the ticks between the places at which a stream can be trimmed.
const markEvery = 64

// past is what a ledger keeps of confirmed ticks for peers that are behind it.
type past struct {
	from     instep.Tick // the earliest tick from which it has every stream
	lineages []lineage
	retired  []retired
}

// lineage is the roster's from a tick on.
type lineage struct {
	tick  instep.Tick
	value uint64
}

// retired is the track of a member that was removed at a tick.
type retired struct {
	tick  instep.Tick
	track *Track
}

// mark is where a stream had been read to when a tick was next to confirm.
type mark struct {
	tick instep.Tick
	at   stream.Position
}

func (p *past) begin(l *Ledger) {
	p.from, p.lineages = l.confirmed, []lineage{{l.confirmed, l.Roster.Lineage}}
}

func (p *past) retire(t *Track, tick instep.Tick) { p.retired = append(p.retired, retired{tick, t}) }

func (p *past) note(l *Ledger) {
	if l.Roster.Lineage != p.lineages[len(p.lineages)-1].value {
		p.lineages = append(p.lineages, lineage{l.confirmed, l.Roster.Lineage})
	}
	if l.confirmed%markEvery == 0 {
		for _, t := range l.Tracks {
			t.marks = append(t.marks, mark{l.confirmed, t.final.Position})
		}
	}
}

// Track returns a member's track, also for a while after it has left, or nil.
func (l *Ledger) Track(id roster.ID) *Track {
	for _, t := range l.Tracks {
		if t.ID == id {
			return t
		}
	}
	for _, r := range l.past.retired {
		if r.track.ID == id {
			return r.track
		}
	}
	return nil
}

// Continues reports whether this ledger can feed one that is at an earlier or
// equal tick with a lineage: they agree so far, and no bytes are missing.
func (l *Ledger) Continues(tick instep.Tick, value uint64) bool {
	for _, then := range slices.Backward(l.past.lineages) {
		if then.tick <= tick {
			return tick >= l.past.from && then.value == value
		}
	}
	return false
}

// Trim frees what only a peer that has not confirmed a tick could need.
func (l *Ledger) Trim(tick instep.Tick) {
	p := &l.past
	if tick < p.from+markEvery {
		return
	}
	p.from = tick
	p.retired = slices.DeleteFunc(p.retired, func(r retired) bool { return r.tick < tick })
	for len(p.lineages) > 1 && p.lineages[1].tick <= tick {
		p.lineages = slices.Delete(p.lineages, 0, 1)
	}
	for _, t := range l.Tracks {
		for len(t.marks) > 0 && t.marks[0].tick <= tick {
			t.Stream.Trim(t.marks[0].at)
			t.marks = slices.Delete(t.marks, 0, 1)
		}
	}
}
