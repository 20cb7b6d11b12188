package models_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
)

// brief is a game that ends on a tick.
type brief struct{ Last instep.Tick }

func (g *brief) Step(f instep.Frame[uint16]) {
	if f.Tick == g.Last {
		f.End()
	}
}

func TestAMatchEndsPromptlyWhileLatecomersAreBeingSeated(t *testing.T) {
	inEveryWay(t, instep.Match{Players: 2, MaxPlayers: 6, Seed: 1}, func(t *testing.T, model *room) {
		for last := instep.Tick(80); last < 200; last += 2 {
			r := newRoom(t, model.mode, model.match)
			endsAtLast := func(s *setup) { s.game = &brief{Last: last} }
			first := r.add(endsAtLast)
			r.play(first, r.add(endsAtLast))
			for range 3 {
				r.add(endsAtLast, joinOnly)
				r.Run(50 * time.Millisecond)
			}
			r.await(5*time.Second, func() bool { return first.Confirmed() > last })
			r.Run(3 * time.Second)
			for _, p := range r.peers {
				if len(told[instep.Started](p)) > 0 {
					require.Len(t, told[instep.Ended](p), 1, "peer %d, in a game that ends on tick %d", p.id(), last)
				}
			}
		}
	})
}
