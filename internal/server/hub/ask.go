//go:build !js

package hub

import (
	"cmp"
	"errors"
	"time"

	"github.com/instep-netcode/instep/internal/server/directory"
	"github.com/instep-netcode/instep/internal/server/roomwire"
)

var errAnswered = errors.New("was answered")

// answer serves a hello that asks something of the directory, and returns why the
// connection then ends.
func (c *client) answer(hello roomwire.Message) error {
	h, began := c.hub, time.Now()
	if _, err := h.authorize(gameGrant(c.visitor.Game), hello.Token); err != nil {
		return refuse(roomwire.BadToken, "%.300s (the directory needs a token for the room %q)", err, gameGrant(c.visitor.Game))
	}
	if err := roomwire.CheckText("a game's version", hello.GameVersion); err != nil {
		return refuse(roomwire.Malformed, "%s", err)
	}
	version := directory.Tidy(hello.GameVersion)

	var reply roomwire.Message
	var err error
	switch hello.Ask {
	case roomwire.AskCreate:
		reply, err = c.create(version)
	case roomwire.AskFind:
		reply, err = c.find(hello.RoomCode)
	case roomwire.AskList:
		reply, err = c.page(version, *cmp.Or(hello.Query, new(roomwire.Query)))
	case roomwire.AskMatch:
		reply, err = c.search(version, *cmp.Or(hello.Search, new(roomwire.Search)))
	default:
		err = refuse(roomwire.Malformed, "this server's directory cannot be asked for %.40q", hello.Ask)
	}
	if err != nil {
		return err
	}
	h.cfg.Observer.Answered(hello.Ask, time.Since(began))
	c.send(reply.Encode())
	return errAnswered
}

func roomReply(code directory.Code, version string) roomwire.Message {
	return roomwire.Message{Type: roomwire.Room, RoomCode: string(code), GameVersion: version}
}

func (c *client) create(version string) (roomwire.Message, error) {
	code, err := c.hub.create(c.visitor, version)
	return roomReply(code, version), c.hub.unavailable(err)
}

func (c *client) find(typed string) (roomwire.Message, error) {
	code, err := parseCode(typed)
	if err != nil {
		return roomwire.Message{}, err
	}
	var version string
	err = c.hub.guess(c.visitor, func() (err error) {
		version, err = c.hub.find(c.visitor.inRoom(code))
		return err
	})
	return roomReply(code, version), c.hub.unavailable(err)
}

func (c *client) page(version string, q roomwire.Query) (roomwire.Message, error) {
	if err := q.Check(); err != nil {
		return roomwire.Message{}, refuse(roomwire.Malformed, "%s", err)
	}
	return c.hub.clerk.page(c.visitor.Game, version, q)
}

// guess runs try, which uses a code, unless v's address has had too many wrong ones.
// Without that limit, codes that are short enough to say could be tried in turn.
func (h *Hub) guess(v Visitor, try func() error) error {
	h.mu.Lock()
	guesses := h.addresses[v.Address].guesses
	h.mu.Unlock()
	if guesses.Tokens() < 1 {
		return refuse(roomwire.TooFast, "too many wrong codes have come from this address; try again in a few seconds")
	}
	err := try()
	if r, ok := errors.AsType[*refusal](err); ok && r.code == roomwire.NoRoom {
		guesses.Reserve() // which runs into debt, if several were tried at once
	}
	return err
}
