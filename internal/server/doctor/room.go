//go:build !js

package doctor

import (
	"crypto/rand"
	"fmt"
	"net/url"
	"strings"
)

// Room is where the doctor joins.
type Room struct {
	Name string

	server url.URL // up to, but without, "/rooms/"
}

var socketSchemes = map[string]string{"ws": "ws", "wss": "wss", "http": "ws", "https": "wss"}

// ParseRoom accepts the URL of a room or of a server, or a server's bare name,
// which is taken to have TLS. Name is empty unless text names a room.
func ParseRoom(text string) (Room, error) {
	address := strings.TrimSpace(text)
	if !strings.Contains(address, "://") {
		address = "wss://" + address
	}
	u, err := url.Parse(address)
	if err != nil || socketSchemes[u.Scheme] == "" || u.Hostname() == "" {
		return Room{}, fmt.Errorf("%.200q is not a URL such as wss://play.example.com or ws://localhost:7800", text)
	}
	prefix, name, _ := strings.Cut(u.Path, "/rooms/")
	prefix = strings.TrimSuffix(strings.TrimSuffix(prefix, "/"), "/rooms")
	return Room{name, url.URL{Scheme: socketSchemes[u.Scheme], User: u.User, Host: u.Host, Path: prefix, RawQuery: u.RawQuery}}, nil
}

// Unused returns a room on the same server in which no player is disturbed.
func (r Room) Unused() Room {
	r.Name = "doctor-" + strings.ToLower(rand.Text()[:12])
	return r
}

func (r Room) url() string {
	u := r.server
	u.Path += "/rooms/" + r.Name
	return u.String()
}

func (r Room) secure() bool { return r.server.Scheme == "wss" }

// port returns the TCP port of the server.
func (r Room) port() string {
	switch {
	case r.server.Port() != "":
		return r.server.Port()
	case r.secure():
		return "443"
	}
	return "80"
}
