//go:build !js

package broadcast

import (
	"log/slog"
	"net/http"
	"net/netip"
	"time"

	"github.com/instep-netcode/instep/internal/server/broadcast"
)

// ServerConfig configures a Server. Its zero value lets anyone publish under a name
// that is free, within the default limits.
type ServerConfig struct {
	// Secret tells publishers apart. Give a restarted server the same 16 or more random
	// bytes, and viewers carry on. By default each Server makes its own.
	Secret []byte
	// Origins lists the web pages that may publish, as in "https://example.com",
	// "*.example.com" or "*". The server's own pages and native programs always may, and
	// so may pages on localhost while the list is empty. Any page may watch.
	Origins []string
	// Proxies are the reverse proxies whose X-Forwarded-For header is believed.
	Proxies []netip.Prefix
	// Authorize, if set, decides whether a token lets its holder publish under a name.
	// The publisher is shown the error.
	Authorize func(name, token string) error

	// Keep is how long each piece is kept. A delay may be half as long. The default is 1 hour.
	Keep time.Duration
	// Bytes is the most memory for all broadcasts. The default is 1 GiB.
	Bytes int64
	// BytesPerAddress is how much one address may publish at once, and again in each
	// Keep. The default is 64 MiB.
	BytesPerAddress int64
	// Broadcasts is the most that are being published. The default is 1,000.
	Broadcasts int
	// BroadcastsPerAddress is the most that one address is publishing. The default is 16.
	BroadcastsPerAddress int
	// Viewers is the most viewers. The default is 20,000.
	Viewers int
	// ViewersPerAddress is the most viewers from one address. The default is 128.
	ViewersPerAddress int
	// RequestRate is the most requests a second from one address. Each full 16 KiB of
	// an answer counts as one more. The default is 200.
	RequestRate int

	// Logger receives the server's log. By default nothing is logged.
	Logger *slog.Logger
}

// Server hosts broadcasts in memory: an http.Handler for URLs with /broadcasts/NAME in
// them. It holds a viewer's request for up to 5 s, and needs no closing. It is not
// available in the browser.
type Server struct{ inner *broadcast.Server }

// NewServer returns a server with no broadcasts.
func NewServer(cfg ServerConfig) *Server {
	return &Server{broadcast.New(broadcast.Config{
		Limits: broadcast.Limits{
			Keep:                 cfg.Keep,
			Bytes:                cfg.Bytes,
			BytesPerAddress:      cfg.BytesPerAddress,
			Broadcasts:           cfg.Broadcasts,
			BroadcastsPerAddress: cfg.BroadcastsPerAddress,
			Viewers:              cfg.Viewers,
			ViewersPerAddress:    cfg.ViewersPerAddress,
			RequestRate:          cfg.RequestRate,
		},
		Secret:    cfg.Secret,
		Origins:   cfg.Origins,
		Proxies:   cfg.Proxies,
		Authorize: cfg.Authorize,
		Logger:    cfg.Logger,
	})}
}

// ServeHTTP answers a publisher or a viewer.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.inner.ServeHTTP(w, r) }
