package models_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/testkit/testenv"
)

// patient adds a peer whose game pauses on Interrupted and unpauses on Resumed.
func (r *room) patient(name string) *peer {
	p := r.add(token(name))
	p.react = func(e instep.Event) {
		switch e.(type) {
		case instep.Interrupted:
			p.Pause()
		case instep.Resumed:
			p.Unpause()
		}
	}
	return p
}

// absences are the ways in which a player is away for some time. Each returns the process that is back.
var absences = map[string]func(r *room, p *peer, d time.Duration) *peer{
	"frozen": func(r *room, p *peer, d time.Duration) *peer {
		r.Freeze(p.machine, d)
		r.Run(d)
		return p
	},
	"cut off": func(r *room, p *peer, d time.Duration) *peer {
		r.Cut(d, p.id())
		return p
	},
	"restarted": func(r *room, p *peer, d time.Duration) *peer {
		p.crash()
		r.Run(d)
		return r.patient(p.Token())
	},
}

func TestAGameThatPausesWaitsForAPlayerAndNobodyLeaves(t *testing.T) {
	testenv.Slow(t)
	for name, absence := range absences {
		for _, players := range []int{2, 3} {
			for _, away := range []time.Duration{0, 600 * time.Millisecond, 30 * time.Second} {
				if away == 0 && name != "restarted" {
					continue
				}
				t.Run(name+" "+away.String(), func(t *testing.T) {
					inEveryWay(t, instep.Match{Players: players}, func(t *testing.T, r *room) {
						for _, name := range []string{"ann", "bob", "cy"}[:players] {
							r.patient(name)
						}
						ann, stayers := r.peers[0], append([]*peer{r.peers[0]}, r.peers[2:]...)
						r.play(r.peers...)
						bob := absence(r, r.peers[1], away)
						if away > time.Second {
							require.Len(t, told[instep.Paused](ann), 1)
							for _, p := range stayers {
								assert.Equal(t, instep.PhasePaused, p.Stats().Phase)
								assert.Equal(t, told[instep.Paused](ann)[0].Tick, p.Tick())
							}
						}
						for range 8 {
							r.play(append(stayers, bob)...)
						}
						assert.Equal(t, []instep.Player{1}, bob.Local())
						assert.Equal(t, []instep.Resumed{{Peer: 2, Players: []instep.Player{1}}}, told[instep.Resumed](ann))
						for _, p := range append(stayers, bob) {
							assert.Empty(t, told[instep.Left](p))
							assert.Empty(t, told[instep.Resynced](p))
							assert.Zero(t, p.world.Leaves)
							assert.EqualValues(t, 1, p.world.Joins[1])
						}
					})
				})
			}
		}
	}
}

func TestOnePlayersPauseIsEnoughAndSpectatorsHearOfIt(t *testing.T) {
	inEveryWay(t, instep.Match{Players: 3}, func(t *testing.T, r *room) {
		ann, bob, cy, watcher := r.patient("ann"), r.add(), r.add(), r.add(watching)
		r.play(r.peers...)
		r.Freeze(bob.machine, 30*time.Second)
		r.Run(29 * time.Second)
		assert.Equal(t, told[instep.Paused](ann), told[instep.Paused](cy))
		assert.Equal(t, instep.PhasePaused, watcher.Stats().Phase)
		r.play(r.peers...)
		assert.Empty(t, told[instep.Left](cy))
		assert.Equal(t, instep.PhaseRunning, watcher.Stats().Phase)
	})
}

func TestAPauseThatIsAskedForJustAsAPlayerFallsSilentHolds(t *testing.T) {
	inEveryWay(t, instep.Match{}, func(t *testing.T, r *room) {
		ann, bob := r.add(), r.add()
		r.play(ann, bob)
		r.Freeze(bob.machine, 20*time.Second)
		ann.Pause()
		r.Run(25 * time.Second)
		assert.Equal(t, instep.PhasePaused, ann.Stats().Phase)
		assert.Equal(t, instep.PhasePaused, bob.Stats().Phase)
		ann.Unpause()
		r.play(ann, bob)
		assert.Empty(t, told[instep.Left](ann))
	})
}

