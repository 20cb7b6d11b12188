//go:build !js

package hub

import (
	"cmp"
	"slices"
	"time"

	"github.com/instep-netcode/instep/internal/server/directory"
	"github.com/instep-netcode/instep/internal/server/roomwire"
	"github.com/instep-netcode/instep/transport"
)

// gameGrant is the room that a token names to admit to a game's directory, and to all
// its rooms with codes.
func gameGrant(game string) string { return game + "/*" }

// admission checks a hello, and returns the member that it asks to be.
//
// A token or ticket may be for an untidy spelling of a name, which whoever signed it
// took for a room of its own. It admits to that room, and never to the tidy one.
func (h *Hub) admission(v *Visitor, hello roomwire.Message, now time.Time) (Member, error) {
	m, err := h.identify(*v, hello, now)
	if err == nil || v.spelling == "" {
		return m, err
	}
	exact := *v
	exact.Room = v.spelling
	m, exactErr := h.identify(exact, hello, now)
	if exactErr != nil {
		return m, err
	}
	*v = exact
	return m, nil
}

func (h *Hub) identify(v Visitor, hello roomwire.Message, now time.Time) (Member, error) {
	sign := signer(h.cfg.Secret)
	if hello.Ticket != "" {
		t, subject, err := sign.open(v.Room, hello.Ticket, now)
		return Member{Peer: t.Peer, Lock: t.Lock, Capacity: int(t.Capacity), Role: t.role(), Subject: subject, Allow: t.Allow, Granted: t.Granted}, err
	}
	if !slices.Contains(roomwire.Roles[:], hello.Role) {
		return Member{}, refuse(roomwire.Malformed, "a role is %q, %q or none", roomwire.Host, roomwire.Client)
	}
	if hello.Capacity < 0 || hello.Capacity > h.cfg.RoomCapacity {
		return Member{}, refuse(roomwire.Malformed, "a room's capacity on this server is from 1 to %d, not %d", h.cfg.RoomCapacity, hello.Capacity)
	}
	grant := v.Room
	if v.Code != "" {
		grant = gameGrant(v.Game)
	}
	granted, err := h.authorize(grant, hello.Token)
	if err != nil {
		return Member{}, refuse(roomwire.BadToken, "%.300s", err)
	}
	capacity := min(cmp.Or(granted, hello.Capacity, h.cfg.RoomCapacity), h.cfg.RoomCapacity)
	m := Member{Lock: sign.lock(v.Room, directory.Password(hello.Password)), Capacity: capacity, Role: hello.Role}
	m.Subject, m.Granted = h.holder(hello.Token)
	if h.openerDecides(v) {
		m.Allow = hello.Allow
	}
	return m, nil
}

// openerDecides reports whether the first peer in v's room says what its players may do.
// Where a quick match or a backend has put strangers together, being first earns nothing.
func (h *Hub) openerDecides(v Visitor) bool {
	if v.Code != "" {
		return !v.Code.OfMatch()
	}
	return h.cfg.Authorize == nil
}

func (h *Hub) holder(token string) (subject string, powers transport.Powers) {
	if h.cfg.Holder != nil {
		subject, powers = h.cfg.Holder(token)
	}
	if len(subject) > MaxSubject {
		subject = ""
	}
	return subject, powers
}

func (h *Hub) authorize(room, token string) (capacity int, err error) {
	if h.cfg.Authorize == nil {
		return 0, nil
	}
	return h.cfg.Authorize(room, token)
}
