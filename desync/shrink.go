package desync

import (
	"reflect"
	"slices"
	"time"

	"github.com/instep-netcode/instep"
)

// luckyTries is how often a match is played before it counts as passing, when
// the fault may not show each time. Two runs over a map of two entries differ
// about one time in five.
const luckyTries = 48

// shrinker looks for a smaller match that fails in the same way. It keeps only
// what it has seen fail, so a fault that never recurs leaves the match whole.
type shrinker[I any] struct {
	*tester[I]
	best     *script[I]
	failure  *failure
	recurred bool // the failure was seen more than once
	changes  int
	ending   int // if not 0, a long match must fail in so many last ticks
}

func (k *shrinker[I]) shrink(limit time.Duration) {
	k.deadline = time.Now().Add(limit)
	k.preferPlainCrash()
	k.minimise()
	// Chance can make any comparison fail, and then the others are not to blame.
	if k.failure.fault >= guessCrashed {
		// The verdict rests on this, so it gets time even if a long match has used all of it.
		k.deadline = time.Now().Add(max(time.Until(k.deadline), limit/2))
		if f := k.reproduce(k.best, &failure{fault: unrepeatable}); f != nil {
			k.failure = f
			k.minimise()
		}
	}
	if f := k.failure; f.got != nil && len(f.want) == 0 {
		k.trace.keepFrom, k.deadline = f.tick, k.deadline.Add(patience)
		k.try(func(*script[I]) {})
	}
}

// preferPlainCrash turns a panic on a guess into one in a straight run, if it can.
func (k *shrinker[I]) preferPlainCrash() {
	if k.failure.fault == guessCrashed {
		s := k.best.guessedRight(k.failure.tick)
		if f := k.reproduce(s, &failure{fault: crashed, crash: k.failure.crash}); f != nil {
			k.best, k.failure = s, f
		}
	}
}

func (k *shrinker[I]) minimise() {
	if !k.cutAtFailure() && !k.try(func(*script[I]) {}) {
		return
	}
	// With a reload at every tick, dropping ticks cannot lose the one that matters.
	if k.failure.fault == reloaded {
		k.try(func(s *script[I]) {
			for tick := range s.detours {
				s.detours[tick].Reload = true
			}
		})
	}
	k.try(func(s *script[I]) { s.match.Seed = 1 })
	k.minimiseLong()
	if k.long() {
		return
	}
	k.settle(k.dropTicks, k.calmSeats, k.saturate, k.foldTicks, k.reseed)
	k.settle(k.calmSeats, k.dropDetours, k.clearInputs, k.simplifyInputs, k.dropTicks, k.foldTicks, k.saturate, k.guessFurther)
}

// settle runs the passes until none of them gets any further.
func (k *shrinker[I]) settle(passes ...func()) {
	for before := -1; before != k.changes; {
		before = k.changes
		for _, pass := range passes {
			pass()
		}
	}
}

// reproduce returns the failure of s, if it is like the wanted one.
func (t *tester[I]) reproduce(s *script[I], wanted *failure) *failure {
	tries := 1
	if wanted.fault == unrepeatable {
		tries = luckyTries
	}
	for ; tries > 0 && !t.outOfTime(); tries-- {
		if f := t.check(s, wanted); f.like(wanted) {
			return f
		}
	}
	return nil
}

// try edits a copy of the best match, and keeps it if it still fails.
func (k *shrinker[I]) try(edit func(*script[I])) bool {
	return k.tryWithin(k.best.ticks(), edit)
}

// tryWithin is try for an edit that counts only if the match fails in so many ticks.
func (k *shrinker[I]) tryWithin(ticks int, edit func(*script[I])) bool {
	if k.outOfTime() {
		return false
	}
	s := k.best.clone()
	edit(s)
	s.cut(ticks)
	s.reseat()
	var f *failure
	switch {
	case k.ending == 0 || !k.long() || k.endingFails(s, k.ending):
		f = k.reproduce(s, k.failure)
	case ticks < k.best.ticks(): // the edit is meant to make it fail sooner
		f = k.check(s, k.failure)
	}
	if !f.like(k.failure) {
		return false
	}
	k.best, k.failure, k.recurred = s, f, true
	k.changes++
	k.cutAtFailure()
	return true
}

