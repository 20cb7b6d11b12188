//go:build !js

package server

import (
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/instep-netcode/instep/internal/server/roomwire"
)

// metrics is a hub.Observer. No label holds anything that a client chose.
type metrics struct {
	registry                 *prometheus.Registry
	joins, refusals          *prometheus.CounterVec
	joinTime                 prometheus.Histogram
	answerTime               *prometheus.HistogramVec
	messages, bytes, dropped prometheus.Counter
}

func newMetrics() *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(registry)
	return &metrics{
		registry: registry,
		joins:    add.NewCounterVec(counter("joins_total", "Clients admitted to a room."), []string{"resumed"}),
		refusals: add.NewCounterVec(counter("refusals_total", "Clients turned away or disconnected."), []string{"code"}),
		messages: add.NewCounter(counter("messages_total", "Messages delivered between peers.")),
		bytes:    add.NewCounter(counter("message_bytes_total", "Bytes in those messages.")),
		dropped:  add.NewCounter(counter("messages_dropped_total", "Messages whose receiver was absent or too far behind.")),
		joinTime: add.NewHistogram(prometheus.HistogramOpts{
			Namespace: "instep", Name: "join_seconds", Help: "Time from a hello to its welcome.",
			Buckets: prometheus.ExponentialBuckets(0.0005, 3, 10),
		}),
		answerTime: add.NewHistogramVec(prometheus.HistogramOpts{
			Namespace: "instep", Name: "directory_seconds", Help: "Time from a request of the directory to its answer.",
			Buckets: prometheus.ExponentialBuckets(0.0005, 3, 14),
		}, []string{"ask"}),
	}
}

func counter(name, help string) prometheus.CounterOpts {
	return prometheus.CounterOpts{Namespace: "instep", Name: name, Help: help}
}

func (m *metrics) Joined(resumed bool, took time.Duration) {
	m.joins.WithLabelValues(strconv.FormatBool(resumed)).Inc()
	m.joinTime.Observe(took.Seconds())
}

func (m *metrics) Refused(code roomwire.Code) { m.refusals.WithLabelValues(string(code)).Inc() }

func (m *metrics) Forwarded(bytes int) {
	m.messages.Inc()
	m.bytes.Add(float64(bytes))
}

func (m *metrics) Dropped() { m.dropped.Inc() }

// Answered is called only with the asks that the protocol has.
func (m *metrics) Answered(ask roomwire.Ask, took time.Duration) {
	m.answerTime.WithLabelValues(string(ask)).Observe(took.Seconds())
}

// handler serves the metrics, with those that the parts of s count themselves.
func (m *metrics) handler(s *Server) http.Handler {
	add := promauto.With(m.registry)
	gauge := func(name, help string, read func() int) {
		add.NewGaugeFunc(prometheus.GaugeOpts(counter(name, help)), func() float64 { return float64(read()) })
	}
	total := func(name, help string, read func() uint64) {
		add.NewCounterFunc(counter(name, help), func() float64 { return float64(read()) })
	}
	gauge("clients", "Clients connected.", func() int { clients, _ := s.hub.Size(); return clients })
	gauge("rooms", "Rooms with a client on this node.", func() int { _, rooms := s.hub.Size(); return rooms })
	gauge("listed_rooms", "Rooms that are listed, on any node.", s.hub.Listed)
	gauge("searches", "Clients on this node that wait for a quick match.", s.hub.Searching)
	if r := s.relay; r != nil {
		gauge("relays", "TURN relays open.", func() int { return r.Stats().Relays })
		total("relay_bytes_total", "Bytes relayed.", func() uint64 { return r.Stats().Bytes })
		total("relay_over_rate_total", "Packets dropped for a quota of bytes.", func() uint64 { return r.Stats().OverRate })
		total("relay_over_quota_total", "Relays refused for a quota.", func() uint64 { return r.Stats().OverQuota })
		total("relay_forbidden_total", "Packets dropped for their address.", func() uint64 { return r.Stats().Forbidden })
	}
	if s.sequencers != nil {
		registerSequencers(m.registry, s.sequencers)
	}
	if c := s.cluster; c != nil {
		gauge("nats_connected", "1 while NATS is in reach.", func() int {
			if c.Connected() {
				return 1
			}
			return 0
		})
	}
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{MaxRequestsInFlight: 4})
}
