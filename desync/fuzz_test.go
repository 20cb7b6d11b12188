package desync

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/fixed"
)

func TestAMutatedMoveChangesOneSeatUntilItsNextMove(t *testing.T) {
	tester := testers(t, probeOf(func(*probe[uint64], instep.Frame[uint64]) {}),
		[]Config[probe[uint64], uint64]{{Generate: (*fixed.Rand).Uint64}}, 1)[0]
	spell := func(moves ...byte) *script[uint64] {
		s, r := new(script[uint64]), fixed.NewRand(1)
		tester.draftFrom(s, moves, &r)
		return s
	}
	a := spell(0, 0, 1, 0, 1, 0, 2, 0, 0, 0, 3, 0, 1, 0xf0, 0, 0, 9)
	b := spell(0, 0, 7, 0, 1, 0, 2, 0, 0, 0, 3, 0, 1, 0xf0, 0, 0)
	require.Equal(t, 5, a.ticks())
	for at := range a.inputs {
		assert.Equal(t, at == 0 || at == 2, a.inputs[at] != b.inputs[at], "tick %d, seat %d", at/2, at%2)
	}
	assert.Equal(t, instep.Leaving, row(a.seats, 2, 3)[1])
	assert.Equal(t, 1, spell().ticks())
	assert.Equal(t, defaultTicks, spell(make([]byte, 1<<16)...).ticks())
}
