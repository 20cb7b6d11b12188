package desync

import (
	"errors"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/fixed"
)

// straight plays s once, with no detours, into the trace that the other runs are
// compared with. The bot fills in its seats on the way. If the game ends the
// match, s ends there too.
func (t *tester[I]) straight(s *script[I], bots []instep.Player, r *fixed.Rand) (f *failure) {
	progress := failure{fault: misuse, tick: start}
	defer catch(&f, &progress)
	m := t.boot(s)
	t.trace.reset(s.ticks())
	t.trace.add(m.value, instep.Outcome{})
	m.watch(start, false)
	for tick := range s.ticks() {
		progress.fault, progress.tick = misuse, tick
		for _, p := range bots {
			if at := tick*s.width() + int(p); s.seats[at].Held() {
				s.inputs[at] = t.own(t.Bot(m.world, p, r))
			}
		}
		if (len(bots) > 0 || t.Invariant != nil) && m.value.Hash() != t.trace.hash(tick-1) {
			f = t.trace.compare(tick-1, m.value, t.trace.outcome(tick-1), misuse)
			f.err = errors.New("the world changed between two ticks; Config.Bot and Config.Invariant may only read it, and Step must leave no goroutine running")
			return f
		}
		progress.fault = crashed
		outcome := m.play(s, tick)
		t.trace.add(m.value, outcome)
		m.watch(tick, outcome.Ended || tick == s.ticks()-1)
		if t.Invariant != nil {
			progress.fault = violated
			if err := t.Invariant(m.world); err != nil {
				return &failure{fault: violated, tick: tick, err: err}
			}
		}
		if outcome.Ended {
			s.cut(tick + 1)
			break
		}
	}
	return nil
}

// interference is something done to a machine before each tick. It may find a
// failure itself, and may change the fault that a panic would count as.
type interference[I any] func(m *machine[I], tick int, progress *failure) *failure

// follow plays s in a new world and compares each tick with the trace.
func (t *tester[I]) follow(s *script[I], kind fault, interfere interference[I]) (f *failure) {
	progress := &failure{fault: kind, tick: start}
	defer catch(&f, progress)
	m := t.boot(s)
	if f := t.trace.compare(start, m.value, instep.Outcome{}, unrepeatable); f != nil {
		return f
	}
	for tick := range s.ticks() {
		progress.tick = tick
		if interfere != nil {
			if f := interfere(m, tick, progress); f != nil {
				return f
			}
		}
		if f := t.trace.compare(tick, m.value, m.play(s, tick), kind); f != nil {
			return f
		}
	}
	return nil
}

// again is the second straight run. It also overwrites each frame once Step has
// returned, which must not reach the state.
func (t *tester[I]) again(s *script[I]) *failure {
	var last *machine[I]
	scramble := func(m *machine[I], tick int, _ *failure) *failure {
		last = m
		m.scramble()
		return t.trace.compare(tick-1, m.value, t.trace.outcome(tick-1), keptInput)
	}
	if f := t.follow(s, unrepeatable, scramble); f != nil || last == nil {
		return f
	}
	return scramble(last, s.ticks(), nil)
}

// withRollbacks plays each tick on wrong guesses, restores, plays it right,
// restores, and plays it right once more.
func (t *tester[I]) withRollbacks(s *script[I]) *failure {
	return t.follow(s, rolledBack, func(m *machine[I], tick int, progress *failure) *failure {
		t.saved.CopyFrom(m.value)
		progress.fault = guessCrashed
		m.guess(s, tick)
		progress.fault = rolledBack
		m.value.CopyFrom(t.saved)
		if f := t.trace.compare(tick, m.value, m.play(s, tick), rolledBack); f != nil {
			return f
		}
		m.value.CopyFrom(t.saved)
		return nil
	})
}

// withReloads moves the state into a new world now and then, as a late joiner,
// a spectator or a seek in a replay does.
func (t *tester[I]) withReloads(s *script[I]) *failure {
	return t.follow(s, reloaded, func(m *machine[I], tick int, _ *failure) *failure {
		if !s.detours[tick].Reload {
			return nil
		}
		t.encoded = m.value.Append(t.encoded[:0])
		m.renew(s.match)
		if err := m.value.Decode(t.encoded); err != nil {
			return &failure{fault: reloaded, tick: tick, err: err}
		}
		return nil
	})
}

// compareRuns compares the trace of s with each other way to play it offline.
func (t *tester[I]) compareRuns(s *script[I]) *failure {
	if f := t.again(s); f != nil {
		return f
	}
	if f := t.withRollbacks(s); f != nil {
		return f
	}
	return t.withReloads(s)
}

// checkAll plays a new match straight and, with new detours, in each other way.
func (t *tester[I]) checkAll(s *script[I], bots []instep.Player, r *fixed.Rand) *failure {
	if f := t.straight(s, bots, r); f != nil {
		return f
	}
	t.addDetours(s, r)
	return t.compareRuns(s)
}

// recheckRounds is how many sets of new detours recheck tries.
const recheckRounds = 8

// recheck plays a match that is known to have failed: with its own detours, often
// enough for chance to show, and then with other detours.
func (t *tester[I]) recheck(s *script[I]) *failure {
	if f := t.straight(s, nil, nil); f != nil {
		return f
	}
	if f := t.compareRuns(s); f != nil {
		return f
	}
	// A short match is cheap, and has had few chances to differ.
	for range min(4*luckyTries, 4096/(1+s.ticks())) {
		if f := t.check(s, &failure{fault: unrepeatable}); f != nil {
			return f
		}
	}
	r := fixed.NewRand(s.match.Seed)
	for range recheckRounds {
		if f := t.checkAll(s, nil, &r); f != nil {
			return f
		}
	}
	return nil
}

// check plays s straight, and then in the one way that finds the wanted failure.
func (t *tester[I]) check(s *script[I], wanted *failure) *failure {
	if f := t.straight(s, nil, nil); f != nil {
		return f
	}
	switch wanted.fault {
	case unrepeatable, keptInput:
		return t.again(s)
	case guessCrashed, rolledBack:
		return t.withRollbacks(s)
	case reloaded:
		return t.withReloads(s)
	case networked:
		return t.overNetwork(s, wanted.model)
	}
	return nil
}
