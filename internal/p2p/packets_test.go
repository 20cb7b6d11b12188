package p2p_test

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/testkit/virtual"
	"github.com/instep-netcode/instep/transport"
	"github.com/instep-netcode/instep/transport/netsim"
)

func TestAnyBytesAreDroppedAndCounted(t *testing.T) {
	const packets = 20_000
	inBothModes(t, func(t *testing.T, mode string, seed uint64) {
		w := newWorkload(t, seed, mode, netsim.LAN, sixty(2))
		stranger := w.Net.Join()
		w.Run(3 * time.Second)
		target, random := w.players[0], rand.New(rand.NewPCG(seed, 0))
		before := target.Stats().PacketsDropped
		for i := range packets {
			noise := make([]byte, random.IntN([]int{4, 16, 64, transport.MaxPacket + 1}[i%4]))
			for j := range noise {
				noise[j] = byte(random.IntN([]int{2, 12, 256}[i%3]))
			}
			from := []transport.Conn{stranger, w.players[1].machine.Conn}[random.IntN(2)]
			require.NoError(t, from.Send(1, noise))
			if i%50 == 0 {
				w.Run(time.Second / 60)
			}
		}
		tick := target.Confirmed()
		w.Run(time.Second)
		assert.EqualValues(t, packets, target.Stats().PacketsDropped-before)
		assert.InDelta(t, 60, int(target.Confirmed()-tick), 2)
	})
}

// spy is a Conn that shows what is sent on it to a function.
type spy struct {
	transport.Conn
	sent func(to transport.Peer, data []byte)
}

func (s spy) Send(to transport.Peer, data []byte) error {
	s.sent(to, data)
	return s.Conn.Send(to, data)
}

func TestStalePacketsDoNoHarm(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode string, seed uint64) {
		w := newWorkload(t, seed, mode, netsim.Good, sixty(1))
		var history [][]byte
		m := w.Add(virtual.Display{})
		conn := spy{m.Conn, func(_ transport.Peer, data []byte) { history = append(history, slices.Clone(data)) }}
		w.drive(m, open(t, mode, &virtual.Standard{}, virtual.StandardInput(9), conn, w.match))
		w.Run(time.Second)
		random := rand.New(rand.NewPCG(seed, 0))
		w.players[0].each = func() { require.NoError(t, m.Conn.Send(1, history[random.IntN(len(history))])) }
		f := new(figures).add(w.measure(time.Second, time.Minute))
		assert.InDelta(t, 1, f.speed(), 0.01)
		assert.Empty(t, told[instep.Left](w.players[0]))
		assert.InDelta(t, 40, w.players[0].Stats().Peers[0].RoundTrip.Milliseconds(), 15)
	})
}

func TestAStrangerCannotWriteAPlayersStream(t *testing.T) {
	w := newWorkload(t, 1, "rollback", netsim.LAN, sixty(1))
	m, stranger := w.Add(virtual.Display{}), w.Net.Join()
	copied := false
	conn := spy{m.Conn, func(to transport.Peer, data []byte) {
		if copied && to == 1 {
			require.NoError(t, stranger.Send(1, data))
		}
	}}
	w.drive(m, open(t, "rollback", &virtual.Standard{}, virtual.StandardInput(9), conn, w.match))
	w.Run(3 * time.Second)
	w.Net.Cut(2, 1)
	w.Run(50 * time.Millisecond)
	copied = true
	tick, dropped := w.players[0].Confirmed(), w.players[0].Stats().PacketsDropped
	w.Run(time.Second)
	assert.LessOrEqual(t, w.players[0].Confirmed(), tick+2, "its inputs were taken from the stranger")
	assert.Greater(t, w.players[0].Stats().PacketsDropped, dropped+30)
}
