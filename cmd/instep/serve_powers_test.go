//go:build !js

package main

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/testkit/roomtest"
	"github.com/instep-netcode/instep/internal/testkit/testenv"
	"github.com/instep-netcode/instep/rollback"
	"github.com/instep-netcode/instep/transport"
	"github.com/instep-netcode/instep/transport/rtc"
)

func TestPowersAreReadAsPeopleTypeThem(t *testing.T) {
	_, cfg := parseServe(t, "--sequencer-allow", " Pause, kick")
	assert.Equal(t, transport.MayPause|transport.MayKick, cfg.Sequencers.Allow)
}

// sequencedPlayers are sessions that are updated together.
type sequencedPlayers []*rollback.Session[blenderInput]

// startSequenced has one player join with each config in turn, and returns once all play.
func startSequenced(t *testing.T, room string, cfgs ...rtc.Config) (players sequencedPlayers) {
	idle := func(instep.Player) blenderInput { return blenderInput{} }
	match := instep.Match{Players: len(cfgs), Sequenced: true, Timeout: time.Minute}
	for _, cfg := range cfgs {
		cfg.Topology, cfg.Scope = rtc.StarClient, rtc.ScopeLoopback
		conn, err := rtc.Join(t.Context(), room, cfg)
		require.NoError(t, err)
		t.Cleanup(func() { _ = conn.Close() })
		session, err := rollback.New(&blender{}, idle, conn, rollback.Config{Match: match})
		require.NoError(t, err)
		players = append(players, session)
	}
	players.until(t, "all play", func(s *rollback.Session[blenderInput]) bool { return s.Confirmed() > 10 })
	return players
}

func (players sequencedPlayers) until(t *testing.T, what string, holds func(*rollback.Session[blenderInput]) bool) {
	roomtest.Until(t, what, func() bool {
		all := true
		for _, s := range players {
			require.NoError(t, s.Update(time.Now()))
			all = all && holds(s)
		}
		return all
	})
}

func paused(s *rollback.Session[blenderInput]) bool { return s.Stats().Phase == instep.PhasePaused }

func TestOneRoomOfAServerAllowsWhatAnotherDoesNot(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	s := startServer(t)
	friends := startSequenced(t, s.room("friends"), rtc.Config{Allow: transport.MayPause}, rtc.Config{})
	require.ErrorContains(t, friends[1].Kick(friends[0].Local()[0]), "does not allow")
	friends[1].Pause()
	friends.until(t, "the match is paused", paused)

	strict := startSequenced(t, s.room("strict"), rtc.Config{}, rtc.Config{Allow: transport.AllPowers})
	require.ErrorContains(t, strict[1].Kick(strict[0].Local()[0]), "does not allow")
}

func TestATokenGivesPowersToItsHolderAlone(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	s := startServer(t, "--token-secret", someSecret)
	holder := func(powers string) rtc.Config {
		return rtc.Config{Token: invoke(t, "", "token", "final", "--powers", powers, "--token-secret", someSecret).stdout}
	}
	players := startSequenced(t, s.room("final"), holder("none"), holder("Pause, direct"))
	require.ErrorContains(t, players[0].LockSeats(), "does not allow")
	require.NoError(t, players[1].LockSeats())
	players[1].Pause()
	players.until(t, "the match is paused", paused)
}
