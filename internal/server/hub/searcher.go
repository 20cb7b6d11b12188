//go:build !js

package hub

import (
	"time"

	"github.com/instep-netcode/instep/internal/server/directory"
	"github.com/instep-netcode/instep/internal/server/roomwire"
)

// searcher is a client that waits for a quick match. It is a directory.Client.
type searcher struct {
	client  *client
	matched chan roomwire.Message // has room for the one answer
}

func (s searcher) Probe() { s.client.send(pingFrame) }

func (s searcher) Matched(code directory.Code, players int, host bool) {
	reply := roomwire.Message{Type: roomwire.Room, RoomCode: string(code), Players: players}
	if host {
		reply.Role = roomwire.Host
	}
	s.matched <- reply
}

func (s searcher) Replaced() {
	s.client.end(refuse(roomwire.Replaced, "another search with the same ID has begun"))
}

// search waits for a quick match, for as long as the client stays.
func (c *client) search(version string, ask roomwire.Search) (roomwire.Message, error) {
	h := c.hub
	if err := ask.Check(); err != nil {
		return roomwire.Message{}, refuse(roomwire.Malformed, "%s", err)
	}
	if ask.MaxPlayers > h.cfg.RoomCapacity {
		return roomwire.Message{}, refuse(roomwire.Malformed, "a room on this server holds %d, so a match cannot have %d", h.cfg.RoomCapacity, ask.MaxPlayers)
	}
	if h.clerk.cut.Load() {
		return roomwire.Message{}, errCutOff
	}
	c.send(roomwire.Message{Type: roomwire.Waiting, IdleMillis: h.cfg.Idle.Milliseconds()}.Encode())
	c.watch(time.Now())

	s := searcher{c, make(chan roomwire.Message, 1)}
	var ref directory.Ref
	h.clerk.start()
	h.clerk.withQueue(func(q *directory.Queue, now time.Time) {
		ref = q.Add(now, directory.NewSearch(now, c.visitor.Game, version, ask), s)
	})
	defer h.clerk.withQueue(func(q *directory.Queue, now time.Time) { q.Remove(now, ref) })

	gone := make(chan error, 1)
	go func() { // it ends with the connection
		gone <- c.listen(h.cfg.MessageRate, func(m roomwire.Message) error {
			if m.Type == roomwire.Pong {
				h.clerk.withQueue(func(q *directory.Queue, now time.Time) { q.Confirm(now, ref) })
			}
			return nil
		})
	}()
	select {
	case err := <-gone:
		return roomwire.Message{}, err
	case reply := <-s.matched:
		reply.GameVersion = version
		return reply, h.unavailable(h.hold(c.visitor.inRoom(directory.Code(reply.RoomCode)), version))
	}
}
