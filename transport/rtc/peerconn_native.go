//go:build !js

package rtc

import (
	"context"
	"sync"

	"github.com/instep-netcode/instep/internal/webrtc/carrier"
	"github.com/instep-netcode/instep/internal/webrtc/describe"
	"github.com/instep-netcode/instep/transport/rtc/internal/icepath"
)

// peerConn is pion's half of a pipe.
type peerConn struct {
	stack   *stack
	pipe    *pipe
	path    *icepath.Path
	carrier *carrier.Carrier
	life    context.Context
	end     context.CancelFunc
	running sync.WaitGroup
}

// listener passes a carrier's news on to its pipe.
type listener struct{ pipe *pipe }

func (l listener) Opened()                { l.pipe.onOpen() }
func (l listener) Received(packet []byte) { l.pipe.onPacket(packet) }
func (l listener) Heard()                 { l.pipe.pulse.hear() }
func (l listener) Closing()               { l.pipe.onClosing() }
func (l listener) Closed()                { l.pipe.onClosed() }

func (c *peerConn) sdp(section string, setup describe.Setup) string {
	return c.stack.side.SDP(section, c.path.User, c.path.Password, setup)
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
	return c.carrier.Run(c.life, path, remote)
}

func (c *peerConn) send(packet []byte) { c.carrier.Send(packet) }
func (c *peerConn) ping()              { c.carrier.Ping() }
func (c *peerConn) hangUp()            { c.carrier.HangUp() }

func (c *peerConn) addCandidate(candidate string) error { return c.path.AddCandidate(candidate) }

func (c *peerConn) relayed() bool { return c.path.Relayed() }

func (c *peerConn) close() {
	c.end()
	c.running.Wait()
	c.path.Close()
}
