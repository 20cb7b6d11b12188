package instep

import (
	"cmp"

	"github.com/instep-netcode/instep/fixed"
)

// Sim is the one place that calls Step. Sessions, replays and the fuzzer all
// step through it, so a unit test that uses it sees the frames of a real match.
type Sim[I any] struct {
	game    Game[I]
	seed    uint64
	dt      fixed.Num
	tick    Tick
	rand    fixed.Rand
	seats   []Seat
	outcome Outcome
}

// Outcome is what one Step reported through its frame.
type Outcome struct {
	Ended   bool        // it called End
	Effects []AnyEffect // in the order emitted, all Fired; valid until the next step
}

// NewSim returns a Sim at tick 0. Of the match it uses Seed and TickRate.
func NewSim[I any](game Game[I], match Match) *Sim[I] {
	return &Sim[I]{game: game, seed: match.Seed, dt: fixed.Ratio(1, cmp.Or(match.TickRate, DefaultTickRate))}
}

// Tick returns the next tick to run.
func (s *Sim[I]) Tick() Tick { return s.tick }

// SetTick sets the next tick to run, to go with a state that the caller restored.
func (s *Sim[I]) SetTick(tick Tick) { s.tick = tick }

// Step runs one tick. Nil seats mean that every input has a player, who joins at
// tick 0 and stays.
func (s *Sim[I]) Step(inputs []I, seats []Seat) Outcome {
	return s.StepLagged(inputs, seats, nil)
}

// StepLagged is Step with the amounts, by seat, that [Frame.Lag] returns.
func (s *Sim[I]) StepLagged(inputs []I, seats []Seat, lag []fixed.Num) Outcome {
	if seats == nil {
		seats = s.everyone(len(inputs))
	}
	s.rand.Seed(s.seed, uint64(s.tick))
	s.outcome.Ended, s.outcome.Effects = false, s.outcome.Effects[:0]
	s.game.Step(Frame[I]{
		Tick: s.tick, Inputs: inputs, Seats: seats, Rand: &s.rand, DT: s.dt,
		lag: lag, outcome: &s.outcome,
	})
	s.tick++
	return s.outcome
}

func (s *Sim[I]) everyone(n int) []Seat {
	seat := Playing
	if s.tick == 0 {
		seat = Joining
	}
	s.seats = s.seats[:0]
	for range n {
		s.seats = append(s.seats, seat)
	}
	return s.seats
}
