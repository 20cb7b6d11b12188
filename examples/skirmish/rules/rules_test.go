package rules_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/examples/skirmish/rules"
	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/state"
)

// match is a game with no network.
type match struct {
	*rules.World
	sim   *instep.Sim[rules.Input]
	ended bool
}

func newMatch(tb testing.TB, settings rules.Settings) *match {
	w, err := rules.New(settings)
	require.NoError(tb, err)
	return &match{World: w, sim: instep.NewSim(w, instep.Match{TickRate: rules.TickRate})}
}

// step runs a tick in which each seat, from the first, gives one order.
func (m *match) step(orders ...rules.Order) {
	inputs := make([]rules.Input, len(m.Sides))
	for p, order := range orders {
		inputs[p].Orders = []rules.Order{order}
	}
	m.ended = m.sim.Step(inputs, nil).Ended
}

func (m *match) wait(seconds int) {
	for range seconds * rules.TickRate {
		m.step()
	}
}

func (m *match) army(p instep.Player) []state.Handle {
	return m.Within(p, fixed.Box{Max: fixed.V2(m.Size(), m.Size())})
}

// charge sends every army to attack the centre.
func (m *match) charge() {
	var orders []rules.Order
	for p := range instep.Player(len(m.Sides)) {
		orders = append(orders, rules.Order{Verb: rules.Attack, Units: m.army(p), To: m.Beacons[0].Pos})
	}
	m.step(orders...)
}

func TestAUnitFindsItsWayBetweenAnyTwoPoints(t *testing.T) {
	for seed := range uint64(400) {
		rand := fixed.NewRand(seed)
		m := newMatch(t, rules.Settings{Army: 1})
		somewhere := func() fixed.Vec2 {
			for {
				if p := fixed.V2(rand.Range(0, m.Size()), rand.Range(0, m.Size())); m.Walkable(p) {
					return p
				}
			}
		}
		m.Units.Remove(m.army(1)[0])
		from, to, u := somewhere(), somewhere(), m.Units.Get(m.army(0)[0])
		u.Pos = from
		m.step(rules.Order{Verb: rules.Move, Units: m.army(0), To: to})
		longest := (from.Dist(to)*3/2 + 8*m.Tile).Div(m.KindOf(u).Speed)
		for u.Task == rules.Move && m.Elapsed < min(longest, 60*fixed.One) && m.Walkable(u.Pos) {
			m.Sides[1].Units = m.Settings.Army // no reinforcements for the absent enemy
			m.step()
		}
		require.Less(t, u.Pos.Dist(to), 3*fixed.One/2, "seed %d: from %v to %v, stopped at %v", seed, from, to, u.Pos)
	}
}

func TestAnArmyArrivesSpreadsOutAndComesToRest(t *testing.T) {
	m := newMatch(t, rules.Settings{})
	army, to := m.army(0), m.Beacons[1].Pos
	m.step(rules.Order{Verb: rules.Move, Units: army, To: to})
	m.wait(30)
	for i, h := range army {
		u := m.Units.Get(h)
		require.Equal(t, rules.Hold, u.Task)
		require.Less(t, u.Pos.Dist(to), 12*fixed.One)
		for _, other := range army[:i] {
			require.Greater(t, u.Pos.Dist(m.Units.Get(other).Pos), fixed.One*3/4)
		}
	}
	assert.EqualValues(t, 0, m.Beacons[1].Owner)
	assert.Positive(t, m.Sides[0].Score)
}

func TestOrdersThatAreNotAPlayersToGiveChangeNothing(t *testing.T) {
	codec, err := state.For[rules.World]()
	require.NoError(t, err)
	m, untouched := newMatch(t, rules.Settings{Army: 10}), newMatch(t, rules.Settings{Army: 10})
	for _, order := range []rules.Order{
		{Verb: rules.Move, Units: m.army(1)},
		{Verb: rules.Move, Units: []state.Handle{{}}},
		{Verb: 99, Units: m.army(0)},
		{Verb: rules.Move, Units: slices.Repeat(m.army(0), rules.MaxArmy)},
	} {
		m.step(order)
		untouched.step()
		assert.Empty(t, codec.Diff(m.World, untouched.World))
	}
}

