package connlimit

import (
	"errors"
	"net"
	"net/netip"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type fakeConn struct {
	net.Conn
	remote string
	closed bool
}

func (c *fakeConn) Close() error { c.closed = true; return nil }

func (c *fakeConn) RemoteAddr() net.Addr {
	return net.TCPAddrFromAddrPort(netip.AddrPortFrom(netip.MustParseAddr(c.remote), 1))
}

// fakeListener fails once, accepts next, and is then closed.
type fakeListener struct {
	net.Listener
	fault error
	next  *fakeConn
}

func (l *fakeListener) Accept() (conn net.Conn, err error) {
	switch {
	case l.fault != nil:
		err, l.fault = l.fault, nil
	case l.next != nil:
		conn, l.next = l.next, nil
	default:
		err = net.ErrClosed
	}
	return conn, err
}

func TestConnectionsBeyondTheLimitsAreClosedUntilOthersAre(t *testing.T) {
	inner := &fakeListener{fault: errors.New("too many open files")}
	l := Listen(inner, Limits{Total: 4, PerAddress: 1, Exempt: []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")}})
	arrive := func(from string) net.Conn {
		arriving := &fakeConn{remote: from}
		inner.next = arriving
		conn, _ := l.Accept()
		assert.Equal(t, conn == nil, arriving.closed)
		return conn
	}
	first := arrive("192.0.2.1")
	require.NotNil(t, first)
	assert.Nil(t, arrive("::ffff:192.0.2.1"))
	assert.NotNil(t, arrive("2001:db8::1"))
	assert.Nil(t, arrive("2001:db8::2"))
	assert.NotNil(t, arrive("10.0.0.1"))
	assert.NotNil(t, arrive("10.0.0.1"))
	assert.Nil(t, arrive("10.0.0.1"))

	require.NoError(t, first.Close())
	require.NoError(t, first.Close())
	assert.NotNil(t, arrive("192.0.2.1"))
	assert.Nil(t, arrive("192.0.2.2"))
}
