package replay_test

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/replay"
	"github.com/instep-netcode/instep/state"
)

// orders is an input whose encoding varies in length.
type orders struct {
	Fire  bool
	Aim   int32
	Units []uint16
}

// shot is the effect of a tick in which a player fires.
type shot struct{ By instep.Player }

// arena uses all that a frame offers. The files in testdata depend on its rules.
type arena struct {
	Ticks  int64
	Ships  [3]ship
	Noise  uint64
	Orders []uint16
	EndAt  int64 // the tick that calls End, if above 0

	bug func(*arena, instep.Frame[orders]) `instep:"-"`
}

type ship struct {
	Visits int32
	X, Lag fixed.Num
}

func (a *arena) Step(f instep.Frame[orders]) {
	a.Ticks++
	a.Noise = a.Noise*31 + f.Rand.Uint64()
	for p, in := range f.Inputs {
		s := &a.Ships[p]
		s.Visits += int32(f.Seats[p])
		s.X += f.DT * fixed.Num(in.Aim)
		s.Lag += f.Lag(instep.Player(p))
		if len(in.Units) > 0 {
			a.Orders = append(a.Orders[:0], in.Units...)
		}
		if in.Fire {
			instep.Emit(f, shot{instep.Player(p)})
		}
	}
	if a.EndAt > 0 && f.Tick == instep.Tick(a.EndAt) {
		f.End()
	}
	if a.bug != nil {
		a.bug(a, f)
	}
}

func newArena() *arena { return &arena{} }

// driftAt returns an arena that moves ship 1 too far in one tick.
func driftAt(tick instep.Tick) *arena {
	return &arena{bug: func(a *arena, f instep.Frame[orders]) {
		if f.Tick == tick {
			a.Ships[1].X += fixed.One
		}
	}}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var (
	arenaCodec  = must(state.For[arena]())
	ordersCodec = must(state.For[orders]())
)

func arenaHeader() replay.Header {
	return replay.Header{
		Format: 1, Version: "1.2", Mode: "test", TickRate: 10, Players: 2, MaxPlayers: 3, Seed: 7,
		State: arenaCodec.Schema(), Input: ordersCodec.Schema(),
		Meta: map[string]string{"map": "Dünen", "": "\x00\n"},
	}
}

// recorder plays an arena on random inputs and records it. The third seat is
// taken from tick 25 to tick 44.
type recorder struct {
	*replay.Writer
	file bytes.Buffer
	game *arena
	sim  *instep.Sim[orders]
	rand fixed.Rand
	held [3]orders

	turns   []replay.Turn
	hashes  map[instep.Tick]uint64 // of the latest state with each tick next to run
	effects []instep.AnyEffect
}

func newRecorder(t testing.TB, h replay.Header, first instep.Tick) *recorder {
	t.Helper()
	r := &recorder{game: &arena{Noise: 99}, rand: fixed.NewRand(h.Seed)}
	r.sim = instep.NewSim(r.game, instep.Match{Seed: h.Seed, TickRate: h.TickRate})
	r.sim.SetTick(first)
	r.hashes = map[instep.Tick]uint64{first: r.state().Hash()}
	var err error
	r.Writer, err = replay.NewWriter(&r.file, h, first, r.state())
	require.NoError(t, err)
	return r
}

func (r *recorder) state() state.Value { return must(state.Of(r.game)) }

func seatsAt(tick instep.Tick) []instep.Seat {
	switch {
	case tick == 0:
		return []instep.Seat{instep.Joining, instep.Joining, instep.Empty}
	case tick == 25:
		return []instep.Seat{instep.Playing, instep.Playing, instep.Joining}
	case tick > 25 && tick < 45:
		return []instep.Seat{instep.Playing, instep.Playing, instep.Playing}
	case tick == 45:
		return []instep.Seat{instep.Playing, instep.Playing, instep.Leaving}
	}
	return []instep.Seat{instep.Playing, instep.Playing, instep.Empty}
}

func (r *recorder) run(ticks int) *recorder {
	for range ticks {
		tick := r.sim.Tick()
		turn := replay.Turn{Seats: seatsAt(tick), Inputs: make([][]byte, 3)}
		inputs := make([]orders, 3)
		for p, seat := range turn.Seats {
			if seat.Held() {
				inputs[p] = r.input(p)
				turn.Inputs[p] = ordersCodec.Append(nil, &inputs[p])
			}
			if seat == instep.Leaving {
				r.Note(instep.Left{Tick: tick, Player: instep.Player(p), Peer: 9, Reason: instep.TimedOut})
			}
		}
		if tick%17 > 13 {
			turn.Lag = []fixed.Num{0, r.rand.Range(-fixed.One, fixed.One), fixed.Half}
		}
		outcome := r.sim.StepLagged(inputs, turn.Seats, turn.Lag)
		hash := r.state().Hash()
		r.Step(turn, hash, r.state())
		if outcome.Ended {
			r.End()
		}
		r.turns, r.hashes[tick+1] = append(r.turns, turn), hash
		r.effects = append(r.effects, outcome.Effects...)
	}
	return r
}

func (r *recorder) input(p int) orders {
	in := &r.held[p]
	switch r.rand.IntN(12) {
	case 0:
		in.Fire = !in.Fire
	case 1:
		in.Aim = int32(r.rand.IntRange(-500, 500))
	case 2:
		in.Units = slices.Repeat([]uint16{uint16(r.rand.IntN(1000))}, r.rand.IntN(3)*60)
	case 3, 4, 5:
		in.Units = nil
	}
	return *in
}

// jump replaces the state, as a repair or a return from a split does.
func (r *recorder) jump(tick instep.Tick) *recorder {
	r.game.Noise ^= 0xabc
	r.sim.SetTick(tick)
	r.Resync(tick, r.state())
	r.hashes[tick] = r.state().Hash()
	return r
}

func (r *recorder) close(t testing.TB) []byte {
	t.Helper()
	require.NoError(t, r.Close())
	return r.file.Bytes()
}

// readAll returns a copy of each entry, and the error that ended them unless it is io.EOF.
func readAll(file []byte) ([]replay.Entry, replay.Info, error) {
	r, err := replay.NewReader(bytes.NewReader(file))
	if err != nil {
		return nil, replay.Info{}, err
	}
	var entries []replay.Entry
	for {
		e, err := r.Next()
		if errors.Is(err, io.EOF) {
			return entries, r.Info(), nil
		}
		if err != nil {
			return entries, r.Info(), err
		}
		c := *e
		c.State, c.Turn.Seats, c.Turn.Lag = slices.Clone(e.State), slices.Clone(e.Turn.Seats), slices.Clone(e.Turn.Lag)
		c.Turn.Inputs = slices.Clone(e.Turn.Inputs)
		for i, input := range c.Turn.Inputs {
			c.Turn.Inputs[i] = slices.Clone(input)
		}
		entries = append(entries, c)
	}
}

func ofKind(entries []replay.Entry, kind replay.EntryKind) []replay.Entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e replay.Entry) bool { return e.Kind != kind })
}

func ticksOf(entries []replay.Entry) (ticks []instep.Tick) {
	for _, e := range entries {
		ticks = append(ticks, e.Tick)
	}
	return ticks
}
