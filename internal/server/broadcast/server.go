//go:build !js

// Package broadcast is the server's side of broadcasts: it takes a replay from its
// publisher in pieces, holds each back for the delay, and serves them to anyone.
//
// It knows nothing of what is in a piece. All that lasts is in a Store, so any node
// can answer any request, and none is missed when it stops.
package broadcast

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"github.com/instep-netcode/instep/internal/server/broadcastwire"
	"github.com/instep-netcode/instep/internal/server/hub"
)

// Server is an http.Handler for URLs with /broadcasts/NAME in them. It runs nothing
// between requests, and so needs no closing.
type Server struct {
	cfg       Config
	archive   archive
	quotas    *quotas
	records   cache[*record]
	indexes   cache[[]byte]
	pieces    cache[heldPiece]
	complaint rate.Sometimes
}

// New returns a server.
func New(cfg Config) *Server {
	cfg = cfg.withDefaults()
	return &Server{
		cfg:       cfg,
		archive:   archive{cfg.Store},
		quotas:    newQuotas(cfg.Limits),
		records:   cache[*record]{lifetime: pollInterval},
		indexes:   cache[[]byte]{lifetime: pollInterval},
		pieces:    cache[heldPiece]{lifetime: min(cfg.Keep, time.Minute)},
		complaint: rate.Sometimes{Interval: 30 * time.Second},
	}
}

// Size returns how many broadcasts are being published through this node, and how
// many viewers it is answering.
func (s *Server) Size() (broadcasts, viewers int) { return s.quotas.size() }

// ServeHTTP answers a publisher or a viewer.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if preflight(w, r) {
		return
	}
	if err := s.route(w, r); err != nil {
		refusal := s.refusalFor(err)
		s.cfg.Observer.Refused(refusal.Code)
		writeRefusal(w, refusal)
	}
}

func (s *Server) route(w http.ResponseWriter, r *http.Request) error {
	from, err := s.quotas.admit(hub.AddressOf(r, s.cfg.Proxies))
	if err != nil {
		return err
	}
	_, path, _ := strings.Cut(r.URL.EscapedPath(), broadcastwire.Path)
	parts := strings.SplitN(strings.TrimSuffix(path, "/"), "/", 4)
	name, err := url.PathUnescape(parts[0])
	if err == nil {
		name, err = hub.RoomName(name)
	}
	if err != nil {
		return refuse(broadcastwire.Malformed, "a broadcast's name, which follows %s in its URL, must be 1 to %d bytes of UTF-8 with no control characters",
			broadcastwire.Path, hub.MaxRoomName)
	}
	name = strings.Clone(name) // it is kept, and the request's line is not

	reads, writes := r.Method == http.MethodGet || r.Method == http.MethodHead, r.Method == http.MethodPost
	switch {
	case writes && !hub.FromAllowedPage(r, s.cfg.Origins):
		return refuse(broadcastwire.Forbidden, "pages from %.100q may not publish here; add that origin to the allowed ones", r.Header.Get("Origin"))
	case writes && len(parts) == 1:
		return s.claim(w, r, from, name)
	case writes && len(parts) == 2 && isStream(parts[1]):
		return s.receive(w, r, from, name, parts[1])
	case reads && len(parts) == 1:
		return s.show(w, from, func() (answer, error) { return s.index(name) })
	case reads && len(parts) == 3 && isStream(parts[1]):
		// A piece has one URL, so that a CDN keeps one copy.
		number, err := strconv.ParseInt(parts[2], 10, 64)
		if err == nil && number >= 0 && strconv.FormatInt(number, 10) == parts[2] {
			return s.show(w, from, func() (answer, error) { return s.piece(name, parts[1], number) })
		}
	}
	return refuse(broadcastwire.Malformed, "a broadcast's URL ends in %sNAME; write a slash within the name as %%2F", broadcastwire.Path)
}

// isStream reports whether text may have come from rand.Text.
func isStream(text string) bool {
	return len(text) >= 26 && len(text) <= 64 && strings.Trim(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567") == ""
}

// refusalFor turns a failure of the server's own into a refusal.
func (s *Server) refusalFor(err error) *broadcastwire.Refusal {
	if refusal, ok := errors.AsType[*broadcastwire.Refusal](err); ok {
		return refusal
	}
	s.complaint.Do(func() { s.cfg.Logger.Warn("cannot use the store of broadcasts", "error", err) })
	if errors.Is(err, ErrFull) {
		return refuse(broadcastwire.OverQuota, "the server has no room for more broadcasts; try again later")
	}
	return refuse(broadcastwire.Unavailable, "the server cannot reach its broadcasts; try again shortly")
}

// storeContext bounds a use of the store. It outlasts the request that began it,
// since other requests may share the result.
func storeContext() (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.Background(), storeTimeout)
}