// cutAtFailure drops the ticks after the failure, unless they play a part in it,
// as they can through a package variable.
func (k *shrinker[I]) cutAtFailure() bool {
	needed := k.failure.tick + 1
	return needed < k.best.ticks() && k.tryWithin(needed, func(*script[I]) {})
}

// spans offers edit every span of ticks, long ones first. It offers the same
// place again if the match got shorter.
func (k *shrinker[I]) spans(edit func(from, to int)) { k.spansFrom(1, edit) }

// spansFrom is spans without those that are shorter than least.
func (k *shrinker[I]) spansFrom(least int, edit func(from, to int)) {
	for size := k.best.ticks(); size >= least; size = min(size/2+size%2, size-1) {
		for from := 0; from < k.best.ticks() && !k.outOfTime(); {
			before := k.best.ticks()
			edit(from, min(from+size, before))
			if k.best.ticks() == before {
				from += size
			}
		}
	}
}

func (k *shrinker[I]) dropTicks() {
	k.spans(func(from, to int) { k.try(func(s *script[I]) { s.drop(from, to) }) })
	k.dropPeriods(60, 8)
}

// dropPeriods drops spans of round sizes, which keep in step a game that acts on every nth tick.
func (k *shrinker[I]) dropPeriods(sizes ...int) {
	for _, size := range sizes {
		for from := 0; from+size < k.best.ticks() && !k.outOfTime(); {
			if !k.try(func(s *script[I]) { s.drop(from, from+size) }) {
				from += size
			}
		}
	}
}

// foldTicks drops a tick but moves one seat's input from it to a neighbour, for
// when two players could as well act at once.
func (k *shrinker[I]) foldTicks() {
	w := k.best.width()
	for at := 0; at < len(k.best.inputs) && !k.outOfTime(); at++ {
		for _, to := range []int{at - w, at + w} {
			if to >= 0 && max(at, to) < len(k.best.inputs) && !k.input.Equal(&k.best.inputs[at], &k.best.inputs[to]) {
				k.try(func(s *script[I]) {
					s.inputs[to] = s.inputs[at]
					s.drop(at/w, at/w+1)
				})
			}
		}
	}
}

// saturate has every seat give one input all the time, or on every other tick,
// for a failure that comes sooner the more often something is done.
func (k *shrinker[I]) saturate() {
	const most = 16
	var none I
	inputs := k.distinctInputs()
	for _, input := range inputs[:min(most, len(inputs))] {
		for _, period := range []int{1, 2} {
			if k.best.ticks() < 2 {
				return
			}
			k.tryWithin(k.best.ticks()-1, func(s *script[I]) {
				for at := range s.inputs {
					s.inputs[at] = none
					if at/s.width()%period == 0 {
						s.inputs[at] = input
					}
				}
			})
		}
	}
}

// guessFurther is saturate for a failure that guessed ticks bring nearer.
func (k *shrinker[I]) guessFurther() {
	if k.best.ticks() > 1 {
		k.tryWithin(k.best.ticks()-1, func(s *script[I]) {
			for tick := range s.detours {
				s.detours[tick].Ahead = maxAhead
			}
		})
	}
}

// reseed tries other seeds, for a failure that waits for a roll of Frame.Rand.
func (k *shrinker[I]) reseed() {
	for seed := uint64(1); seed <= 32 && k.best.ticks() > 1; seed++ {
		k.try(func(s *script[I]) {
			s.match.Seed = seed
			s.drop(0, max(1, s.ticks()>>(1+seed%4)))
		})
	}
}

