package conntest_test

import (
	"testing"

	"github.com/instep-netcode/instep/transport"
	"github.com/instep-netcode/instep/transport/conntest"
	"github.com/instep-netcode/instep/transport/netsim"
)

func ExampleRun() {
	_ = func(t *testing.T) { // the body of your TestConformance
		conntest.Run(t, func(*testing.T) conntest.Room {
			network := netsim.New(1, netsim.LAN)
			return conntest.Room{
				Join: func() (transport.Conn, error) { return network.Join(), nil },
				Wait: network.Advance,
			}
		})
	}
}
