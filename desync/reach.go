package desync

import (
	"fmt"
	"reflect"
	"strings"
)

// reach is how far the matches of a test got.
type reach struct {
	matches, ticks, longest int // of those that were checked
	kept                    int // states that the explorer went on from, or could have
}

func (r *reach) add(ticks int) {
	r.matches++
	r.ticks += ticks
	r.longest = max(r.longest, ticks)
}

// watchEvery is the ticks between two looks at a blind match. It is prime, so
// that it does not keep step with a game's own periods.
const watchEvery = 13

// watch shows the census a tick of a blind match, now and then.
func (m *machine[I]) watch(tick int, last bool) {
	switch {
	case !m.watching:
	case tick == start:
		m.census.Jump(m.reflected())
	case last || tick%watchEvery == 0:
		m.census.FollowBlind(m.reflected())
	}
}

func (m *machine[I]) reflected() reflect.Value { return reflect.ValueOf(m.world).Elem() }

// reachText says how much a test that passed has reached, and so what it says nothing of.
func (t *tester[I]) reachText() string {
	var b strings.Builder
	fmt.Fprintf(&b, "desync: no failure in %d matches of %d ticks in all, the longest of %d", t.reach.matches, t.reach.ticks, t.reach.longest)
	if t.reach.kept > 0 {
		fmt.Fprintf(&b, "; exploring kept %d states", t.reach.kept)
	}
	unchanged, all := t.census.Unchanged()
	fmt.Fprintf(&b, "\n%d of %d fields changed", all-len(unchanged), all)
	if len(unchanged) == 0 {
		return b.String()
	}
	fmt.Fprintf(&b, "; never seen to change: %s\n", strings.Join(abridge(unchanged, shownLines), ", "))
	if t.Bot != nil {
		b.WriteString("if play can change those, teach the Bot how, or add a config without one and give it -desync.duration=1m")
	} else {
		b.WriteString("if play can change those, explore for longer, as with -desync.duration=1m, or write a Config.Bot")
	}
	return b.String()
}
