//go:build !js

package hub

import (
	"net/http"
	"net/netip"

	"github.com/instep-netcode/instep/internal/server/connlimit"
)

// AddressOf returns what limits count as the address of a request, as a hub does.
func AddressOf(r *http.Request, proxies []netip.Prefix) netip.Prefix {
	return connlimit.Block(remoteAddr(r, proxies))
}

// FromAllowedPage reports whether a request meets a hub's rule for [Config.Origins].
func FromAllowedPage(r *http.Request, origins []string) bool {
	return originAllowed(r.Header.Get("Origin"), r.Host, origins)
}
