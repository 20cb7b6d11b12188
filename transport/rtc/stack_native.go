//go:build !js

package rtc

import (
	"context"

	"github.com/pion/stun/v4"

	"github.com/instep-netcode/instep/internal/webrtc/carrier"
	"github.com/instep-netcode/instep/transport/rtc/internal/icepath"
)

const inBrowser = false

// stack is the platform's WebRTC: here, pion's ICE, DTLS and SCTP. They are put
// together here rather than by pion's PeerConnection, which hides the path and the
// keys that sealed datagrams need, and holds on to every relay.
type stack struct {
	paths icepath.Config // what all its paths have in common
	side  *carrier.Side
}

func newStack(cfg Config) (*stack, error) {
	side, err := carrier.NewSide(cfg.Logger)
	if err != nil {
		return nil, err
	}
	return &stack{side: side, paths: icepath.Config{
		RelayOnly: cfg.RelayOnly,
		Loopback:  cfg.Scope == ScopeLoopback,
		CheckTime: cfg.longestAttempt(),
		Loggers:   side.Loggers,
	}}, nil
}

func (s *stack) connect(p *pipe, servers []ICEServer) (*peerConn, error) {
	c := &peerConn{stack: s, pipe: p, carrier: s.side.New(listener{p})}
	cfg := s.paths
	cfg.OnState, cfg.OnCandidate, cfg.OnRefusal, cfg.Claim = p.onState, p.onCandidate, p.onRefusal, c.carrier.Claim
	for _, server := range servers {
		uri, err := stun.ParseURI(server.URLs[0])
		if err != nil {
			return nil, err
		}
		uri.Username, uri.Password = server.Username, server.Credential
		cfg.Servers = append(cfg.Servers, uri)
	}
	path, err := icepath.New(cfg)
	if err != nil {
		return nil, err
	}
	c.path = path
	c.life, c.end = context.WithCancel(context.Background())
	return c, nil
}
