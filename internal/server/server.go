//go:build !js

// Package server is what "instep serve" runs: signalling, STUN and TURN, sequencers,
// broadcasts, health checks and metrics, alone or as one node of a cluster.
package server

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"time"

	"github.com/instep-netcode/instep/internal/server/broadcast"
	"github.com/instep-netcode/instep/internal/server/broadcastwire"
	"github.com/instep-netcode/instep/internal/server/hub"
	"github.com/instep-netcode/instep/internal/server/natscluster"
	"github.com/instep-netcode/instep/internal/server/relay"
	"github.com/instep-netcode/instep/internal/server/roomtoken"
	"github.com/instep-netcode/instep/internal/server/sequencers"
)

const (
	requestTimeout  = 10 * time.Second
	shutdownTimeout = 5 * time.Second
	maxHeader       = 16 << 10
)

// Config configures a Server.
type Config struct {
	Listen        string      // host:port for rooms, /healthz and /metrics
	MetricsListen string      // if set, /metrics is served only here
	TLS           *tls.Config // optional
	Origins       []string
	Proxies       []netip.Prefix
	Limits        hub.Limits

	Secret []byte        // for tickets, passwords and the relay's credentials
	Tokens roomtoken.Key // if it has a secret, a newcomer needs a token

	Relay *relay.Config // optional; its Secret and Secure are filled in
	// TURNTLSListen is the host:port for TURN over TLS, which needs Relay and TLS.
	// It may be the same as Listen.
	TURNTLSListen string
	ICE           ICE

	Broadcast  *broadcast.Limits  // optional
	Sequencers *sequencers.Config // optional; its Logger is filled in, and its Listen if that is empty

	NATS  natscluster.Config // used if it has a URL; its Secret and Logger are filled in
	Lease time.Duration      // see hub.Config

	Logger *slog.Logger
}

// Server is a running node.
type Server struct {
	URL        string // such as ws://127.0.0.1:7800
	MetricsURL string

	cfg        Config
	ports      ports
	hub        *hub.Hub
	relay      *relay.Server        // may be nil
	cluster    *natscluster.Cluster // may be nil
	sequencers *sequencers.Service  // may be nil
	webs       []*http.Server
	serving    sync.WaitGroup
}

// Start opens every port, or none, and serves until Shutdown.
func Start(ctx context.Context, cfg Config) (_ *Server, err error) {
	cfg.Logger = cmp.Or(cfg.Logger, slog.New(slog.DiscardHandler))
	cfg.ICE.Lifetime = cmp.Or(cfg.ICE.Lifetime, DefaultLifetime)
	if len(cfg.Secret) == 0 {
		cfg.Secret = NewSecret()
	}
	s := &Server{cfg: cfg}
	defer func() {
		if err != nil {
			s.ports.close()
			s.closeParts()
		}
	}()

	if err := s.ports.open(cfg); err != nil {
		return nil, err
	}
	if err := s.startSequencers(); err != nil {
		return nil, err
	}
	if cfg.Relay != nil {
		turn := *cfg.Relay
		if s.sequencers != nil {
			turn.Sequencers = relay.Neighbour{Public: s.sequencers.Addr, Bound: s.sequencers.Bound}
		}
		turn.Secret, turn.Secure = relaySecret(cfg.Secret), s.ports.turnTLS
		if s.relay, err = relay.Start(turn); err != nil {
			return nil, &RelayError{err}
		}
	}
	if cfg.NATS.URL != "" {
		cfg.NATS.Secret, cfg.NATS.Logger = cfg.Secret, cfg.Logger
		if s.cluster, err = natscluster.Connect(ctx, cfg.NATS); err != nil {
			return nil, err
		}
	}

	metrics := newMetrics()
	s.hub = hub.New(s.hubConfig(metrics))
	s.route(metrics.handler(s), s.broadcasts(metrics.registry))
	return s, nil
}

// RelayError is a failure to start the STUN and TURN server.
type RelayError struct{ Err error }

func (e *RelayError) Error() string { return "cannot start STUN and TURN: " + e.Err.Error() }
func (e *RelayError) Unwrap() error { return e.Err }

