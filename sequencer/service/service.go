//go:build !js

// Package service gives the rooms of an embedded signalling server their sequencers,
// as "instep serve" does. It runs no game code, so it serves any game.
//
//	sequencers, err := service.Start(service.Config{Listen: ":7800", Public: addresses})
//	rooms := signal.NewServer(signal.ServerConfig{Sequencers: sequencers})
//
// It is not available in the browser.
package service

import (
	"log/slog"
	"net/netip"

	"github.com/instep-netcode/instep/internal/server/hub"
	"github.com/instep-netcode/instep/internal/server/sequencers"
	"github.com/instep-netcode/instep/transport"
)

// Config configures a Service. Zero values mean the defaults.
type Config struct {
	// Listen is the UDP address for all matches, such as ":7800". The default is a free
	// port on 127.0.0.1, which serves only this machine.
	Listen string
	// Public are the addresses at which players reach that port. The default is the one in
	// Listen, or if that is every interface, their public addresses.
	Public []netip.Addr
	// Allow is what the players of every room may do besides play. The default is nothing.
	// A room or a token can add to it.
	Allow transport.Powers

	// Matches is the most rooms with a sequencer. The default is 2,000.
	Matches int
	// MatchesPerAddress is the most that one address has asked for. The default is 16.
	MatchesPerAddress int
	// Links is the most peers of all sequencers together. The default is 10,000.
	Links int
	// LinkRate is the most bytes a second to and from each. The default is 2 MiB.
	LinkRate int
	// MaxState is the most bytes in a snapshot of a game. The default is 4 MiB.
	MaxState int

	// Replays is a folder in which each match's replay and report are kept. It is made if
	// it is missing. By default nothing is kept.
	Replays string
	// ReplaysBytes is the size of that folder beyond which nothing more is recorded.
	// Nothing is ever deleted. The default is 10 GiB.
	ReplaysBytes int64
	// ReportURL is where the end of each match is posted, for package report to read.
	ReportURL string
	// ReportSecret signs the reports, and has 32 bytes or more.
	ReportSecret []byte

	// Logger is told of each match, and of trouble. By default nothing is logged.
	Logger *slog.Logger
}

// Service is the value for signal.ServerConfig.Sequencers.
type Service struct {
	provided
	inner *sequencers.Service
}

type provided = hub.Provided

// Start opens the port, and serves until Close.
func Start(cfg Config) (*Service, error) {
	inner, err := sequencers.Start(sequencers.Config{
		Listen: cfg.Listen,
		Public: cfg.Public,
		Allow:  cfg.Allow,
		Limits: sequencers.Limits{
			Matches:           cfg.Matches,
			MatchesPerAddress: cfg.MatchesPerAddress,
			Links:             cfg.Links,
			LinkRate:          cfg.LinkRate,
			MaxState:          cfg.MaxState,
			ReplaysBytes:      cfg.ReplaysBytes,
		},
		Replays:      cfg.Replays,
		ReportURL:    cfg.ReportURL,
		ReportSecret: cfg.ReportSecret,
		Logger:       cfg.Logger,
	})
	if err != nil {
		return nil, err
	}
	return &Service{hub.Provide(inner), inner}, nil
}

// Addr returns where players reach the port: the first of its public addresses.
func (s *Service) Addr() netip.AddrPort { return s.inner.Addr }

// Close stops every sequencer, so that its clients look for another, and gives the
// reports that wait five seconds to be delivered.
func (s *Service) Close() error {
	s.inner.Close()
	return nil
}
