//go:build !js

package server

import (
	"errors"
	"net"
	"net/netip"
	"strconv"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/instep-netcode/instep/internal/server/connlimit"
	"github.com/instep-netcode/instep/internal/server/sequencers"
)

// startSequencers opens their port, unless they are off.
//
// A server that was set up without a thought of sequencers may have no public address,
// or no such port free. It runs without them, unless a setting shows that they are wanted.
func (s *Server) startSequencers() (err error) {
	if s.cfg.Sequencers == nil {
		return nil
	}
	cfg := *s.cfg.Sequencers
	cfg.Logger = s.cfg.Logger
	wanted := cfg.Listen != "" || cfg.Replays != "" || cfg.ReportURL != ""
	if cfg.Listen == "" {
		cfg.Listen = s.sequencersAddress()
	}
	s.sequencers, err = sequencers.Start(cfg)
	if errors.Is(err, sequencers.ErrPort) && !wanted {
		cfg.Logger.Warn("running no sequencers; set --public-ip or --sequencer-listen, or use --no-sequencer", "error", err)
		return nil
	}
	return err
}

// sequencersAddress has the number of the rooms' port. Its host is TURN's if that is on,
// since the rooms' may be only for a reverse proxy.
func (s *Server) sequencersAddress() string {
	host, _, _ := net.SplitHostPort(s.cfg.Listen)
	if s.cfg.Relay != nil {
		host, _, _ = net.SplitHostPort(s.cfg.Relay.Listen)
	}
	return net.JoinHostPort(host, strconv.Itoa(int(connlimit.AddrPort(s.ports.rooms.Addr()).Port())))
}

// SequencerAddr returns where players reach the sequencers, or zero if those are off.
func (s *Server) SequencerAddr() netip.AddrPort {
	if s.sequencers == nil {
		return netip.AddrPort{}
	}
	return s.sequencers.Addr
}

func registerSequencers(registry prometheus.Registerer, service *sequencers.Service) {
	type stats = sequencers.Stats
	add := promauto.With(registry)
	gauge := func(name, help string, read func(stats) int64) {
		add.NewGaugeFunc(prometheus.GaugeOpts(counter(name, help)), func() float64 { return float64(read(service.Stats())) })
	}
	labelled := func(opts prometheus.CounterOpts, labels prometheus.Labels, read func(stats) int64) {
		opts.ConstLabels = labels
		add.NewCounterFunc(opts, func() float64 { return float64(read(service.Stats())) })
	}
	total := func(name, help string, read func(stats) int64) { labelled(counter(name, help), nil, read) }

	gauge("sequencers", "Rooms whose sequencer runs on this node.", func(s stats) int64 { return s.Sequencers })
	gauge("sequencer_links", "Their links, counting those being made.", func(s stats) int64 { return int64(s.Links) })
	gauge("sequencer_players", "Their peers with seats.", func(s stats) int64 { return s.Players })
	total("sequencer_started_total", "Matches started.", func(s stats) int64 { return s.Started })
	total("sequencer_taken_over_total", "Matches taken over from another sequencer.", func(s stats) int64 { return s.TakenOver })
	for i, outcome := range sequencers.Outcomes {
		labelled(counter("sequencer_ended_total", "Matches ended."), prometheus.Labels{"outcome": string(outcome)}, func(s stats) int64 { return s.Ended[i] })
	}
	total("sequencer_inputs_total", "Inputs put in order.", func(s stats) int64 { return s.Inputs })
	total("sequencer_late_inputs_total", "Inputs that missed their tick.", func(s stats) int64 { return s.Late })
	total("sequencer_behind_total", "Updates that this node ran over 20 ms late.", func(s stats) int64 { return s.Behind })
	total("sequencer_received_bytes_total", "Bytes of UDP payload received.", func(s stats) int64 { return int64(s.Received) })
	total("sequencer_sent_bytes_total", "Bytes of UDP payload sent.", func(s stats) int64 { return int64(s.Sent) })
	total("sequencer_over_rate_total", "Packets dropped for a quota of bytes.", func(s stats) int64 { return int64(s.OverRate) })
	total("sequencer_over_quota_total", "Links refused for a quota.", func(s stats) int64 { return int64(s.Refused) })
	gauge("replays_bytes", "Size of the folder of replays.", func(s stats) int64 { return s.ReplaysBytes })
	total("replays_lost_total", "Replays that are missing or cut short.", func(s stats) int64 { return s.ReplaysLost })
	gauge("reports_waiting", "Reports that the backend has not taken yet.", func(s stats) int64 { return s.ReportsWaiting })
	total("reports_sent_total", "Reports delivered.", func(s stats) int64 { return s.ReportsSent })
	total("reports_failed_total", "Tries to deliver one that failed.", func(s stats) int64 { return s.ReportsFailed })
	total("reports_lost_total", "Reports given up on.", func(s stats) int64 { return s.ReportsLost })
}
