package signal

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/instep-netcode/instep/internal/server/roomwire"
)

// listInterval is the least time between two listings that are sent.
const listInterval = 500 * time.Millisecond

// Listing is what a room says of itself in [Directory.List]. All is optional.
type Listing struct {
	// Title is for players to read. It has at most 128 bytes.
	Title string
	// Tags are for queries to choose by, such as a map, a mode or a region. There are at
	// most 8, of 32 bytes each. Their letter case and order do not matter.
	Tags []string
	// Players is how many seats are taken. The default is the number of peers in the
	// room, which the server keeps current.
	Players int
	// Seats is how many there are. The default is the room's capacity.
	Seats int
	// Locked shows the room with no free seat, as when its match has started. It keeps
	// nobody out: that is for the match or the lobby to do.
	Locked bool
}

// SetListing makes a room with a code public, or changes what its listing says. It
// does not block, and may be called on every refresh: only changes are sent, at most
// two a second, and the latest is sent again after a reconnection.
//
// A listing lasts while its peer is connected. If several peers have one, the room
// shows that of the one who came first. In a star only the host may list.
func (c *Client) SetListing(listing Listing) error {
	if c.lister == nil {
		return errors.New("signal: only a room from a Directory can be listed, and a star only by its host")
	}
	wire := roomwire.Listing(listing)
	if err := wire.Check(); err != nil {
		return fmt.Errorf("signal: %w", err)
	}
	if c.ctx.Err() != nil {
		return ErrClosed
	}
	wire.Tags = slices.Clone(wire.Tags)
	c.lister.set(&wire)
	return nil
}

// Unlist takes back this peer's listing. The room can still be joined by its code.
func (c *Client) Unlist() {
	if c.lister != nil {
		c.lister.set(nil)
	}
}

// lister keeps the server told of a client's listing.
type lister struct {
	gameVersion string // of the room, which a server that restarts has forgotten

	mu      sync.Mutex
	link    *link
	wanted  *roomwire.Listing // nil for none
	sent    []byte            // the last message on link
	resting bool              // a timer will call flush
}

func (l *lister) set(listing *roomwire.Listing) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.wanted = listing
	l.flush()
}

func (l *lister) attach(to *link) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.link, l.sent = to, l.message(nil).Encode()
	l.flush()
}

func (l *lister) message(listing *roomwire.Listing) roomwire.Message {
	return roomwire.Message{Type: roomwire.List, Listing: listing, GameVersion: l.gameVersion}
}

// flush sends the listing if it has changed. l.mu is held.
func (l *lister) flush() {
	if l.resting || l.link.ctx.Err() != nil {
		return
	}
	m := l.message(l.wanted)
	frame := m.Encode()
	if bytes.Equal(frame, l.sent) {
		return
	}
	if l.link.send(m) {
		l.sent = frame
	}
	l.resting = true
	time.AfterFunc(listInterval, func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.resting = false
		l.flush()
	})
}
