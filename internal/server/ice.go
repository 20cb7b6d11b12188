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
	TLSHost  string        // the name in the built-in server's certificate, if not the one that clients dial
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
		// By IP address, since a name may stand for every node of a cluster.
		at := s.relay.Addr.String()
		urls := []string{"stun:" + at, "turn:" + at + "?transport=udp", "turn:" + at + "?transport=tcp"}
		if port := s.relay.TLSPort; port != 0 {
			urls = append(urls, "turns:"+net.JoinHostPort(cmp.Or(s.cfg.ICE.TLSHost, v.Host), strconv.Itoa(int(port)))+"?transport=tcp")
		}
		offer(relaySecret(s.cfg.Secret), urls...)
	}
	offer(s.cfg.ICE.Secret, s.cfg.ICE.URLs...)
	return servers
}
