//go:build !js

// Package hub is the signalling server: it keeps rooms of WebSocket clients,
// numbers them, and forwards their messages. A hub works alone, or shares its
// rooms with others through a Cluster.
package hub

import (
	"cmp"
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
	if cfg.Cluster != nil {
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
	h.cfg.Logger.Debug("disconnected", "room", c.visitor.Room, "peer", c.member.Peer, "address", c.visitor.Address, "cause", c.cause)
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
			return a.clients == 0 && a.joins.Tokens() >= float64(burst)
		})
	}
	a := h.addresses[block]
	if a == nil {
		a = &address{rooms: map[string]int{}, joins: rate.NewLimiter(rate.Limit(h.cfg.JoinRate), burst)}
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

// identify checks a hello and returns the member that it asks to be.
func (h *Hub) identify(room string, hello roomwire.Message, now time.Time) (Member, error) {
	sign := signer(h.cfg.Secret)
	if hello.Ticket != "" {
		t, err := sign.open(room, hello.Ticket, now)
		return Member{Peer: t.Peer, Lock: t.Lock, Capacity: int(t.Capacity), Role: t.role()}, err
	}
	if !slices.Contains(roomwire.Roles[:], hello.Role) {
		return Member{}, refuse(roomwire.Malformed, "a role is %q, %q or none", roomwire.Host, roomwire.Client)
	}
	if hello.Capacity < 0 || hello.Capacity > h.cfg.RoomCapacity {
		return Member{}, refuse(roomwire.Malformed, "a room's capacity on this server is from 1 to %d, not %d", h.cfg.RoomCapacity, hello.Capacity)
	}
	granted := 0
	if h.cfg.Authorize != nil {
		var err error
		if granted, err = h.cfg.Authorize(room, hello.Token); err != nil {
			return Member{}, refuse(roomwire.BadToken, "%.300s", err)
		}
	}
	capacity := min(cmp.Or(granted, hello.Capacity, h.cfg.RoomCapacity), h.cfg.RoomCapacity)
	return Member{Lock: sign.lock(room, hello.Password), Capacity: capacity, Role: hello.Role}, nil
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
		r = &room{hub: h, name: v.Room, turn: make(chan struct{}, 1), record: Record{Last: h.floor}, clients: map[transport.Peer]*client{}}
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
	return r, nil
}

func (h *Hub) exit(r *room, v Visitor) {
	h.mu.Lock()
	defer h.mu.Unlock()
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

// unavailable turns a failure of the server's own into a refusal.
func (h *Hub) unavailable(err error) error {
	if _, ok := errors.AsType[*refusal](err); ok {
		return err
	}
	if h.ctx.Err() != nil {
		return errShutdown
	}
	h.cfg.Logger.Warn("cannot admit a client", "error", err)
	return refuse(roomwire.Unavailable, "the server cannot reach its rooms; try again shortly")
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
