package diagnose_test

import (
	"bytes"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/budget"
	"github.com/instep-netcode/instep/internal/link/clocksync"
	"github.com/instep-netcode/instep/internal/link/transfer"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/session/diagnose"
	"github.com/instep-netcode/instep/internal/session/hashcheck"
	"github.com/instep-netcode/instep/internal/sim"
	"github.com/instep-netcode/instep/internal/sim/eventq"
	"github.com/instep-netcode/instep/internal/sim/timeline"
	"github.com/instep-netcode/instep/replay"
	"github.com/instep-netcode/instep/state"
	"github.com/instep-netcode/instep/transport"
)

const (
	// from is the first tick of the window that is looked into.
	from     = hashcheck.Window
	never    = -1
	ample    = 1 << 20
	patience = time.Second
)

type world struct{ Sum, Gold int64 }

func (w *world) Step(f instep.Frame[uint8]) { w.Sum += int64(f.Inputs[0]) }

// side is one peer that has played some ticks beyond the window.
type side struct {
	timeline *timeline.Timeline
	header   replay.Header
	hashes   []uint64 // those of the window
}

// play returns a peer whose Gold goes wrong in a tick, and that keeps budget bytes of past states.
func play(t *testing.T, slip instep.Tick, budget int) *side {
	t.Helper()
	var w world
	game, err := sim.Bind(&w, nil, &instep.Match{TickRate: 60, MaxPlayers: 1})
	require.NoError(t, err)
	game.Reseed(1)
	s := &side{timeline: timeline.New(game, budget, new(eventq.Queue))}
	s.header = replay.Header{TickRate: 60, Players: 1, MaxPlayers: 1, State: s.timeline.Settled().Schema(), Input: game.InputSchema()}
	for tick := range instep.Tick(from + hashcheck.Window + 10) {
		if tick == slip {
			w.Gold++
		}
		s.timeline.Run(tick, sim.Row(nil).Add(sim.SeatStatus(tick > 0, true), []byte{byte(tick)}))
		s.hashes = append(s.hashes, s.timeline.Confirm())
	}
	s.hashes = s.hashes[from : from+hashcheck.Window]
	return s
}

func (s *side) evidence() *diagnose.Evidence { return diagnose.Gather(s.timeline, from, s.hashes) }

// open starts the inquiry of peer 1, which differs from some others.
func (s *side) open(bystander bool, others ...transport.Peer) *diagnose.Case {
	own := []transport.Peer{1}
	verdict := &hashcheck.Verdict{From: from, Hashes: s.hashes, Bystander: bystander}
	return diagnose.Open(verdict, s.timeline, s.header, [][]transport.Peer{others, own}, own, others, 0)
}

// deliver gives a fetch the chunks of a blob that it asks for now.
func deliver(t *testing.T, from transport.Peer, blob *transfer.Blob, fetch *transfer.Fetch, now time.Duration) {
	t.Helper()
	body := func(packet []byte) *wire.Reader {
		r := wire.NewReader(packet[1:])
		transfer.ReadKey(&r)
		return &r
	}
	want := fetch.Want(nil, from, now)
	if want == nil {
		return
	}
	var uplink budget.Budget
	var server transfer.Server
	uplink.Init(&clocksync.Pulse{Now: now}, 0)
	server.Serve(uplink.Path(from), fetch.Key, blob, body(want), func(chunk []byte) {
		require.True(t, fetch.Receive(from, body(chunk), now))
	})
	server.Send(&uplink, now, nil)
}

// witnesses is how each peer answers. One that is missing, or that returns nil, is silent.
type witnesses map[transport.Peer]func(transfer.Key) *transfer.Blob

// inquire runs a case to its end, and returns how long that took.
func (w witnesses) inquire(t *testing.T, c *diagnose.Case) (now time.Duration) {
	t.Helper()
	for ; c.Fetch != nil; now += 10 * time.Millisecond {
		require.Less(t, now, time.Minute, "the case never closed")
		if answer := w[c.Witness]; answer != nil && answer(c.Fetch.Key) != nil {
			deliver(t, c.Witness, answer(c.Fetch.Key), c.Fetch, now)
		}
		c.Advance(now, patience)
	}
	return now
}

var goldDiffers = []state.Difference{{Path: "Gold", A: "1", B: "0"}}

