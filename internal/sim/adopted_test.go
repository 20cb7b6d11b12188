package sim_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/replay"
)

// legacy is a game that no plain struct could stand for: it has a cycle and a func.
type legacy struct {
	self       *legacy
	ticks, sum uint64
	bonus      func(instep.Tick) uint64

	steps, saves, loads int
	refuses             bool
}

var errRefused = errors.New("not a state of this game")

func newLegacy() *legacy {
	g := &legacy{bonus: func(instep.Tick) uint64 { return 0 }}
	g.self = g
	return g
}

func (g *legacy) callbacks() instep.Callbacks[uint16] {
	le := binary.LittleEndian
	return instep.Callbacks[uint16]{
		Step: func(f instep.Frame[uint16]) {
			g.steps++
			g.self.ticks++
			g.sum += uint64(f.Inputs[0]) + uint64(f.Inputs[1]) + g.bonus(f.Tick)
			if f.Tick == 400 {
				f.End()
			}
		},
		Save: func(dst []byte) []byte {
			g.saves++
			return le.AppendUint64(le.AppendUint64(dst, g.ticks), g.sum)
		},
		Load: func(src []byte) error {
			g.loads++
			if len(src) != 16 || g.refuses {
				return errRefused
			}
			g.ticks, g.sum = le.Uint64(src), le.Uint64(src[8:])
			return nil
		},
	}
}

func describeLegacy(saved []byte) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		_ = yield("ticks", fmt.Sprint(binary.LittleEndian.Uint64(saved))) && yield("sum", fmt.Sprint(binary.LittleEndian.Uint64(saved[8:])))
	}
}

func TestAnAdoptedGamePlaysJoinsAndReplaysInEveryModel(t *testing.T) {
	for _, model := range models {
		t.Run(model, func(t *testing.T) {
			m, games := newMatch(t, model), []*legacy{newLegacy(), newLegacy(), newLegacy()}
			m.join(instep.Adopt(games[0].callbacks()))
			m.join(instep.Adopt(games[1].callbacks()))
			m.Run(3 * time.Second)
			m.join(instep.Adopt(games[2].callbacks()))
			m.Run(3 * time.Second)
			for i, g := range games {
				rollbacks := int(m.peers[i].Stats().Rollbacks)
				// Besides, New saves the first state, and a client may be given a state that it has not reached.
				assert.InDelta(t, g.steps, g.saves, float64(3+g.loads), "peer %d", i)
				if model != "authority" || i == 0 {
					assert.InDelta(t, g.steps, g.saves, 3, "peer %d", i)
					assert.Equal(t, rollbacks+i/2, g.loads, "peer %d loads only to roll back or to join", i)
				}
			}
			m.Run(4 * time.Second)
			m.requireSound()
			for _, g := range games {
				assert.Equal(t, [2]uint64{401, games[0].sum}, [2]uint64{g.ticks, g.sum})
			}

			viewer, file := newLegacy(), m.peers[0].recording(t)
			info, err := replay.Verify(instep.Adopt(viewer.callbacks()), file)
			require.NoError(t, err)
			assert.Equal(t, 1, info.Format)
			assert.Equal(t, games[0].sum, viewer.sum)

			playback, err := replay.Play(instep.Adopt(viewer.callbacks()), file, replay.Config{})
			require.NoError(t, err)
			require.NoError(t, playback.Seek(77))
			assert.EqualValues(t, 77, viewer.ticks)
			previous, _ := instep.Previous[instep.Adopted[uint16]](playback).AppendBinary(nil)
			assert.EqualValues(t, 76, previous[0])
		})
	}
}

func TestADesyncOfAnAdoptedGameNamesTheByteOrTheField(t *testing.T) {
	for want, describe := range map[string]func([]byte) iter.Seq2[string, string]{
		"sum: 0 vs 256": describeLegacy,
		"byte 9: 0x00000000000000 vs 0x01000000000000": nil,
	} {
		m := newMatch(t, "rollback")
		m.input = func(instep.Player) uint16 { return 0 }
		right, wrong := newLegacy(), newLegacy()
		wrong.bonus = func(tick instep.Tick) uint64 { return map[instep.Tick]uint64{100: 256}[tick] }
		callbacks := right.callbacks()
		callbacks.Describe = describe
		p := m.join(instep.Adopt(callbacks))
		m.join(instep.Adopt(wrong.callbacks()))
		m.Run(5 * time.Second)
		require.Len(t, told[instep.Desynced](p), 1)
		event := told[instep.Desynced](p)[0]
		assert.EqualValues(t, 100, event.Tick)
		assert.Equal(t, "["+want+"]", fmt.Sprint(event.Fields))
	}
}

func TestAStateThatLoadRefusesEndsTheSessionWithItsError(t *testing.T) {
	for _, model := range models {
		m, picky := newMatch(t, model), newLegacy()
		m.join(instep.Adopt(newLegacy().callbacks()))
		m.join(instep.Adopt(newLegacy().callbacks()))
		m.Run(2 * time.Second)
		picky.refuses = true
		late := m.join(instep.Adopt(picky.callbacks()))
		m.Run(2 * time.Second)
		assert.Nil(t, late.panicked, model)
		assert.ErrorIs(t, late.err, errRefused, model)
		assert.Zero(t, picky.steps, model)

		_, err := replay.Verify(instep.Adopt(picky.callbacks()), m.peers[0].recording(t))
		assert.ErrorIs(t, err, errRefused, model)
	}
}
