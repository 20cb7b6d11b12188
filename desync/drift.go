package desync

import (
	"math/big"
	"slices"
	"time"
)

// steps returns the differences from each text to the next, or nil unless all are numbers.
func steps(texts []string) (all []*big.Rat) {
	var last *big.Rat
	for _, text := range texts {
		x, ok := new(big.Rat).SetString(text)
		if !ok {
			return nil
		}
		if last != nil {
			all = append(all, new(big.Rat).Sub(x, last))
		}
		last = x
	}
	return all
}

// trend reports whether the texts are numbers that never turn back, and whether
// they are also evenly spaced.
func trend(texts []string) (steady, even bool) {
	all := steps(texts)
	has := func(sign int) bool {
		return slices.ContainsFunc(all, func(x *big.Rat) bool { return x.Sign() == sign })
	}
	steady = len(all) >= 8 && has(1) != has(-1)
	return steady, steady && !slices.ContainsFunc(all, func(x *big.Rat) bool { return x.Cmp(all[0]) != 0 })
}

// wait is long enough for a clock that counts whole seconds to move.
const wait = 1100 * time.Millisecond

// timeMatters tells a clock from a package variable, both of which make the
// samples drift. It waits, and sees whether the next run has moved on further
// than one run would take it.
func (t *tester[I]) timeMatters(s *script[I], f *failure, samples []string) bool {
	before := t.sampleOnce(s, f)
	time.Sleep(wait)
	after := t.sampleOnce(s, f)
	jump, usual := steps([]string{before, after}), steps(slices.Concat(samples[len(samples)*3/4:], []string{before}))
	if jump == nil || usual == nil {
		return before != after
	}
	for _, step := range usual {
		step.Abs(step)
	}
	slices.SortFunc(usual, (*big.Rat).Cmp)
	median := usual[len(usual)/2]
	return jump[0].Abs(jump[0]).Cmp(median.Mul(median, big.NewRat(4, 1))) > 0
}
