//go:build js

package shell

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"net/url"
	"strings"
	"syscall/js"
	"time"

	"github.com/instep-netcode/instep/examples/arcade/cabinet"
	"github.com/instep-netcode/instep/transport/rtc"
)

// room is a place on the arcade's signalling server.
type room struct {
	url   string
	code  string // empty if it has a name instead
	token string
	conn  *rtc.Conn // of the person at the page, once it has joined
}

// newRoom also fills in the page's invitations. The key is "code" or "room", and with
// the name it makes the query that leads to this room.
func newRoom(game cabinet.Card, variant cabinet.Variant, address, key, name string) *room {
	r := &room{url: address}
	r.token = keepAcrossReloads(r.url, fmt.Sprintf("%016x%016x", rand.Uint64(), rand.Uint64()))
	if key == "code" {
		r.code, address = name, `"`+address+`"` // a shell would act on its question mark
	}
	link := location("origin") + location("pathname") + "?" + url.Values{key: {name}, "variant": {variant.Name}}.Encode()
	flag("mode", "room")
	element("room").text(name)
	element("invite").text(link)
	element("invite").Set("href", link)
	element("watch-link").Set("href", link+"&watch")
	element("watch").Set("href", link+"&watch")
	element("local").show(onLoopback())
	element("command").text(fmt.Sprintf("go run ./examples/%s -join %s "+game.Flags, game.Name, address, variant.Name))
	return r
}

// onLoopback reports whether the page's address leads here only from this computer.
func onLoopback() bool {
	host := strings.Trim(location("hostname"), "[]")
	addr, _ := netip.ParseAddr(host)
	return addr.IsLoopback() || host == "localhost" || strings.HasSuffix(host, ".localhost")
}

// keepAcrossReloads returns the value that this tab had for a key before it was
// reloaded, or else fresh. The value is in storage only between two pages, because a
// duplicated tab gets a copy of the storage, and must not claim the same seat.
func keepAcrossReloads(key, fresh string) (value string) {
	value = fresh
	defer func() { _ = recover() }() // a browser that blocks storage throws
	storage := js.Global().Get("sessionStorage")
	if kept := storage.Call("getItem", key); kept.Truthy() {
		value = kept.String()
	}
	storage.Call("removeItem", key)
	node{js.Global()}.listen("pagehide", func(js.Value) { storage.Call("setItem", key, value) })
	return value
}

func (r *room) join(ctx context.Context) (*rtc.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	return rtc.Join(ctx, r.url, rtc.Config{ConnectTimeout: 30 * time.Second}) // the other page may be busy loading
}

// reportFailures tells of those who tried to come and could not be linked.
func (r *room) reportFailures() {
	for failure := range r.conn.Failures() {
		complain(cabinet.Trouble{What: "Someone could not connect to you", Advice: cabinet.ExplainLink(failure)}, failure)
	}
}

// advice says what stands between this peer and a match.
func (r *room) advice() string {
	if err := r.conn.SignalErr(); err != nil {
		return cabinet.Explain(err).What + ", so nobody can join for now."
	}
	present := 1
	for _, link := range r.conn.Links() {
		if link.State == rtc.Connecting {
			return "Someone is connecting."
		}
		if link.State == rtc.Connected {
			present++
		}
	}
	switch {
	case present > 1:
		return fmt.Sprintf("There are %d in the room. The match starts when enough of them are ready.", present)
	case onLoopback():
		return "Open the link below in another tab, or add a bot."
	case r.code != "":
		return "Tell a friend the code " + r.code + ", send them the link below, or add a bot."
	}
	return "Send a friend the link below, or add a bot."
}
