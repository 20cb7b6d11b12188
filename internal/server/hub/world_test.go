//go:build !js

package hub

import (
	"cmp"
	"context"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"testing"
	"testing/synctest"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/internal/server/roomwire"
	"github.com/instep-netcode/instep/transport"
)

// world is a hub behind in-memory connections, in virtual time.
type world struct {
	t     *testing.T
	hub   *Hub
	conns chan net.Conn
}

// scenario runs play in virtual time, and then checks that nothing is left over.
func scenario(t *testing.T, cfg Config, play func(*testing.T, *world)) {
	synctest.Test(t, func(t *testing.T) {
		w := &world{t: t, hub: New(cfg), conns: make(chan net.Conn)}
		web := &http.Server{Handler: http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) { w.hub.ServeHTTP(rw, r) })}
		go web.Serve(w) //nolint:errcheck // it ends with Close
		t.Cleanup(func() {
			require.NoError(t, w.hub.Shutdown(context.Background()))
			require.NoError(t, web.Close())
			clients, rooms := w.hub.Size()
			require.Zero(t, clients+rooms)
			time.Sleep(time.Minute)
		})
		play(t, w)
	})
}

// restart replaces the hub with one that remembers nothing.
func (w *world) restart(cfg Config) {
	require.NoError(w.t, w.hub.Shutdown(context.Background()))
	w.hub = New(cfg)
}

func (w *world) Accept() (net.Conn, error) {
	if conn, ok := <-w.conns; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (w *world) Close() error   { close(w.conns); return nil }
func (w *world) Addr() net.Addr { return &net.TCPAddr{} }

type pipe struct {
	net.Conn
	remote net.Addr
}

func (p pipe) RemoteAddr() net.Addr { return p.remote }

// visit says how a guest connects.
type visit struct {
	room, address, origin string
	code                  string // of a room of the game that room names
	hello                 roomwire.Message
	deaf                  bool // stops reading after its welcome
	mute                  bool // answers no ping
}

// guest is a client that can break the rules.
type guest struct {
	t       *testing.T
	socket  *websocket.Conn
	inbox   chan roomwire.Message
	welcome roomwire.Message
	peer    transport.Peer
}

func (w *world) connect(v visit) *guest {
	w.t.Helper()
	options := &websocket.DialOptions{HTTPHeader: http.Header{}, HTTPClient: &http.Client{Transport: &http.Transport{
		DialContext: func(context.Context, string, string) (net.Conn, error) {
			near, far := net.Pipe()
			w.conns <- pipe{far, net.TCPAddrFromAddrPort(netip.AddrPortFrom(netip.MustParseAddr(cmp.Or(v.address, "192.0.2.1")), 1))}
			return near, nil
		},
	}}}
	if v.origin != "" {
		options.HTTPHeader.Set("Origin", v.origin)
	}
	address := "ws://hub.test/rooms/" + url.PathEscape(cmp.Or(v.room, "friday"))
	if v.code != "" {
		address += "?" + url.Values{roomwire.CodeParameter: {v.code}}.Encode()
	}
	socket, _, err := websocket.Dial(w.t.Context(), address, options)
	require.NoError(w.t, err)
	w.t.Cleanup(func() { _ = socket.CloseNow() })
	g := &guest{t: w.t, socket: socket, inbox: make(chan roomwire.Message, 10_000)}
	go func() {
		defer close(g.inbox)
		for {
			_, frame, err := socket.Read(context.Background())
			if err != nil {
				return
			}
			if m, _ := roomwire.Decode(frame); m.Type != roomwire.Ping {
				g.inbox <- m
			} else if !v.mute {
				g.say(roomwire.Message{Type: roomwire.Pong})
			}
			if v.deaf {
				return
			}
		}
	}()
	return g
}

// knock connects and says hello.
func (w *world) knock(v visit) *guest {
	w.t.Helper()
	g := w.connect(v)
	v.hello.Type, v.hello.Version = roomwire.Hello, cmp.Or(v.hello.Version, roomwire.Version)
	g.say(v.hello)
	return g
}

// join knocks and requires a welcome.
func (w *world) join(v visit) *guest {
	w.t.Helper()
	g := w.knock(v)
	g.welcome = <-g.inbox
	require.Equal(w.t, roomwire.Welcome, g.welcome.Type, g.welcome.Reason)
	g.peer = g.welcome.Peer
	return g
}

// resuming is the visit by which g comes back.
func (g *guest) resuming() visit { return visit{hello: roomwire.Message{Ticket: g.welcome.Ticket}} }

func (g *guest) say(m roomwire.Message) { g.write(m.Encode()) }

func (g *guest) write(frame []byte) {
	_ = g.socket.Write(context.Background(), websocket.MessageText, frame) // a refusal may have closed it
}

func (g *guest) tell(to *guest, text string) {
	g.say(roomwire.Message{Type: roomwire.Signal, Peer: to.peer, Data: []byte(text)})
}

// heard returns all that has come since the last call.
func (g *guest) heard() (all []roomwire.Message) {
	synctest.Wait()
	for len(g.inbox) > 0 {
		all = append(all, <-g.inbox)
	}
	return all
}

// refused requires the connection to end with a refusal, and returns its reason.
func (g *guest) refused(code roomwire.Code) string {
	g.t.Helper()
	var last roomwire.Message
	for timeout := time.After(time.Hour); ; {
		select {
		case m, ok := <-g.inbox:
			if !ok {
				require.Equal(g.t, code, last.Code, "%+v", last)
				return last.Reason
			}
			last = m
		case <-timeout:
			require.Fail(g.t, "was not refused", "want %s", code)
		}
	}
}

func about(kind roomwire.Type, g *guest) roomwire.Message {
	return roomwire.Message{Type: kind, Peer: g.peer}
}

func from(g *guest, text string) roomwire.Message {
	return roomwire.Message{Type: roomwire.Signal, Peer: g.peer, Data: []byte(text)}
}

type messages = []roomwire.Message
