//go:build !js

package rtc

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pion/dtls/v3/pkg/crypto/selfsign"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/internal/testkit/testenv"
	"github.com/instep-netcode/instep/internal/webrtc/seal"
	"github.com/instep-netcode/instep/transport"
	"github.com/instep-netcode/instep/transport/conntest"
	"github.com/instep-netcode/instep/transport/netsim"
	"github.com/instep-netcode/instep/transport/signal"
)

func TestConnConforms(t *testing.T) {
	testenv.Slow(t)
	conforms(t, func(t *testing.T) string { return newServer(t).room() })
}

func TestConnConformsOverDataChannels(t *testing.T) {
	testenv.Slow(t)
	conntest.Run(t, func(t *testing.T) conntest.Room {
		room := newServer(t).room()
		return conntest.Room{Join: func() (transport.Conn, error) { return join(t.Context(), room, patient, newChannelStack) }}
	})
}

// newChannelStack uses data channels even with a native peer, as a browser does.
func newChannelStack(cfg Config) (*stack, error) {
	s, err := newStack(cfg)
	if err == nil {
		s.side.Datagrams = false
	}
	return s, err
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
	testenv.Slow(t)
	t.Parallel()
	room := newServer(t).room()
	exchange(t, mustJoin(t, room, patient), newLossyNet(netsim.Bad).join(t, room, patient))
}

func TestOutageHealsWithoutTheServer(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	s, network := newServer(t), newLossyNet(netsim.Link{})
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
	testenv.Slow(t)
	t.Parallel()
	s, network := newServer(t), newLossyNet(netsim.Link{})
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

func TestOversizedMessagesAreDropped(t *testing.T) {
	room, network := newServer(t).room(), newLossyNet(netsim.Link{})
	network.channels = true
	a, b := mustJoin(t, room, patient), network.join(t, room, patient)
	exchange(t, a, b) // pion loses what is sent on a channel that closes before the other end has opened it
	link := b.mesh.view.Load().pipes[0]
	link.send(make([]byte, transport.MaxPacket+1))
	link.send(make([]byte, transport.MaxPacket))
	require.NoError(t, b.Close())
	until(t, "the last packet arrives", func() bool {
		packet, ok := a.Receive()
		assert.LessOrEqual(t, len(packet.Data), transport.MaxPacket)
		return ok && len(packet.Data) == transport.MaxPacket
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

func TestAStarsClientLinksWithNoSecondHost(t *testing.T) {
	testenv.Slow(t)
	room, asHost := newServer(t).room(), patient
	asHost.Topology = StarHost
	host, client := mustJoin(t, room, asHost), mustJoin(t, room, patient)
	exchange(t, host, client)
	require.NoError(t, host.Close())
	until(t, "the host is forgotten", func() bool { return len(client.Links()) == 0 })

	asHost.ConnectTimeout = time.Second
	_ = eventuallyFails(t, ErrNegotiation, func() (*Conn, error) { return Join(t.Context(), room, asHost) })
	assert.Empty(t, client.Links())
}

func TestNativePeersSendOneSealedDatagramForEachPacket(t *testing.T) {
	room, network := newServer(t).room(), newLossyNet(netsim.Link{})
	const text = "a move that nobody else may read, and that is longer than any ping"
	var sealed, plain atomic.Int32
	network.only = func(datagram []byte) bool {
		if bytes.Contains(datagram, []byte(text)) {
			plain.Add(1)
		}
		if seal.Is(datagram) && len(datagram) == len(text)+seal.Overhead {
			return sealed.Add(1) > 1
		}
		return true
	}
	a, b := mustJoin(t, room, patient), network.join(t, room, patient)
	require.NoError(t, b.Send(a.Self(), []byte(text))) // lost
	require.NoError(t, b.Send(a.Self(), []byte(text)))
	until(t, "the second arrives", func() bool { return received(a, text) })
	exchange(t, a, b)
	assert.EqualValues(t, 2, sealed.Load())
	assert.Zero(t, plain.Load())
}

func TestAPeerWithAnotherCertificateThanItDescribedIsRefused(t *testing.T) {
	t.Parallel()
	room := newServer(t).room()
	mustJoin(t, room, patient)
	impostor := func(cfg Config) (*stack, error) {
		s, err := newStack(cfg)
		require.NoError(t, err)
		s.side.Certificate, err = selfsign.GenerateSelfSigned()
		return s, err
	}
	_ = eventuallyFails(t, ErrHandshake, func() (*Conn, error) { return join(t.Context(), room, hasty, impostor) })
}
