//go:build js

package shell

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/url"
	"strings"
	"syscall/js"
	"time"

	"github.com/instep-netcode/instep/examples/arcade/cabinet"
	"github.com/instep-netcode/instep/transport"
	"github.com/instep-netcode/instep/transport/rtc"
)

// room is a place on the arcade's signalling server.
type room struct {
	url   string
	token string
	conn  *rtc.Conn // the first that was made
}

// newRoom also fills in the page's invitations.
func newRoom(game cabinet.Card, variant cabinet.Variant, name string) *room {
	here := js.Global().Get("location")
	origin := here.Get("origin").String()
	r := &room{url: strings.Replace(origin, "http", "ws", 1) + "/rooms/" + game.Name + "-" + pathEscape(name)}
	r.token = keepAcrossReloads(r.url, fmt.Sprintf("%016x%016x", rand.Uint64(), rand.Uint64()))

	link := origin + here.Get("pathname").String() + "?" + url.Values{"room": {name}, "variant": {variant.Name}}.Encode()
	element("room").text(name)
	element("invite").text(link)
	element("invite").Set("href", link)
	element("watch-link").Set("href", link+"&watch")
	element("watch").Set("href", link+"&watch")
	element("command").text(fmt.Sprintf("go run ./examples/%s -join %s "+game.Flags, game.Name, r.url, variant.Name))
	return r
}

// pathEscape leaves nothing in a name that a shell would act on.
func pathEscape(name string) string { return strings.ReplaceAll(url.QueryEscape(name), "+", "%20") }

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

func (r *room) join() (transport.Conn, error) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	conn, err := rtc.Join(ctx, r.url, rtc.Config{ConnectTimeout: 30 * time.Second}) // the other page may be busy loading
	if r.conn == nil {
		r.conn = conn
	}
	return conn, err
}

// advice says what stands between this peer and a match.
func (r *room) advice() string {
	if err := r.conn.SignalErr(); err != nil {
		return "The arcade's server cannot be reached: " + err.Error()
	}
	links := r.conn.Links()
	for _, link := range links {
		if link.State == rtc.Failed {
			return "Someone is in the room but cannot be reached: " + link.Err.Error()
		}
	}
	if len(links) > 0 {
		return fmt.Sprintf("There are %d in the room. The match starts when enough of them are ready.", len(links)+1)
	}
	return "Open the link below in another tab, send it to a friend, or add a bot."
}
