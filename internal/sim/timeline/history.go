package timeline

import (
	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/sim"
)

const (
	// usualSpan is about how many confirmed ticks pass before their hashes have
	// been compared, and so how many states the history is asked to hold.
	usualSpan = 64
	// lingerSpan is how many more are kept for a spectator, which compares later.
	lingerSpan = 128
	// measureEvery is the ticks between looks at the size of the state.
	measureEvery = 256
)

// history decides which confirmed states are worth their memory. If the budget
// does not reach to all, it keeps those at multiples of a power of two, which
// another peer is likeliest to have kept too.
type history struct {
	budget   int
	capacity int // states that fit in it
	stride   instep.Tick
	kept     int
	free     []sim.Save
	encoded  []byte
}

func (h *history) measure(v sim.Save) {
	h.encoded = v.Append(h.encoded[:0])
	h.capacity = h.budget / max(len(h.encoded), 1)
	for h.stride = 1; h.stride < usualSpan && int(usualSpan/h.stride) > h.capacity; {
		h.stride *= 2
	}
	if spare := max(h.capacity-h.kept, 0) + usualSpan/4; len(h.free) > spare {
		clear(h.free[spare:])
		h.free = h.free[:spare]
	}
}

// take returns room for a state: the one freed last, as it is the
// likeliest to be in the cache still.
func (h *history) take(g sim.Game) sim.Save {
	if len(h.free) == 0 {
		return g.NewSave()
	}
	v := h.free[len(h.free)-1]
	h.free = h.free[:len(h.free)-1]
	return v
}

// archive keeps or frees the state at k, which drawing no longer needs.
func (t *Timeline) archive(k instep.Tick) {
	if k < t.oldest || t.slot(k).state == nil {
		return
	}
	h, s := &t.history, t.slot(k)
	if k%measureEvery == 0 {
		h.measure(s.state)
	}
	if k&(h.stride-1) == 0 && h.kept < h.capacity || t.Sparse() && k%MaxInterval == 0 {
		h.kept++
	} else {
		t.release(s)
	}
}

// Linger is Forget, but puts it off for a while if the budget has room to spare.
func (t *Timeline) Linger(before instep.Tick) {
	if t.history.capacity >= ringSize {
		before -= lingerSpan
	}
	t.Forget(before)
}

// Forget frees the history before a tick.
func (t *Timeline) Forget(before instep.Tick) {
	for ; t.oldest < before && t.oldest < t.confirmed-1; t.oldest++ {
		if s := t.slot(t.oldest); s.state != nil {
			t.history.kept--
			t.release(s)
		}
	}
}

// State returns the confirmed state that had a tick next to run, if it was kept.
// It is read-only.
func (t *Timeline) State(tick instep.Tick) (sim.Save, bool) {
	if tick < t.oldest || tick > t.confirmed {
		return nil, false
	}
	if tick == t.confirmed {
		return t.Settled(), true
	}
	s := t.slot(tick)
	return s.state, s.state != nil
}

// Row returns the row of a confirmed tick, at or after one whose State was kept.
func (t *Timeline) Row(tick instep.Tick) sim.Row { return t.slot(tick + 1).row }
