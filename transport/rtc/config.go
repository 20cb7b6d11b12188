package rtc

import (
	"cmp"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/instep-netcode/instep/internal/server/roomwire"
	"github.com/instep-netcode/instep/transport"
	"github.com/instep-netcode/instep/transport/signal"
)

// Config says how to join a room. The zero value works on one machine, on a LAN,
// and across the internet if the signalling server offers STUN and TURN.
type Config struct {
	// Password must be the one that the room's first peer gave.
	Password string
	// Token is for signalling servers that require one.
	Token string
	// Capacity is the most peers in the room, if this one is its first. The
	// default is the server's limit.
	Capacity int
	// Allow is what the server's sequencer lets every player in the room do, if this one is
	// its first. It has no effect in a quick match, or in a room that a token names.
	Allow transport.Powers
	// JoinOnly makes Join fail with [signal.ErrNoRoom] if nobody is in the room, where
	// it would open it. A room with a code is always joined so.
	JoinOnly bool

	// Topology says which peers link with each other. The default is Mesh.
	Topology Topology

	// ICEServers are used as well as those that the signalling server offers.
	ICEServers []ICEServer
	// RelayOnly sends everything through a TURN server, so that the other peers
	// do not learn this machine's address.
	RelayOnly bool
	// Scope says where the other peers may be.
	Scope Scope
	// ConnectTimeout bounds each attempt to link with a peer. The default is 8 s,
	// and up to 15 s where messages to the peer and back take over a second.
	ConnectTimeout time.Duration

	// Logger is told of each change to a link. The default is silent.
	Logger *slog.Logger
}

// ICEServer is a STUN or TURN server.
type ICEServer = signal.ICEServer

// Topology is a peer's place in the shape of its room.
type Topology = signal.Topology

// The topologies. A star suits a match with an authority or a sequencer: it holds
// more peers than a mesh, and its clients do not learn each other's addresses.
const (
	// Mesh links every peer with every other. In a room that is a star already, it
	// makes this peer a StarClient.
	Mesh = signal.Mesh
	// StarHost links with every client. A room has one host at a time.
	StarHost = signal.StarHost
	// StarClient links with the first host that it meets, and with no other peer unless
	// it asks for a sequencer.
	StarClient = signal.StarClient
)

// Scope limits the addresses that a Conn uses.
type Scope uint8

const (
	// ScopeAuto is ScopeLoopback if the room's URL names localhost or a loopback
	// address, and otherwise ScopeNetwork.
	ScopeAuto Scope = iota
	// ScopeLoopback reaches only this machine: it listens on loopback, has mDNS
	// off, and skips ICE servers that are elsewhere. A page cannot choose the
	// addresses that its browser uses, so there it does only the last of these.
	ScopeLoopback
	// ScopeNetwork uses every network interface.
	ScopeNetwork
)

// The bounds of an attempt's time, unless ConnectTimeout is set. The shorter one
// tells a player within ten seconds why a link cannot be made.
const (
	shortAttempt = 8 * time.Second
	longAttempt  = 15 * time.Second
)

// attemptTime returns how long an attempt may take, given the time from its offer
// to its answer.
func (c Config) attemptTime(roundTrip time.Duration) time.Duration {
	return cmp.Or(c.ConnectTimeout, min(max(8*roundTrip, shortAttempt), longAttempt))
}

// longestAttempt is the most that attemptTime returns.
func (c Config) longestAttempt() time.Duration { return cmp.Or(c.ConnectTimeout, longAttempt) }

// resolve checks the Config, and fills in its Scope and Logger.
func (c Config) resolve(room string) (Config, error) {
	if c.ConnectTimeout < 0 {
		return c, fmt.Errorf("rtc: Config.ConnectTimeout is %v; use a positive time, or 0 for the default", c.ConnectTimeout)
	}
	if c.Scope > ScopeNetwork {
		return c, fmt.Errorf("rtc: Config.Scope is %d; use ScopeAuto, ScopeLoopback or ScopeNetwork", c.Scope)
	}
	if c.Topology > StarClient {
		return c, fmt.Errorf("rtc: Config.Topology is %d; use Mesh, StarHost or StarClient", c.Topology)
	}
	for _, server := range c.ICEServers {
		if err := checkICEServer(server); err != nil {
			return c, fmt.Errorf("rtc: Config.ICEServers: %w", err)
		}
	}
	if c.Scope == ScopeAuto {
		c.Scope = ScopeNetwork
		if u, err := url.Parse(roomwire.TrimAddress(room)); err == nil && isLoopback(u.Hostname()) {
			c.Scope = ScopeLoopback
		}
	}
	c.Logger = cmp.Or(c.Logger, slog.New(slog.DiscardHandler))
	return c, nil
}

// usableServers returns those of its own and the offered ICE servers that are
// well formed and in scope, with one URL each.
func (c Config) usableServers(offered []ICEServer) (usable []ICEServer) {
	for _, server := range slices.Concat(c.ICEServers, offered) {
		for _, address := range server.URLs {
			one := ICEServer{URLs: []string{address}, Username: server.Username, Credential: server.Credential}
			if err := checkICEServer(one); err != nil {
				c.Logger.Warn("skipping an ICE server", "error", err)
			} else if c.Scope == ScopeLoopback && !isLoopback(iceHost(address)) {
				c.Logger.Warn("skipping an ICE server that is not on loopback; set Scope to ScopeNetwork to use it", "url", address)
			} else {
				usable = append(usable, one)
			}
		}
	}
	return usable
}

func checkICEServer(server ICEServer) error {
	for _, address := range server.URLs {
		scheme, _, _ := strings.Cut(address, ":")
		if !slices.Contains([]string{"stun", "stuns", "turn", "turns"}, scheme) || iceHost(address) == "" || strings.Contains(address, "/") {
			return fmt.Errorf("%q is not like stun:example.com:3478 or turn:example.com:3478", address)
		}
		if isTURN(address) && (server.Username == "" || server.Credential == "") {
			return fmt.Errorf("%q needs a Username and a Credential", address)
		}
	}
	return nil
}

func isTURN(address string) bool { return strings.HasPrefix(address, "turn") }

func hasTURN(servers []ICEServer) bool {
	return slices.ContainsFunc(servers, func(s ICEServer) bool { return slices.ContainsFunc(s.URLs, isTURN) })
}

// withoutTURN takes servers that have one URL each. In place of a TURN server over
// UDP it leaves the STUN server that that is too.
func withoutTURN(servers []ICEServer) (stun []ICEServer) {
	for _, server := range servers {
		address, query, _ := strings.Cut(server.URLs[0], "?")
		if rest, plain := strings.CutPrefix(address, "turn:"); plain && query != "transport=tcp" {
			stun = append(stun, ICEServer{URLs: []string{"stun:" + rest}})
		} else if !isTURN(address) {
			stun = append(stun, server)
		}
	}
	return stun
}

// iceHost returns the host in a URL such as "turn:example.com:3478?transport=udp".
func iceHost(address string) string {
	_, rest, _ := strings.Cut(address, ":")
	rest, _, _ = strings.Cut(rest, "?")
	if host, _, err := net.SplitHostPort(rest); err == nil {
		return host
	}
	return strings.Trim(rest, "[]")
}

func isLoopback(host string) bool {
	if addr, err := netip.ParseAddr(host); err == nil {
		return addr.IsLoopback()
	}
	return strings.HasSuffix("."+strings.ToLower(strings.TrimSuffix(host, ".")), ".localhost")
}
