//go:build !js

package rtc

import (
	"errors"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/internal/testkit/testenv"
	"github.com/instep-netcode/instep/transport"
	"github.com/instep-netcode/instep/transport/netsim"
	"github.com/instep-netcode/instep/transport/signal"
)

func TestConnConforms(t *testing.T) {
	conforms(t, func(t *testing.T) string { return newServer(t).room() })
}

func TestPeersWhoJoinAtOnceAllMeet(t *testing.T) {
	room, conns := newServer(t).room(), make([]*Conn, 8)
	var joining sync.WaitGroup
	for i := range conns {
		joining.Go(func() {
			conns[i] = mustJoin(t, room, patient)
			greet(t, conns[i], len(conns)-1)
		})
	}
	joining.Wait()
}

func TestJoinReturnsLinkedToThoseWhoCameFirst(t *testing.T) {
	room := newServer(t).room()
	a, b := mustJoin(t, room, patient), mustJoin(t, room, patient)
	assert.Equal(t, []Link{{Peer: a.Self(), State: Connected}}, b.Links())
	assert.False(t, b.InBrowser(a.Self()) || b.InBrowser(b.Self()))
}

func TestLinkThatThePeerRelaysIsRenewedWhenTheServerRestarts(t *testing.T) {
	s := newServer(t)
	a, b := mustJoin(t, s.room(), patient), mustJoin(t, s.room(), patient)
	require.False(t, awaitState(t, a, Connected).Relayed)
	b.mesh.tell(a.Self(), message{Kind: kindRelayed, Attempt: 1})
	until(t, "the link shows as relayed", func() bool { return a.Links()[0].Relayed })

	s.stop()
	s.start("the first secret")
	until(t, "a direct link has replaced it", func() bool { return a.Links()[0] == Link{Peer: b.Self(), State: Connected} })
	exchange(t, a, b)
}

func TestCloseEndsEveryGoroutine(t *testing.T) {
	room := newServer(t).room()
	a, b := mustJoin(t, room, patient), mustJoin(t, room, patient)
	exchange(t, a, b)
	var closing sync.WaitGroup
	for _, c := range []*Conn{a, a, b} {
		closing.Go(func() { assert.NoError(t, c.Close()) })
	}
	closing.Wait()
	until(t, "no goroutine of pion or the mesh is left", func() bool {
		stacks := make([]byte, 1<<20)
		text := string(stacks[:runtime.Stack(stacks, true)])
		return !strings.Contains(text, "github.com/pion/") && !strings.Contains(text, "(*mesh)")
	})
}

func TestLinkIsMadeOverABadNetwork(t *testing.T) {
	t.Parallel()
	room := newServer(t).room()
	exchange(t, mustJoin(t, room, patient), newLossyNet(t, netsim.Bad).join(t, room, patient))
}

func TestOutageHealsWithoutTheServer(t *testing.T) {
	t.Parallel()
	s, network := newServer(t), newLossyNet(t, netsim.Link{})
	a, b := mustJoin(t, s.room(), patient), network.join(t, s.room(), patient)
	exchange(t, a, b)
	s.stop()
	network.down.Store(true)

	assert.ErrorIs(t, awaitState(t, a, Interrupted).Err, ErrBroken)
	assert.Empty(t, a.Peers())
	assert.ErrorIs(t, a.Send(b.Self(), nil), transport.ErrUnreachable)

	network.down.Store(false)
	exchange(t, a, b)
	assert.Equal(t, []Link{{Peer: b.Self(), State: Connected}}, a.Links())
}

func TestMatchOutlivesServerRestartAndThenRepairsALink(t *testing.T) {
	t.Parallel()
	s, network := newServer(t), newLossyNet(t, netsim.Link{})
	a, b := network.join(t, s.room(), patient), mustJoin(t, s.room(), patient)
	s.stop()
	until(t, "the server is missed", func() bool { return a.SignalErr() != nil && b.SignalErr() != nil })
	assert.ErrorIs(t, a.SignalErr(), signal.ErrOffline)
	exchange(t, a, b)

	s.start("the first secret")
	until(t, "the server is back", func() bool { return a.SignalErr() == nil && b.SignalErr() == nil })
	network.moves.Add(1)
	exchange(t, a, b)
	late := mustJoin(t, s.room(), patient)
	exchange(t, a, late)
	exchange(t, b, late)
}

func TestMatchOutlivesAServerThatForgetsIt(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	a, b := mustJoin(t, s.room(), patient), mustJoin(t, s.room(), patient)
	s.stop()
	s.start("a different secret")
	until(t, "the refusal is final", func() bool { return errors.Is(a.SignalErr(), signal.ErrRefused) })
	exchange(t, a, b)
	require.NoError(t, b.Close())
	until(t, "the peer is forgotten", func() bool { return len(a.Links()) == 0 })
}

func TestFullLargeLaneLeavesRoomForSmallPackets(t *testing.T) {
	room, network := newServer(t).room(), newLossyNet(t, netsim.Link{})
	a, b := mustJoin(t, room, patient), network.join(t, room, patient)
	network.down.Store(true)
	for range 10_000 {
		require.NoError(t, b.Send(a.Self(), make([]byte, transport.MaxPacket)))
	}
	require.NoError(t, b.Send(a.Self(), make([]byte, smallPacket)))
	p := b.mesh.view.Load().pipes[0]
	assert.Equal(t, laneRoom[largeLane]/transport.MaxPacket*transport.MaxPacket, p.buffered(largeLane))
	assert.Equal(t, smallPacket, p.buffered(smallLane))
}

func TestOversizedAndTextMessagesAreDropped(t *testing.T) {
	room := newServer(t).room()
	a, b := mustJoin(t, room, patient), mustJoin(t, room, patient)
	exchange(t, a, b) // pion loses what is sent on a channel that closes before the other end has opened it
	channel := b.mesh.view.Load().pipes[0].channels[largeLane]
	require.NoError(t, channel.Send(make([]byte, transport.MaxPacket+1)))
	require.NoError(t, channel.SendText("text"))
	require.NoError(t, channel.Send([]byte("fine")))
	require.NoError(t, b.Close())
	until(t, "the last packet arrives", func() bool {
		packet, ok := a.Receive()
		assert.LessOrEqual(t, len(packet.Data), transport.MaxPacket)
		assert.NotEqual(t, "text", string(packet.Data))
		return ok && string(packet.Data) == "fine"
	})
}

func TestWebAssemblyLinksNeitherPionNorHTTP(t *testing.T) {
	cmd := exec.Command(testenv.Tool(t, "go"), "list", "-deps", ".")
	cmd.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm")
	deps, err := cmd.Output()
	require.NoError(t, err)
	assert.Contains(t, string(deps), "syscall/js")
	assert.NotContains(t, string(deps), "pion")
	assert.NotContains(t, string(deps), "net/http")
}
