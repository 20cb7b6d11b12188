//go:build !js

package server

import (
	"net/http"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/instep-netcode/instep/internal/server/broadcast"
	"github.com/instep-netcode/instep/internal/server/broadcastwire"
	"github.com/instep-netcode/instep/internal/server/roomtoken"
)

// broadcasts returns the handler of /broadcasts/, whose metrics it registers.
func (s *Server) broadcasts(registry prometheus.Registerer) http.Handler {
	if s.cfg.Broadcast == nil {
		return http.HandlerFunc(broadcast.Off)
	}
	add := promauto.With(registry)
	cfg := broadcast.Config{
		Limits:  *s.cfg.Broadcast,
		Secret:  s.cfg.Secret,
		Origins: s.cfg.Origins,
		Proxies: s.cfg.Proxies,
		Logger:  s.cfg.Logger,
		Observer: broadcastMetrics{
			published: add.NewCounter(counter("broadcast_published_bytes_total", "Bytes taken from publishers.")),
			served:    add.NewCounter(counter("broadcast_served_bytes_total", "Bytes sent to viewers.")),
			answers:   add.NewCounter(counter("broadcast_answers_total", "Pieces and indexes sent to viewers.")),
			refusals:  add.NewCounterVec(counter("broadcast_refusals_total", "Requests for broadcasts that were refused."), []string{"code"}),
		},
	}
	if s.cluster != nil {
		cfg.Store = s.cluster.Broadcasts(cfg.Limits)
	}
	if key := s.cfg.Tokens; len(key.Secret) > 0 {
		cfg.Authorize = func(name, token string) error {
			return mayPublish(key, name, token)
		}
	}
	handler := broadcast.New(cfg)
	add.NewGaugeFunc(prometheus.GaugeOpts(counter("broadcasts", "Broadcasts being published through this node.")), func() float64 {
		broadcasts, _ := handler.Size()
		return float64(broadcasts)
	})
	add.NewGaugeFunc(prometheus.GaugeOpts(counter("broadcast_viewers", "Viewers being answered.")), func() float64 {
		_, viewers := handler.Size()
		return float64(viewers)
	})
	return handler
}

// mayPublish also takes a token for a game's directory, which is all that the players of
// a room with a code have, for the names within that game.
func mayPublish(key roomtoken.Key, name, token string) error {
	if game, _, within := strings.Cut(name, "/"); within {
		if _, err := key.Check(game+"/*", token, time.Now()); err == nil {
			return nil
		}
	}
	_, err := key.Check(name, token, time.Now())
	return err
}

// broadcastMetrics is a broadcast.Observer.
type broadcastMetrics struct {
	published, served, answers prometheus.Counter
	refusals                   *prometheus.CounterVec
}

func (m broadcastMetrics) Published(bytes int) { m.published.Add(float64(bytes)) }

func (m broadcastMetrics) Served(bytes int) {
	m.answers.Inc()
	m.served.Add(float64(bytes))
}

func (m broadcastMetrics) Refused(code broadcastwire.Code) {
	m.refusals.WithLabelValues(string(code)).Inc()
}
