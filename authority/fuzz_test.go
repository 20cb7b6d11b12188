package authority_test

import (
	"flag"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/authority"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/testkit/virtual"
	"github.com/instep-netcode/instep/transport/netsim"
)

const warmUp = 500 * time.Millisecond

// overheard starts a match, and returns the host and two clients with all that they have received.
func overheard(tb testing.TB, d time.Duration) (*room, []*peer) {
	r := newRoom(tb, netsim.LAN, authority.Config{Match: instep.Match{Players: 3}})
	peers := []*peer{r.add(virtual.Display{}, hosting), r.add(virtual.Display{}, nil), r.add(virtual.Display{}, nil)}
	for _, p := range peers {
		p.listen, p.give = true, func() input { return input{Move: 1, Order: uint64(p.Tick() % 3)} }
	}
	r.Run(d)
	return r, peers
}

// FuzzPackets has the host or a client send any packet, with a check that holds.
func FuzzPackets(f *testing.F) {
	_, peers := overheard(f, warmUp+100*time.Millisecond)
	for i, p := range peers[:2] {
		for _, packet := range p.heard[len(p.heard)-12:] {
			f.Add(i == 0, packet[:len(packet)-4])
		}
		for kind := range wire.KindBye + 1 {
			f.Add(i == 0, []byte{byte(kind), 0, 0})
		}
	}
	f.Fuzz(func(t *testing.T, toHost bool, packet []byte) {
		r, peers := overheard(t, warmUp)
		forge(peers, toHost, packet)
		r.Run(300 * time.Millisecond)
		requireUnharmed(t, peers)
	})
}

var mangled = flag.Uint64("mangled", 40, "how many matches TestMangledPacketsHarmNoOtherSeat plays")

func TestMangledPacketsHarmNoOtherSeat(t *testing.T) {
	for seed := range *mangled {
		r, peers := overheard(t, warmUp)
		random, side := rand.New(rand.NewPCG(seed, 0)), seed%2
		for range 60 {
			heard := slices.DeleteFunc(slices.Clone(peers[side].heard), func(p []byte) bool { return len(p) <= 4 })
			for range 5 {
				packet := slices.Clone(heard[len(heard)-1-random.IntN(6)])
				packet = packet[:len(packet)-4]
				packet[random.IntN(len(packet))] ^= byte(1 + random.IntN(255))
				forge(peers, side == 0, packet)
			}
			r.Run(time.Second / 60)
		}
		requireUnharmed(t, peers, "seed", seed)
	}
}

// forge sends a packet between the host and the first client, with a check that holds.
func forge(peers []*peer, toHost bool, packet []byte) {
	from, to := peers[0], peers[1]
	if toHost {
		from, to = to, from
	}
	sealed := wire.Seal(slices.Clone(packet), wire.Between(from.nonce, to.nonce))
	_ = from.machine.Conn.Send(to.machine.Conn.Self(), sealed) // it may be too large
}

// requireUnharmed checks that the host and the other client have moved on every tick.
func requireUnharmed(t *testing.T, peers []*peer, note ...any) {
	host := peers[0]
	require.NoError(t, host.err, note)
	require.NoError(t, peers[2].err, note)
	require.EqualValues(t, host.Tick(), host.world.X[0], note)
	require.InDelta(t, int(host.Tick()), host.world.X[2], 4, note)
}
