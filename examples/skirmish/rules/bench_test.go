package rules_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/examples/skirmish/rules"
	"github.com/instep-netcode/instep/fixed"
)

// deploy draws the armies up round the centre in alternating stripes, so that every
// unit has an enemy in sight.
func (m *match) deploy() {
	const stripe, spacing = 6, fixed.One * 6 / 5
	width := fixed.Sqrt(fixed.Int(m.Units.Len())).Int()
	corner := m.Beacons[0].Pos.Sub(fixed.V2(spacing, spacing).Mul(fixed.Ratio(width, 2)))
	for p := range len(m.Sides) {
		army := m.army(instep.Player(p))
		for i := 0; len(army) > 0; i++ {
			column, row := i%width, i/width
			pos := corner.Add(fixed.V2(spacing*fixed.Num(column), spacing*fixed.Num(row)))
			if column/stripe%len(m.Sides) == p && m.Walkable(pos) {
				m.Units.Get(army[0]).Pos, army = pos, army[1:]
			}
		}
	}
}

// BenchmarkBattle times the ticks of a battle in which every unit fights. The wounded
// are healed between ticks, so that the number of units holds.
func BenchmarkBattle(b *testing.B) {
	for _, units := range []int{2000, 10000} {
		b.Run(fmt.Sprint(units), func(b *testing.B) {
			m := newMatch(b, rules.Settings{Players: 4, Army: units / 4, Goal: 1 << 30, Seconds: 1 << 30})
			m.deploy()
			m.charge()
			heal := func() (fighting int) {
				for u := range m.Units.Values() {
					u.Health = 10000 * fixed.One
					if m.Units.Get(u.Target) != nil {
						fighting++
					}
				}
				return fighting
			}
			for range 3 * rules.TickRate {
				heal()
				m.step()
			}

			var ticks []time.Duration
			for b.Loop() {
				start := time.Now()
				m.step()
				ticks = append(ticks, time.Since(start))
				heal()
			}
			slices.Sort(ticks)
			b.ReportMetric(ticks[len(ticks)/2].Seconds()*1000, "median-ms")
			b.ReportMetric(ticks[len(ticks)*99/100].Seconds()*1000, "p99-ms")
			b.ReportMetric(float64(heal()), "fighting")
			b.ReportMetric(float64(m.Units.Len()), "units")
		})
	}
}

// BenchmarkCharge times the dearest tick: four whole armies are ordered across the
// map at once, with no flow field cached.
func BenchmarkCharge(b *testing.B) {
	for _, units := range []int{2000, 10000} {
		b.Run(fmt.Sprint(units), func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				m := newMatch(b, rules.Settings{Players: 4, Army: units / 4})
				m.step()
				b.StartTimer()
				m.charge()
			}
		})
	}
}
