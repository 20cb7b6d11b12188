package rules_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/examples/duel/rules"
	"github.com/instep-netcode/instep/fixed"
)

type input = rules.Input

// Seat 0 starts on the left, so seat 1 blocks by holding Right.
var (
	idle     = input{}
	guard    = input{Right: true}
	guardLow = input{Right: true, Down: true}
	jab      = input{Punch: true}
	kick     = input{Kick: true}
	sweep    = input{Kick: true, Down: true}
	cast     = input{Special: true}
	throw    = input{Punch: true, Right: true}
)

// bout is a match with no network.
type bout struct {
	*rules.World
	sim     *instep.Sim[input]
	effects []instep.AnyEffect
	ended   bool
}

// newBout returns a fight that has begun, with seat 1 against the right wall.
func newBout(settings rules.Settings, gap int) *bout {
	b := &bout{World: rules.New(settings)}
	b.sim = instep.NewSim(b.World, instep.Match{})
	b.hold(rules.IntroTicks, idle, idle)
	b.Fighters[1].Pos.X = rules.Wall - 10*fixed.One
	b.Fighters[0].Pos.X = b.Fighters[1].Pos.X - fixed.Int(gap)
	return b
}

func (b *bout) hold(ticks int, left, right input) {
	for range ticks {
		b.step([]input{left, right}, nil)
	}
}

func (b *bout) step(inputs []input, seats []instep.Seat) {
	outcome := b.sim.Step(inputs, seats)
	b.effects, b.ended = append(b.effects, outcome.Effects...), outcome.Ended
}

func emitted[E comparable](b *bout) (values []E) {
	for _, effect := range b.effects {
		if e, ok := effect.(instep.Effect[E]); ok {
			values = append(values, e.Value)
		}
	}
	return values
}

func TestEachAttackIsStoppedOnlyByTheRightGuard(t *testing.T) {
	for name, c := range map[string]struct {
		attack, defence input
		want            rules.Hit
		damage          int
	}{
		"jab":             {jab, idle, rules.Hit{Move: rules.Jab}, 5},
		"jab, blocked":    {jab, guard, rules.Hit{Move: rules.Jab, Blocked: true}, 0},
		"kick, ducked":    {kick, guardLow, rules.Hit{Move: rules.Kick, Blocked: true}, 0},
		"sweep, standing": {sweep, guard, rules.Hit{Move: rules.Sweep}, 10},
		"sweep, ducked":   {sweep, guardLow, rules.Hit{Move: rules.Sweep, Blocked: true}, 0},
		"throw":           {throw, guardLow, rules.Hit{Move: rules.Throw}, 13},
		"fireball chips":  {cast, guard, rules.Hit{Move: rules.Cast, Blocked: true}, 2},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBout(rules.Full(), 25)
			b.hold(60, c.attack, c.defence)
			c.want.Victim = 1
			assert.Equal(t, []rules.Hit{c.want}, emitted[rules.Hit](b), "a held button attacks once")
			assert.Equal(t, 100-c.damage, b.Fighters[1].Health)
		})
	}
}

func TestAJumpKickMustBeBlockedStanding(t *testing.T) {
	for defence, blocked := range map[input]bool{guard: true, guardLow: false} {
		b := newBout(rules.Full(), 30)
		b.hold(26, input{Up: true}, defence)
		b.hold(20, kick, defence)
		assert.Equal(t, []rules.Hit{{Victim: 1, Move: rules.JumpKick, Blocked: blocked}}, emitted[rules.Hit](b))
	}
}

func TestAnAttackLandsAfterItsStartup(t *testing.T) {
	b := newBout(rules.Full(), 40)
	b.hold(rules.Kick.Attack().Startup, kick, idle)
	assert.Empty(t, emitted[rules.Hit](b))
	b.hold(1, kick, idle)
	assert.Equal(t, rules.Reeling, b.Fighters[1].Action)
}

func TestCancelsMakeAComboThatCannotBeBlocked(t *testing.T) {
	b := newBout(rules.Full(), 25)
	b.hold(6, jab, idle)
	b.hold(14, kick, guard)
	b.hold(40, cast, guard)
	assert.Equal(t, []rules.Hit{{Victim: 1, Move: rules.Jab}, {Victim: 1, Move: rules.Kick}, {Victim: 1, Move: rules.Cast}},
		emitted[rules.Hit](b))
	assert.Equal(t, 100-5-9-7, b.Fighters[1].Health)
}

