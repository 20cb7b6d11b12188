package desync

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/instep-netcode/instep/desync/internal/shape"
	"github.com/instep-netcode/instep/state"
)

// cause names the likely kind of bug behind a failure, from experiments on the
// match, and says what to do. It is empty where the failure speaks for itself.
func (t *tester[I]) cause(s *script[I], f *failure) string {
	if text, applies := t.adoptedCause(f); applies {
		return text
	}
	switch f.fault {
	case unrepeatable:
		return t.whyUnrepeatable(s, f)
	case keptInput:
		return "the state keeps a slice or map of the frame, whose memory is used again for the next tick. Copy it, with slices.Clone or append."
	case guessCrashed, rolledBack, reloaded:
		return t.whyNotRestored(s)
	case networked:
		if f.err == nil && f.crash == nil {
			return t.whyNotRestored(s)
		}
	}
	return ""
}

func (t *tester[I]) whyUnrepeatable(s *script[I], f *failure) string {
	a, b := t.finalWorld(s), t.finalWorld(s)
	if shared := sharedBetween(a, b); shared != "" {
		return fmt.Sprintf("every world has the same memory in %s, which comes from a package variable or from level data. Clone it before the state takes it.", shared)
	}
	const vet = ` Try "instep vet" for the line.`
	samples := t.sample(s, f)
	steady, even := trend(samples)
	distinct := len(slices.Compact(slices.Sorted(slices.Values(samples))))
	settles := distinct <= max(1, len(samples)/2) && distinct == len(slices.Compact(slices.Clone(samples)))
	switch {
	case even:
		return "a package variable that counts, for the value moves by the same amount with each run. Make it a field of the state." + vet
	case (steady || settles) && t.timeMatters(s, f, samples):
		return "the clock, for the result moves on as time passes. Use Frame.Tick and Frame.DT." + vet
	case distinct <= 1 && f.late:
		return "the clock, or a package variable that changed once, for the first match gave another result when it was played last." + vet
	case distinct <= 1:
		return "a package variable that changed once, as when Step writes to a table of levels, for further runs all gave one result. Give the state a copy." + vet
	case steady || settles:
		return "a package variable that Step writes to, such as a table of levels, for the result moves on with each run and not with time. Give the state a copy." + vet
	case distinct > len(samples)/2:
		return "random numbers that are not from Frame.Rand, or the clock, for nearly every run gives a new result." + vet
	}
	order := "the order of a map"
	if maps := paths(t.worldShape, a, shape.Map); len(maps) > 0 {
		order += " (the state has " + strings.Join(maps, ", ") + ")"
	}
	return order + ", goroutines, or random numbers that are not from Frame.Rand, for a few results come up by chance." + vet
}

// finalWorld returns a world that has played s, as far as it could.
func (t *tester[I]) finalWorld(s *script[I]) (world reflect.Value) {
	m := t.boot(s)
	world = m.reflected()
	defer func() { _ = recover() }() // a panic is one more sign of the same bug
	for tick := range s.ticks() {
		if m.play(s, tick).Ended {
			break
		}
	}
	return world
}

// sharedBetween returns a field whose memory two worlds share, if there is one.
func sharedBetween(a, b reflect.Value) string {
	worlds := reflect.New(reflect.ArrayOf(2, a.Type()))
	worlds.Elem().Index(0).Set(a)
	worlds.Elem().Index(1).Set(b)
	both, err := state.Of(worlds.Interface())
	if err != nil {
		return ""
	}
	for _, pair := range both.Aliases() {
		if pair[0][:len("[0]")] != pair[1][:len("[0]")] {
			return strings.TrimPrefix(pair[0][len("[0]"):], ".")
		}
	}
	return ""
}

// sample plays s many times, and returns what sampleOnce does for each.
func (t *tester[I]) sample(s *script[I], f *failure) (samples []string) {
	for len(samples) < 256 && !t.outOfTime() {
		samples = append(samples, t.sampleOnce(s, f))
	}
	return samples
}

// sampleOnce plays s and returns the value of the first field that differed, or
// failing that a summary of the tick.
func (t *tester[I]) sampleOnce(s *script[I], f *failure) string {
	t.straight(s, nil, nil)
	if t.trace.ticks() <= f.tick {
		return "stopped"
	}
	fields := t.fields(f)
	if leaves, err := t.saved.Schema().Leaves(t.trace.state(f.tick)); err == nil && len(fields) > 0 {
		for path, text := range leaves {
			if path == fields[0].Path {
				return text
			}
		}
	}
	return fmt.Sprintf("#%x %v", t.trace.hash(f.tick), t.trace.outcome(f.tick))
}

