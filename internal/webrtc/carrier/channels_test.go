//go:build !js

package carrier

import (
	"log/slog"
	"net"
	"sync/atomic"
	"testing"

	dtlsnet "github.com/pion/dtls/v3/pkg/net"
	"github.com/pion/transport/v5/dpipe"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/internal/webrtc/describe"
	"github.com/instep-netcode/instep/internal/webrtc/lane"
	"github.com/instep-netcode/instep/transport"
)

// end is a Listener, and a path that can be cut.
type end struct {
	net.PacketConn
	cut      atomic.Bool
	opened   chan struct{}
	received chan string
	channels *channels
}

func newEnd() *end { return &end{opened: make(chan struct{}), received: make(chan string, 16)} }

func (e *end) Opened()                { close(e.opened) }
func (e *end) Received(packet []byte) { e.received <- string(packet) }
func (e *end) Heard()                 {}
func (e *end) Closing()               {}
func (e *end) Closed()                {}

func (e *end) WriteTo(datagram []byte, to net.Addr) (int, error) {
	if e.cut.Load() {
		return len(datagram), nil
	}
	return e.PacketConn.WriteTo(datagram, to)
}

// linkByChannels returns two ends whose data channels are open.
func linkByChannels(t *testing.T) (a, b *end) {
	side, err := NewSide(slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	run := func(conn net.Conn, remote describe.Setup) (*end, *Carrier) {
		e := newEnd()
		e.PacketConn = dtlsnet.PacketConnFromConn(conn)
		c := side.New(e)
		go c.Run(t.Context(), e, describe.Description{Fingerprint: side.fingerprint, Setup: remote}) //nolint:errcheck // it ends with the test
		return e, c
	}
	here, there := dpipe.Pipe()
	a, first := run(here, describe.Client)
	b, second := run(there, describe.Server)
	<-a.opened
	<-b.opened
	a.channels, b.channels = first.way.(*channels), second.way.(*channels)
	return a, b
}

func TestFullLargeLaneLeavesRoomForSmallPackets(t *testing.T) {
	a, _ := linkByChannels(t)
	a.cut.Store(true)
	for range 10_000 {
		a.channels.send(make([]byte, transport.MaxPacket))
	}
	a.channels.send(make([]byte, lane.SmallPacket))
	held := a.channels.lanes
	assert.EqualValues(t, laneRoom[lane.Large]/transport.MaxPacket*transport.MaxPacket, held[lane.Large].BufferedAmount())
	assert.EqualValues(t, lane.SmallPacket, held[lane.Small].BufferedAmount())
}

func TestTextMessagesAreNoPackets(t *testing.T) {
	a, b := linkByChannels(t)
	a.channels.write(lane.Large, []byte("text"), true)
	a.channels.write(lane.Large, []byte("fine"), false)
	assert.Equal(t, "fine", <-b.received)
}
