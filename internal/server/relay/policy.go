//go:build !js

package relay

import (
	"net/netip"
	"slices"
)

// special lists the unicast ranges that do not lead to a player on the internet,
// beyond those that netip knows (RFC 6890). Translation and tunnel ranges are
// among them because they embed IPv4 addresses, private ones included.
var special = []netip.Prefix{
	netip.MustParsePrefix("0.0.0.0/8"),
	netip.MustParsePrefix("100.64.0.0/10"),    // carrier NAT, and some clouds' metadata
	netip.MustParsePrefix("168.63.129.16/32"), // Azure's host agent
	netip.MustParsePrefix("192.0.0.0/24"),
	netip.MustParsePrefix("192.0.2.0/24"),
	netip.MustParsePrefix("192.88.99.0/24"),
	netip.MustParsePrefix("198.18.0.0/15"),
	netip.MustParsePrefix("198.51.100.0/24"),
	netip.MustParsePrefix("203.0.113.0/24"),
	netip.MustParsePrefix("240.0.0.0/4"),
	netip.MustParsePrefix("2001::/23"), // Teredo and others
	netip.MustParsePrefix("2001:db8::/32"),
	netip.MustParsePrefix("2002::/16"), // 6to4
	netip.MustParsePrefix("3fff::/20"),
}

// globalIPv6 leaves out NAT64, IPv4-compatible and site-local addresses.
var globalIPv6 = netip.MustParsePrefix("2000::/3")

// IsPublic reports whether addr is an ordinary address on the internet.
func IsPublic(addr netip.Addr) bool {
	addr = addr.Unmap().WithZone("")
	return addr.IsGlobalUnicast() && !addr.IsPrivate() && !within(special, addr) &&
		(addr.Is4() || globalIPv6.Contains(addr))
}

// policy says where packets may be relayed to and from.
type policy struct {
	allow, deny []netip.Prefix // deny wins

	// These are this machine's addresses, whose services a firewall cannot shield
	// from the relay.
	public netip.Addr
	own    []netip.Addr // of its interfaces
}

func (p policy) permits(addr netip.Addr) bool {
	addr = addr.Unmap().WithZone("")
	switch {
	case within(p.deny, addr), addr.IsUnspecified(), addr.IsMulticast():
		return false
	case within(p.allow, addr):
		return true
	}
	return IsPublic(addr) && addr != p.public && !slices.Contains(p.own, addr)
}

func within(prefixes []netip.Prefix, addr netip.Addr) bool {
	return slices.ContainsFunc(prefixes, func(p netip.Prefix) bool { return p.Contains(addr) })
}