func TestADesyncIsNarrowedToItsTickAndField(t *testing.T) {
	for _, slip := range []instep.Tick{from, from + 13, from + hashcheck.Window - 1} {
		c := play(t, slip, ample).open(false, 2)
		witnesses{2: play(t, never, ample).evidence().Blob}.inquire(t, c)
		assert.Equal(t, slip, c.Event.Tick)
		assert.Equal(t, slip, c.Event.FieldsTick)
		assert.Equal(t, goldDiffers, c.Event.Fields)
		assert.False(t, c.Event.Approximate)
	}
}

func TestTheReportLeadsFromTheLastAgreedStateToBothSides(t *testing.T) {
	const slip = from + 13
	size := len(play(t, never, 0).timeline.Settled().Append(nil))
	for name, budget := range map[string]int{"every state kept": ample, "some states kept": 16 * size} {
		t.Run(name, func(t *testing.T) {
			c := play(t, slip, budget).open(false, 2)
			witnesses{2: play(t, never, ample).evidence().Blob}.inquire(t, c)
			assert.EqualValues(t, slip, c.Event.Tick)
			assert.Equal(t, budget != ample, c.Event.Approximate)
			report, err := replay.ReadReport(bytes.NewReader(c.Event.Report))
			require.NoError(t, err)
			assert.Equal(t, []transport.Peer{1}, report.Sides[0].Peers)
			assert.Equal(t, []transport.Peer{2}, report.Sides[1].Peers)

			var w world
			value, err := state.Of(&w)
			require.NoError(t, err)
			require.NoError(t, value.Decode(report.Agreed))
			for _, turn := range report.Turns {
				w.Step(instep.Frame[uint8]{Inputs: turn.Inputs[0]})
			}
			assert.Equal(t, report.Sides[1].State, value.Append(nil))
			w.Gold++
			assert.Equal(t, report.Sides[0].State, value.Append(nil))
		})
	}
}

func TestWithNoHistoryTheFieldsAreThoseOfTheConfirmedState(t *testing.T) {
	mine := play(t, from+13, 0)
	c := mine.open(false, 2)
	witnesses{2: play(t, never, 0).evidence().Blob}.inquire(t, c)
	assert.EqualValues(t, from+13, c.Event.Tick)
	assert.Equal(t, mine.timeline.Confirmed()-1, c.Event.FieldsTick)
	assert.Equal(t, goldDiffers, c.Event.Fields)
	assert.True(t, c.Event.Approximate)
}

func TestABystanderCannotBeSureOfTheTick(t *testing.T) {
	c := play(t, from+13, ample).open(true, 2)
	witnesses{2: play(t, never, ample).evidence().Blob}.inquire(t, c)
	assert.Equal(t, goldDiffers, c.Event.Fields)
	assert.True(t, c.Event.Approximate)
}

func TestAWitnessThatCannotHelpIsPassedOver(t *testing.T) {
	sound, junk := play(t, never, ample).evidence(), transfer.NewBlob([]byte("junk"))
	for name, answer := range map[string]func(transfer.Key) *transfer.Blob{
		"silent":       nil,
		"forgetful":    func(transfer.Key) *transfer.Blob { return diagnose.Forgotten() },
		"junk summary": func(transfer.Key) *transfer.Blob { return junk },
		"junk state": func(key transfer.Key) *transfer.Blob {
			if key.B == 0 {
				return sound.Blob(key)
			}
			return junk
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := play(t, from+13, ample).open(false, 2, 3)
			took := witnesses{2: answer, 3: sound.Blob}.inquire(t, c)
			assert.EqualValues(t, 3, c.Witness)
			assert.Equal(t, goldDiffers, c.Event.Fields)
			assert.Equal(t, answer == nil, took >= patience, "only silence is waited out")
		})
	}
}

func TestWithNoAnswerACaseNamesOnlyTheWindow(t *testing.T) {
	c := play(t, from+13, ample).open(false, 2)
	witnesses{}.inquire(t, c)
	want := instep.Desynced{Tick: from, FieldsTick: from, Sides: [][]transport.Peer{{2}, {1}}, Approximate: true}
	assert.Equal(t, want, c.Event)
}

func TestEvidenceAnswersOnlyForItsWindow(t *testing.T) {
	e := play(t, never, ample).evidence()
	assert.NotNil(t, e.Blob(transfer.Key{Kind: diagnose.Kind, A: from}))
	assert.Nil(t, e.Blob(transfer.Key{Kind: diagnose.Kind + 1, A: from}))
	assert.Nil(t, e.Blob(transfer.Key{Kind: diagnose.Kind, A: from + hashcheck.Window}))
	assert.Nil(t, e.Blob(transfer.Key{Kind: diagnose.Kind, A: from, B: 1 << 40}))
}
