package models_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/testkit/testenv"
	"github.com/instep-netcode/instep/internal/testkit/virtual"
	"github.com/instep-netcode/instep/transport/netsim"
)

// brief is a game that ends on a tick.
type brief struct {
	Last instep.Tick
	Sum  uint64
}

func (g *brief) Step(f instep.Frame[uint16]) {
	for p, input := range f.Inputs {
		g.Sum = g.Sum*31 + uint64(input) + uint64(f.Seats[p])
	}
	if f.Tick == g.Last {
		f.End()
	}
}

func TestAMatchEndsPromptlyWhileLatecomersAreBeingSeated(t *testing.T) {
	testenv.Slow(t)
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

var churnSeeds = flag.Uint64("seeds", 20, "how many matches TestChurn plays in each model")

// TestChurn has players and spectators come, quit and crash several times a second,
// up to a game's end. Whoever is left in the match must be told of the same end.
func TestChurn(t *testing.T) {
	testenv.Slow(t)
	inEveryWay(t, instep.Match{Players: 2, MaxPlayers: 6, Seed: 1}, func(t *testing.T, model *room) {
		for seed := range *churnSeeds {
			t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { churn(newRoom(t, model.mode, model.match), seed) })
		}
	})
}

func churn(r *room, seed uint64) {
	draw := rand.New(rand.NewPCG(seed, 0))
	r.Room = virtual.NewRoom(seed, []netsim.Link{netsim.Good, netsim.WiFi, netsim.Bad}[draw.IntN(3)])
	last := instep.Tick(100 + draw.IntN(400))
	endsAtLast := func(s *setup) { s.game = &brief{Last: last} }
	first := r.add(endsAtLast) // it stays, since it may be the host
	others := []*peer{r.add(endsAtLast)}
	r.play(first, others[0])

	for step := 0; step < 60 && first.Confirmed() <= last; step++ {
		r.Run(time.Duration(draw.IntN(400)) * time.Millisecond)
		switch action := draw.IntN(12); {
		case action < 5 || len(others) == 0:
			others = append(others, r.add(endsAtLast, joinOnly))
		case action < 7:
			others = append(others, r.add(endsAtLast, watching))
		default:
			at := draw.IntN(len(others))
			if action < 11 {
				require.NoError(r.t, others[at].Close())
			}
			others[at].crash()
			others = slices.Delete(others, at, at+1)
		}
	}

	r.await(time.Minute, func() bool { return first.Confirmed() > last })
	inMatch := func(p *peer) bool {
		return p.err == nil && len(told[instep.Started](p)) > 0 && len(told[instep.Ended](p)) == 0
	}
	r.await(20*time.Second, func() bool { return !inMatch(first) && !slices.ContainsFunc(others, inMatch) })
	require.NoError(r.t, first.err)
	for _, p := range others {
		if len(told[instep.Started](p)) > 0 {
			require.NoError(r.t, p.err, "peer %d", p.id())
			require.Equal(r.t, told[instep.Ended](first), told[instep.Ended](p), "peer %d", p.id())
		}
	}
}
