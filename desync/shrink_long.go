package desync

import "slices"

// A match that exploring found is long because the way to the bug is. This file
// has what the shrinker needs for those: a quick way to reject an edit, and
// edits that straighten a path.

// longMatch is the length from which an edit is first tried on the match's ending alone.
const longMatch = 256

func (k *shrinker[I]) long() bool { return k.best.ticks() >= longMatch }

// minimiseLong works on the match for as long as it is long. Time may run out,
// so the passes that do most for the least come first.
func (k *shrinker[I]) minimiseLong() {
	whileLong := func(passes ...func()) func() {
		return func() {
			for _, pass := range passes {
				if k.long() {
					pass()
				}
			}
		}
	}
	whileLong(k.findEnding, k.dropLongSpans, k.calmSeats, k.saturate, k.reseed, k.idleSeats, k.dropDetours)()
	k.settle(whileLong(k.clearStretches, k.shortenStretches, k.dropLongSpans, k.joinStretches, k.simplifyStretches, k.cancelStretches))
	k.settle(whileLong(k.calmSeats, k.saturate, k.dropDetours))
}

func (k *shrinker[I]) dropLongSpans() {
	k.spansFrom(16, func(from, to int) { k.try(func(s *script[I]) { s.drop(from, to) }) })
	k.dropPeriods(240, 48)
}

// findEnding sets how many of the last ticks show the failure by themselves. It
// leaves 0 if the match is short, or if the bug has its root in earlier ticks.
func (k *shrinker[I]) findEnding() {
	k.ending = 0
	if k.failure.fault == networked || !k.long() {
		return
	}
	for ending := 2; ending < k.best.ticks()/2; ending *= 4 {
		if k.endingFails(k.best, ending) {
			k.ending = ending
			return
		}
	}
}

// endingFails plays s with no comparisons up to its last ticks, and checks only
// those. It is true of a match that panics or ends sooner, which needs a full check.
func (k *shrinker[I]) endingFails(s *script[I], ticks int) (fails bool) {
	fails = true
	defer func() { _ = recover() }()
	from := max(0, s.ticks()-ticks)
	m := k.boot(s)
	for tick := range from {
		if m.play(s, tick).Ended {
			return true
		}
	}
	return k.reproduce(s.since(from, m.value.Append(nil)), k.failure) != nil
}

// idleSeats takes all input from each seat that plays no part.
func (k *shrinker[I]) idleSeats() {
	w := k.best.width()
	for p := range w {
		var places []int
		for at := p; at < len(k.best.inputs); at += w {
			if !k.isZero(&k.best.inputs[at]) {
				places = append(places, at)
			}
		}
		if len(places) > 0 {
			k.try(func(s *script[I]) { fill(s.inputs, places, *new(I)) })
		}
	}
}

// simplifyStretches is simplifyInputs for an input that is held, and not for each of its ticks.
func (k *shrinker[I]) simplifyStretches() {
	for _, places := range k.alike(0) {
		k.simplify(0, places)
	}
	for _, places := range k.held() {
		k.simplify(0, places)
	}
}

func (k *shrinker[I]) clearStretches() {
	for _, places := range k.held() {
		k.try(func(s *script[I]) { fill(s.inputs, places, *new(I)) })
	}
}

// held returns the places of each stretch in which a seat holds an input other than zero.
func (k *shrinker[I]) held() (all [][]int) {
	w := k.best.width()
	for p := range w {
		for _, s := range k.stretches(p, p+1) {
			var places []int
			for tick := s.from; tick < s.to && !k.isZero(&k.best.inputs[tick*w+p]); tick++ {
				places = append(places, tick*w+p)
			}
			if places != nil {
				all = append(all, places)
			}
		}
	}
	return all
}

// shortenStretches drops as much of each stretch as it can, the last one first.
func (k *shrinker[I]) shortenStretches() {
	for _, at := range slices.Backward(k.stretches(0, k.best.width())) {
		for ticks := at.ticks(); ticks > 0; ticks = min(ticks/2, at.ticks()) {
			if at.to <= k.best.ticks() && k.try(func(s *script[I]) { s.drop(at.from, at.from+ticks) }) {
				at.to -= ticks
			}
		}
	}
}

// stretch is a run of ticks, from one up to another.
type stretch struct{ from, to int }

func (s stretch) ticks() int { return s.to - s.from }

// stretches returns the runs of ticks in which none of the seats from first up to last changes its input.
func (k *shrinker[I]) stretches(first, last int) (all []stretch) {
	inputs, w := k.best.inputs, k.best.width()
	for tick := range k.best.ticks() {
		same := tick > 0
		for at := tick*w + first; same && at < tick*w+last; at++ {
			same = k.input.Equal(&inputs[at], &inputs[at-w])
		}
		if !same {
			all = append(all, stretch{from: tick})
		}
		all[len(all)-1].to = tick + 1
	}
	return all
}

// cancelStretches drops the same number of ticks from two stretches at once,
// for a step to the left that a later step to the right undoes.
func (k *shrinker[I]) cancelStretches() {
	const reach = 16 // stretches apart
	all := k.stretches(0, k.best.width())
	for i := 0; i < len(all) && !k.outOfTime(); i++ {
		for j := i + 1; j < min(len(all), i+reach); j++ {
			ticks := min(all[i].ticks(), all[j].ticks())
			if k.try(func(s *script[I]) {
				s.drop(all[j].from, all[j].from+ticks)
				s.drop(all[i].from, all[i].from+ticks)
			}) {
				all, j = k.stretches(0, k.best.width()), i
			}
		}
	}
}

// joinStretches makes a seat change its input less often. It gives a stretch the
// input of a neighbour, or moves it up to the last one that has the same input.
func (k *shrinker[I]) joinStretches() {
	for p := range k.best.width() {
		all := k.stretches(p, p+1)
		for i := 1; i < len(all) && !k.outOfTime(); i++ {
			if k.joinStretch(p, all[:i+1]) {
				all, i = k.stretches(p, p+1), max(0, i-2)
			}
		}
	}
}

// joinStretch tries to get rid of the last of a seat's stretches, or of the one before.
func (k *shrinker[I]) joinStretch(p int, all []stretch) bool {
	const reach = 4 // stretches apart
	w, last, before := k.best.width(), all[len(all)-1], all[len(all)-2]
	input := func(s stretch) *I { return &k.best.inputs[s.from*w+p] }
	// Nothing spreads over zero, or this pass and simplifyStretches would undo each other.
	spread := func(from, over stretch) bool {
		return !k.isZero(input(over)) && k.try(func(s *script[I]) {
			for tick := over.from; tick < over.to; tick++ {
				s.inputs[tick*w+p] = *input(from)
			}
		})
	}
	if spread(before, last) || spread(last, before) {
		return true
	}
	for _, like := range slices.Backward(all[max(0, len(all)-1-reach) : len(all)-2]) {
		if k.input.Equal(input(like), input(last)) {
			return k.try(func(s *script[I]) {
				for tick := like.to; tick < last.to; tick++ {
					s.inputs[tick*w+p] = k.best.inputs[max(tick-last.ticks(), like.to-1)*w+p]
				}
			})
		}
	}
	return false
}
