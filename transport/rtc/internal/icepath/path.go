//go:build !js

// Package icepath finds and keeps a path for datagrams to one peer, with pion's
// ICE agent. It gives the agent its sockets and its TURN relays, so that no write
// ever waits, closing is prompt, and a relay that goes unused is given back.
package icepath

import (
	"context"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/pion/ice/v4"
	"github.com/pion/logging"
	"github.com/pion/stun/v4"
	"github.com/pion/transport/v5/stdnet"
)

const (
	checkInterval = 200 * time.Millisecond
	// relayDelay is the head start of direct paths: four rounds of checks. They have
	// a further three round trips, which a relay needs to be set up.
	relayDelay = 4 * checkInterval
)

// Config says where a Path may look, and whom it tells. Any goroutine may call the
// functions, and they must not block.
type Config struct {
	Servers   []*stun.URI // with credentials, for TURN
	RelayOnly bool
	Loopback  bool          // use and reach only this machine
	CheckTime time.Duration // for which to try each pair of addresses
	Loggers   logging.LoggerFactory

	OnState     func(state string) // by its name in the W3C standard
	OnCandidate func(candidate string)
	OnRefusal   func() // a TURN server answered, but gave no relay
	// Claim sees each datagram first, on the goroutine that read it, and may change
	// it if it returns true. Only the others go on to ICE and to the Conn. It must
	// not write to the Conn.
	Claim func(datagram []byte) bool

	// Wrap, if set, lets a test stand between the path and each of its UDP sockets.
	Wrap func(Socket) Socket
}

// Path is one ICE session.
type Path struct {
	// User and Password go in this side's description.
	User, Password string

	agent *ice.Agent
	life  context.Context
	end   context.CancelFunc
}

// New returns a path that has begun to gather candidates.
func New(cfg Config) (*Path, error) {
	// A Net remembers the interfaces, which may have changed since the last path.
	system, err := stdnet.NewNet()
	if err != nil {
		return nil, err
	}
	options, err := agentOptions(cfg)
	if err != nil {
		return nil, err
	}
	p := new(Path)
	p.life, p.end = context.WithCancel(context.Background())
	p.agent, err = ice.NewAgentWithOptions(append(options, ice.WithNet(&network{Net: system, cfg: cfg, life: p.life}))...)
	if err != nil {
		p.end()
		return nil, err
	}
	if err := p.start(cfg, system); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

func agentOptions(cfg Config) ([]ice.AgentOption, error) {
	options := []ice.AgentOption{
		ice.WithLoggerFactory(cfg.Loggers),
		ice.WithNetworkTypes([]ice.NetworkType{ice.NetworkTypeUDP4, ice.NetworkTypeUDP6}),
		ice.WithCandidateTypes([]ice.CandidateType{ice.CandidateTypeHost, ice.CandidateTypeServerReflexive}),
		ice.WithUrls(stunServers(cfg.Servers)),
		ice.WithIncludeLoopback(),
		ice.WithDisableActiveTCP(),
		// By default pion gives up on a pair after 1.4 s, which may be before the other
		// side has opened its NAT.
		ice.WithCheckInterval(checkInterval),
		ice.WithMaxBindingRequests(uint16(min(cfg.CheckTime/checkInterval+1, 1000))),
		ice.WithSrflxAcceptanceMinWait(checkInterval),
		ice.WithPrflxAcceptanceMinWait(checkInterval),
		ice.WithRelayAcceptanceMinWait(relayDelay),
		ice.WithKeepaliveInterval(time.Second),
		ice.WithDisconnectedTimeout(4500 * time.Millisecond), // noticed at the next keepalive
		ice.WithFailedTimeout(time.Minute),
		ice.WithMulticastDNSMode(ice.MulticastDNSModeQueryOnly),
	}
	if cfg.RelayOnly {
		options = append(options, ice.WithRelayAcceptanceMinWait(0), ice.WithMulticastDNSMode(ice.MulticastDNSModeDisabled))
	}
	if !cfg.Loopback {
		return options, nil
	}
	own, err := net.InterfaceAddrs()
	// A browser on this machine speaks from one of its other addresses.
	isOwn := func(ip net.IP) bool {
		return ip.IsLoopback() || slices.ContainsFunc(own, func(addr net.Addr) bool {
			network, ok := addr.(*net.IPNet)
			return ok && network.IP.Equal(ip)
		})
	}
	return append(options, ice.WithMulticastDNSMode(ice.MulticastDNSModeDisabled), ice.WithIPFilter(net.IP.IsLoopback), ice.WithRemoteIPFilter(isOwn)), err
}

// stunServers returns each server that answers STUN over UDP, once. Every entry
// costs a socket, and a candidate that the peer must check.
func stunServers(servers []*stun.URI) (distinct []*stun.URI) {
	for _, s := range servers {
		same := func(other *stun.URI) bool { return other.Host == s.Host && other.Port == s.Port }
		if s.Proto == stun.ProtoTypeUDP && !s.IsSecure() && !slices.ContainsFunc(distinct, same) {
			distinct = append(distinct, &stun.URI{Scheme: stun.SchemeTypeSTUN, Host: s.Host, Port: s.Port, Proto: s.Proto})
		}
	}
	return distinct
}

func (p *Path) start(cfg Config, system *stdnet.Net) (err error) {
	if p.User, p.Password, err = p.agent.GetLocalUserCredentials(); err != nil {
		return err
	}
	err = p.agent.OnConnectionStateChange(func(state ice.ConnectionState) { cfg.OnState(strings.ToLower(state.String())) })
	if err != nil {
		return err
	}
	err = p.agent.OnCandidate(func(candidate ice.Candidate) {
		if candidate != nil {
			cfg.OnCandidate("candidate:" + candidate.Marshal())
		}
	})
	if err != nil {
		return err
	}
	go (&relays{cfg: cfg, agent: p.agent, system: system}).run(p.life)
	if cfg.RelayOnly {
		return nil
	}
	return p.agent.GatherCandidates()
}

// AddCandidate takes one of the peer's addresses.
func (p *Path) AddCandidate(text string) error {
	candidate, err := ice.UnmarshalCandidate(strings.TrimPrefix(text, "candidate:"))
	if err != nil {
		return err
	}
	return p.agent.AddRemoteCandidate(candidate)
}

// Connect waits until a path is found. The side that made the offer is controlling.
func (p *Path) Connect(ctx context.Context, controlling bool, user, password string) (*Conn, error) {
	connect := p.agent.Accept
	if controlling {
		connect = p.agent.Dial
	}
	conn, err := connect(ctx, user, password)
	if err != nil {
		return nil, err
	}
	return &Conn{conn}, nil
}

// Relayed reports whether the path goes through a TURN server.
func (p *Path) Relayed() bool {
	pair, err := p.agent.GetSelectedCandidatePair()
	return err == nil && pair != nil &&
		(pair.Local.Type() == ice.CandidateTypeRelay || pair.Remote.Type() == ice.CandidateTypeRelay)
}

// Close gives back the relays and the sockets. It waits for no server.
func (p *Path) Close() {
	p.end()
	_ = p.agent.Close()
}
