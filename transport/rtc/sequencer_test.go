//go:build !js

package rtc

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/internal/server/hub"
	"github.com/instep-netcode/instep/internal/testkit/testenv"
	"github.com/instep-netcode/instep/internal/webrtc/oneport"
	"github.com/instep-netcode/instep/transport"
	"github.com/instep-netcode/instep/transport/signal"
)

const sequencerGreeting = "I am the sequencer"

// sequencerServer has a stand-in for a sequencer, which greets its peers and returns
// their other packets.
type sequencerServer struct {
	url      string
	port     *oneport.Port
	stop     atomic.Pointer[context.CancelFunc] // ends the latest stand-in
	browsers atomic.Int32                       // that have returned its greeting
}

func newSequencerServer(t *testing.T, address string, cfg oneport.Config) *sequencerServer {
	socket, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.ParseIP(address)})
	require.NoError(t, err)
	cfg.Public, cfg.Logger = []netip.Addr{netip.MustParseAddr(address)}, slog.New(slog.DiscardHandler)
	cfg.Links, cfg.Rate = cmp.Or(cfg.Links, 100), cmp.Or(cfg.Rate, 1<<20)
	s := new(sequencerServer)
	s.port, err = oneport.Serve(socket, cfg)
	require.NoError(t, err)
	t.Cleanup(s.port.Close)
	rooms := signal.NewServer(signal.ServerConfig{Sequencers: hub.Provide(s), Origins: []string{"*"}})
	web := httptest.NewServer(rooms)
	t.Cleanup(web.Close)
	t.Cleanup(func() { _ = rooms.Close() })
	s.url = strings.Replace(web.URL, "http", "ws", 1)
	return s
}

func (s *sequencerServer) room() string { return s.url + "/rooms/friday" }

func (*sequencerServer) Admit(netip.Prefix) (func(), error) { return func() {}, nil }

func (s *sequencerServer) Run(ctx context.Context, post *hub.Post) {
	ctx, stop := context.WithCancel(ctx)
	s.stop.Store(&stop)
	conn := s.port.Open(post.Self, post.Capacity, post.Send)
	defer conn.Close()
	browsers := map[transport.Peer]bool{}
	for ticks := time.Tick(10 * time.Millisecond); ctx.Err() == nil; {
		select {
		case signal := <-post.Signals:
			conn.Signal(time.Now(), signal.From, signal.Data)
		case <-ticks:
		}
		conn.Tend(time.Now())
		for p, ok := conn.Receive(); ok; p, ok = conn.Receive() {
			if string(p.Data) != sequencerGreeting {
				_ = conn.Send(p.From, p.Data)
			} else if conn.InBrowser(p.From) {
				browsers[p.From] = true
			}
		}
		s.browsers.Store(int32(len(browsers)))
		for _, peer := range conn.Peers() {
			_ = conn.Send(peer, []byte(sequencerGreeting))
		}
	}
}

// findSequencer asks until a sequencer above a number has returned a packet of each lane.
func findSequencer(t *testing.T, c *Conn, above transport.Peer) (peer transport.Peer) {
	until(t, "a sequencer is linked", func() bool {
		c.AskForSequencer()
		peer, _ = c.Sequencer()
		return peer > above && slices.Contains(c.Peers(), peer)
	})
	echo(t, c)
	return peer
}

func TestThoseWhoAskShareOneSequencerInAnyTopology(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	for _, topology := range []Topology{Mesh, StarClient} {
		s := newSequencerServer(t, "127.0.0.1", oneport.Config{})
		cfg := patient
		cfg.Topology, cfg.Capacity = topology, 3
		a := mustJoin(t, s.room(), cfg)
		b, err := join(t.Context(), s.room(), cfg, newChannelStack)
		require.NoError(t, err)
		defer b.Close()
		first := findSequencer(t, a, 0)
		assert.Equal(t, first, findSequencer(t, b, 0))

		bystander := mustJoin(t, s.room(), cfg) // the sequencer took none of the three places
		assert.NotContains(t, bystander.Peers(), first)
		assert.Greater(t, bystander.Self(), first)

		(*s.stop.Load())()
		second := findSequencer(t, a, first)
		assert.Equal(t, second, findSequencer(t, b, first))
		assert.NotContains(t, a.Peers(), first)

		require.NoError(t, errors.Join(a.Close(), b.Close()))
		until(t, "the port has no links left", func() bool { return s.port.Stats().Links == 0 })
	}
}

func TestAClientThatNeedsASequencerTakesTheNextHost(t *testing.T) {
	t.Parallel()
	room, host, client := newServer(t).room(), patient, patient
	host.Topology, client.Topology = StarHost, StarClient
	first, c := mustJoin(t, room, host), mustJoin(t, room, client)
	require.NoError(t, first.Close())
	joined := make(chan *Conn, 1)
	go func() { joined <- mustJoin(t, room, host) }()
	until(t, "the next host is linked", func() bool {
		c.AskForSequencer()
		return len(c.Peers()) == 1 && c.Peers()[0] != first.Self()
	})
	exchange(t, <-joined, c)
}

func TestAServerWithNoSequencersSaysSo(t *testing.T) {
	t.Parallel()
	c := mustJoin(t, newServer(t).room(), patient)
	until(t, "the refusal comes", func() bool {
		c.AskForSequencer()
		_, err := c.Sequencer()
		return errors.Is(err, signal.ErrNoSequencer)
	})
	assert.NoError(t, c.SignalErr())
}

func TestAClosedPortIsNamedAsTheCause(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	s := newSequencerServer(t, "127.0.0.1", oneport.Config{})
	s.port.Close()
	c := mustJoin(t, s.room(), hasty)
	until(t, "the attempt fails", func() bool {
		c.AskForSequencer()
		_, err := c.Sequencer()
		return errors.Is(err, ErrICE) && strings.Contains(err.Error(), "UDP port")
	})
}

func TestThePortHoldsToItsQuotas(t *testing.T) {
	t.Parallel()
	s := newSequencerServer(t, "127.0.0.1", oneport.Config{Links: 1, Rate: 64 << 10})
	cfg := patient
	cfg.Topology = StarClient
	a, b := mustJoin(t, s.room(), cfg), mustJoin(t, s.room(), cfg)
	findSequencer(t, a, 0)
	until(t, "the second link is refused", func() bool {
		b.AskForSequencer()
		return s.port.Stats().Refused > 0
	})
	assert.Empty(t, b.Peers())
	until(t, "a flood is dropped", func() bool {
		for range 100 {
			sendToAll(a, make([]byte, transport.MaxPacket))
		}
		return s.port.Stats().OverRate > 0
	})
	echo(t, a)
}
