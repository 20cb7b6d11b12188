//go:build !js

package rtc

import (
	"context"
	"crypto/tls"
	"log/slog"
	"strings"

	"github.com/pion/dtls/v3/pkg/crypto/selfsign"
	"github.com/pion/logging"
	"github.com/pion/stun/v4"

	"github.com/instep-netcode/instep/transport/rtc/internal/describe"
	"github.com/instep-netcode/instep/transport/rtc/internal/icepath"
)

const inBrowser = false

// stack is the platform's WebRTC: here, pion's ICE, DTLS and SCTP. They are put
// together here rather than by pion's PeerConnection, which hides the path and the
// keys that sealed datagrams need, and holds on to every relay.
type stack struct {
	paths       icepath.Config // what all its paths have in common
	certificate tls.Certificate
	fingerprint string
	datagrams   bool // it offers sealed datagrams in place of data channels
}

func newStack(cfg Config) (*stack, error) {
	certificate, err := selfsign.GenerateSelfSigned()
	if err != nil {
		return nil, err
	}
	s := &stack{certificate: certificate, datagrams: true, paths: icepath.Config{
		RelayOnly: cfg.RelayOnly,
		Loopback:  cfg.Scope == ScopeLoopback,
		CheckTime: cfg.longestAttempt(),
		Loggers:   pionLoggers(cfg.Logger),
	}}
	s.fingerprint, err = describe.Fingerprint(certificate.Leaf)
	return s, err
}

func (s *stack) connect(p *pipe, servers []ICEServer) (*peerConn, error) {
	c := &peerConn{stack: s, pipe: p, datagrams: newDatagrams(p)}
	cfg := s.paths
	cfg.OnState, cfg.OnCandidate, cfg.OnRefusal, cfg.Claim = p.onState, p.onCandidate, p.onRefusal, c.datagrams.claim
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

// pionLoggers passes pion's warnings, which are mostly routine, to log at debug level.
func pionLoggers(log *slog.Logger) logging.LoggerFactory {
	factory := &logging.DefaultLoggerFactory{Writer: debugWriter{log}, DefaultLogLevel: logging.LogLevelDisabled}
	if log.Enabled(context.Background(), slog.LevelDebug) {
		factory.DefaultLogLevel = logging.LogLevelWarn
	}
	return factory
}

type debugWriter struct{ log *slog.Logger }

func (w debugWriter) Write(line []byte) (int, error) {
	w.log.Debug("pion", "text", strings.TrimSpace(string(line)))
	return len(line), nil
}
