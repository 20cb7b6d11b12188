package campaign

import (
	"fmt"
	"slices"

	"github.com/instep-netcode/instep"
)

// moment is a state at a tick.
type moment struct {
	tick  instep.Tick
	chain uint64
}

// step is what a session last passed to Step for a tick.
type step struct {
	tick          instep.Tick
	inputs        []Input
	seats         []instep.Seat
	before, after uint64
	corrupt       bool
}

// witness checks one session from outside, by what its game and its loop see.
type witness struct {
	peer   *peer
	steps  [256]step
	sealed instep.Tick // the ticks below it are confirmed and checked

	// The offline run, which is live while the game's loop is shown the match.
	live    bool
	shadow  World
	sim     *instep.Sim[Input]
	seed    uint64
	fresh   bool // it has yet to be given its first state
	sampled map[instep.Player][]Input
	carried map[instep.Player]bool // local seats that may be running on zero inputs, as they have not been seen Joining
	fired   map[instep.Effect[Spark]]int
	told    []instep.Event // Joined, Left and confirmed effects that are not matched to a tick yet

	corruptAt   instep.Tick
	corruptOnce bool
}

func newWitness(p *peer) *witness {
	w := &witness{peer: p, corruptAt: -1, fired: map[instep.Effect[Spark]]int{}}
	w.steps[0].tick = -1
	return w
}

func (w *witness) step(tick instep.Tick) *step { return &w.steps[int(tick)%len(w.steps)] }

func (w *witness) stepped(world *World, f instep.Frame[Input], before uint64) {
	w.peer.machine.Spend(w.peer.config.step)
	if f.Tick < w.sealed {
		w.peer.drain()
		w.requireLoading(f.Tick < w.sealed, "ran confirmed tick %d again", f.Tick)
	}
	if f.Tick == w.corruptAt && w.corruptOnce {
		world.Scratch++
	} else if f.Tick == w.corruptAt {
		world.Chain += uint64(w.peer.machine.Conn.Self())
	}
	s := w.step(f.Tick)
	s.tick, s.before, s.after = f.Tick, before, world.Chain
	s.corrupt = f.Tick == w.corruptAt
	s.inputs, s.seats = append(s.inputs[:0], f.Inputs...), append(s.seats[:0], f.Seats...)
	for p, in := range s.inputs {
		s.inputs[p].Orders = slices.Clone(in.Orders)
	}
}

// requireLoading stops the offline run at a break in the history, which only a
// session that says it is loading may have.
func (w *witness) requireLoading(broken bool, format string, args ...any) {
	if broken && w.live && !w.peer.loading() {
		w.peer.violate(format, args...)
	}
	w.live = w.live && !broken
}

// begin starts the offline run anew.
func (w *witness) begin(tick instep.Tick, local []instep.Player, keepInputs bool) {
	w.live, w.fresh, w.sealed, w.told = true, true, tick, nil
	w.sim = instep.NewSim(&w.shadow, instep.Match{Seed: w.seed, TickRate: w.peer.config.TickRate})
	w.sim.SetTick(tick)
	if !keepInputs {
		w.sampled, w.carried = map[instep.Player][]Input{}, map[instep.Player]bool{}
		for _, p := range local {
			w.sampled[p], w.carried[p] = nil, true
		}
	}
}

func (w *witness) sample(p instep.Player, in Input) {
	queue, local := w.sampled[p]
	if !local {
		w.peer.violate("was asked for the input of seat %d, which is not its own", p)
	}
	in.Orders = slices.Clone(in.Orders)
	w.sampled[p] = append(queue, in)
}

func (w *witness) effect(e instep.Effect[Spark]) {
	status := e.Status
	e.Status = instep.Fired
	if status == instep.Fired {
		w.fired[e]++
		return
	}
	w.fired[e]--
	if w.fired[e] < 0 {
		w.peer.violate("was told that %+v is %v, but not that it fired", e, status)
	} else if w.fired[e] == 0 {
		delete(w.fired, e)
	}
	if status == instep.Confirmed {
		w.told = append(w.told, e)
	}
}

