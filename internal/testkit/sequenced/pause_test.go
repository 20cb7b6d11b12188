package sequenced_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/transport"
	"github.com/instep-netcode/instep/transport/netsim"
)

// pausedByUmpire starts a match of three, and has the only player who may pause it do so.
func pausedByUmpire(t *testing.T) (r *room, s *station, umpire *client, others []*client) {
	r = newRoom(t, 1, netsim.Good, instep.Match{Players: 3})
	r.config.Grant = func(peer transport.Peer) transport.Powers {
		if peer == r.clients[1].id() || peer == r.clients[2].id() {
			return 0
		}
		return transport.MayPause
	}
	s, c := r.start()
	c[0].Pause()
	r.Run(time.Second)
	require.Equal(t, instep.PhasePaused, c[1].Stats().Phase)
	return r, s, c[0], c[1:]
}

// vanish ends a client's process without a word, and its links with it.
func (c *client) vanish() {
	c.crash()
	require.NoError(c.room.t, c.machine.Conn.Close())
}

func TestAPauseEndsOnceAllWhoCouldEndItHaveVanished(t *testing.T) {
	t.Run("under one sequencer", func(t *testing.T) {
		r, _, umpire, others := pausedByUmpire(t)
		umpire.vanish()
		r.Run(4 * time.Second)
		assert.Empty(t, told[instep.Unpaused](others[0]), "before its Timeout")
		r.play(others...)
	})
	t.Run("with their sequencer", func(t *testing.T) {
		r, s, umpire, others := pausedByUmpire(t)
		umpire.vanish()
		s.crash()
		r.addSequencer()
		r.play(others...)
	})
}

func TestAPauseLastsWhileOneWhoCouldEndItIsInTheRoom(t *testing.T) {
	t.Run("frozen", func(t *testing.T) {
		r, _, umpire, others := pausedByUmpire(t)
		r.Freeze(umpire.machine, 3*time.Minute)
		r.Run(3*time.Minute + 5*time.Second)
		assert.Empty(t, told[instep.Unpaused](others[0]))
		umpire.Unpause()
		r.play(r.clients...)
	})
	t.Run("restarted", func(t *testing.T) {
		r, _, umpire, others := pausedByUmpire(t)
		umpire.vanish()
		r.Run(4600 * time.Millisecond) // so that its Timeout passes while it loads
		back := r.add(token("player 0"))
		r.Run(20 * time.Second)
		assert.Empty(t, told[instep.Unpaused](others[0]))
		back.Unpause()
		r.play(back, others[0])
	})
	t.Run("after a takeover", func(t *testing.T) {
		r, s, _, others := pausedByUmpire(t)
		s.crash()
		next := r.addSequencer()
		r.Run(20 * time.Second)
		assert.Empty(t, told[instep.Unpaused](others[0]))
		var events []instep.Event
		for event := range next.Events() {
			events = append(events, event)
		}
		assert.Contains(t, events, instep.Paused{Tick: next.Stats().Tick, By: 0})
	})
}

func TestAPauseEndsWhenThePlayerWhoBeganItCloses(t *testing.T) {
	r := newRoom(t, 1, netsim.Good, instep.Match{Players: 4})
	r.config.Allow = transport.MayPause
	_, c := r.start()
	c[1].Pause()
	r.Run(time.Second)
	require.NoError(t, c[0].Close())
	r.Run(time.Second)
	assert.Equal(t, instep.PhasePaused, c[2].Stats().Phase)
	require.NoError(t, c[1].Close())
	r.play(c[2:]...)
}

func TestASequencersOwnPauseLastsAsLongAsItDoes(t *testing.T) {
	r := newRoom(t, 1, netsim.Good, instep.Match{Players: 2})
	s, c := r.start()
	s.Pause()
	r.Run(time.Minute)
	assert.Equal(t, instep.PhasePaused, c[0].Stats().Phase)
	s.crash()
	r.addSequencer()
	r.play(c...)
}
