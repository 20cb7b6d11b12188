package models_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
)

func TestPeersGetTheSeatsThatTheyName(t *testing.T) {
	inEveryWay(t, instep.Match{Players: 4}, func(t *testing.T, r *room) {
		a, b, c := r.add(), r.add(seats(3, 0)), r.add(seats(1))
		r.play(a, b, c)
		assert.Equal(t, []instep.Player{2}, a.Local())
		assert.Equal(t, []instep.Player{0, 3}, b.Local())
		assert.Equal(t, []instep.Player{1}, c.Local())
	})
}

func TestALatecomerGetsTheSeatThatItNamesOrIsToldWhyNot(t *testing.T) {
	inEveryWay(t, instep.Match{Players: 1, MaxPlayers: 4}, func(t *testing.T, r *room) {
		a := r.add(seats(1))
		r.play(a)
		b, c := r.add(seats(3)), r.add(seats(1))
		r.play(a, b)
		assert.Equal(t, []instep.Player{3}, b.Local())
		assert.ErrorIs(t, r.failure(c), instep.ErrSeatTaken)
		assert.ErrorIs(t, c.err, instep.ErrFull)
	})
}

func TestOfTwoWhoNameOneSeatTheLaterIsRefused(t *testing.T) {
	inEveryWay(t, instep.Match{}, func(t *testing.T, r *room) {
		a, b := r.add(seats(1)), r.add(seats(1))
		assert.ErrorIs(t, r.failure(b), instep.ErrSeatTaken)
		r.play(a, r.add())
		assert.Equal(t, []instep.Player{1}, a.Local())
	})
}

func TestSeatsThatMakeNoSenseAreNamed(t *testing.T) {
	inEveryWay(t, instep.Match{}, func(t *testing.T, r *room) {
		for want, change := range map[string]func(*setup){
			"they go from 0 to 1": seats(2),
			"has seat -1":         seats(-1),
			"seat 1 twice":        seats(1, 1),
			"but Local is 2":      func(s *setup) { s.Seats, s.Local = []instep.Player{0}, 2 },
			"a spectator":         func(s *setup) { s.Seats, s.Spectate = []instep.Player{0}, true },
		} {
			_, err := r.open(r.Net.Join(), change)
			assert.ErrorIs(t, err, instep.ErrConfig)
			assert.ErrorContains(t, err, want)
		}
		_, err := r.open(nil, joinOnly)
		assert.ErrorContains(t, err, "no match to join")
	})
}

func TestAPeerThatOnlyJoinsStartsNoMatch(t *testing.T) {
	for _, players := range []int{1, 3} {
		inEveryWay(t, instep.Match{Players: players, MaxPlayers: 3}, func(t *testing.T, r *room) {
			a, b := r.add(joinOnly), r.add(joinOnly)
			r.Run(20 * time.Second)
			require.Equal(t, instep.PhaseGathering, a.Stats().Phase)
			require.Equal(t, instep.PhaseGathering, b.Stats().Phase)
			c := r.add()
			r.play(a, b, c)
			assert.ElementsMatch(t, []instep.Player{0, 1, 2}, []instep.Player{a.Local()[0], b.Local()[0], c.Local()[0]})
		})
	}
}
