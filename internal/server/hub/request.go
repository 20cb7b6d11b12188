//go:build !js

package hub

import (
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/instep-netcode/instep/internal/server/connlimit"
	"github.com/instep-netcode/instep/internal/server/directory"
	"github.com/instep-netcode/instep/internal/server/roomwire"
)

// RoomName returns the name of the room that is meant by one as it was typed or pasted.
func RoomName(typed string) (string, error) {
	if tidy := directory.RoomName(typed); utf8.ValidString(typed) && checkRoomName(tidy) == nil {
		return tidy, nil
	}
	return typed, checkRoomName(typed)
}

func checkRoomName(name string) error {
	if name == "" || len(name) > MaxRoomName || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
		return refuse(roomwire.BadRoom, "a room's name, which follows /rooms/ in its URL, must be 1 to %d bytes of UTF-8 with no control characters", MaxRoomName)
	}
	return nil
}

// inspect says who makes a request, and whether they may.
func (h *Hub) inspect(r *http.Request) (Visitor, error) {
	v := Visitor{
		Address: connlimit.Block(remoteAddr(r, h.cfg.Proxies)),
		Host:    (&url.URL{Host: r.Host}).Hostname(),
	}
	if origin := r.Header.Get("Origin"); !originAllowed(origin, r.Host, h.cfg.Origins) {
		return v, refuse(roomwire.BadOrigin, "pages from %.100q may not use this server; add that origin to the allowed ones", origin)
	}
	_, typed, _ := strings.Cut(r.URL.Path, "/rooms/")
	name, err := RoomName(strings.Clone(typed))
	if err != nil {
		return v, err
	}
	v.Room, v.Game = name, name
	if query := r.URL.Query(); query.Has(roomwire.CodeParameter) {
		code, err := parseCode(query.Get(roomwire.CodeParameter))
		return v.inRoom(code), err
	}
	if typed != name && checkRoomName(typed) == nil {
		v.spelling = strings.Clone(typed)
	}
	return v, nil
}

func parseCode(typed string) (directory.Code, error) {
	code, err := directory.ParseCode(typed)
	if err != nil {
		return "", refuse(roomwire.NoRoom, "%s", err)
	}
	return code, nil
}

func originAllowed(origin, host string, patterns []string) bool {
	if origin == "" || slices.Contains(patterns, "*") {
		return true // only browsers send an origin
	}
	page, err := url.Parse(strings.ToLower(origin))
	if err != nil || page.Host == "" {
		return false
	}
	if strings.EqualFold(page.Host, host) {
		return true
	}
	if len(patterns) == 0 {
		addr, _ := netip.ParseAddr(page.Hostname())
		return addr.IsLoopback() || page.Hostname() == "localhost"
	}
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		subject := page.Host
		if strings.Contains(pattern, "://") {
			subject = page.Scheme + "://" + page.Host
		}
		pattern = strings.ToLower(strings.TrimSuffix(pattern, "/"))
		matched, _ := path.Match(pattern, subject)
		return matched || pattern == subject // brackets of IPv6 are no character class
	})
}

// remoteAddr follows X-Forwarded-For from the right for as long as it was
// written by one of proxies.
func remoteAddr(r *http.Request, proxies []netip.Prefix) netip.Addr {
	addr, _ := parseHop(r.RemoteAddr)
	hops := strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")
	for _, hop := range slices.Backward(hops) {
		next, ok := parseHop(strings.TrimSpace(hop))
		if !ok || !slices.ContainsFunc(proxies, func(p netip.Prefix) bool { return p.Contains(addr) }) {
			break
		}
		addr = next
	}
	return addr
}

func parseHop(hop string) (netip.Addr, bool) {
	if withPort, err := netip.ParseAddrPort(hop); err == nil {
		return withPort.Addr().Unmap(), true
	}
	addr, err := netip.ParseAddr(hop)
	return addr.Unmap(), err == nil
}
