package rules_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/desync"
	"github.com/instep-netcode/instep/examples/skirmish/rules"
	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/internal/testkit/testenv"
)

func TestNoDesync(t *testing.T) {
	testenv.Slow(t)
	settings := rules.Settings{Players: 3, Army: 12, Goal: 25, Kinds: rules.StandardKinds()}
	newWorld := func() *rules.World {
		w, err := rules.New(settings)
		require.NoError(t, err)
		return w
	}
	type config = desync.Config[rules.World, rules.Input]
	desync.Test(t, newWorld,
		config{Players: 3, TickRate: rules.TickRate, Runs: 6, Ticks: 900, Bot: meddle, Invariant: sound},
		config{Players: 3, TickRate: rules.TickRate, Runs: 4, Ticks: 100, Invariant: sound}, // any bits as orders
	)
}

// meddle now and then orders any units, its own or not, to a beacon or after a unit.
func meddle(w *rules.World, _ instep.Player, r *fixed.Rand) rules.Input {
	if r.IntN(30) > 0 {
		return rules.Input{}
	}
	order := rules.Order{Verb: min(rules.Verb(r.IntN(8)), rules.Attack), To: w.Beacons[r.IntN(2)].Pos}
	for h := range w.Units.All() {
		if r.Bool() {
			order.Units = append(order.Units, h)
		} else if r.IntN(40) == 0 {
			order.Target = h
		}
	}
	return rules.Input{Orders: []rules.Order{order}}
}

// sound checks what must hold after every tick.
func sound(w *rules.World) error {
	var alive [rules.MaxPlayers]int
	for h, u := range w.Units.All() {
		alive[u.Owner]++
		switch target := w.Units.Get(u.Target); {
		case !w.Walkable(u.Pos):
			return fmt.Errorf("unit %v is in the water, at %v", h, u.Pos)
		case u.Health <= 0 || u.Health > w.KindOf(u).Health:
			return fmt.Errorf("unit %v has health %v", h, u.Health)
		case target != nil && target.Owner == u.Owner:
			return fmt.Errorf("unit %v attacks a friend", h)
		}
	}
	for p, side := range w.Sides {
		if side.Units != alive[p] || side.Units > w.Settings.Army || side.Units == 0 && w.Held(instep.Player(p)) > 0 {
			return fmt.Errorf("side %d has %d units alive, but is %+v", p, alive[p], side)
		}
	}
	return nil
}
