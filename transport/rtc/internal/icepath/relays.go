//go:build !js

package icepath

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/pion/ice/v4"
	"github.com/pion/stun/v4"
	"github.com/pion/transport/v5"
	"github.com/pion/turn/v5"
)

const (
	// streamDelay is the head start of TURN over UDP. Over TCP a lost packet holds up
	// the later ones, so that is tried only where UDP gives no relay in this time.
	streamDelay = 500 * time.Millisecond
	// idleTime is how long a relay may carry nothing, once a path is found.
	idleTime = 2 * time.Second
)

// relays gets a path its TURN relays, and gives back those that it does not use.
type relays struct {
	cfg    Config
	agent  *ice.Agent
	system transport.Net

	mu   sync.Mutex
	held []*relay
}

// run returns when ctx is done, or when no relay but the chosen one is left. The
// agent closes that one.
func (r *relays) run(ctx context.Context) {
	searching, stop := context.WithCancel(ctx)
	var gathering sync.WaitGroup
	gathering.Go(func() { r.gather(searching) })
	err := r.agent.AwaitConnect(ctx)
	stop()
	gathering.Wait()
	for err == nil && r.count() > 0 {
		select {
		case <-time.After(idleTime):
		case <-ctx.Done():
			return
		}
		if !r.freeIdle() {
			return
		}
	}
}

func (r *relays) gather(ctx context.Context) {
	var overUDP, overTCP sync.WaitGroup
	defer overTCP.Wait()
	defer overUDP.Wait()
	headStart, end := context.WithTimeout(ctx, streamDelay)
	defer end()
	for _, server := range r.servers(stun.ProtoTypeUDP) {
		// Nothing tells in advance which family of a name's addresses works.
		overUDP.Go(func() { r.add(ctx, "udp4", server) })
		overUDP.Go(func() { r.add(ctx, "udp6", server) })
	}
	overTCP.Go(func() {
		overUDP.Wait()
		end()
	})
	<-headStart.Done()
	if r.count() == 0 {
		for _, server := range r.servers(stun.ProtoTypeTCP) {
			overTCP.Go(func() { r.add(ctx, "tcp", server) })
		}
	}
}

func (r *relays) servers(protocol stun.ProtoType) []*stun.URI {
	return slices.DeleteFunc(slices.Clone(r.cfg.Servers), func(s *stun.URI) bool {
		return s.Proto != protocol || s.Scheme != stun.SchemeTypeTURN && s.Scheme != stun.SchemeTypeTURNS
	})
}

// add gets one relay, and gives it to the agent.
//
// It asks for an IPv4 address however it reaches the server, as browsers do. Peers
// pair only addresses of one family, and that is the one that every peer can get.
func (r *relays) add(ctx context.Context, network string, server *stun.URI) {
	made, err := r.allocate(ctx, network, server, turn.RequestedAddressFamilyIPv4)
	if refusalCode(err) == stun.CodeAddrFamilyNotSupported {
		made, err = r.allocate(ctx, network, server, turn.RequestedAddressFamilyIPv6)
	}
	if refusalCode(err) != 0 {
		r.cfg.OnRefusal()
	}
	if err == nil {
		err = r.adopt(made)
	}
	if err != nil && ctx.Err() == nil {
		r.cfg.Loggers.NewLogger("turn").Warnf("no relay from %s over %s: %v", server, network, err)
	}
}

func (r *relays) allocate(ctx context.Context, network string, server *stun.URI, family turn.RequestedAddressFamily) (*relay, error) {
	l, err := dialLine(ctx, network, server, r.cfg.Loggers)
	if err != nil {
		return nil, err
	}
	return newRelay(ctx, l, &turn.ClientConfig{
		Conn:                   l,
		Username:               server.Username,
		Password:               server.Password,
		RequestedAddressFamily: family,
		Net:                    r.system,
		LoggerFactory:          r.cfg.Loggers,
	}, r.cfg.Claim)
}

func (r *relays) adopt(made *relay) error {
	candidate, err := ice.NewCandidateRelay(&ice.CandidateRelayConfig{
		Network:       "udp",
		Component:     ice.ComponentRTP,
		Address:       made.address().Addr().String(),
		Port:          int(made.address().Port()),
		RelayProtocol: made.line.protocol,
		// ICE has no use for this machine's own address, and RelayOnly promises to hide it.
		RelAddr: "0.0.0.0",
		RelPort: 9,
	})
	if err == nil {
		err = r.agent.AddVirtualCandidate(candidate, made)
	}
	if err != nil {
		_ = made.Close()
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.held = append(r.held, made)
	return nil
}

func (r *relays) count() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.held)
}

// freeIdle gives back the relays that the agent has not chosen, and that carried
// nothing since the last call: a browser may send by another pair of addresses than
// it receives by. It reports whether any such relay is left.
func (r *relays) freeIdle() (more bool) {
	pair, err := r.agent.GetSelectedCandidatePair()
	if err != nil || pair == nil {
		return false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.held = slices.DeleteFunc(r.held, func(held *relay) bool {
		at := held.address()
		switch {
		case pair.Local.Type() == ice.CandidateTypeRelay && pair.Local.Address() == at.Addr().String() && pair.Local.Port() == int(at.Port()):
			return false
		case held.carried.Swap(false):
			more = true
			return false
		}
		_ = held.Close()
		return true
	})
	return more
}
