//go:build !js

package doctor

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/netip"

	"github.com/pion/logging"
	"github.com/pion/turn/v5"

	"github.com/instep-netcode/instep/internal/server/connlimit"
)

// allocation is an open relay.
type allocation struct {
	net.PacketConn
	client *turn.Client
	conn   net.PacketConn // to the server
}

func (e endpoint) allocate(ctx context.Context, cfg Config) (*allocation, error) {
	ctx, cancel := context.WithTimeout(ctx, cfg.Timeout)
	defer cancel()
	conn, err := e.dial(ctx, cfg)
	if err != nil {
		return nil, err
	}
	client, err := turn.NewClient(&turn.ClientConfig{
		TURNServerAddr: e.addr.String(),
		Conn:           conn,
		Username:       e.username,
		Password:       e.password,
		LoggerFactory:  &logging.DefaultLoggerFactory{Writer: io.Discard},
		// This leaves the family to the server, as browsers do.
		RequestedAddressFamily: turn.RequestedAddressFamilyIPv4,
	})
	if err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	a := &allocation{client: client, conn: conn}
	_ = client.Listen() // it fails only the second time
	a.PacketConn, err = client.AllocateWithContext(ctx)
	if err != nil {
		client.Close()
		_ = conn.Close()
		return nil, cmp.Or(ctx.Err(), err)
	}
	return a, nil
}

func (e endpoint) dial(ctx context.Context, cfg Config) (net.PacketConn, error) {
	var dialer interface {
		DialContext(ctx context.Context, network, address string) (net.Conn, error)
	} = &net.Dialer{}
	if e.check == TURNOverTLS {
		dialer = &tls.Dialer{Config: &tls.Config{ServerName: e.uri.Host, RootCAs: cfg.Roots}}
	}
	conn, err := dialer.DialContext(ctx, e.network(), e.addr.String())
	if err != nil {
		return nil, err
	}
	if udp, ok := conn.(*net.UDPConn); ok {
		return connected{udp}, nil
	}
	return turn.NewSTUNConn(conn), nil
}

// connected is a socket that hears only the server, as one behind a NAT does.
type connected struct{ *net.UDPConn }

func (c connected) WriteTo(packet []byte, _ net.Addr) (int, error) { return c.Write(packet) }

func (a *allocation) address() netip.AddrPort { return connlimit.AddrPort(a.LocalAddr()) }

func (a *allocation) close() {
	_ = a.Close()
	a.client.Close()
	_ = a.conn.Close()
}
