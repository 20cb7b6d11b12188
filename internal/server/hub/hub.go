//go:build !js

// Package hub is the signalling server: it keeps rooms of WebSocket clients,
// numbers them, forwards their messages, and serves the directory. A hub works
// alone, or shares its rooms with others through a Cluster.
package hub

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/coder/websocket"
	"golang.org/x/time/rate"

	"github.com/instep-netcode/instep/internal/server/roomwire"
	"github.com/instep-netcode/instep/transport"
)

// Hub is an http.Handler for URLs that end in /rooms/NAME.
type Hub struct {
	cfg     Config
	started time.Time
	ctx     context.Context // done once shutting down
	stop    context.CancelFunc
	running sync.WaitGroup
	clerk   *clerk

	mu        sync.Mutex // taken before any room's
	clients   map[*client]struct{}
	rooms     map[string]*room
	addresses map[netip.Prefix]*address
	swept     time.Time
	floor     transport.Peer // no room that is forgotten had a higher number
}

// address is what one address is using.
type address struct {
	clients int
	rooms   map[string]int // its clients in each
	joins   *rate.Limiter
	guesses *rate.Limiter // of wrong codes
}

// New returns a hub with no rooms.
func New(cfg Config) *Hub {
	now := time.Now()
	h := &Hub{
		cfg:       cfg.withDefaults(),
		started:   now,
		clients:   map[*client]struct{}{},
		rooms:     map[string]*room{},
		addresses: map[netip.Prefix]*address{},
		floor:     numberAt(now),
	}
	h.ctx, h.stop = context.WithCancel(context.Background())
	h.clerk = newClerk(h)
	if cfg.Cluster != nil {
		cfg.Cluster.Listen(h.clerk.hear)
		h.clerk.start()
		h.running.Go(func() { h.every(h.cfg.Lease/3, h.renewLeases) })
	}
	return h
}

// ServeHTTP takes over a WebSocket connection and returns.
func (h *Hub) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// Origins are checked by inspect. Every refusal is sent over the WebSocket,
	// because browsers do not show a page why a handshake failed.
	socket, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true})
	if err != nil {
		return // Accept has answered
	}
	socket.SetReadLimit(-1) // client.read has a limit, with a clearer refusal
	c := &client{hub: h, outbox: outbox{socket: socket, closed: make(chan struct{})}}
	if c.visitor, err = h.inspect(r); err == nil {
		err = h.connect(c)
	}
	if err != nil {
		h.finish(c, err)
		return
	}
	// A new goroutine lets net/http free the request and its deep stack.
	go func() {
		defer h.disconnect(c)
		h.finish(c, c.run())
	}()
}

func (h *Hub) finish(c *client, cause error) {
	c.end(cause)
	if r, ok := errors.AsType[*refusal](c.cause); ok {
		h.cfg.Observer.Refused(r.code)
	}
	h.cfg.Logger.Debug("disconnected", "room", c.visitor.label(), "peer", c.member.Peer, "address", c.visitor.Address, "cause", c.cause)
	<-c.closed
}

// connect counts c against the limits on connections.
func (h *Hub) connect(c *client) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.ctx.Err() != nil {
		return errShutdown
	}
	if len(h.clients) >= h.cfg.Clients {
		return refuse(roomwire.ServerFull, "the server is at its limit of %d clients; try again later", h.cfg.Clients)
	}
	a := h.address(c.visitor.Address)
	if a.clients >= h.cfg.ClientsPerAddress {
		return refuse(roomwire.AddressFull, "one address may have %d connections; close one first", h.cfg.ClientsPerAddress)
	}
	if !a.joins.Allow() {
		return refuse(roomwire.TooFast, "one address may connect %d times a second; try again shortly", h.cfg.JoinRate)
	}
	a.clients++
	h.clients[c] = struct{}{}
	h.running.Add(1)
	return nil
}

// address returns the entry for block. Now and then it forgets the entries that
// are as good as new. h.mu is held.
func (h *Hub) address(block netip.Prefix) *address {
	burst := h.cfg.JoinRate * burstSeconds
	if time.Since(h.swept) > burstSeconds*time.Second {
		h.swept = time.Now()
		maps.DeleteFunc(h.addresses, func(_ netip.Prefix, a *address) bool {
			return a.clients == 0 && len(a.rooms) == 0 && a.joins.Tokens() >= float64(burst) && a.guesses.Tokens() >= guessBurst
		})
	}
	a := h.addresses[block]
	if a == nil {
		a = &address{
			rooms:   map[string]int{},
			joins:   rate.NewLimiter(rate.Limit(h.cfg.JoinRate), burst),
			guesses: rate.NewLimiter(rate.Every(guessInterval), guessBurst),
		}
		h.addresses[block] = a
	}
	return a
}

