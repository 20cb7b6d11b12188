//go:build !js

package sequencers

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"io"
	"iter"
	"log/slog"
	"slices"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/sequencer"
	"github.com/instep-netcode/instep/sequencer/report"
)

const maxLeavers = 1024

var outcomes = map[sequencer.Outcome]report.Outcome{
	sequencer.Finished:   report.Finished,
	sequencer.Desynced:   report.Desynced,
	sequencer.Abandoned:  report.Abandoned,
	sequencer.Superseded: report.Superseded,
	sequencer.Stopped:    report.Stopped,
}

// scribe keeps the account of one room's matches: their replays and their reports.
type scribe struct {
	service  *Service
	room     string
	log      *slog.Logger
	events   iter.Seq[instep.Event]
	register register

	// Of the match that is running.
	id      string
	leavers []report.Leaver
	file    *replayFile // nil if it is not recorded
	fileErr error       // why not, if it should be
}

func newScribe(s *Service, room string, peers register, log *slog.Logger) scribe {
	return scribe{service: s, room: room, log: log, register: peers}
}

// begin is the sequencer's Config.Record.
func (s *scribe) begin(m sequencer.Match) io.Writer {
	s.follow()
	s.id = fmt.Sprintf("%s-%016x-%s", time.Now().UTC().Format("20060102T150405Z"), m.ID, rand.Text()[:8])
	s.leavers, s.file, s.fileErr = []report.Leaver{}, nil, nil
	if m.TakenOver {
		s.service.counters.takenOver.Add(1)
	} else {
		s.service.counters.started.Add(1)
	}
	s.log.Info("match begins", "id", s.id, "players", m.Players, "tick", m.First, "takenOver", m.TakenOver)
	if s.service.archive == nil {
		return nil
	}
	if s.file, s.fileErr = s.service.archive.create(s.id); s.fileErr != nil {
		return nil
	}
	return s.file
}

// follow reads the sequencer's events.
func (s *scribe) follow() {
	for event := range s.events {
		if left, ok := event.(instep.Left); ok {
			leaver := report.Leaver{Subject: s.register.subject(left.Peer), Peer: left.Peer, Seat: left.Player, Tick: left.Tick, Reason: left.Reason.String()}
			s.leavers = append(s.leavers[max(0, len(s.leavers)+1-maxLeavers):], leaver)
		}
	}
}

// end is the sequencer's Config.OnEnd.
func (s *scribe) end(result sequencer.Result) {
	s.follow()
	r := s.report(result)
	err := s.fileErr
	if s.file != nil {
		r.Replay, err = s.file.finish()
		err = cmp.Or(err, result.RecordErr)
	}
	if err != nil {
		r.ReplayError = err.Error()
		s.service.counters.replaysLost.Add(1)
		s.log.Warn("a replay is missing or cut short", "id", s.id, "error", err)
	}
	if i := slices.Index(Outcomes[:], r.Outcome); i >= 0 {
		s.service.counters.ended[i].Add(1)
	}
	s.log.Info("match ends", "id", s.id, "outcome", r.Outcome, "tick", r.Tick)
	s.service.file(r)
	s.file = nil
}

func (s *scribe) report(result sequencer.Result) report.Report {
	r := report.Report{
		ID: s.id, Time: time.Now().UTC(), Room: s.room,
		Match: result.ID, Version: result.Version, Mode: result.Mode, Seed: result.Seed, TickRate: result.TickRate, MaxPlayers: result.MaxPlayers,
		First: result.First, Resumed: result.Resumed, TakenOver: result.TakenOver,
		Outcome: outcomes[result.Outcome], Tick: result.Tick, Hash: result.Hash,
		Players: []report.Player{}, Leavers: s.leavers,
	}
	for _, v := range result.Votes {
		r.Players = append(r.Players, report.Player{Subject: s.register.subject(v.Peer), Peer: v.Peer, Seats: v.Seats, Voted: v.Voted, Agreed: v.Agreed, Hash: v.Hash})
	}
	return r
}

// file keeps a report and sends it, as far as each is asked for.
func (s *Service) file(r report.Report) {
	if s.archive != nil {
		if err := s.archive.keep(r, s.courier != nil); err != nil {
			s.cfg.Logger.Warn("cannot keep a report", "id", r.ID, "error", err)
		}
	}
	if s.courier != nil {
		s.courier.add(r)
	}
}
