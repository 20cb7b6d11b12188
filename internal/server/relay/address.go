//go:build !js

package relay

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
)

// ErrPublicIP means that Config.PublicIP is needed, or that a public address is wrong.
var ErrPublicIP = errors.New("no usable public address")

// PublicAddrs decides where players reach another socket of this machine, by the rules
// of [Config]. The first address is what PublicIP stands for.
func PublicAddrs(given, givenIPv6, bound netip.Addr) ([]netip.Addr, error) {
	own := interfaceAddrs()
	first, err := publicAddr(given.Unmap(), bound, own)
	if err != nil || !first.Is4() {
		return []netip.Addr{first}, err
	}
	second, err := publicIPv6(givenIPv6, bound, own)
	if !second.IsValid() {
		return []netip.Addr{first}, err
	}
	return []netip.Addr{first, second}, err
}

// publicAddr decides where players reach a server that listens on bound, without
// asking any other machine.
func publicAddr(given, bound netip.Addr, own []netip.Addr) (netip.Addr, error) {
	switch {
	case given.IsUnspecified() || given.IsMulticast():
		return given, fmt.Errorf("%w: %v names no machine", ErrPublicIP, given)
	case given.IsValid() && !bound.IsUnspecified() && (bound.Is4() != given.Is4() || bound.IsLoopback() != given.IsLoopback()):
		return given, fmt.Errorf("%w: what is sent to %v does not reach %v, where it listens", ErrPublicIP, given, bound)
	case given.IsValid():
		return given, nil
	case !bound.IsUnspecified():
		return bound, nil
	}
	for _, addr := range own {
		if addr.Is4() && IsPublic(addr) {
			return addr, nil
		}
	}
	return given, fmt.Errorf("%w: no network interface has one", ErrPublicIP)
}

// publicIPv6 decides where players on IPv6 reach a server whose public address is
// IPv4. It returns zero if they cannot.
func publicIPv6(given, bound netip.Addr, own []netip.Addr) (netip.Addr, error) {
	if given.IsValid() {
		return publicAddr(given, bound, own)
	}
	for _, addr := range own {
		if bound == netip.IPv6Unspecified() && globalIPv6.Contains(addr) {
			return addr, nil
		}
	}
	return netip.Addr{}, nil
}

func interfaceAddrs() (own []netip.Addr) {
	addrs, _ := net.InterfaceAddrs() // where that is forbidden, PublicIP is all that is known
	for _, addr := range addrs {
		if prefix, err := netip.ParsePrefix(addr.String()); err == nil {
			own = append(own, prefix.Addr().Unmap())
		}
	}
	return own
}
