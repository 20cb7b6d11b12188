//go:build !js

package sequencers

import (
	"sync/atomic"

	"github.com/instep-netcode/instep/internal/webrtc/oneport"
	"github.com/instep-netcode/instep/sequencer/report"
)

// Outcomes lists the ways in which a match ends.
var Outcomes = [...]report.Outcome{report.Finished, report.Desynced, report.Abandoned, report.Superseded, report.Stopped}

type counters struct {
	players, started, takenOver atomic.Int64
	inputs, late, behind        atomic.Int64
	ended                       [len(Outcomes)]atomic.Int64
	replaysLost                 atomic.Int64
	waiting, sent, failed, lost atomic.Int64 // reports
}

// Stats is a Service's figures. All but the gauges count from its start.
type Stats struct {
	oneport.Stats

	// The gauges.
	Sequencers, Players int64
	ReplaysBytes        int64
	ReportsWaiting      int64

	Started, TakenOver int64
	Ended              [len(Outcomes)]int64
	Inputs, Late       int64
	Behind             int64 // updates that came over 20 ms late, as on a node that is too busy
	ReplaysLost        int64 // missing or cut short

	ReportsSent, ReportsFailed, ReportsLost int64
}

// Stats returns the service's figures.
func (s *Service) Stats() Stats {
	s.mu.Lock()
	sequencers := s.matches
	s.mu.Unlock()
	c := &s.counters
	stats := Stats{
		Stats: s.port.Stats(), Sequencers: int64(sequencers), Players: c.players.Load(), ReportsWaiting: c.waiting.Load(),
		Started: c.started.Load(), TakenOver: c.takenOver.Load(), Inputs: c.inputs.Load(), Late: c.late.Load(), Behind: c.behind.Load(),
		ReplaysLost: c.replaysLost.Load(), ReportsSent: c.sent.Load(), ReportsFailed: c.failed.Load(), ReportsLost: c.lost.Load(),
	}
	for i := range c.ended {
		stats.Ended[i] = c.ended[i].Load()
	}
	if s.archive != nil {
		stats.ReplaysBytes = s.archive.used.Load()
	}
	return stats
}
