package replay_test

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/lockstep"
	"github.com/instep-netcode/instep/replay"
	"github.com/instep-netcode/instep/rollback"
	"github.com/instep-netcode/instep/transport"
	"github.com/instep-netcode/instep/transport/netsim"
)

// liveMatch is a real match of an arena on a simulated network.
type liveMatch struct {
	t     *testing.T
	net   *netsim.Network
	seed  uint64
	model string
	terms instep.Match
	peers []*livePeer
}

// livePeer records the match, and keeps what its game's loop saw of it.
type livePeer struct {
	instep.Session
	conn   *netsim.Conn
	file   disk
	events []instep.Event
	hashes map[instep.Tick]uint64 // of the confirmed state with each tick next to run
	gone   bool
}

// eachMatch runs a test under both network models, on a few seeds.
func eachMatch(t *testing.T, test func(*testing.T, *liveMatch)) {
	for _, model := range []string{"rollback", "lockstep"} {
		for seed := range uint64(3) {
			t.Run(fmt.Sprintf("%s/seed=%d", model, seed), func(t *testing.T) {
				terms := instep.Match{Players: 2, MaxPlayers: 3, Version: "1.2", Seed: seed + 1, RecordMeta: map[string]string{"map": "dunes"}}
				test(t, &liveMatch{t: t, net: netsim.New(seed, netsim.WiFi), seed: seed, model: model, terms: terms})
			})
		}
	}
}

func (m *liveMatch) join(game *arena, spectate bool) *livePeer {
	p := &livePeer{conn: m.net.Join(), file: disk{room: math.MaxInt, err: errDiskFull}, hashes: map[instep.Tick]uint64{}}
	pad := recorder{rand: fixed.NewRand(m.seed<<8 + uint64(len(m.peers)))}
	input := func(instep.Player) orders { return pad.input(0) }
	match := m.terms
	match.Record, match.Spectate = &p.file, spectate
	if m.model == "rollback" {
		p.Session = must(rollback.New(game, input, p.conn, rollback.Config{Match: match, InputDelay: 1}))
	} else {
		p.Session = must(lockstep.New(game, input, p.conn, lockstep.Config{Match: match}))
	}
	m.peers = append(m.peers, p)
	return p
}

func (m *liveMatch) run(seconds int) {
	for range 60 * seconds {
		m.net.Advance(time.Second / 60)
		for _, p := range m.peers {
			if p.gone {
				continue
			}
			require.NoError(m.t, p.Update(m.net.Now()))
			p.events = slices.AppendSeq(p.events, p.Events())
			if started := only[instep.Started](p.events[:min(len(p.events), 99)]); started != nil && p.Confirmed() > started[0].Tick {
				p.hashes[p.Confirmed()] = p.Stats().Hash
			}
		}
	}
}

// leave closes the session, and returns its replay, which must verify.
func (p *livePeer) leave(t *testing.T) ([]byte, replay.Info) {
	t.Helper()
	p.gone = true
	require.NoError(t, p.Close())
	info, err := replay.Verify(newArena(), bytes.NewReader(p.file.Bytes()))
	require.NoError(t, err)
	return p.file.Bytes(), info
}

// story returns the events that a replay must repeat, without peers.
func story(events []instep.Event) (told []instep.Event) {
	for _, event := range events {
		switch e := event.(type) {
		case instep.Joined:
			e.Peer = 0
			told = append(told, e)
		case instep.Left:
			e.Peer = 0
			told = append(told, e)
		case instep.Effect[shot]:
			if e.Status == instep.Confirmed {
				told = append(told, e)
			}
		case instep.Paused, instep.Unpaused:
			told = append(told, e)
		}
	}
	return told
}

// requireSameHashes plays to the end, a tick at a time.
func (v *viewer) requireSameHashes(live map[instep.Tick]uint64) {
	played := map[instep.Tick]uint64{}
	for played[v.Tick()] = v.Stats().Hash; v.Stats().Phase != instep.PhaseEnded; played[v.Tick()] = v.Stats().Hash {
		require.NoError(v.t, v.Step())
	}
	require.NotEmpty(v.t, live)
	for tick, hash := range live {
		require.Equal(v.t, hash, played[tick], "the state before tick %d", tick)
	}
}

func TestAMatchsReplayHasItsHashesWhenPlayedAndWhenRestarted(t *testing.T) {
	eachMatch(t, func(t *testing.T, m *liveMatch) {
		a, b := m.join(&arena{EndAt: 700}, false), m.join(&arena{EndAt: 700}, false)
		m.run(15)
		if m.model == "rollback" {
			require.Positive(t, a.Stats().Rollbacks)
		}
		file, info := a.leave(t)
		other, _ := b.leave(t)
		assert.Equal(t, file, other)
		assert.Equal(t, []any{replay.Finished, int64(701), m.model, m.seed + 1, m.terms.RecordMeta},
			[]any{info.Ending, info.Ticks, info.Mode, info.Seed, info.Meta})

		v := view(t, file)
		for range 2 {
			v.requireSameHashes(a.hashes)
			events := v.events()
			assert.Equal(t, story(a.events), story(events))
			assert.Equal(t, only[instep.Ended](a.events), only[instep.Ended](events))
			require.NoError(t, v.Seek(0))
		}
	})
}

