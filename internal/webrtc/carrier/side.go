//go:build !js

package carrier

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"log/slog"
	"net"
	"strings"
	"time"

	"github.com/pion/dtls/v3"
	"github.com/pion/dtls/v3/pkg/crypto/selfsign"
	"github.com/pion/logging"

	"github.com/instep-netcode/instep/internal/webrtc/describe"
)

// Side is what all the links of one peer have in common.
type Side struct {
	Datagrams   bool // it offers sealed datagrams in place of data channels
	Loggers     logging.LoggerFactory
	Certificate tls.Certificate

	fingerprint string
}

// NewSide returns a side with a certificate of its own.
func NewSide(log *slog.Logger) (*Side, error) {
	certificate, err := selfsign.GenerateSelfSigned()
	if err != nil {
		return nil, err
	}
	s := &Side{Datagrams: true, Loggers: pionLoggers(log), Certificate: certificate}
	s.fingerprint, err = describe.Fingerprint(certificate.Leaf)
	return s, err
}

// SDP returns this side's offer or answer, for a path with the given credentials.
func (s *Side) SDP(section, user, password string, setup describe.Setup) string {
	return describe.Description{
		Section:     section,
		User:        user,
		Password:    password,
		Fingerprint: s.fingerprint,
		Setup:       setup,
		Datagrams:   s.Datagrams,
	}.SDP()
}

func (s *Side) newDTLS(path net.PacketConn, remote describe.Description, client bool) (*dtls.Conn, error) {
	options := []dtls.Option{
		dtls.WithCertificates(s.Certificate),
		// No authority signs a peer's certificate. Its description names it instead.
		dtls.WithInsecureSkipVerify(true),
		dtls.WithVerifyPeerCertificate(func(chain [][]byte, _ [][]*x509.Certificate) error {
			if len(chain) == 0 {
				return errors.New("the peer has no certificate")
			}
			return remote.Verify(chain[0])
		}),
		dtls.WithExtendedMasterSecret(dtls.RequireExtendedMasterSecret),
		// WebRTC stacks insist on agreeing on one of these, even with no media.
		dtls.WithSRTPProtectionProfiles(dtls.SRTP_AEAD_AES_128_GCM, dtls.SRTP_AES128_CM_HMAC_SHA1_80),
		dtls.WithFlightInterval(250 * time.Millisecond),
		dtls.WithReplayProtectionWindow(1024), // jitter reorders a snapshot's packets by more than the usual 64
		dtls.WithLoggerFactory(s.Loggers),
	}
	var asClient []dtls.ClientOption
	// ICE has proved the peer's address, so the round trip for a cookie is spared.
	asServer := []dtls.ServerOption{dtls.WithClientAuth(dtls.RequireAnyClientCert), dtls.WithInsecureSkipVerifyHello(true)}
	for _, option := range options {
		asClient, asServer = append(asClient, option), append(asServer, option)
	}
	if client {
		return dtls.ClientWithOptions(path, path.LocalAddr(), asClient...)
	}
	return dtls.ServerWithOptions(path, path.LocalAddr(), asServer...)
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
