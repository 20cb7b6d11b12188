// Package conntest checks that a [transport.Conn] keeps its contract. Every Conn
// of Instep passes it, and a Conn of your own that passes it works with every
// kind of session.
package conntest

import (
	"bytes"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/transport"
)

// Room is an empty room on the network under test. The network may delay,
// double and reorder packets. It must not lose the few that are sent just before
// Close; any others are sent again.
type Room struct {
	// Join adds a peer. The suite closes it.
	Join func() (transport.Conn, error)
	// Wait lets d pass. It is time.Sleep unless the network has its own clock.
	Wait func(d time.Duration)
}

// Run checks each rule in a subtest, with a room from newRoom.
func Run(t *testing.T, newRoom func(t *testing.T) Room) {
	for _, rule := range []struct {
		name  string
		check func(room)
	}{
		{"LaterArrivalsHaveHigherNumbers", laterArrivalsHaveHigherNumbers},
		{"PacketsReachOnlyTheirPeerAndNameTheirSender", packetsReachOnlyTheirPeer},
		{"EverySizeArrivesIntact", everySizeArrivesIntact},
		{"BuffersAreNotShared", buffersAreNotShared},
		{"SendNamesWhatIsWrong", sendNamesWhatIsWrong},
		{"FloodIsDroppedAndFreshPacketsFollow", floodIsDropped},
		{"CloseDeliversTheLastPackets", closeDeliversTheLastPackets},
		{"ClosedConnIsInert", closedConnIsInert},
	} {
		t.Run(rule.name, func(t *testing.T) {
			r := room{T: t, Room: newRoom(t)}
			if r.Wait == nil {
				r.Wait = time.Sleep
			}
			rule.check(r)
		})
	}
}

func laterArrivalsHaveHigherNumbers(r room) {
	conns := r.mesh(3)
	require.NotZero(r, conns[0].Self())
	require.Greater(r, conns[1].Self(), conns[0].Self())
	require.Greater(r, conns[2].Self(), conns[1].Self())

	gone := conns[2].Self()
	require.NoError(r, conns[2].Close())
	conns[2] = r.join()
	require.Greater(r, conns[2].Self(), gone, "a number is never used again")
	r.meet(conns...)
}

func packetsReachOnlyTheirPeer(r room) {
	conns := r.mesh(3)
	label := func(from, to transport.Peer) string { return fmt.Sprint(from, " to ", to) }
	heard := map[string]bool{}
	r.until("each peer hears both others", func() bool {
		for _, c := range conns {
			for _, to := range c.Peers() {
				require.NoError(r, c.Send(to, []byte(label(c.Self(), to))))
			}
			for _, p := range receiveAll(c) {
				require.Equal(r, label(p.From, c.Self()), string(p.Data))
				heard[string(p.Data)] = true
			}
		}
		return len(heard) == 6
	})
}

func everySizeArrivesIntact(r room) {
	a, b := r.pair()
	for _, size := range []int{0, 1, 64, 65, 256, 257, transport.MaxPacket - 1, transport.MaxPacket} {
		data := make([]byte, size)
		for i := range data {
			data[i] = byte(i*7 + size)
		}
		r.deliver(a, b, data)
	}
}

func buffersAreNotShared(r room) {
	a, b := r.pair()
	const text = "as it was sent"
	var held transport.Packet
	r.until("a packet arrives", func() (ok bool) {
		data := []byte(text)
		require.NoError(r, a.Send(b.Self(), data))
		clear(data)
		held, ok = b.Receive()
		return ok
	})
	require.Equal(r, text, string(held.Data), "Send must copy its data")

	for range 20 {
		require.NoError(r, a.Send(b.Self(), []byte("something else")))
		require.NoError(r, b.Send(a.Self(), []byte("something more")))
		r.Wait(step)
	}
	require.Equal(r, text, string(held.Data), "Data must last until the next Receive")
}

