package netsim_test

import (
	"testing"

	"github.com/instep-netcode/instep/transport"
	"github.com/instep-netcode/instep/transport/conntest"
	"github.com/instep-netcode/instep/transport/netsim"
)

var disorderly = netsim.Link{Delay: 10 * ms, Jitter: 8 * ms, Duplicate: 0.2}

func TestConnConforms(t *testing.T) {
	conntest.Run(t, func(*testing.T) conntest.Room {
		n := netsim.New(1, disorderly)
		return conntest.Room{Join: func() (transport.Conn, error) { return n.Join(), nil }, Wait: n.Advance}
	})
}

func TestWrappedConforms(t *testing.T) {
	conntest.Run(t, func(*testing.T) conntest.Room {
		n := netsim.New(1, netsim.Link{})
		return conntest.Room{Join: func() (transport.Conn, error) { return netsim.Wrap(n.Join(), 1, disorderly), nil }}
	})
}