// whyNotRestored looks for what Step depends on that a copy of the state lacks.
func (t *tester[I]) whyNotRestored(s *script[I]) string {
	if t.straight(s, nil, nil) != nil {
		return ""
	}
	if t.bystanderMatters(s) {
		return `a package variable, or other memory that all worlds share, for stepping one world changes another. Make it a field of the state. Try "instep vet" for the line.`
	}
	found := t.survey(s)
	if found.aliases != nil {
		return fmt.Sprintf("%s and %s share memory, but no longer do in a copy of the state. Clone the one that is made from the other.", found.aliases[0][0], found.aliases[0][1])
	}
	for _, path := range found.slices {
		if !t.outOfTime() && t.capacityMatters(s, path) {
			return fmt.Sprintf("Step depends on the capacity of %s or on what lies beyond its length, and neither is saved. Look for a slice expression that makes it longer, or a pointer into it that is used after an append.", path)
		}
	}
	switch {
	case found.unsaved != nil:
		return fmt.Sprintf(`Step changes %s, which is tagged instep:"-" and so is not saved, and a later Step reads it. Remove the tag, or build it anew in each Step.`, strings.Join(found.unsaved, " and "))
	case found.opaque != nil:
		return fmt.Sprintf("the marshalling methods of %s leave out something that Step reads.", strings.Join(found.opaque, " or "))
	}
	return "Step depends on something that is not in the state: a package variable, a field tagged instep:\"-\", or which slices share memory."
}

// bystanderMatters reports whether a straight run changes when the detours are
// taken in another world.
func (t *tester[I]) bystanderMatters(s *script[I]) bool {
	var other *machine[I]
	return nil != t.follow(s, rolledBack, func(m *machine[I], tick int, _ *failure) *failure {
		defer func() { _ = recover() }() // only what happens to m counts
		if other == nil || s.detours[tick].Reload {
			other = t.boot(s)
		}
		other.value.CopyFrom(m.value)
		other.play(s, tick)
		other.value.CopyFrom(m.value)
		other.guess(s, tick)
		return nil
	})
}

// findings are the parts of a world that a copy may not do justice to.
type findings struct {
	aliases                 [][2]string
	slices, unsaved, opaque []string // of unsaved fields, only those that Step changes
}

// survey looks at the world after each tick of s, and after each guess.
func (t *tester[I]) survey(s *script[I]) (found findings) {
	fresh := map[string][]any{}
	for path, part := range t.worldShape.Parts(t.boot(s).reflected(), shape.Unsaved) {
		fresh[path] = append(fresh[path], part.Interface())
	}
	look := func(m *machine[I]) {
		v := m.reflected()
		found.aliases = append(found.aliases, m.value.Aliases()...)
		found.slices = union(found.slices, paths(t.worldShape, v, shape.Slice)...)
		found.opaque = union(found.opaque, paths(t.worldShape, v, shape.Opaque)...)
		for path, part := range t.worldShape.Parts(v, shape.Unsaved) {
			same := func(old any) bool { return part.Kind() == reflect.Func || reflect.DeepEqual(old, part.Interface()) }
			if (fresh[path] != nil || !part.IsZero()) && !slices.ContainsFunc(fresh[path], same) {
				found.unsaved = union(found.unsaved, path)
			}
		}
	}
	defer func() { _ = recover() }() // what was found before a panic still counts
	m := t.boot(s)
	look(m)
	for tick := 0; tick < s.ticks() && !t.outOfTime(); tick++ {
		if s.detours[tick].Ahead > 0 {
			other := t.boot(s)
			other.value.CopyFrom(m.value)
			other.guess(s, tick)
			look(other)
		}
		m.play(s, tick)
		look(m)
	}
	return found
}

// capacityMatters reports whether a straight run changes when, before each tick,
// the slices at path get no spare room, or plenty that is full of rubbish.
func (t *tester[I]) capacityMatters(s *script[I], path string) bool {
	return slices.ContainsFunc([]int{0, 64}, func(room int) bool {
		return nil != t.follow(s, rolledBack, func(m *machine[I], _ int, _ *failure) *failure {
			for at, part := range t.worldShape.Parts(m.reflected(), shape.Slice) {
				if at == path && !part.IsNil() {
					roomy := reflect.New(part.Type()).Elem()
					roomy.Set(reflect.MakeSlice(part.Type(), part.Len()+room, part.Len()+room))
					shape.Of(part.Type()).Scramble(roomy)
					part.Set(roomy.Slice(0, reflect.Copy(roomy, part)))
				}
			}
			return nil
		})
	})
}

// paths returns the paths of v's parts that have the role, each once.
func paths(s *shape.Shape, v reflect.Value, role shape.Role) (all []string) {
	for path := range s.Parts(v, role) {
		all = union(all, path)
	}
	return all
}

func union(set []string, more ...string) []string {
	for _, text := range more {
		if !slices.Contains(set, text) {
			set = append(set, text)
		}
	}
	return set
}