func sendNamesWhatIsWrong(r room) {
	a, b := r.pair()
	assert.ErrorIs(r, a.Send(b.Self(), make([]byte, transport.MaxPacket+1)), transport.ErrTooLarge)
	for _, to := range []transport.Peer{0, a.Self(), b.Self() + 1, 1<<32 - 1} {
		assert.ErrorIs(r, a.Send(to, []byte{1}), transport.ErrUnreachable, "to %d", to)
	}
	r.Wait(10 * step)
	assert.Empty(r, receiveAll(a))
	assert.Empty(r, receiveAll(b))
}

func floodIsDropped(r room) {
	const flood = 20_000
	a, b := r.pair()
	data := make([]byte, transport.MaxPacket)
	for range flood {
		require.NoError(r, a.Send(b.Self(), data))
	}
	r.Wait(20 * step)
	assert.Less(r, r.deliver(a, b, bytes.Repeat([]byte{1}, transport.MaxPacket)), flood, "queues must be bounded")
}

func closeDeliversTheLastPackets(r room) {
	a, b := r.pair()
	sender := a.Self()
	missing := map[string]bool{}
	for i := range 10 {
		data := bytes.Repeat([]byte{byte(i)}, 1+100*i)
		missing[string(data)] = true
		require.NoError(r, a.Send(b.Self(), data))
	}
	require.NoError(r, a.Close())

	r.until("the closed peer leaves Peers", func() bool { return len(b.Peers()) == 0 })
	assert.ErrorIs(r, b.Send(sender, []byte{1}), transport.ErrUnreachable)
	r.until("its last packets arrive", func() bool {
		for _, p := range receiveAll(b) {
			require.Equal(r, sender, p.From)
			delete(missing, string(p.Data))
		}
		return len(missing) == 0
	})
}

func closedConnIsInert(r room) {
	a, b := r.pair()
	self := a.Self()
	require.NoError(r, b.Send(self, []byte{1}))
	r.Wait(10 * step)
	require.NoError(r, a.Close())

	assert.Equal(r, self, a.Self())
	assert.Empty(r, a.Peers())
	assert.Empty(r, receiveAll(a))
	assert.ErrorIs(r, a.Send(b.Self(), []byte{1}), transport.ErrClosed)
	assert.NoError(r, a.Close(), "a second Close does nothing")
}

const (
	step     = 5 * time.Millisecond
	patience = time.Minute
)

// room is a Room in the hands of one test.
type room struct {
	*testing.T
	Room
}

func (r room) until(what string, done func() bool) {
	r.Helper()
	for waited := time.Duration(0); !done(); waited += step {
		if waited > patience {
			r.Fatalf("waited %v until %s", patience, what)
		}
		r.Wait(step)
	}
}

func (r room) join() transport.Conn {
	c, err := r.Join()
	require.NoError(r, err)
	r.Cleanup(func() { assert.NoError(r, c.Close()) })
	return c
}

// meet waits until each of conns, which are in order, lists just the others.
func (r room) meet(conns ...transport.Conn) {
	for _, c := range conns {
		var others []transport.Peer
		for _, other := range conns {
			if other.Self() != c.Self() {
				others = append(others, other.Self())
			}
		}
		r.until(fmt.Sprintf("the Peers of %d are %v", c.Self(), others), func() bool { return slices.Equal(c.Peers(), others) })
	}
}

func (r room) mesh(size int) (conns []transport.Conn) {
	for range size {
		conns = append(conns, r.join())
	}
	r.meet(conns...)
	return conns
}

func (r room) pair() (a, b transport.Conn) {
	conns := r.mesh(2)
	return conns[0], conns[1]
}

// deliver sends data until it arrives, and returns how many packets came first.
func (r room) deliver(from, to transport.Conn, data []byte) (before int) {
	r.until(fmt.Sprintf("a packet of %d bytes arrives intact", len(data)), func() bool {
		require.NoError(r, from.Send(to.Self(), data))
		for _, p := range receiveAll(to) {
			if bytes.Equal(p.Data, data) {
				return true
			}
			before++
		}
		return false
	})
	return before
}

func receiveAll(c transport.Conn) (packets []transport.Packet) {
	for p, ok := c.Receive(); ok; p, ok = c.Receive() {
		packets = append(packets, transport.Packet{From: p.From, Data: bytes.Clone(p.Data)})
	}
	return packets
}