func (s *Server) hubConfig(observer hub.Observer) hub.Config {
	cfg := hub.Config{
		Limits:   s.cfg.Limits,
		Secret:   s.cfg.Secret,
		Origins:  s.cfg.Origins,
		Proxies:  s.cfg.Proxies,
		ICE:      s.iceServers,
		Renew:    s.cfg.ICE.Lifetime / 3,
		Lease:    s.cfg.Lease,
		Observer: observer,
		Logger:   s.cfg.Logger,
	}
	if s.cluster != nil {
		cfg.Cluster = s.cluster
	}
	if s.sequencers != nil {
		cfg.Sequencers = s.sequencers
	}
	if key := s.cfg.Tokens; len(key.Secret) > 0 {
		cfg.Authorize = func(room, token string) (int, error) { return key.Check(room, token, time.Now()) }
		cfg.Holder = key.Holder
	}
	return cfg
}

func (s *Server) route(metrics, broadcasts http.Handler) {
	public, private := s.ports.rooms, s.ports.metrics
	s.URL, s.MetricsURL = "ws://"+public.Addr().String(), "http://"+public.Addr().String()+"/metrics"
	if s.cfg.TLS != nil {
		s.URL, s.MetricsURL = "wss://"+public.Addr().String(), "https://"+public.Addr().String()+"/metrics"
	}

	operations := http.NewServeMux()
	operations.HandleFunc("GET /healthz", s.health)
	operations.Handle("GET /metrics", metrics)
	pages := operations
	if private != nil {
		s.MetricsURL = "http://" + private.Addr().String() + "/metrics"
		s.serve(private, operations)
		pages = http.NewServeMux()
		pages.HandleFunc("GET /healthz", s.health)
	}
	pages.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintln(w, "This is an Instep server. Games join its rooms at /rooms/NAME.")
	})
	s.serve(public, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Not through the mux, which would take a room's name for a path to clean.
		// Any WebSocket goes to the hub, which can say what is wrong with its URL.
		if r.Header.Get("Upgrade") != "" && r.Header.Get("Sec-WebSocket-Key") != "" || strings.HasPrefix(r.URL.Path, "/rooms/") {
			s.hub.ServeHTTP(w, r)
		} else if strings.HasPrefix(r.URL.Path, broadcastwire.Path) {
			broadcasts.ServeHTTP(w, r)
		} else {
			pages.ServeHTTP(w, r)
		}
	}))
}

func (s *Server) serve(l net.Listener, handler http.Handler) {
	web := &http.Server{
		Handler:        handler,
		ReadTimeout:    requestTimeout, // hijacking lifts these from a WebSocket
		WriteTimeout:   requestTimeout,
		MaxHeaderBytes: maxHeader,
		ErrorLog:       slog.NewLogLogger(s.cfg.Logger.Handler(), slog.LevelDebug), // mostly scanners' TLS handshakes
	}
	s.webs = append(s.webs, web)
	s.serving.Go(func() {
		if err := web.Serve(l); !errors.Is(err, http.ErrServerClosed) {
			s.cfg.Logger.Error("stopped listening", "address", l.Addr(), "error", err)
		}
	})
}

func (s *Server) health(w http.ResponseWriter, _ *http.Request) {
	if s.cluster != nil && !s.cluster.Connected() {
		http.Error(w, "NATS is out of reach", http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ok")
}

// RelayAddr returns where players reach STUN and TURN, or zero if those are off.
func (s *Server) RelayAddr() netip.AddrPort {
	if s.relay == nil {
		return netip.AddrPort{}
	}
	return s.relay.Addr
}

// Shutdown stops listening and tells the clients to reconnect, and to find other
// sequencers. Relays in use are kept up for as long as drain.
func (s *Server) Shutdown(drain time.Duration) {
	ctx, cancel := context.WithTimeout(context.Background(), shutdownTimeout)
	defer cancel()
	for _, web := range s.webs {
		_ = web.Close() // it leaves WebSockets alone, and viewers ask again
	}
	s.serving.Wait()
	if s.hub.Shutdown(ctx) != nil {
		s.cfg.Logger.Warn("some clients did not hang up", "waited", shutdownTimeout)
	}
	if s.relay != nil {
		ctx, cancel := context.WithTimeout(context.Background(), drain)
		defer cancel()
		s.relay.Drain(ctx)
	}
	s.closeParts()
}

func (s *Server) closeParts() {
	if s.sequencers != nil {
		s.sequencers.Close()
	}
	if s.relay != nil {
		s.relay.Close()
	}
	if s.cluster != nil {
		s.cluster.Close()
	}
}
