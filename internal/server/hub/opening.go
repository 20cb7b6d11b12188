//go:build !js

package hub

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/instep-netcode/instep/internal/server/directory"
	"github.com/instep-netcode/instep/internal/server/roomwire"
)

// holdTime is how long a room with a code stays open with nobody in it: for its first
// peer to come, or for one whose connection broke, as when a phone switches to a chat.
const holdTime = 2 * time.Minute

// Opening is what a room with a code has besides its members. Such a room is opened
// only by the directory, or by a member that resumes.
type Opening struct {
	Since       int64  // in Unix milliseconds
	Until       int64  `json:",omitempty"` // it is open until then even if it is empty
	GameVersion string `json:",omitempty"`
	// Away is the last member whose connection broke. While the room is empty, its
	// password, capacity and shape are the room's.
	Away Member `json:",omitzero"`
}

// open reports whether there is a room to join.
func (r *Record) open(now time.Time) bool {
	return len(r.Members) > 0 || now.UnixMilli() < r.Opening.Until
}

// holdFor keeps a room with a code open for a member whose connection has broken.
func (r *Record) holdFor(m Member, broke time.Time) {
	if r.Opening.Since != 0 {
		r.Opening.Until, r.Opening.Away = max(r.Opening.Until, broke.Add(holdTime).UnixMilli()), m
	}
}

// heldFor returns the member for whom an empty room was kept open, if there is one.
func (r *Record) heldFor() (Member, bool) {
	return r.Opening.Away, len(r.Members) == 0 && r.Opening.Away.Peer != 0
}

// receive is called before m is admitted. It refuses a newcomer who may only join, if
// there is nothing to join.
func (r *Record) receive(v Visitor, m Member, joinOnly bool, now time.Time) error {
	if m.Peer == 0 && (joinOnly || v.Code != "") && !r.open(now) {
		return noRoom(v)
	}
	if v.Code == "" {
		return nil
	}
	r.Opening.Since = cmp.Or(r.Opening.Since, now.UnixMilli())
	if !v.Code.OfMatch() {
		r.Opening.Until = 0 // a match stays open for its other players, even if this one leaves
	}
	return nil
}

func noRoom(v Visitor) error {
	if v.Code == "" {
		return refuse(roomwire.NoRoom, "nobody is in the room %q; check its name, or wait for it to be opened", v.Room)
	}
	return refuse(roomwire.NoRoom, "no room has the code %s; check it, or ask whether the room has closed", v.Code)
}

var errTaken = errors.New("the code is in use")

// create opens a room under a new code.
func (h *Hub) create(v Visitor, gameVersion string) (directory.Code, error) {
	for {
		code := directory.NewCode(directory.ShortCode)
		err := h.hold(v.inRoom(code), gameVersion)
		if !errors.Is(err, errTaken) {
			return code, err
		}
	}
}

// hold opens v's room for those who are about to come. Each of a match's searches does
// so before its client is told.
func (h *Hub) hold(v Visitor, gameVersion string) error {
	return h.visit(v, func(rec *Record, now time.Time) error {
		if !rec.open(now) {
			rec.Opening = Opening{Since: now.UnixMilli(), GameVersion: gameVersion}
		} else if !v.Code.OfMatch() {
			return errTaken
		}
		rec.Opening.Until = now.Add(holdTime).UnixMilli()
		return nil
	})
}

var errOnlyLooked = errors.New("nothing was changed")

// find returns the version of the game in v's room, if that is open.
func (h *Hub) find(v Visitor) (gameVersion string, err error) {
	err = h.visit(v, func(rec *Record, now time.Time) error {
		if !rec.open(now) {
			return noRoom(v)
		}
		gameVersion = rec.Opening.GameVersion
		return errOnlyLooked
	})
	if errors.Is(err, errOnlyLooked) {
		return gameVersion, nil
	}
	return "", err
}

// visit changes the record of v's room without joining it.
func (h *Hub) visit(v Visitor, edit func(*Record, time.Time) error) error {
	r, err := h.enter(v)
	if err != nil {
		return err
	}
	defer h.exit(r, v)
	ctx, cancel := context.WithTimeout(h.ctx, stepTimeout)
	defer cancel()
	return r.change(ctx, func(rec *Record) error { return edit(rec, time.Now()) }, func() {})
}
