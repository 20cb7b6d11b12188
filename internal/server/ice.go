//go:build !js

package server

import (
	"cmp"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/instep-netcode/instep/internal/server/hub"
	"github.com/instep-netcode/instep/internal/server/relay"
	"github.com/instep-netcode/instep/internal/server/roomwire"
)

// DefaultLifetime is how long TURN credentials can open new relays.
const DefaultLifetime = 30 * time.Minute

// ICE says which STUN and TURN servers members are told of, beside the built-in.
type ICE struct {
	URLs     []string      // of other servers
	Secret   []byte        // shared with those of them that are TURN servers
	Lifetime time.Duration // of all credentials
	Host     string        // the built-in server's name, which is then offered in place of its addresses
	TLSHost  string        // the name in its certificate, if not Host or the one that clients dial
}

func (s *Server) iceServers(v hub.Visitor) (servers []roomwire.ICEServer) {
	offer := func(secret []byte, urls ...string) {
		var stun, turn roomwire.ICEServer
		for _, url := range urls {
			if strings.HasPrefix(url, "stun") {
				stun.URLs = append(stun.URLs, url)
			} else {
				turn.URLs = append(turn.URLs, url)
			}
		}
		if stun.URLs != nil {
			servers = append(servers, stun)
		}
		if turn.URLs != nil {
			turn.Username, turn.Credential = relay.Credentials(secret, v.Room, v.Peer, v.Address, time.Now().Add(s.cfg.ICE.Lifetime))
			servers = append(servers, turn)
		}
	}
	if s.relay != nil {
		offer(relaySecret(s.cfg.Secret), s.relayURLs(v)...)
	}
	offer(s.cfg.ICE.Secret, s.cfg.ICE.URLs...)
	return servers
}

// relayURLs returns the ways in which a visitor may reach the built-in server.
// Each costs a relay and some time for every link, so none is offered twice.
func (s *Server) relayURLs(v hub.Visitor) (urls []string) {
	for _, host := range s.relayHosts(v) {
		at := hostPort(host, s.relay.Addr.Port())
		urls = append(urls, "stun:"+at, "turn:"+at+"?transport=udp", "turn:"+at+"?transport=tcp")
	}
	if port := s.ports.turnTLSPort(); port != 0 {
		urls = append(urls, "turns:"+hostPort(cmp.Or(s.cfg.ICE.TLSHost, s.cfg.ICE.Host, v.Host), port)+"?transport=tcp")
	}
	return urls
}

// relayHosts prefers a name, which serves both families and NAT64 too. The name
// that the visitor dialled will not do, since it may stand for a proxy or for
// every node of a cluster.
func (s *Server) relayHosts(v hub.Visitor) []string {
	if s.cfg.ICE.Host != "" {
		return []string{s.cfg.ICE.Host}
	}
	hosts := []string{s.relay.Addr.Addr().String()}
	if s.relay.IPv6.IsValid() && v.Address.Addr().Is6() {
		hosts = append(hosts, s.relay.IPv6.String())
	}
	return hosts
}

func hostPort(host string, port uint16) string {
	return net.JoinHostPort(host, strconv.Itoa(int(port)))
}
