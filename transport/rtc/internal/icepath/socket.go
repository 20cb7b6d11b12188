//go:build !js

package icepath

import (
	"context"
	"net"
	"net/netip"
	"strconv"
	"strings"

	"github.com/pion/ice/v4"
	"github.com/pion/transport/v5"
)

// receiveBuffer is the bytes that the system is asked to hold for a socket, so that
// a burst of full packets survives until the reader runs.
const receiveBuffer = 1 << 20

// Socket reads and writes datagrams.
type Socket = ice.AddrPortReaderWriter

// network is the system's network as the agent sees it.
type network struct {
	transport.Net
	cfg  Config
	life context.Context
}

func (n *network) ListenUDP(family string, addr *net.UDPAddr) (transport.UDPConn, error) {
	if addr.IP.IsMulticast() { // for mDNS
		return n.Net.ListenUDP(family, addr)
	}
	conn, err := net.ListenUDP(family, addr)
	if err != nil {
		return nil, err
	}
	_ = conn.SetReadBuffer(receiveBuffer) // the system's default will do
	s := &agentSocket{UDPConn: conn, socket: newSystemSocket(conn), claim: n.cfg.Claim}
	if n.cfg.Wrap != nil {
		s.socket = n.cfg.Wrap(s.socket)
	}
	return s, nil
}

// ResolveUDPAddr gives up when the path is closed. The agent waits for it then,
// and a name server that is out of reach would take many seconds.
func (n *network) ResolveUDPAddr(family, address string) (*net.UDPAddr, error) {
	host, portText, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	port, err := strconv.Atoi(portText)
	if err != nil {
		return nil, err
	}
	ips, err := net.DefaultResolver.LookupIP(n.life, strings.Replace(family, "udp", "ip", 1), host)
	if err != nil {
		return nil, err
	}
	return &net.UDPAddr{IP: ips[0], Port: port}, nil
}

// agentSocket is a UDP socket of the agent, which does not see the claimed datagrams.
type agentSocket struct {
	transport.UDPConn
	socket Socket
	claim  func([]byte) bool
}

func (s *agentSocket) ReadFromAddrPort(buffer []byte) (int, netip.AddrPort, error) {
	for {
		n, from, err := s.socket.ReadFromAddrPort(buffer)
		if err != nil || !s.claim(buffer[:n]) {
			return n, from, err
		}
	}
}

func (s *agentSocket) WriteToAddrPort(datagram []byte, to netip.AddrPort) (int, error) {
	return s.socket.WriteToAddrPort(datagram, to)
}
