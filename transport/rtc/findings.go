package rtc

import (
	"net/netip"
	"strings"
)

// findings is what one side learnt about its own network during an attempt. The
// sides swap them when an attempt drags on, so that both name the same cause.
type findings struct {
	Loopback  bool `json:"loopback,omitempty"`
	RelayOnly bool `json:"relayOnly,omitempty"`
	HasServer bool `json:"hasServer,omitempty"` // it was given a STUN or TURN server
	HasTURN   bool `json:"hasTURN,omitempty"`

	Address   bool `json:"address,omitempty"` // it has a candidate of any kind
	IPv4      bool `json:"ipv4,omitempty"`    // it has one of this family, besides loopback
	IPv6      bool `json:"ipv6,omitempty"`
	Reflected bool `json:"reflected,omitempty"` // a server told it its public address, over UDP
	Relay     bool `json:"relay,omitempty"`     // it got one
	Refused   bool `json:"refused,omitempty"`   // a TURN server would not give it one
}

// note takes one of this side's candidates, in the form of RFC 8839:
// "candidate:1 1 udp 2130706431 192.0.2.1 5000 typ host".
func (f *findings) note(candidate string) {
	words := strings.Fields(candidate)
	if len(words) < 8 {
		return
	}
	f.Address = true
	f.Reflected = f.Reflected || words[7] == "srflx"
	f.Relay = f.Relay || words[7] == "relay"
	// A browser gives a name in place of a private address.
	if addr, err := netip.ParseAddr(words[4]); err == nil && addr.IsGlobalUnicast() {
		f.IPv4 = f.IPv4 || addr.Is4()
		f.IPv6 = f.IPv6 || addr.Is6()
	}
}

// unanswered reports whether the side asked servers and none replied in any way.
func (f *findings) unanswered() bool {
	return f.HasServer && !f.RelayOnly && !f.Reflected && !f.Relay && !f.Refused
}

// explain returns why no path was found. A peer of the first release reports no
// findings, and then peer is nil.
func explain(own, peer *findings) (Cause, Side) {
	other := func(f *findings) *findings {
		if f == own {
			return peer
		}
		return own
	}
	// The first that holds for either side is the cause.
	for _, rule := range []struct {
		cause Cause
		holds func(f *findings) bool
	}{
		{LoopbackOnly, func(f *findings) bool { return f.Loopback }},
		{NoAddress, func(f *findings) bool { return !f.Address && !f.RelayOnly && !f.HasServer }},
		{NoCommonIP, func(f *findings) bool {
			o := other(f)
			return f.IPv6 && !f.IPv4 && !f.Refused && o != nil && o.IPv4 && !o.IPv6
		}},
		{ServersUnreachable, func(*findings) bool { return own.unanswered() && peer != nil && peer.unanswered() }},
		{UDPBlocked, (*findings).unanswered},
		{RelayRefused, func(f *findings) bool { return f.Refused && !f.Relay }},
		{RelayUnreachable, func(f *findings) bool { return f.HasTURN && !f.Relay }},
		{NoRelay, func(*findings) bool { return !own.HasTURN && (peer == nil || !peer.HasTURN) }},
	} {
		here, there := rule.holds(own), peer != nil && rule.holds(peer)
		switch {
		case here && (there || rule.cause == NoRelay):
			return rule.cause, BothSides
		case here:
			return rule.cause, ThisSide
		case there:
			return rule.cause, PeerSide
		}
	}
	return NoPath, BothSides
}