func TestAGameThatStopsWaitingDropsThePlayerSoon(t *testing.T) {
	inEveryWay(t, instep.Match{Players: 3}, func(t *testing.T, r *room) {
		ann, bob, cy := r.patient("ann"), r.patient("bob"), r.patient("cy")
		r.play(r.peers...)
		bob.crash()
		r.Run(time.Minute)
		ann.Unpause()
		r.await(2*time.Second, func() bool { return len(told[instep.Left](cy)) > 0 })
		r.play(ann, cy)
		assert.Equal(t, instep.TimedOut, told[instep.Left](cy)[0].Reason)
	})
}

func TestAPlayerWhoComesBackOnlyToQuitEndsTheWait(t *testing.T) {
	inEveryWay(t, instep.Match{}, func(t *testing.T, r *room) {
		ann, bob := r.patient("ann"), r.patient("bob")
		r.play(ann, bob)
		bob.crash()
		r.Run(10 * time.Second)
		require.NoError(t, bob.Close())
		r.play(ann)
		assert.Equal(t, instep.Quit, told[instep.Left](ann)[0].Reason)
	})
}

func TestAClientThatPausesWaitsForItsHost(t *testing.T) {
	r := newRoom(t, "authority", instep.Match{Players: 3})
	host, patient, hasty := r.patient("ann"), r.patient("bob"), r.add()
	r.play(r.peers...)
	r.Freeze(host.machine, 30*time.Second)
	r.Run(31 * time.Second)
	assert.ErrorIs(t, hasty.err, instep.ErrAbandoned)
	require.NoError(t, host.Kick(2))
	host.Unpause()
	r.play(host, patient)
	assert.Empty(t, told[instep.Resynced](patient))
}

func TestAPlayerWhoHangsIsKickedAtOnce(t *testing.T) {
	// It hangs before the others have timed their links to it, just after, or in mid-match.
	for _, hangs := range []func(*peer) bool{
		func(p *peer) bool { return p.Stats().Phase != instep.PhaseGathering || len(p.Stats().Peers) > 0 },
		func(p *peer) bool { return len(told[instep.Started](p)) > 0 },
		func(p *peer) bool { return p.Confirmed() > 100 },
	} {
		inEveryWay(t, instep.Match{Players: 3, Timeout: 120 * time.Second}, func(t *testing.T, r *room) {
			ann, bob, cy := r.add(), r.add(token("bob")), r.add()
			r.await(5*time.Second, func() bool { return hangs(bob) })
			r.Freeze(bob.machine, 20*time.Second)
			r.await(5*time.Second, func() bool { return len(told[instep.Interrupted](ann)) > 0 })
			require.NoError(t, ann.Kick(1))
			r.await(time.Second, func() bool {
				return ann.Confirmed() > 0 && len(ann.Stats().Peers) == 1 && cy.Stats().Phase == instep.PhaseRunning
			})
			r.play(ann, cy)
			for _, left := range told[instep.Left](ann) {
				assert.Equal(t, instep.Kicked, left.Reason)
			}
			assert.Len(t, told[instep.Left](cy), int(ann.world.Joins[1]))
			assert.Equal(t, told[instep.Left](ann), told[instep.Left](cy))

			r.Run(20 * time.Second)
			assert.ErrorIs(t, r.failure(bob), instep.ErrKicked)
			assert.ErrorIs(t, r.failure(r.add(token("bob"))), instep.ErrKicked)
		})
	}
}

func TestASpectatorGoesBackToAPlayerThatHasRoomAgain(t *testing.T) {
	betweenEquals(t, instep.Match{MaxSpectators: 1}, func(t *testing.T, r *room) {
		a, b := r.add(), r.add()
		r.play(a, b)
		first := r.add(watching)
		r.play(first)
		r.Net.Join().Close() // so that the next spectator tries the same player
		second := r.add(watching)
		r.play(second)
		if first.Stats().Peers[0].Peer == b.id() {
			a, b = b, a
		}
		require.Len(t, told[instep.Refused](a), 1)

		require.NoError(t, first.Close())
		r.Run(time.Second)
		require.NoError(t, b.Close())
		from := a.Confirmed()
		r.await(5*time.Second, func() bool { return second.Confirmed() > from+60 })
		assert.Equal(t, a.id(), second.Stats().Peers[0].Peer)
	})
}
