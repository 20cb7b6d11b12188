package desync

import (
	"fmt"
	"slices"
	"strings"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/state"
)

// traceBudget is how many bytes of states a trace keeps, give or take one state.
const traceBudget = 32 << 20

// start stands for a tick where the state before tick 0 is meant.
const start = -1

// trace is what a straight run gave. It keeps the states themselves, because a
// game that is not repeatable would not give them again.
type trace struct {
	marks    []mark // for start, then for each tick
	effects  []instep.AnyEffect
	states   []byte
	keepFrom int // the first tick whose state is kept
}

type mark struct {
	hash            uint64
	effects, states int // the lengths of both after this tick
	ended           bool
}

func (t *trace) reset(ticks int) {
	t.marks, t.effects, t.states = slices.Grow(t.marks[:0], 1+ticks), t.effects[:0], t.states[:0]
}

// ticks returns how many ticks ran.
func (t *trace) ticks() int { return len(t.marks) - 1 }

func (t *trace) add(world state.Value, outcome instep.Outcome) {
	if t.ticks() >= t.keepFrom && len(t.states) < traceBudget {
		t.states = world.Append(t.states)
	}
	t.effects = append(t.effects, outcome.Effects...)
	t.marks = append(t.marks, mark{world.Hash(), len(t.effects), len(t.states), outcome.Ended})
}

func (t *trace) hash(tick int) uint64 { return t.marks[tick+1].hash }

// state returns the encoded state after tick, which is empty if it was not kept.
func (t *trace) state(tick int) []byte {
	if tick == start {
		return t.states[:t.marks[0].states]
	}
	return t.states[t.marks[tick].states:t.marks[tick+1].states]
}

func (t *trace) outcome(tick int) instep.Outcome {
	if tick == start {
		return instep.Outcome{}
	}
	after := &t.marks[tick+1]
	return instep.Outcome{Ended: after.ended, Effects: t.effects[t.marks[tick].effects:after.effects]}
}

// compare returns how another run's tick differs, or nil.
func (t *trace) compare(tick int, world state.Value, got instep.Outcome, kind fault) *failure {
	want, sameState := t.outcome(tick), world.Hash() == t.hash(tick)
	if sameState && want.Ended == got.Ended && slices.Equal(want.Effects, got.Effects) {
		return nil
	}
	f := &failure{fault: kind, tick: tick, others: diffOutcomes(want, got)}
	if !sameState {
		f.want, f.got = slices.Clone(t.state(tick)), world.Append(nil)
	}
	return f
}

func diffOutcomes(a, b instep.Outcome) (diffs []state.Difference) {
	if !slices.Equal(a.Effects, b.Effects) {
		diffs = append(diffs, state.Difference{Path: "(effects)", A: effectsText(a.Effects), B: effectsText(b.Effects)})
	}
	if a.Ended != b.Ended {
		diffs = append(diffs, state.Difference{Path: "(End called)", A: fmt.Sprint(a.Ended), B: fmt.Sprint(b.Ended)})
	}
	return diffs
}

func effectsText(effects []instep.AnyEffect) string {
	if len(effects) == 0 {
		return "none"
	}
	texts := make([]string, len(effects))
	for i, effect := range effects {
		texts[i] = effectText(effect)
	}
	return strings.Join(texts, ", ")
}
