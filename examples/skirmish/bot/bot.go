// Package bot plays skirmish. A bot is only a source of orders, like a mouse: it
// lives outside the game's state, and no other peer needs to run it.
package bot

import (
	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/examples/skirmish/rules"
	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/state"
)

// Bot plays one seat. It leads a main force and a band of raiders, each to the
// beacon that it can best take.
type Bot struct {
	rand       fixed.Rand
	next       fixed.Num // when to think again, on the world's clock
	objectives [2]fixed.Vec2
}

// squad is units that move together.
type squad struct {
	units  []state.Handle
	centre fixed.Vec2
}

// New returns a bot. The same seed against the same play gives the same orders.
func New(seed uint64) *Bot { return &Bot{rand: fixed.NewRand(seed)} }

// Input returns the orders of seat p. Call it once per tick.
func (b *Bot) Input(w *rules.World, p instep.Player) rules.Input {
	if w.Elapsed < b.next || w.Over {
		return rules.Input{}
	}
	b.next = w.Elapsed + b.rand.Range(fixed.One, 3*fixed.One)

	var in rules.Input
	for i, s := range muster(w, p) {
		if len(s.units) == 0 {
			continue
		}
		units := s.units
		if objective := b.choose(w, p, i, s); objective == b.objectives[i] {
			units = stragglers(w, units, objective) // spare the network an order that changes nothing
		} else {
			b.objectives[i] = objective
		}
		if len(units) > 0 {
			in.Orders = append(in.Orders, rules.Order{Verb: rules.Attack, Units: units, To: b.objectives[i]})
		}
	}
	return in
}

// muster splits an army into the main force and the raiders, who are the fast units.
func muster(w *rules.World, p instep.Player) [2]squad {
	const fast = 6 * fixed.One
	var squads [2]squad
	for h, u := range w.Units.All() {
		if u.Owner != p {
			continue
		}
		s := &squads[0]
		if w.KindOf(u).Speed >= fast {
			s = &squads[1]
		}
		s.units, s.centre = append(s.units, h), s.centre.Add(u.Pos)
	}
	for i := range squads {
		squads[i].centre = squads[i].centre.Div(fixed.Int(len(squads[i].units)))
	}
	return squads
}

// choose returns where squad i should go: a beacon that is near, not yet safely
// held and not too well guarded.
func (b *Bot) choose(w *rules.World, p instep.Player, i int, s squad) fixed.Vec2 {
	best, least := b.objectives[i], fixed.Max
	for _, beacon := range w.Beacons {
		enemies := enemiesNear(w, p, beacon.Pos)
		// Costs are in map widths of walking.
		cost := beacon.Pos.Dist(s.centre).Div(w.Size()) + fixed.Ratio(enemies, 2*len(s.units)) + b.rand.Num()/6
		if beacon.Owner == p && enemies == 0 {
			cost += fixed.One
		}
		switch beacon.Pos {
		case b.objectives[i]:
			cost -= fixed.One / 4 // dithering wins nothing
		case b.objectives[1-i]:
			cost += fixed.One / 4
		}
		if cost < least {
			best, least = beacon.Pos, cost
		}
	}
	return best
}

func enemiesNear(w *rules.World, p instep.Player, point fixed.Vec2) int {
	area := fixed.Circle{Center: point, Radius: 2 * w.BeaconRadius()}
	n := 0
	for u := range w.Units.Values() {
		if u.Owner != p && area.Contains(u.Pos) {
			n++
		}
	}
	return n
}

// stragglers returns the units that stand idle away from their objective.
func stragglers(w *rules.World, units []state.Handle, objective fixed.Vec2) []state.Handle {
	area := fixed.Circle{Center: objective, Radius: 2 * w.BeaconRadius()}
	var idle []state.Handle
	for _, h := range units {
		if u := w.Units.Get(h); u.Task == rules.Hold && !area.Contains(u.Pos) {
			idle = append(idle, h)
		}
	}
	return idle
}
