//go:build !js

package rtc

import (
	"context"
	"crypto/x509"
	"errors"
	"net"
	"sync"
	"time"

	"github.com/pion/dtls/v3"

	"github.com/instep-netcode/instep/transport/rtc/internal/describe"
	"github.com/instep-netcode/instep/transport/rtc/internal/icepath"
)

// carrier takes packets to the peer once DTLS has shaken hands.
type carrier interface {
	send(packet []byte)
	ping()
	// hangUp ends the pipe once the peer has been given all that was sent.
	hangUp()
}

// peerConn is pion's half of a pipe.
type peerConn struct {
	carrier // set before the pipe opens

	stack     *stack
	pipe      *pipe
	path      *icepath.Path
	datagrams *datagrams // listens from the start, in case it becomes the carrier
	life      context.Context
	end       context.CancelFunc
	running   sync.WaitGroup
}

func (c *peerConn) sdp(section string, setup describe.Setup) string {
	return describe.Description{
		Section:     section,
		User:        c.path.User,
		Password:    c.path.Password,
		Fingerprint: c.stack.fingerprint,
		Setup:       setup,
		Datagrams:   c.stack.datagrams,
	}.SDP()
}

func (c *peerConn) offer() (string, error) { return c.sdp("0", describe.Either), nil }

func (c *peerConn) answer(offer string) (string, error) {
	remote, err := describe.Parse(offer)
	if err != nil {
		return "", err
	}
	c.start(remote, false)
	if remote.Setup == describe.Client {
		return c.sdp(remote.Section, describe.Server), nil
	}
	return c.sdp(remote.Section, describe.Client), nil
}

func (c *peerConn) accept(answer string) error {
	remote, err := describe.Parse(answer)
	if err == nil {
		c.start(remote, true)
	}
	return err
}

func (c *peerConn) start(remote describe.Description, offered bool) {
	c.running.Go(func() {
		defer c.pipe.onClosed()
		if err := c.run(remote, offered); err != nil && c.life.Err() == nil {
			c.stack.paths.Loggers.NewLogger("pipe").Warnf("ended: %v", err)
		}
	})
}

// run finds a path, secures it, and carries packets until either side ends it.
func (c *peerConn) run(remote describe.Description, offered bool) error {
	path, err := c.path.Connect(c.life, offered, remote.User, remote.Password)
	if err != nil {
		return err
	}
	client := remote.Setup != describe.Client
	secure, err := c.newDTLS(path, remote, client)
	if err != nil {
		return err
	}
	defer secure.Close()
	if err := secure.HandshakeContext(c.life); err != nil {
		return err
	}
	defer context.AfterFunc(c.life, func() { _ = secure.Close() })()

	if remote.Datagrams && c.stack.datagrams {
		c.carrier = c.datagrams
		return c.datagrams.run(path, secure, client)
	}
	lanes := &channels{pipe: c.pipe}
	c.carrier = lanes
	return lanes.run(c.life, secure, c.stack.paths.Loggers)
}

func (c *peerConn) newDTLS(path net.PacketConn, remote describe.Description, client bool) (*dtls.Conn, error) {
	options := []dtls.Option{
		dtls.WithCertificates(c.stack.certificate),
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
		dtls.WithLoggerFactory(c.stack.paths.Loggers),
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

func (c *peerConn) addCandidate(candidate string) error { return c.path.AddCandidate(candidate) }

func (c *peerConn) relayed() bool { return c.path.Relayed() }

func (c *peerConn) close() {
	c.end()
	c.running.Wait()
	c.path.Close()
}