// calmSeats undoes arrivals and departures, by letting a seat stay as it was.
func (k *shrinker[I]) calmSeats() {
	w := k.best.width()
	for at := w; at < len(k.best.seats); at++ {
		before := k.best.seats[at-w]
		if k.best.seats[at].Held() == before.Held() {
			continue
		}
		k.try(func(s *script[I]) {
			for i := at; i < len(s.seats) && s.seats[i].Held() != before.Held(); i += w {
				s.seats[i] = before
			}
		})
	}
}

func (k *shrinker[I]) dropDetours() {
	k.spans(func(from, to int) {
		if slices.ContainsFunc(k.best.detours[from:to], func(d detour) bool { return d != detour{} }) {
			k.try(func(s *script[I]) {
				clear(s.detours[from:to])
				clear(s.guesses[from*s.width() : to*s.width()])
			})
		}
	})
	for tick := 0; tick < k.best.ticks(); tick++ {
		old := k.best.detours[tick]
		for ahead := range old.Ahead {
			if k.try(func(s *script[I]) { s.detours[tick].Ahead = ahead }) {
				break
			}
		}
		if old.Reload && tick < k.best.ticks() {
			k.try(func(s *script[I]) { s.detours[tick].Reload = false })
		}
	}
}

// tracks returns the inputs and the guesses, which are simplified alike.
func (s *script[I]) tracks() [2][]I { return [2][]I{s.inputs, s.guesses} }

func (t *tester[I]) isZero(input *I) bool {
	var none I
	t.spare[0] = none
	return t.input.Equal(input, &t.spare[0])
}

func (k *shrinker[I]) clearInputs() {
	w := k.best.width()
	for track := range k.best.tracks() {
		for p := instep.Player(w - 1); p >= 0; p-- {
			k.spans(func(from, to int) {
				var places []int
				for at := from*w + int(p); at < to*w; at += w {
					if !k.isZero(&k.best.tracks()[track][at]) {
						places = append(places, at)
					}
				}
				if len(places) > 0 {
					k.try(func(s *script[I]) { fill(s.tracks()[track], places, *new(I)) })
				}
			})
		}
	}
}

// fill sets those of the places that the track still has.
func fill[I any](track []I, places []int, input I) {
	for _, at := range places {
		if at < len(track) {
			track[at] = input
		}
	}
}

// simplifyInputs simplifies each input: first wherever it occurs, since a bug
// may need it held, and then in each place alone.
func (k *shrinker[I]) simplifyInputs() {
	for track := range k.best.tracks() {
		for _, places := range k.alike(track) {
			k.simplify(track, places)
			for i := 0; len(places) > 1 && i < len(places); i++ {
				k.simplify(track, places[i:i+1])
			}
		}
	}
}

// alike returns the places of a track, grouped by their inputs.
func (k *shrinker[I]) alike(track int) (groups [][]int) {
	seen := map[string]int{}
	inputs := k.best.tracks()[track]
	for at := range inputs {
		key := string(k.input.Append(nil, &inputs[at]))
		if _, ok := seen[key]; !ok {
			seen[key], groups = len(groups), append(groups, nil)
		}
		groups[seen[key]] = append(groups[seen[key]], at)
	}
	return groups
}

func (k *shrinker[I]) simplify(track int, places []int) {
	if inputs := k.best.tracks()[track]; places[0] < len(inputs) && !k.outOfTime() {
		input := k.own(inputs[places[0]])
		k.inputShape.Simplify(reflect.ValueOf(&input).Elem(), func() bool {
			return k.try(func(s *script[I]) { fill(s.tracks()[track], places, k.own(input)) })
		})
	}
}

// distinctInputs returns the inputs of the best match but zero, latest first.
func (k *shrinker[I]) distinctInputs() (inputs []I) {
	seen := map[uint64]bool{}
	for at := range slices.Backward(k.best.inputs) {
		input := &k.best.inputs[at]
		if hash := k.input.Hash(input); !seen[hash] && !k.isZero(input) {
			seen[hash], inputs = true, append(inputs, *input)
		}
	}
	return inputs
}
