package desync

import (
	"reflect"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/state"
)

// machine stands for one peer: a world, and the buffers that its frames use.
type machine[I any] struct {
	*tester[I]
	world instep.Game[I]
	value state.Value
	sim   *instep.Sim[I]

	inputs []I
	seats  []instep.Seat
}

// boot returns a machine at the start of the script.
func (t *tester[I]) boot(s *script[I]) *machine[I] {
	m := &machine[I]{tester: t, inputs: make([]I, s.width()), seats: make([]instep.Seat, s.width())}
	m.renew(s.match)
	if s.origin.state != nil {
		if err := m.value.Decode(s.origin.state); err != nil {
			panic(err) // whoever set the origin has decoded it before
		}
	}
	return m
}

// renew gives the machine a new world.
func (m *machine[I]) renew(match instep.Match) {
	world := m.newWorld()
	value, err := state.Of(world)
	if err != nil {
		panic(err) // the type is known to be good, so newWorld returned nil
	}
	m.world, m.value, m.sim = world, value, instep.NewSim(world, match)
}

// step runs a tick as a session does: on copies, in buffers that it uses again.
func (m *machine[I]) step(inputs []I, seats []instep.Seat) instep.Outcome {
	for p := range inputs {
		m.input.Copy(&m.inputs[p], &inputs[p])
		m.seats[p] = seats[p]
	}
	return m.sim.Step(m.inputs, m.seats)
}

func (m *machine[I]) play(s *script[I], tick int) instep.Outcome {
	m.sim.SetTick(s.origin.tick + instep.Tick(tick))
	return m.step(row(s.inputs, s.width(), tick), row(s.seats, s.width(), tick))
}

// guess plays the ticks that the script guesses from tick on.
func (m *machine[I]) guess(s *script[I], tick int) {
	inputs, seats := m.guessed[:s.width()], m.guessedSeats[:s.width()]
	m.sim.SetTick(s.origin.tick + instep.Tick(tick))
	for ahead := range int(s.detours[tick].Ahead) {
		s.guessFrame(tick, ahead, inputs, seats)
		if m.step(inputs, seats).Ended {
			return
		}
	}
}

// scramble overwrites all that the last frame referred to.
func (m *machine[I]) scramble() {
	for p := range m.inputs {
		if m.inputShape.Deep() {
			m.inputShape.Scramble(reflect.ValueOf(&m.inputs[p]).Elem())
		} else {
			m.inputs[p] = m.scrambled
		}
		m.seats[p] = instep.Leaving - m.seats[p]
	}
}