// seal checks the ticks that have been confirmed, up to one.
func (w *witness) seal(confirmed instep.Tick) {
	w.requireLoading(confirmed < w.sealed, "went back from confirmed tick %d to %d", w.sealed, confirmed)
	for ; w.live && w.sealed < confirmed; w.sealed++ {
		s := w.step(w.sealed)
		if w.fresh && s.tick == w.sealed {
			w.shadow.Chain, w.fresh = s.before, false
			if !w.descends(s) {
				w.peer.violate("took up a state at tick %d that no peer has reached", s.tick)
			}
		}
		w.requireLoading(s.tick != w.sealed || s.before != w.shadow.Chain, "ran tick %d on a state that is not the last one's", w.sealed)
		if w.live {
			w.check(s)
		}
	}
	if !w.live {
		w.sealed = 0
	}
}

// descends reports whether a step is on a state that some peer has confirmed, or
// that this one reached from such a state while it was loading.
func (w *witness) descends(s *step) bool {
	m := w.peer.match
	for s.tick > 0 && !m.corrupted && !m.confirmedByAny(moment{s.tick, s.before}) {
		last := w.step(s.tick - 1)
		if last.tick != s.tick-1 || last.after != s.before {
			return false
		}
		s = last
	}
	return true
}

func (w *witness) check(s *step) {
	outcome := w.sim.Step(s.inputs, s.seats)
	if s.corrupt {
		w.shadow.Chain = s.after
	}
	if w.shadow.Chain != s.after {
		w.peer.violate("confirmed tick %d, which differs from the offline run", s.tick)
	}
	w.peer.match.confirm(moment{s.tick + 1, s.after})

	var problems []string
	expect := func(matches func(instep.Event) bool, what any) {
		if i := slices.IndexFunc(w.told, matches); i >= 0 {
			w.told = slices.Delete(w.told, i, i+1)
		} else {
			problems = append(problems, fmt.Sprintf("was not told of %+v at tick %d", what, s.tick))
		}
	}
	for _, e := range outcome.Effects {
		expect(func(told instep.Event) bool { return told == e }, e)
	}
	for i, seat := range s.seats {
		p := instep.Player(i)
		if seat == instep.Joining || seat == instep.Leaving {
			expect(func(told instep.Event) bool { return seatChange(told) == change{s.tick, p, seat} }, seat)
		}
	}
	if len(problems) > 0 {
		w.requireLoading(true, "%s", problems[0])
		return
	}
	w.checkInputs(s)
}

func (w *witness) checkInputs(s *step) {
	for i, seat := range s.seats {
		p := instep.Player(i)
		if _, local := w.sampled[p]; local && seat.Held() && !w.idles(p, seat, s.inputs[p]) {
			queue := w.sampled[p]
			if in := s.inputs[p]; len(queue) == 0 || queue[0].Buttons != in.Buttons || !slices.Equal(queue[0].Orders, in.Orders) {
				w.requireLoading(true, "ran tick %d on an input of seat %d that is not the next one sampled", s.tick, p)
				return
			}
			w.sampled[p] = queue[1:]
		}
	}
}

// idles reports whether a local seat is still carried over from its last holder, and
// runs on the zero input. Its own first inputs may be zero too, so those go unchecked.
func (w *witness) idles(p instep.Player, seat instep.Seat, in Input) bool {
	zero := func(in Input) bool { return in.Buttons == 0 && len(in.Orders) == 0 }
	if !w.carried[p] || seat == instep.Joining {
		w.carried[p] = false
		return false
	}
	if !zero(in) {
		w.carried[p] = false
		for len(w.sampled[p]) > 0 && zero(w.sampled[p][0]) {
			w.sampled[p] = w.sampled[p][1:]
		}
	}
	return w.carried[p]
}

// finish checks that nothing was told that no confirmed tick accounts for.
func (w *witness) finish() {
	if w.live && len(w.told) > 0 {
		w.requireLoading(true, "was told of %+v, which did not happen", w.told[0])
	}
}

type change struct {
	tick   instep.Tick
	player instep.Player
	seat   instep.Seat
}

func seatChange(e instep.Event) change {
	switch e := e.(type) {
	case instep.Joined:
		return change{e.Tick, e.Player, instep.Joining}
	case instep.Left:
		return change{e.Tick, e.Player, instep.Leaving}
	}
	return change{}
}
