package models_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
)

func TestALockedMatchTakesNoStranger(t *testing.T) {
	inEveryWay(t, instep.Match{MaxPlayers: 4}, func(t *testing.T, r *room) {
		a, b := r.add(), r.add()
		r.play(a, b)
		require.NoError(t, a.LockSeats())
		assert.ErrorIs(t, r.failure(r.add()), instep.ErrLocked)
		watcher := r.add(watching)
		r.play(a, b, watcher)
		assert.True(t, watcher.Stats().Locked)
		assert.Len(t, told[instep.LockChanged](watcher), 1)

		require.NoError(t, a.UnlockSeats())
		r.play(a, b)
		r.play(r.add())
		require.Len(t, told[instep.LockChanged](a), 2)
		assert.Equal(t, told[instep.LockChanged](a), told[instep.LockChanged](b))
	})
}

func TestAPlayerComesBackToALockedMatch(t *testing.T) {
	for _, away := range []time.Duration{0, 10 * time.Second} {
		inEveryWay(t, instep.Match{MaxPlayers: 3, Reserve: -1}, func(t *testing.T, r *room) {
			a, b := r.add(), r.add(token("bob"))
			r.play(a, b)
			require.NoError(t, a.LockSeats())
			r.play(a, b)
			b.crash()
			r.Run(away)
			b = r.add(token("bob"))
			r.play(b, a)
			assert.Equal(t, []instep.Player{1}, b.Local())
		})
	}
}