func TestAGoalOffTheMapOrInWaterIsMovedAshore(t *testing.T) {
	m := newMatch(t, rules.Settings{Army: 30})
	for _, to := range []fixed.Vec2{{X: fixed.Max, Y: fixed.Min - fixed.Epsilon}, fixed.V2(m.Tile*25/2, m.Tile*17/2)} {
		require.False(t, m.Walkable(to))
		m.step(rules.Order{Verb: rules.Move, Units: m.army(0), To: to})
		for _, h := range m.army(0) {
			assert.True(t, m.Walkable(m.Units.Get(h).Goal))
		}
	}
}

func TestAHuntCrossesTheMapAndWinsTheMatch(t *testing.T) {
	m := newMatch(t, rules.Settings{Army: 1})
	prey := m.army(1)[0]
	m.Units.Get(prey).Health /= 2
	assert.Equal(t, prey, m.At(m.Sides[1].Home, fixed.One))
	m.step(rules.Order{Verb: rules.Attack, Units: m.army(0), Target: prey})
	m.wait(30)
	assert.True(t, m.ended)
	assert.EqualValues(t, 0, m.Winner)
}

func TestALeaverLosesItsArmyAndTheRestPlayOn(t *testing.T) {
	m := newMatch(t, rules.Settings{Players: 3, Army: 10})
	m.Beacons[0].Owner = 1
	inputs := make([]rules.Input, 3)
	assert.False(t, m.sim.Step(inputs, []instep.Seat{instep.Playing, instep.Leaving, instep.Playing}).Ended)
	m.wait(rules.WaveSeconds + 1)
	assert.Empty(t, m.army(1))
	assert.Equal(t, rules.Nobody, m.Beacons[0].Owner)
	assert.True(t, m.sim.Step(inputs, []instep.Seat{instep.Leaving, instep.Empty, instep.Playing}).Ended)
	assert.EqualValues(t, 2, m.Winner)
}

func TestAnArmyWaitsForItsPlayerThroughTheGrace(t *testing.T) {
	m := newMatch(t, rules.Settings{Army: 10, Grace: 2})
	step := func(seat instep.Seat) bool {
		return m.sim.Step(make([]rules.Input, 2), []instep.Seat{instep.Playing, seat}).Ended
	}
	away := func(seconds int) (ended bool) {
		step(instep.Leaving)
		for range seconds * rules.TickRate {
			ended = step(instep.Empty)
		}
		return ended
	}
	for range 3 {
		assert.False(t, away(1))
		step(instep.Joining)
	}
	assert.Len(t, m.army(1), 10)
	assert.True(t, away(3))
}

func TestTimeUpWithEqualScoresIsADraw(t *testing.T) {
	m := newMatch(t, rules.Settings{Army: 1, Seconds: 2})
	m.wait(3)
	assert.True(t, m.ended)
	assert.Equal(t, rules.Nobody, m.Winner)
}

func TestALateJoinerWithEmptyCachesStaysInStep(t *testing.T) {
	codec, err := state.For[rules.World]()
	require.NoError(t, err)
	m, late := newMatch(t, rules.Settings{Players: 4, Army: 60}), newMatch(t, rules.Settings{})
	m.charge()
	m.wait(4)
	require.NoError(t, codec.Decode(late.World, codec.Append(nil, m.World)))
	late.sim.SetTick(m.sim.Tick())
	m.wait(15)
	late.wait(15)
	assert.Less(t, m.Units.Len(), 200, "there was a battle")
	assert.Empty(t, codec.Diff(m.World, late.World))
}

func TestTheOutboxSpreadsOrdersOverInputsThatFit(t *testing.T) {
	codec, err := state.For[rules.Input]()
	require.NoError(t, err)
	var outbox rules.Outbox
	for i := range 200 {
		outbox.Add(rules.Order{Units: make([]state.Handle, i*i%rules.MaxArmy), To: fixed.V2(fixed.Int(i), 0)})
	}
	next := 0
	for in := outbox.Take(); in.Orders != nil; in = outbox.Take() {
		require.LessOrEqual(t, len(codec.Append(nil, &in)), instep.MaxInput)
		for _, order := range in.Orders {
			require.Equal(t, next, order.To.X.Int())
			next++
		}
	}
	assert.Equal(t, 200, next)
}

func TestBadSettingsAreRefused(t *testing.T) {
	for want, settings := range map[string]rules.Settings{
		"use 2 to 4":    {Players: 5},
		"use 1 to 5000": {Army: 5001},
		"positive":      {Goal: -1},
		"has no name":   {Kinds: []rules.Kind{{}}},
	} {
		_, err := rules.New(settings)
		assert.ErrorContains(t, err, want)
	}
}