func TestPlayersASpectatorAndALateJoinerAllRecordTheSameMatch(t *testing.T) {
	eachMatch(t, func(t *testing.T, m *liveMatch) {
		a, b := m.join(newArena(), false), m.join(newArena(), false)
		m.run(3)
		spectator := m.join(newArena(), true)
		m.run(2)
		late := m.join(newArena(), false)
		m.run(3)
		a.Session.(instep.Controls).Pause()
		m.run(1)
		late.Session.(instep.Controls).Unpause()
		m.run(2)
		b.gone = true // killed
		m.run(8)

		var turns []replay.Entry
		for _, p := range []*livePeer{a, spectator, late} {
			file, info := p.leave(t)
			assert.Equal(t, only[instep.Started](p.events)[0].Tick, info.First)
			assert.Equal(t, p != a, info.First > 100)
			assert.Equal(t, p.Confirmed(), info.Next)

			v := view(t, file)
			v.requireSameHashes(p.hashes)
			events := v.events()
			assert.Equal(t, story(p.events), story(events))
			assert.Len(t, only[instep.Paused](events), 1)
			require.Len(t, only[instep.Left](events), 1)
			assert.Equal(t, instep.TimedOut, only[instep.Left](events)[0].Reason)

			entries, _, _ := readAll(file)
			entries = ofKind(entries, replay.TurnEntry)
			if p == a {
				turns = entries
			}
			for _, e := range entries[:min(len(entries), len(turns)-int(info.First))] {
				require.Equal(t, turns[e.Tick].Turn, e.Turn, "tick %d", e.Tick)
			}
		}

		info, err := replay.Verify(newArena(), &b.file)
		require.ErrorIs(t, err, replay.ErrIncomplete)
		assert.Less(t, b.Confirmed()-info.Next, instep.Tick(120))
	})
}

func TestAFullDiskIsReportedAndTheMatchGoesOn(t *testing.T) {
	eachMatch(t, func(t *testing.T, m *liveMatch) {
		a, b := m.join(newArena(), false), m.join(newArena(), false)
		a.file.room, b.file.room = 0, 1000
		m.run(12)
		for _, p := range m.peers {
			failed := only[instep.RecordFailed](p.events)
			require.Len(t, failed, 1)
			assert.ErrorIs(t, failed[0].Err, errDiskFull)
			assert.Greater(t, p.Confirmed(), instep.Tick(600))
			assert.ErrorIs(t, p.Close(), errDiskFull)
		}
		info, err := replay.Verify(newArena(), &b.file)
		require.ErrorIs(t, err, replay.ErrIncomplete)
		assert.Positive(t, info.Ticks)
	})
}

func TestARepairedDesyncGoesIntoTheReplaysAndAReport(t *testing.T) {
	eachMatch(t, func(t *testing.T, m *liveMatch) {
		m.terms.OnDesync = instep.RepairOnDesync
		right, wrong := m.join(newArena(), false), m.join(driftAt(100), false)
		m.run(8)
		file, _ := right.leave(t)
		v := view(t, file)
		v.requireSameHashes(right.hashes)
		assert.Equal(t, []instep.Desynced{{Tick: 100}}, only[instep.Desynced](v.events()))

		require.NoError(t, wrong.Close())
		info, err := replay.Verify(driftAt(100), bytes.NewReader(wrong.file.Bytes()))
		require.NoError(t, err)
		assert.Equal(t, 1, info.Resyncs)
		diverged := divergence(t, newArena(), wrong.file.Bytes())
		require.Len(t, diverged.Fields, 1)
		assert.Equal(t, "Ships[1].X", diverged.Fields[0].Path)

		report, err := replay.ReadReport(bytes.NewReader(only[instep.Desynced](wrong.events)[0].Report))
		require.NoError(t, err)
		assert.Equal(t, instep.Tick(100), report.Tick)
		assert.Len(t, report.Turns, int(report.StatesTick-report.From+1))
		assert.Len(t, must(report.Header.State.Diff(report.Sides[0].State, report.Sides[1].State)), 1)
	})
}

func TestAPeerThatReturnsFromASplitRecordsBothHistories(t *testing.T) {
	eachMatch(t, func(t *testing.T, m *liveMatch) {
		m.terms.Players = 3
		a, _, c := m.join(newArena(), false), m.join(newArena(), false), m.join(newArena(), false)
		m.run(2)
		m.net.Partition([]transport.Peer{c.conn.Self()})
		m.run(9)
		m.net.Heal()
		m.run(6)
		require.Len(t, only[instep.Resynced](c.events), 1)

		file, info := c.leave(t)
		assert.Equal(t, 1, info.Resyncs)
		v := view(t, file)
		back := only[instep.Resynced](c.events)[0].Tick
		majority, _ := a.leave(t)
		w := view(t, majority)
		for _, tick := range []instep.Tick{back, back + 60} {
			require.NoError(t, v.Seek(tick))
			require.NoError(t, w.Seek(tick))
			assert.Equal(t, w.game, v.game)
		}
	})
}