func TestFireballsPutEachOtherOut(t *testing.T) {
	b := newBout(rules.Full(), 150)
	b.hold(90, cast, cast)
	assert.Len(t, emitted[rules.Clash](b), 1)
	assert.Empty(t, emitted[rules.Hit](b))
}

func TestBlowsOnTheSameTickTradeIntoADraw(t *testing.T) {
	b := newBout(rules.Settings{Wins: 1, Seconds: 10, Health: 5}, 25)
	b.hold(5+rules.OutroTicks, jab, jab)
	assert.Equal(t, []rules.RoundOver{{Round: 1, Winner: rules.Nobody, Ending: rules.Knockout}}, emitted[rules.RoundOver](b))
	assert.True(t, b.ended)
	assert.Equal(t, rules.Nobody, b.Winner)
}

func TestTheLongestMatchTakesMaxTicks(t *testing.T) {
	settings := rules.Settings{Wins: 2, Seconds: 1, Health: 10}
	b := newBout(settings, 100)
	for !b.ended {
		b.Fighters[b.Round%2].Health = 1
		b.hold(1, idle, idle)
	}
	assert.EqualValues(t, settings.MaxTicks(), b.sim.Tick())
	assert.Equal(t, [2]int{2, 1}, b.Wins)
	assert.Equal(t, rules.TimeUp, b.Ending)
	assert.Less(t, rules.Short().MaxTicks(), 13*rules.TickRate)
}

func TestLeavingForfeitsUnlessTheMatchIsDecided(t *testing.T) {
	firstLeaves := []instep.Seat{instep.Leaving, instep.Playing}

	b := newBout(rules.Short(), 25)
	b.step(make([]input, 2), firstLeaves)
	assert.True(t, b.ended)
	assert.Equal(t, []rules.RoundOver{{Round: 1, Winner: 1, Ending: rules.Forfeit}}, emitted[rules.RoundOver](b))

	b = newBout(rules.Settings{Wins: 1, Seconds: 10, Health: 5}, 25)
	b.hold(10, jab, idle)
	b.step(make([]input, 2), firstLeaves)
	b.hold(rules.OutroTicks, idle, idle)
	assert.True(t, b.ended)
	assert.EqualValues(t, 0, b.Winner)
}

func TestALeaverMayComeBackWithinTheGrace(t *testing.T) {
	b := newBout(rules.Settings{Wins: 1, Seconds: 10, Health: 5, Grace: 1}, 25)
	away := func(ticks int) {
		b.step(make([]input, 2), []instep.Seat{instep.Leaving, instep.Playing})
		for range ticks - 1 {
			b.step(make([]input, 2), []instep.Seat{instep.Empty, instep.Playing})
		}
	}
	clock := b.Clock
	away(rules.TickRate)
	b.step(make([]input, 2), []instep.Seat{instep.Joining, instep.Playing})
	assert.Equal(t, clock-1, b.Clock)
	assert.False(t, b.ended)

	away(rules.TickRate + 1)
	assert.True(t, b.ended)
	assert.EqualValues(t, 1, b.Winner)
}

func TestNeitherSeatHasAnEdge(t *testing.T) {
	mirror := func(in input) input {
		in.Left, in.Right = in.Right, in.Left
		return in
	}
	for seed := range uint64(30) {
		rand := fixed.NewRand(seed)
		w, swapped := rules.New(rules.Full()), rules.New(rules.Full())
		var in [2]input
		for tick := 0; w.Phase != rules.Over; tick++ {
			if p := rand.IntN(12); p < 2 {
				press := func() bool { return rand.IntN(3) == 0 }
				in[p] = input{press(), press(), press(), press(), press(), press(), press()}
			}
			w.Step(instep.Frame[input]{Inputs: in[:]})
			swapped.Step(instep.Frame[input]{Inputs: []input{mirror(in[1]), mirror(in[0])}})
			for p, f := range w.Fighters {
				if twin := swapped.Fighters[1-p]; f.Pos.X != -twin.Pos.X || f.Health != twin.Health {
					require.Failf(t, "the mirrored match differs", "seed %d, tick %d:\n%+v\n%+v", seed, tick, f, twin)
				}
			}
		}
	}
}
