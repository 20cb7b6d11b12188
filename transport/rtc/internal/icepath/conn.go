//go:build !js

package icepath

import (
	"net"
	"time"

	"github.com/pion/ice/v4"
)

// Conn is a path that was found, as the net.PacketConn that DTLS runs on. It
// ignores addresses, since there is one peer. Its writes never wait for the network.
type Conn struct{ ice *ice.Conn }

var noAddress = &net.UDPAddr{}

// ReadFrom returns the next DTLS datagram, which RFC 7983 tells by its first byte.
func (c *Conn) ReadFrom(buffer []byte) (int, net.Addr, error) {
	for {
		n, err := c.ice.Read(buffer)
		if err != nil || n > 0 && buffer[0] >= 20 && buffer[0] <= 63 {
			return n, noAddress, err
		}
	}
}

// WriteTo sends a datagram, or drops it if there is no room.
func (c *Conn) WriteTo(datagram []byte, _ net.Addr) (int, error) { return c.ice.Write(datagram) }

// Close does nothing: the Path goes on receiving until it is closed itself.
func (c *Conn) Close() error { return nil }

// LocalAddr returns an empty address.
func (c *Conn) LocalAddr() net.Addr { return noAddress }

// SetDeadline implements net.PacketConn.
func (c *Conn) SetDeadline(t time.Time) error { return c.ice.SetReadDeadline(t) }

// SetReadDeadline implements net.PacketConn.
func (c *Conn) SetReadDeadline(t time.Time) error { return c.ice.SetReadDeadline(t) }

// SetWriteDeadline does nothing, since no write waits.
func (c *Conn) SetWriteDeadline(time.Time) error { return nil }
