//go:build !js

package hub

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/instep-netcode/instep/internal/server/roomwire"
)

// client is one WebSocket connection.
type client struct {
	outbox
	hub     *Hub
	visitor Visitor
	member  Member       // set once, on joining
	listed  *Listed      // guarded by its room's mu
	heard   atomic.Int64 // when its last message came, as time since hub.started
	asking  sync.Mutex   // held while its request for a sequencer is being answered
}

var errGoodbye = errors.New("said goodbye")

// run serves the client until it is gone, and returns the reason.
func (c *client) run() error {
	var r *room
	var err error
	// Joining takes a deep stack, which a goroutine of its own gives back.
	var greeting sync.WaitGroup
	greeting.Go(func() { r, err = c.greet() })
	greeting.Wait()
	if r == nil {
		return err
	}
	defer c.hub.exit(r, c.visitor)

	cause := c.relay(r)
	defer c.asking.Lock() // the room stays open until that request is done with it

	ctx, cancel := context.WithTimeout(context.Background(), stepTimeout)
	defer cancel()
	_ = r.leave(ctx, c, errors.Is(cause, errGoodbye)) // if the cluster is down, the lease runs out
	return cause
}

// greet does what the client's hello asks. It returns the room that the client has
// entered and joined, or else why the connection is over.
func (c *client) greet() (*room, error) {
	h := c.hub
	hello, err := c.awaitHello()
	if err != nil {
		return nil, err
	}
	if hello.Ask != "" {
		return nil, c.answer(hello)
	}
	began := time.Now()
	m, err := h.admission(&c.visitor, hello, began)
	if err != nil {
		return nil, err
	}
	r, err := h.enter(c.visitor)
	if err != nil {
		return nil, err
	}

	ctx, cancel := context.WithTimeout(h.ctx, stepTimeout)
	defer cancel()
	join := func() error { return r.join(ctx, c, m, hello.JoinOnly, c.welcome) }
	if r.code != "" && m.Peer == 0 {
		err = h.guess(c.visitor, join)
	} else {
		err = join()
	}
	if err != nil {
		h.exit(r, c.visitor)
		return nil, h.unavailable(err)
	}
	h.cfg.Observer.Joined(m.Peer != 0, time.Since(began))
	h.cfg.Logger.Debug("joined", "room", c.visitor.label(), "peer", c.member.Peer, "address", c.visitor.Address, "resumed", m.Peer != 0)
	c.watch(began)
	return r, nil
}

func (c *client) awaitHello() (roomwire.Message, error) {
	wait := min(stepTimeout, c.hub.cfg.Idle)
	timer := time.AfterFunc(wait, func() { c.end(refuse(roomwire.TooSlow, "no hello came within %v", wait)) })
	defer timer.Stop()
	hello, _, err := c.read()
	switch {
	case err != nil:
	case hello.Type != roomwire.Hello:
		err = refuse(roomwire.Malformed, "the first message must be a hello")
	case hello.Version != roomwire.Version && hello.Version != roomwire.DirectoryVersion:
		err = refuse(roomwire.BadVersion, "the client speaks version %d of the protocol and the server %d; update the older one", hello.Version, roomwire.DirectoryVersion)
	}
	return hello, err
}

// read returns the next message and its size.
func (c *client) read() (roomwire.Message, int, error) {
	_, reader, err := c.socket.Reader(context.Background())
	if err != nil {
		return roomwire.Message{}, 0, err
	}
	frame, err := io.ReadAll(io.LimitReader(reader, roomwire.MaxFrame+1))
	if err != nil {
		return roomwire.Message{}, 0, err
	}
	c.heard.Store(int64(time.Since(c.hub.started)))
	m, err := roomwire.Decode(frame)
	switch {
	case len(frame) > roomwire.MaxFrame || len(m.Data) > roomwire.MaxData:
		err = refuse(roomwire.TooLarge, "a message may have %d bytes, and carry %d", roomwire.MaxFrame, roomwire.MaxData)
	case err != nil:
		err = refuse(roomwire.Malformed, "a message is not a JSON object of the signalling protocol")
	}
	return m, len(frame), err
}

