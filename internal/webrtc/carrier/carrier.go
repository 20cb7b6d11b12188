//go:build !js

// Package carrier takes packets to one peer over a path that ICE has found. It shakes
// hands with DTLS, and then uses sealed datagrams if both sides have them, or else
// WebRTC's data channels.
package carrier

import (
	"context"
	"net"

	"github.com/instep-netcode/instep/internal/webrtc/describe"
)

// Listener is told what a Carrier notices. Any goroutine may call it, and it must not block.
type Listener interface {
	Opened()
	Received(packet []byte) // the bytes are valid only during the call
	Heard()                 // a ping or a pong came
	Closing()
	Closed()
}

// way is datagrams or channels.
type way interface {
	send(packet []byte)
	ping()
	hangUp()
}

// Carrier is one end of a link. Send, Ping and HangUp may be called once it has opened.
type Carrier struct {
	side      *Side
	listener  Listener
	datagrams *datagrams // listens from the start, in case it becomes the way
	way       way
}

// New returns a carrier that does nothing until Run.
func (s *Side) New(listener Listener) *Carrier {
	return &Carrier{side: s, listener: listener, datagrams: newDatagrams(listener)}
}

// Claim takes a datagram that came by the path, if it is a sealed one, and may then
// change it. Run is to read the others. It never writes to the path.
func (c *Carrier) Claim(datagram []byte) bool { return c.datagrams.claim(datagram) }

// Run secures the path, and carries packets until either side ends the link or ctx
// is done. This side is the client of DTLS unless the remote one says that it is.
func (c *Carrier) Run(ctx context.Context, path net.PacketConn, remote describe.Description) error {
	client := remote.Setup != describe.Client
	secure, err := c.side.newDTLS(path, remote, client)
	if err != nil {
		return err
	}
	defer secure.Close()
	if err := secure.HandshakeContext(ctx); err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { _ = secure.Close() })()

	if remote.Datagrams && c.side.Datagrams {
		c.way = c.datagrams
		return c.datagrams.run(path, secure, client)
	}
	lanes := &channels{listener: c.listener}
	c.way = lanes
	return lanes.run(ctx, secure, c.side.Loggers)
}

// Send sends a packet, or loses it.
func (c *Carrier) Send(packet []byte) { c.way.send(packet) }

// Ping asks the peer for a sign of life.
func (c *Carrier) Ping() { c.way.ping() }

// HangUp ends the link once the peer has been given all that was sent.
func (c *Carrier) HangUp() { c.way.hangUp() }
