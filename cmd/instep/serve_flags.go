//go:build !js

package main

import (
	"fmt"
	"net"
	"net/netip"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/pion/stun/v4"

	"github.com/instep-netcode/instep/internal/server"
	"github.com/instep-netcode/instep/internal/server/roomtoken"
)

// The types here are the values of flags that check themselves as they are parsed.

// count is a limit. Its bound keeps KiB, and the multiples that are derived from
// limits, within 32 bits.
type count int

func (c *count) UnmarshalText(text []byte) error {
	const most = 2_000_000
	n, err := strconv.Atoi(string(text))
	if err != nil || n < 1 || n > most {
		return fmt.Errorf("%q is not a whole number from 1 to %d", text, most)
	}
	*c = count(n)
	return nil
}

// hostPort is an address to listen on. An empty one would mean every interface,
// so it is refused.
type hostPort string

func (h *hostPort) UnmarshalText(text []byte) error {
	_, port, err := net.SplitHostPort(string(text))
	if _, portErr := strconv.ParseUint(port, 10, 16); err != nil || portErr != nil {
		return fmt.Errorf("%q is not an address such as 127.0.0.1:7800 or :7800", text)
	}
	*h = hostPort(text)
	return nil
}

// hostName is a name in the DNS.
type hostName string

var hostNames = regexp.MustCompile(`^[a-z0-9_-]{1,63}(\.[a-z0-9_-]{1,63})*\.?$`)

func (h *hostName) UnmarshalText(text []byte) error {
	name := strings.ToLower(strings.TrimSpace(string(text)))
	if len(name) > 254 || !hostNames.MatchString(name) {
		return fmt.Errorf("%q is not a name such as play.example.com, which has no scheme or port", text)
	}
	*h = hostName(strings.TrimSuffix(name, "."))
	return nil
}

// audience is the name by which tokens address a server. An empty one is usually
// a shell variable that was never set, so it is refused.
type audience string

func (a *audience) UnmarshalText(text []byte) error {
	const most = 128
	name := strings.TrimSpace(string(text))
	if name == "" || len(name) > most {
		return fmt.Errorf("an audience has 1 to %d bytes", most)
	}
	*a = audience(name)
	return nil
}

func (a audience) key(secret string) roomtoken.Key {
	return roomtoken.Key{Secret: []byte(secret), Audience: string(a)}
}

// network is a prefix, or one address.
type network struct{ prefix netip.Prefix }

func (n *network) UnmarshalText(text []byte) (err error) {
	value := strings.TrimSpace(string(text))
	if addr, err := netip.ParseAddr(value); err == nil {
		n.prefix = netip.PrefixFrom(addr.Unmap(), addr.Unmap().BitLen())
		return nil
	}
	if n.prefix, err = netip.ParsePrefix(value); err != nil || n.prefix.Addr().Is4In6() {
		return fmt.Errorf("%q is not an IP address or a network such as 10.0.0.0/8", text)
	}
	return nil
}

func prefixes(networks []network) (all []netip.Prefix) {
	for _, n := range networks {
		all = append(all, n.prefix)
	}
	return all
}

// origin is a pattern for the origins of web pages.
type origin string

func (o *origin) UnmarshalText(text []byte) error {
	pattern := strings.TrimSuffix(strings.TrimSpace(string(text)), "/")
	host := pattern
	if _, rest, ok := strings.Cut(pattern, "://"); ok {
		host = rest
	}
	if _, err := path.Match(pattern, ""); err != nil || host == "" || strings.ContainsAny(host, "/ ") {
		return fmt.Errorf("%q is not an origin such as https://example.com or *.example.com, which has no path", text)
	}
	*o = origin(pattern)
	return nil
}

// iceURL names a STUN or TURN server.
type iceURL string

func (u *iceURL) UnmarshalText(text []byte) error {
	parsed, err := stun.ParseURI(strings.TrimSpace(string(text)))
	if err != nil {
		return fmt.Errorf("%q is not a URL such as stun:example.com:3478 or turn:example.com:3478?transport=udp", text)
	}
	*u = iceURL(parsed.String())
	return nil
}

func (u iceURL) isTURN() bool { return strings.HasPrefix(string(u), "turn") }

func texts[T ~string](values []T) (all []string) {
	for _, value := range values {
		all = append(all, string(value))
	}
	return all
}

// checkSecret refuses a weak secret if one was given, without showing it. An
// empty one counts as given: it is usually a shell variable that was never set,
// and must not leave a server open.
func checkSecret(flag string, secret *string) error {
	if secret == nil {
		return nil
	}
	if err := server.CheckSecret([]byte(*secret)); err != nil {
		return fmt.Errorf("%s: %w", flag, err)
	}
	return nil
}