// relay forwards the client's messages until it leaves or breaks a rule.
func (c *client) relay(r *room) error {
	perSecond := c.hub.cfg.MessageRate
	if c.member.Role == roomwire.Host {
		perSecond *= hostRateFactor
	}
	listings := rate.NewLimiter(listRate, listBurst)
	return c.listen(perSecond, func(m roomwire.Message) error {
		switch {
		case m.Type == roomwire.Signal:
			r.forward(c, m.Peer, m.Data)
		case m.Type == roomwire.Sequencer:
			c.askForSequencer(r)
		case m.Type == roomwire.List && listings.Allow():
			return r.list(c, m)
		case m.Type == roomwire.List:
			return refuse(roomwire.TooFast, "a client may change its listing %d times a second", listRate)
		}
		return nil
	})
}

// listen answers pings and passes other messages to handle, until either fails.
func (c *client) listen(perSecond int, handle func(roomwire.Message) error) error {
	limiter := rate.NewLimiter(rate.Limit(perSecond), max(perSecond*burstSeconds, 1+roomwire.MaxFrame>>10))
	for {
		m, size, err := c.read()
		switch {
		case err != nil:
			return err
		case m.Type == roomwire.Bye:
			return errGoodbye
		case !limiter.AllowN(time.Now(), 1+size>>10):
			return refuse(roomwire.TooFast, "a client may send %d messages or KiB a second", perSecond)
		case m.Type == roomwire.Ping:
			c.send(pongFrame)
		default:
			if err := handle(m); err != nil {
				return err
			}
		}
	}
}

var (
	pingFrame = roomwire.Message{Type: roomwire.Ping}.Encode()
	pongFrame = roomwire.Message{Type: roomwire.Pong}.Encode()
)

// watch pings the client, renews its credentials, and ends it if it falls
// silent. Browsers hide WebSocket's own pings from the page, which could then
// not tell a quiet server from a dead one.
func (c *client) watch(renewed time.Time) {
	cfg := &c.hub.cfg
	time.AfterFunc(min(cfg.Idle/3, cfg.Renew), func() {
		select {
		case <-c.closed:
			return
		default:
		}
		if time.Since(c.hub.started)-time.Duration(c.heard.Load()) > cfg.Idle {
			c.end(refuse(roomwire.TooSlow, "the client was silent for %v", cfg.Idle))
			return
		}
		if c.member.Peer != 0 && time.Since(renewed) >= cfg.Renew {
			renewed = time.Now()
			c.send(c.credentials(roomwire.Renew, c.member).Encode())
		}
		c.send(pingFrame)
		c.watch(renewed)
	})
}

func (c *client) welcome(m Member) roomwire.Message {
	welcome := c.credentials(roomwire.Welcome, m)
	welcome.Peer, welcome.Role, welcome.Pongs = m.Peer, m.Role, true
	welcome.Sequences = true
	welcome.IdleMillis = c.hub.cfg.Idle.Milliseconds()
	return welcome
}

func (c *client) credentials(kind roomwire.Type, m Member) roomwire.Message {
	message := roomwire.Message{Type: kind, Ticket: signer(c.hub.cfg.Secret).seal(c.visitor.Room, ticket{
		Peer:     m.Peer,
		Capacity: uint16(m.Capacity),
		Expires:  time.Now().Add(ticketLifetime).Unix(),
		Lock:     m.Lock,
		Role:     uint8(slices.Index(roomwire.Roles[:], m.Role)),
		Allow:    m.Allow,
		Granted:  m.Granted,
	}, m.Subject)}
	if ice := c.hub.cfg.ICE; ice != nil {
		visitor := c.visitor
		visitor.Room, visitor.Peer = visitor.label(), m.Peer
		message.ICE = ice(visitor)
	}
	return message
}
