package models_test

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
)

func TestGatheringReportsWhoIsThere(t *testing.T) {
	inEveryModel(t, instep.Match{Players: 4}, func(t *testing.T, r *room) {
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
			assert.Equal(t, instep.Gathering{Present: []instep.Arrival{{Peer: 1, Seats: 1}, {Peer: 2, Seats: 2}}, Missing: 1}, latest(p))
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
