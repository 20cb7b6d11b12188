package sim_test

import (
	"bytes"
	"log/slog"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/sim"
	"github.com/instep-netcode/instep/replay"
	"github.com/instep-netcode/instep/state"
)

// reef has every kind that a game must opt into.
type reef struct {
	Tide   float32 `instep:"float"`
	Crabs  []*crab `instep:"float,owned"`
	King   *crab   `instep:"float,owned"`
	Visits state.Map[uint16, int32]
}

type (
	crab struct {
		X     float64
		Shell shell
	}
	shell any
	conch struct{ Size uint16 }
	can   struct{ Dents []uint16 }
)

func init() { state.Register[shell](conch{}, &can{}) }

func (r *reef) Step(f instep.Frame[uint16]) {
	r.Tide += 0.1
	in := f.Inputs[0] + f.Inputs[1] + f.Inputs[2]
	r.Visits.Set(in%50, int32(f.Tick))
	r.Visits.Delete(uint16(f.Tick % 50))
	r.Crabs = append(r.Crabs, &crab{Shell: []shell{nil, conch{in}, &can{[]uint16{in}}}[in%3]})
	if len(r.Crabs) > 20 {
		i := int(in % 20)
		r.King = r.Crabs[i]
		r.Crabs = slices.Delete(r.Crabs, i, i+1)
	}
	for _, c := range r.Crabs {
		c.X += float64(r.Visits.Len()) / 3
	}
	if f.Tick == 300 {
		f.End()
	}
}

func TestFloatsPointersInterfacesAndMapsPlayInEveryModel(t *testing.T) {
	codec, err := state.For[reef]()
	require.NoError(t, err)
	for _, model := range models {
		m, games := newMatch(t, model), [4]reef{}
		m.join(&games[0])
		m.join(&games[1])
		m.Run(2 * time.Second)
		m.join(&games[2])
		m.Run(6 * time.Second)
		m.requireSound()
		info, err := replay.Verify(&games[3], m.peers[0].recording(t))
		require.NoError(t, err, model)
		assert.Equal(t, 2, info.Format)
		assert.Equal(t, replay.Finished, info.Ending)
		for i := range games {
			assert.Empty(t, codec.Diff(&games[0], &games[i]), "%s, peer %d", model, i)
		}
	}
}

func bind(game instep.Game[uint16]) (log string, err error) {
	var out bytes.Buffer
	_, err = sim.Bind(game, nil, &instep.Match{Logger: slog.New(slog.NewTextHandler(&out, nil))})
	return out.String(), err
}

func TestASharedPointerInTheFirstStateIsAnError(t *testing.T) {
	king := new(crab)
	_, err := bind(&reef{Crabs: []*crab{king}, King: king})
	assert.ErrorContains(t, err, "reef.King points to the same memory as reef.Crabs[0]")
}

type (
	frozen struct {
		X     [2]int32
		Level *int `instep:"-"`
	}
	halfFrozen struct {
		Width int32
		Cells []byte
	}
	empty   struct{}
	wrapper struct {
		N      int32
		*tally `instep:"-"`
	}
)

func (frozen) Step(instep.Frame[uint16])     {}
func (halfFrozen) Step(instep.Frame[uint16]) {}
func (empty) Step(instep.Frame[uint16])      {}

func TestAStepWithAValueReceiverIsNamed(t *testing.T) {
	_, err := bind(&frozen{})
	assert.ErrorIs(t, err, instep.ErrConfig)
	assert.ErrorContains(t, err, "has a value receiver, so it changes a copy and the state never changes; give it a pointer receiver, as in func (*frozen) Step")

	log, err := bind(&halfFrozen{})
	assert.NoError(t, err, "it may change its cells")
	assert.Contains(t, log, "has a value receiver")

	for _, sound := range []instep.Game[uint16]{&empty{}, &wrapper{}, &tally{}} {
		log, err := bind(sound)
		assert.NoError(t, err)
		assert.Empty(t, log)
	}
}

func TestAPanicGoesOnAndItsReplayRepeatsIt(t *testing.T) {
	fragile := func() *tally {
		return &tally{quirk: func(_ *tally, f instep.Frame[uint16]) {
			if f.Tick == 300 {
				panic("tick 300")
			}
		}}
	}
	for _, model := range append(slices.Clone(models), "sparse") {
		m := newMatch(t, model)
		if model == "sparse" {
			m.model, m.hashEvery = "lockstep", 8
		}
		p := m.join(fragile())
		m.join(&tally{})
		m.Run(7 * time.Second)
		require.Equal(t, "tick 300", p.panicked, model)

		file := p.file.Bytes() // as it is when the process dies, with no Close
		assert.PanicsWithValue(t, "tick 300", func() { _, _ = replay.Verify(fragile(), bytes.NewReader(file)) }, model)
		info, err := replay.Verify(&tally{}, p.recording(t))
		assert.NoError(t, err, "%s: once the bug is fixed", model)
		assert.EqualValues(t, 301, info.Next, model)
	}
}

func TestAReplayRepeatsAPanicThatOnlyAGuessCauses(t *testing.T) {
	// Each player sends a number that counts up, so only a guess repeats one.
	fragile := func() *tally {
		return &tally{Bulk: make([]byte, 2), quirk: func(g *tally, f instep.Frame[uint16]) {
			for p := range g.Bulk {
				if f.Tick >= 300 && g.Bulk[p] == byte(f.Inputs[p]) {
					panic(f.Tick)
				}
				g.Bulk[p] = byte(f.Inputs[p])
			}
		}}
	}
	m, sent := newMatch(t, "rollback"), [2]uint16{}
	m.input = func(p instep.Player) uint16 {
		sent[p]++
		return sent[p]
	}
	p := m.join(fragile())
	m.join(fragile())
	m.Run(10 * time.Second)
	require.NotNil(t, p.panicked)
	assert.PanicsWithValue(t, p.panicked, func() { _, _ = replay.Verify(fragile(), p.recording(t)) })
}

func TestAReplayRepeatsAPanicOfAPeerThatWasCatchingUp(t *testing.T) {
	fragile := func() *tally {
		return &tally{quirk: func(*tally, instep.Frame[uint16]) { panic("at once") }}
	}
	m := newMatch(t, "lockstep")
	m.hashEvery = 8
	m.join(&tally{})
	m.join(&tally{})
	m.Run(2 * time.Second)
	late := m.join(fragile())
	m.Run(2 * time.Second)
	require.Equal(t, "at once", late.panicked)
	assert.PanicsWithValue(t, "at once", func() { _, _ = replay.Verify(fragile(), late.recording(t)) })
}
