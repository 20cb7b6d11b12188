//go:build !js

package server

import (
	"cmp"
	"crypto/tls"
	"fmt"
	"net"

	"github.com/instep-netcode/instep/internal/server/connlimit"
	"github.com/instep-netcode/instep/internal/server/hub"
	"github.com/instep-netcode/instep/internal/server/portshare"
)

// ports are a server's TCP listeners, apart from plain TURN's.
type ports struct {
	rooms   net.Listener
	metrics net.Listener   // nil if rooms serves the metrics
	turnTLS []net.Listener // the last is the one that clients are told of
}

// open leaves what it has opened for close, even if it fails.
func (p *ports) open(cfg Config) error {
	rooms, err := net.Listen("tcp", cfg.Listen)
	if err != nil {
		return fmt.Errorf("cannot open the signalling port: %w", err)
	}
	p.rooms = connlimit.Listen(rooms, roomConnections(cfg))
	if cfg.TLS != nil {
		p.rooms = tls.NewListener(p.rooms, cfg.TLS)
	}
	if cfg.MetricsListen != "" {
		p.metrics, err = net.Listen("tcp", cfg.MetricsListen)
		if err != nil {
			return fmt.Errorf("cannot open the metrics port: %w", err)
		}
	}
	if cfg.TURNTLSListen == "" {
		return nil
	}
	if err := p.openTURN(cfg); err != nil {
		return fmt.Errorf("cannot open the port for TURN over TLS: %w", err)
	}
	return nil
}

// openTURN lets the rooms' port take TURN in any case. Clients are told the name
// that they dialled, which leads there even if TURN has an address of its own.
func (p *ports) openTURN(cfg Config) error {
	var shared net.Listener
	p.rooms, shared = portshare.Split(p.rooms, requestTimeout)
	p.turnTLS = []net.Listener{shared}

	wanted, err := net.ResolveTCPAddr("tcp", cfg.TURNTLSListen)
	if err != nil {
		return err
	}
	rooms, turn := connlimit.AddrPort(p.rooms.Addr()), connlimit.AddrPort(wanted)
	if cfg.TURNTLSListen == cfg.Listen || turn == rooms || turn.Port() == rooms.Port() && rooms.Addr().IsUnspecified() {
		return nil
	}
	own, err := tls.Listen("tcp", cfg.TURNTLSListen, cfg.TLS)
	if err != nil {
		return err
	}
	p.turnTLS = append(p.turnTLS, own)
	return nil
}

// roomConnections allows twice the hub's limits, so that whoever passes those is
// still told why. Relays and broadcasts come on top, so that they cannot crowd out the rooms.
func roomConnections(cfg Config) connlimit.Limits {
	limits := connlimit.Limits{Exempt: cfg.Proxies}
	if cfg.TURNTLSListen != "" {
		relays := cfg.Relay.Quotas.Connections()
		limits.Total, limits.PerAddress = relays.Total, relays.PerAddress
	}
	if cfg.Broadcast != nil {
		b := cfg.Broadcast.WithDefaults()
		limits.Total += b.Viewers + b.Broadcasts
		limits.PerAddress += b.ViewersPerAddress + b.BroadcastsPerAddress
	}
	limits.Total += 2 * cmp.Or(cfg.Limits.Clients, hub.DefaultLimits.Clients)
	limits.PerAddress += 2 * cmp.Or(cfg.Limits.ClientsPerAddress, hub.DefaultLimits.ClientsPerAddress)
	return limits
}

// turnTLSPort returns the port of TURN over TLS, or 0 if that is off.
func (p *ports) turnTLSPort() uint16 {
	if len(p.turnTLS) == 0 {
		return 0
	}
	return connlimit.AddrPort(p.turnTLS[len(p.turnTLS)-1].Addr()).Port()
}

func (p *ports) close() {
	for _, l := range append([]net.Listener{p.rooms, p.metrics}, p.turnTLS...) {
		if l != nil {
			_ = l.Close()
		}
	}
}
