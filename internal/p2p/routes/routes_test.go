package routes

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/session/roster"
)

func TestANoticeHoldsUntilItLapsesOrIsTakenBack(t *testing.T) {
	var table Table
	table.Miss(2, 0, 0)
	assert.True(t, table.Calm(0))
	table.Miss(2, roster.Only(0), 0)
	assert.EqualValues(t, 1, table.Next(0, 2, 0b111, 0))
	assert.EqualValues(t, 2, table.Next(0, 2, 0b111, lifetime))
	assert.True(t, table.Calm(lifetime))
	table.Miss(2, 0, time.Second)
	assert.EqualValues(t, 2, table.Next(0, 2, 0b111, time.Second))
}

func TestMergeIgnoresWhatIsOlderOwnOrSenseless(t *testing.T) {
	var table Table
	table.Merge(0, []Notice{
		{Peer: 1, Missing: 1}, {Peer: 1, Missing: 4, Age: 50},
		{Peer: 0, Missing: 2}, {Peer: 200}, {Peer: 3, Age: math.MaxUint8},
	}, 0)
	assert.Equal(t, []Notice{{Peer: 1, Missing: 1, Age: 2}}, table.Notices(nil, 0))
}

func TestANoticeCannotCircleForEver(t *testing.T) {
	notices, now := []Notice{{Peer: 2, Missing: 1}}, time.Duration(0)
	for hops := 0; len(notices) > 0; hops++ {
		require.LessOrEqual(t, hops, int(lifetime/hopAge))
		var table Table
		now += time.Second
		table.Merge(0, notices, now)
		notices = table.Notices(nil, now)
	}
}

func TestHopByHopIsTheShortestWorkingPath(t *testing.T) {
	const peers, unreachable = instep.MaxSeats, 99
	for seed := range uint64(300) {
		rng := rand.New(rand.NewPCG(seed, 0))
		var table Table
		var hops [peers]int // to peer 0
		for p := range instep.Player(peers) {
			table.Miss(p, roster.Seats(rng.Uint32()|rng.Uint32()|rng.Uint32()), 0)
			hops[p] = min(int(p), 1) * unreachable
		}
		works := func(from, to instep.Player) bool { return !table.missing[to].Has(from) }
		for i := range instep.Player(peers * peers * peers) {
			if from, to := i%peers, i/peers%peers; works(from, to) {
				hops[from] = min(hops[from], hops[to]+1)
			}
		}
		for from := instep.Player(1); from < peers; from++ {
			next := table.Next(from, 0, math.MaxUint16, 0)
			if hops[from] == unreachable {
				require.Zero(t, next, "seed %d", seed)
			} else {
				require.True(t, works(from, next) && hops[next] == hops[from]-1, "seed %d, from %d", seed, from)
			}
		}
	}
}
