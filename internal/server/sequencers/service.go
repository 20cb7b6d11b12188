//go:build !js

// Package sequencers runs a sequencer for each room that asks for one, all on one UDP
// port. It can keep their replays, and report the ends of their matches.
package sequencers

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"runtime/debug"
	"sync"

	"github.com/instep-netcode/instep/internal/server/connlimit"
	"github.com/instep-netcode/instep/internal/server/hub"
	"github.com/instep-netcode/instep/internal/server/relay"
	"github.com/instep-netcode/instep/internal/server/roomwire"
	"github.com/instep-netcode/instep/internal/webrtc/oneport"
)

// ErrPort is in the error of Start if the port cannot be opened, or has no public address.
var ErrPort = errors.New("cannot open the sequencers' UDP port")

// Service is a hub.Sequencers.
type Service struct {
	Addr  netip.AddrPort // where players reach it
	Bound netip.Addr     // where it listens

	cfg      Config
	port     *oneport.Port
	archive  *archive // nil if nothing is kept
	courier  *courier // nil if nothing is reported
	counters counters
	life     context.Context
	end      context.CancelFunc
	running  sync.WaitGroup

	mu        sync.Mutex
	matches   int
	addresses map[netip.Prefix]int // the matches that each has asked for
}

// Start opens the port, and serves until Close.
func Start(cfg Config) (_ *Service, err error) {
	if err := cfg.CheckReports(); err != nil {
		return nil, err
	}
	s := &Service{cfg: cfg.withDefaults(), addresses: map[netip.Prefix]int{}}
	if cfg.Replays != "" {
		if s.archive, err = openArchive(cfg.Replays, s.cfg.ReplaysBytes); err != nil {
			return nil, fmt.Errorf("cannot keep replays: %w", err)
		}
	}
	if err := s.listen(); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrPort, err)
	}
	s.life, s.end = context.WithCancel(context.Background())
	if s.archive != nil {
		s.running.Go(func() { s.archive.watch(s.life) })
	}
	if s.cfg.ReportURL != "" {
		s.courier = newCourier(s.cfg, s.archive, &s.counters)
	}
	return s, nil
}

func (s *Service) listen() error {
	socket, err := net.ListenPacket("udp", s.cfg.Listen)
	if err != nil {
		return err
	}
	bound, public := connlimit.AddrPort(socket.LocalAddr()), s.cfg.Public
	if len(public) == 0 {
		public, err = relay.PublicAddrs(s.cfg.PublicIP, s.cfg.PublicIPv6, bound.Addr())
	}
	if err == nil {
		s.port, err = oneport.Serve(socket.(*net.UDPConn), oneport.Config{Public: public, Links: s.cfg.Links, Rate: s.cfg.LinkRate, Logger: s.cfg.Logger})
	}
	if err != nil {
		return errors.Join(err, socket.Close())
	}
	s.Addr, s.Bound = netip.AddrPortFrom(public[0], bound.Port()), bound.Addr()
	return nil
}

// Admit implements hub.Sequencers.
func (s *Service) Admit(asker netip.Prefix) (release func(), err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.life.Err() != nil:
		return nil, hub.Refuse(roomwire.Unavailable, "the server's sequencers have stopped; try again shortly")
	case s.matches >= s.cfg.Matches:
		return nil, hub.Refuse(roomwire.ServerFull, "the server is at its limit of %d sequenced matches; try again later", s.cfg.Matches)
	case s.addresses[asker] >= s.cfg.MatchesPerAddress:
		return nil, hub.Refuse(roomwire.AddressFull, "one address may start %d sequenced matches; leave one first", s.cfg.MatchesPerAddress)
	case s.port.Stats().Links >= s.cfg.Links:
		return nil, hub.Refuse(roomwire.ServerFull, "the server is at its limit of %d peers in sequenced matches; try again later", s.cfg.Links)
	}
	s.matches++
	s.addresses[asker]++
	s.running.Add(1)
	return func() { s.release(asker) }, nil
}

func (s *Service) release(asker netip.Prefix) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.matches--
	s.addresses[asker]--
	if s.addresses[asker] == 0 {
		delete(s.addresses, asker)
	}
	s.running.Done()
}

// Run implements hub.Sequencers. A panic ends only its own room's sequencer, whose
// clients then ask for another.
func (s *Service) Run(ctx context.Context, post *hub.Post) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.life, cancel)()
	log := s.cfg.Logger.With("room", post.Room, "sequencer", post.Self)
	defer func() {
		if fault := recover(); fault != nil {
			log.Error("a sequencer has panicked; please report this", "panic", fault, "stack", string(debug.Stack()))
		}
	}()
	if err := newRoom(s, post, log).run(ctx); err != nil {
		log.Error("a sequencer has failed", "error", err)
	}
}

// Close stops every sequencer, and gives the reports that wait a moment to be delivered.
func (s *Service) Close() {
	s.mu.Lock()
	s.end()
	s.mu.Unlock()
	s.running.Wait()
	s.port.Close()
	if s.courier != nil {
		s.courier.close()
	}
}
