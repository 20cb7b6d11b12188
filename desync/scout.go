package desync

import (
	"errors"
	"reflect"

	"github.com/klauspost/compress/s2"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/desync/internal/archive"
	"github.com/instep-netcode/instep/fixed"
)

const movesPerWalk = 8

// scout looks for new states of one match. It walks on from those that it has
// kept, with one Step a tick and no comparisons, and notes what is worth checking.
type scout[I any] struct {
	*tester[I]
	match   instep.Match
	archive *archive.Archive[*move[I]]

	leads  [archive.Event + 1][]*move[I] // by their news, oldest first
	latest *move[I]                      // the end of the last walk

	steps, lastEvent int // the work done in all, counted in ticks, and by the time of the last event
	keptBytes        int

	// Scratch space.
	inputs     []I
	seats      []instep.Seat
	compressed []byte
}

func (t *tester[I]) newScout(grain int, r *fixed.Rand) *scout[I] {
	s := &scout[I]{tester: t, match: t.match(r.Uint64())}
	s.latest = &move[I]{inputs: make([]I, t.MaxPlayers), seats: make([]instep.Seat, t.MaxPlayers)}
	m := s.boot(&script[I]{match: s.match})
	t.census.Jump(m.reflected())
	s.archive = archive.New(t.census, s.keep(m, s.latest), grain)
	return s
}

// roam walks for about so many steps, and no further into the match than the
// horizon. It stops at a move that panics or breaks the invariant, and returns it.
func (s *scout[I]) roam(steps, horizon int, r *fixed.Rand) (suspect *move[I]) {
	defer func() {
		if recover() != nil {
			suspect = s.latest
		}
	}()
	m := s.boot(&script[I]{match: s.match})
	for goal := s.steps + steps; s.steps < goal; {
		if s.walk(m, horizon, r) != nil {
			return s.latest
		}
	}
	return nil
}

// walk makes a few moves from a kept state. It fails if the invariant does.
func (s *scout[I]) walk(m *machine[I], horizon int, r *fixed.Rand) error {
	s.latest = s.archive.Pick(r)
	s.steps++ // a walk from the horizon plays nothing, and must still count
	s.restore(m, s.latest)
	s.census.Jump(m.reflected())
	s.chargeLook(0)
	h := habits{hold: pick(r, 2, 6, 12, 12, 24), style: style(r.IntN(int(styles)))}
	if r.IntN(16) == 0 && s.latest.end < horizon {
		s.contrast(m, h, horizon, r)
		return nil
	}
	for range movesPerWalk {
		if s.latest.end >= horizon || s.archive.Lost() {
			break
		}
		next := s.nextMove(s.latest, h, r)
		next.end = min(next.end, horizon)
		ended := s.play(m, next)
		if s.Invariant != nil {
			if err := s.Invariant(m.world); err != nil {
				return err
			}
		}
		changed := s.census.Follow(m.reflected())
		s.chargeLook(len(changed))
		if ended {
			s.note(next, archive.Combination)
			break
		}
		s.note(next, s.archive.Offer(changed, next.end, func() *move[I] { return s.keep(m, next) }))
	}
	return nil
}

// chargeLook counts a look at the state as the steps that take about as long, so
// that a run is no longer for a state of many numbers. It does not ask the clock,
// since a run must repeat on any machine.
func (s *scout[I]) chargeLook(changed int) {
	const leavesPerStep, leavesPerChange = 40, 6
	s.steps += (len(s.census.Leaves()) + leavesPerChange*changed) / leavesPerStep
}

// contrast tries two moves from one state, to show the census what the players steer.
func (s *scout[I]) contrast(m *machine[I], h habits, horizon int, r *fixed.Rand) {
	from := s.latest
	s.census.Contrast(func() reflect.Value {
		s.restore(m, from)
		next := s.nextMove(from, h, r)
		next.end = min(from.end+h.hold, horizon)
		s.play(m, next)
		s.chargeLook(0)
		return m.reflected()
	})
}

// play reports whether the game ended the match, in which case the move ends there too.
func (s *scout[I]) play(m *machine[I], next *move[I]) (ended bool) {
	s.latest = next
	s.inputs, s.seats = append(s.inputs[:0], next.inputs...), append(s.seats[:0], next.seats...)
	m.sim.SetTick(instep.Tick(next.previous.end))
	for tick := next.previous.end; tick < next.end; tick++ {
		s.steps++
		if m.step(s.inputs, s.seats).Ended {
			next.end = tick + 1
			return true
		}
		s.carryOn(s.inputs, s.seats)
	}
	return false
}

func (s *scout[I]) keep(m *machine[I], at *move[I]) *move[I] {
	if at.state == nil {
		s.encoded = m.value.Append(s.encoded[:0])
		s.compressed = s2.Encode(s.compressed[:cap(s.compressed)], s.encoded)
		at.state, at.hash = append([]byte(nil), s.compressed...), m.value.Hash()
		s.keptBytes += len(at.state) + keptOverhead
		s.reach.kept++
	}
	return at
}

// keptOverhead is roughly the memory that the moves and cells of a kept state take.
const keptOverhead = 512

func (s *scout[I]) restore(m *machine[I], at *move[I]) {
	var err error
	s.encoded, err = s2.Decode(s.encoded[:cap(s.encoded)], at.state)
	err = errors.Join(err, m.value.Decode(s.encoded))
	if err != nil {
		panic(err) // the game cannot read what it wrote, which the check of this move will say
	}
}

// maxLeads is how many moves with one kind of news wait to be checked. The oldest give way.
const maxLeads = 1024

func (s *scout[I]) note(at *move[I], news archive.News) {
	if news == archive.Event {
		s.lastEvent = s.steps
	}
	if news != archive.Nothing {
		leads := s.leads[news]
		s.leads[news] = append(leads[max(0, len(leads)+1-maxLeads):], at)
	}
}

func (s *scout[I]) hasEvents() bool { return len(s.leads[archive.Event]) > 0 }

// lead returns the move that most deserves a check. The newest goes first,
// since its match often includes older ones.
func (s *scout[I]) lead() *move[I] {
	for news := archive.Event; news > archive.Nothing; news-- {
		for leads := &s.leads[news]; len(*leads) > 0; {
			newest := (*leads)[len(*leads)-1]
			*leads = (*leads)[:len(*leads)-1]
			if !newest.checked {
				return newest
			}
		}
	}
	return s.latest
}
