//go:build !js

package signal

import (
	"context"
	"log/slog"
	"net/http"
	"net/netip"
	"time"

	"github.com/instep-netcode/instep/internal/server/hub"
	"github.com/instep-netcode/instep/internal/server/roomwire"
	"github.com/instep-netcode/instep/transport"
)

// ServerConfig configures a Server. Its zero value admits anyone who knows a
// room's name and password, within the default limits.
type ServerConfig struct {
	// Secret signs the tickets with which clients reclaim their peer numbers.
	// Give a restarted server the same 16 or more random bytes, and they carry
	// on. By default each Server makes its own, and refuses those of another.
	Secret []byte
	// Origins lists the web pages that may connect, as in "https://example.com",
	// "*.example.com" or "*". The server's own pages and native programs always
	// may, and so may pages on localhost while the list is empty.
	Origins []string
	// Proxies are the reverse proxies whose X-Forwarded-For header is believed.
	Proxies []netip.Prefix
	// Authorize, if set, decides whether a newcomer's token admits it to a room.
	// The client is shown the error. For a game's [Directory] and all its rooms with
	// codes, room is the game's name followed by "/*".
	Authorize func(room, token string) error
	// ICEServers, if set, returns the STUN and TURN servers for a peer. It is
	// called on joining and every ten minutes, and should not block. A room with a
	// code is named like "duel/KQ7-M4X".
	ICEServers func(room string, peer transport.Peer) []ICEServer

	// Sequencers, if set, adds a sequencer to each room that asks for one.
	Sequencers Sequencers
	// Subject, if set, says whom a token that Authorize has accepted names, in up to
	// 128 bytes. The reports of Sequencers name the players so.
	Subject func(token string) string
	// Powers, if set, says what such a token lets its holder do in a sequenced match.
	Powers func(token string) transport.Powers

	// RoomCapacity is the most peers in a room, up to 1,024. The default is 64.
	RoomCapacity int
	// Rooms is the most rooms on the server. The default is 10,000.
	Rooms int
	// Clients is the most clients on the server. The default is 20,000.
	Clients int
	// RoomsPerAddress is the most rooms that one address may be in.
	// The default is 32.
	RoomsPerAddress int
	// ClientsPerAddress is the most clients from one address. The default is 128.
	ClientsPerAddress int
	// JoinRate is the most connections a second from one address. The default is 20.
	JoinRate int
	// MessageRate is the most messages, or KiB, a second from one client. The default
	// is 100.
	MessageRate int
	// IdleTimeout is the time after which a client that answers no ping is dropped.
	// The default is 30 s.
	IdleTimeout time.Duration

	// Logger receives the server's log. By default nothing is logged.
	Logger *slog.Logger
}

func (c *ServerConfig) holder(token string) (subject string, powers transport.Powers) {
	if c.Subject != nil {
		subject = c.Subject(token)
	}
	if c.Powers != nil {
		powers = c.Powers(token)
	}
	return subject, powers
}

// Sequencers runs sequencers for a [Server]. Get one from Start in package
// sequencer/service, whose Service is the only implementation.
type Sequencers interface {
	provider
}

type provider = hub.Provider

// Server is a signalling server: an http.Handler for URLs that end in
// /rooms/NAME, which also serves every [Directory]. It is not available in the browser.
type Server struct{ hub *hub.Hub }

// NewServer returns a server with no rooms.
func NewServer(cfg ServerConfig) *Server {
	inner := hub.Config{
		Limits: hub.Limits{
			RoomCapacity:      cfg.RoomCapacity,
			Rooms:             cfg.Rooms,
			Clients:           cfg.Clients,
			RoomsPerAddress:   cfg.RoomsPerAddress,
			ClientsPerAddress: cfg.ClientsPerAddress,
			JoinRate:          cfg.JoinRate,
			MessageRate:       cfg.MessageRate,
			Idle:              cfg.IdleTimeout,
		},
		Secret:  cfg.Secret,
		Origins: cfg.Origins,
		Proxies: cfg.Proxies,
		Renew:   10 * time.Minute,
		Logger:  cfg.Logger,

		Sequencers: hub.SequencersOf(cfg.Sequencers),
		Holder:     cfg.holder,
	}
	if cfg.Authorize != nil {
		inner.Authorize = func(room, token string) (int, error) { return 0, cfg.Authorize(room, token) }
	}
	if cfg.ICEServers != nil {
		inner.ICE = func(v hub.Visitor) (servers []roomwire.ICEServer) {
			for _, s := range cfg.ICEServers(v.Room, v.Peer) {
				servers = append(servers, roomwire.ICEServer(s))
			}
			return servers
		}
	}
	return &Server{hub.New(inner)}
}

// ServeHTTP takes over a WebSocket connection and returns.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.hub.ServeHTTP(w, r) }

// Close refuses new clients, tells the present ones to reconnect, and waits a
// moment for them to hang up. An http.Server does not close WebSockets itself.
func (s *Server) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	_ = s.hub.Shutdown(ctx) // the sockets of any that linger close on a timeout of their own
	return nil
}
