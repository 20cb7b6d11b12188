//go:build !js

// Package beside starts the sequencers of an example's own signalling server.
package beside

import (
	"net"
	"net/netip"

	"github.com/instep-netcode/instep/sequencer/service"
	"github.com/instep-netcode/instep/transport"
)

// Sequencers listens on a free UDP port of a listener's address. The players are taken
// to be friends on one network, so any of them may pause or kick.
func Sequencers(listener net.Listener) (*service.Service, error) {
	bound := listener.Addr().(*net.TCPAddr)
	cfg := service.Config{Listen: net.JoinHostPort(bound.IP.String(), "0"), Allow: transport.AllPowers}
	if bound.IP.IsUnspecified() {
		addresses, _ := net.InterfaceAddrs() // without them it still serves this machine
		for _, address := range addresses {
			if own, err := netip.ParsePrefix(address.String()); err == nil && own.Addr().Is4() && own.Addr().IsGlobalUnicast() {
				cfg.Public = append(cfg.Public, own.Addr())
			}
		}
		cfg.Public = append(cfg.Public, netip.MustParseAddr("127.0.0.1"))
	}
	return service.Start(cfg)
}
