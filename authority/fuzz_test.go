package authority_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/authority"
	"github.com/instep-netcode/instep/internal/virtual"
	"github.com/instep-netcode/instep/internal/wire"
	"github.com/instep-netcode/instep/transport/netsim"
)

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
	const warmUp = 500 * time.Millisecond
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
		host, from, to := peers[0], peers[0], peers[1]
		if toHost {
			from, to = to, from
		}
		_ = from.machine.Conn.Send(to.machine.Conn.Self(), wire.Seal(slices.Clone(packet), wire.Between(from.nonce, to.nonce))) // it may be too large
		r.Run(300 * time.Millisecond)

		require.NoError(t, host.err)
		require.NoError(t, peers[2].err)
		require.EqualValues(t, host.Tick(), host.world.X[0])
		require.InDelta(t, int(host.Tick()), host.world.X[2], 4)
	})
}