func (h *Hub) disconnect(c *client) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.clients, c)
	h.addresses[c.visitor.Address].clients--
	h.running.Done()
}

// enter counts v against the limits on rooms and returns its room, which stays
// open until exit.
func (h *Hub) enter(v Visitor) (*room, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	a := h.addresses[v.Address]
	if a.rooms[v.Room] == 0 && len(a.rooms) >= h.cfg.RoomsPerAddress {
		return nil, refuse(roomwire.AddressFull, "one address may be in %d rooms; leave one first", h.cfg.RoomsPerAddress)
	}
	r := h.rooms[v.Room]
	if r == nil {
		if len(h.rooms) >= h.cfg.Rooms {
			return nil, refuse(roomwire.ServerFull, "the server is at its limit of %d rooms; try again later", h.cfg.Rooms)
		}
		r = &room{hub: h, name: v.Room, game: v.Game, code: v.Code, turn: make(chan struct{}, 1), record: Record{Last: h.floor}, clients: map[transport.Peer]*client{}}
		r.posts, r.running = map[transport.Peer]*Post{}, map[transport.Peer]time.Time{}
		if cluster := h.cfg.Cluster; cluster != nil {
			var err error
			if r.unsubscribe, err = cluster.Subscribe(r.name, r.hear); err != nil {
				return nil, h.unavailable(err)
			}
		}
		h.rooms[v.Room] = r
	}
	r.users++
	a.rooms[v.Room]++
	h.endVigil(r)
	return r, nil
}

// exit undoes enter. If the room is to stay open while it is empty, that is put off, so
// the room goes on counting against its last visitor's address.
func (h *Hub) exit(r *room, v Visitor) {
	h.mu.Lock()
	defer h.mu.Unlock()
	r.mu.Lock()
	held := time.Until(time.UnixMilli(r.record.Opening.Until))
	r.mu.Unlock()
	if r.users > 1 || held <= 0 || h.ctx.Err() != nil {
		h.release(r, v)
		return
	}
	own := &vigil{visitor: v}
	r.vigil = own
	own.timer = time.AfterFunc(held, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		if r.vigil == own {
			h.endVigil(r)
		}
	})
}

// vigil is an exit that has been put off.
type vigil struct {
	visitor Visitor
	timer   *time.Timer
}

// endVigil makes the exit from r that was put off, if any. h.mu is held.
func (h *Hub) endVigil(r *room) {
	if v := r.vigil; v != nil {
		r.vigil = nil
		v.timer.Stop()
		h.release(r, v.visitor)
	}
}

// release stops counting v in r, and forgets r if that was its last user. h.mu is held.
func (h *Hub) release(r *room, v Visitor) {
	a := h.addresses[v.Address]
	a.rooms[v.Room]--
	if a.rooms[v.Room] == 0 {
		delete(a.rooms, v.Room)
	}
	r.users--
	if r.users > 0 {
		return
	}
	delete(h.rooms, r.name)
	if r.unsubscribe != nil {
		r.unsubscribe()
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	// A number ahead of the clock must not spread to other rooms.
	h.floor = min(max(h.floor, r.record.Last), numberAt(time.Now()))
}

// unavailable turns a failure of the server's own into a refusal, and passes on all else.
func (h *Hub) unavailable(err error) error {
	if _, ok := errors.AsType[*refusal](err); ok || err == nil {
		return err
	}
	if h.ctx.Err() != nil {
		return errShutdown
	}
	h.cfg.Logger.Warn("cannot admit a client", "error", err)
	return errCutOff
}

// Size returns how many clients are connected, and in how many rooms.
func (h *Hub) Size() (clients, rooms int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return len(h.clients), len(h.rooms)
}

// Shutdown tells every client to reconnect, and waits until they have hung up
// or ctx is done.
func (h *Hub) Shutdown(ctx context.Context) error {
	h.mu.Lock()
	h.stop()
	for _, r := range h.rooms {
		h.endVigil(r)
	}
	clients := slices.Collect(maps.Keys(h.clients))
	h.mu.Unlock()
	for _, c := range clients {
		c.end(errShutdown)
	}
	done := make(chan struct{})
	go func() {
		h.running.Wait()
		close(done)
	}()
	select {
	case <-done:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
