package models_test

import (
	"bytes"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/replay"
	"github.com/instep-netcode/instep/transport"
)

func TestGatheringReportsWhoIsThere(t *testing.T) {
	inEveryWay(t, instep.Match{Players: 4}, func(t *testing.T, r *room) {
		latest := func(p *peer) instep.Gathering {
			r.Run(3 * time.Second)
			events := told[instep.Gathering](p)
			require.NotEmpty(t, events)
			return events[len(events)-1]
		}
		a := r.add()
		assert.Equal(t, instep.Gathering{Present: []instep.Arrival{{Peer: 1, Seats: 1}}, Missing: 3}, latest(a))
		b, watcher := r.add(seats(2, 3)), r.add(watching)
		for _, p := range r.peers {
			assert.Equal(t, instep.Gathering{Present: []instep.Arrival{{Peer: 1, Seats: 1}, {Peer: b.id(), Seats: 2}}, Missing: 1}, latest(p))
		}
		require.NoError(t, b.Close())
		assert.Equal(t, 3, latest(watcher).Missing)
		assert.Len(t, told[instep.Gathering](a), 3, "one for each change")
	})
}

func TestOnlyTheOddOneFailsWhereAGameAsksForThat(t *testing.T) {
	inEveryModel(t, instep.Match{Players: 3, Version: "2", OnMismatch: instep.RefuseOnMismatch}, func(t *testing.T, r *room) {
		a, old, b := r.add(), r.add(func(s *setup) { s.Version = "1" }), r.add()
		_, mismatched := errors.AsType[*instep.MismatchError](r.failure(old))
		assert.True(t, mismatched)
		r.Run(5 * time.Second)
		r.play(a, b, r.add())
		require.Len(t, told[instep.Refused](a), 1)
		assert.ErrorContains(t, told[instep.Refused](a)[0].Err, `Version ("2" here, "1" there)`)
	})
}

func TestARoomHasOneMatchHoweverLongItsFirstPlayerIsAway(t *testing.T) {
	for _, away := range []time.Duration{1500 * time.Millisecond, 4 * time.Second, time.Minute} {
		for _, players := range []int{1, 2} {
			inEveryWay(t, instep.Match{Players: players, MaxPlayers: 4}, func(t *testing.T, r *room) {
				first := r.add(func(s *setup) { s.Local = players })
				r.play(first)
				r.Freeze(first.machine, away)
				for range players {
					r.add()
				}
				r.Run(away + 8*time.Second)
				r.play(r.peers...)

				var seats []instep.Player
				for _, p := range r.peers {
					seats = append(seats, p.Local()...)
					assert.Equal(t, told[instep.Started](first)[0].Seed, p.Stats().Seed)
					if p == first || away < 5*time.Second {
						assert.Empty(t, told[instep.Resynced](p))
					}
				}
				assert.ElementsMatch(t, []instep.Player{0, 1, 2, 3}[:2*players], seats)
			})
		}
	}
}

func TestMatchesThatBeganOutOfEachOthersReachBecomeOne(t *testing.T) {
	betweenEquals(t, instep.Match{Players: 1, MaxPlayers: 2}, func(t *testing.T, r *room) {
		var recording bytes.Buffer
		a := r.add()
		r.play(a)
		b := r.add(func(s *setup) { s.Record = &recording })
		r.Net.Partition([]transport.Peer{a.id()})
		r.play(b)
		r.Net.Heal()
		r.Run(5 * time.Second)
		assert.Equal(t, []instep.Player{1}, b.Local())
		assert.Len(t, told[instep.Resynced](b), 1)

		require.Len(t, told[instep.RecordFailed](b), 1)
		_, err := replay.Verify(&world{}, &recording)
		assert.NoError(t, err, "the replay is whole up to there")
	})
}
