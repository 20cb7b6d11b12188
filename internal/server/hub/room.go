//go:build !js

package hub

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/instep-netcode/instep/internal/server/directory"
	"github.com/instep-netcode/instep/internal/server/roomwire"
	"github.com/instep-netcode/instep/transport"
)

// room is one hub's part of a room: the members connected here, and the record
// as they were last told it.
type room struct {
	hub         *Hub
	name        string
	game        string
	code        directory.Code // empty if it is known by its name
	vigil       *vigil         // while it is open but empty; guarded by hub.mu
	users       int            // clients in or entering it; guarded by hub.mu
	unsubscribe func()         // nil without a cluster

	turn chan struct{} // held while changing the record, which may take a while

	mu      sync.Mutex // never held while waiting
	record  Record
	clients map[transport.Peer]*client
	joining transport.Peer // being admitted here, which other hubs may learn first
	early   []News         // what they have sent it meanwhile

	posts   map[transport.Peer]*Post     // the sequencers that run here; guarded by mu
	running map[transport.Peer]time.Time // when each of the others was last said to; guarded by mu
}

const maxEarly = 64

// change applies edit to the record and tells everyone. If it succeeds, commit
// runs first, with r.mu held.
func (r *room) change(ctx context.Context, edit func(*Record) error, commit func()) error {
	select {
	case r.turn <- struct{}{}:
		defer func() { <-r.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	cluster := r.hub.cfg.Cluster
	var relisted bool
	apply := func(rec *Record) error {
		r.restate(rec, time.Now())
		if err := edit(rec); err != nil {
			return err
		}
		relisted = r.settleListing(rec)
		return nil
	}
	var rec Record
	var err error
	if cluster != nil {
		rec, err = cluster.Update(ctx, r.name, apply)
	} else {
		err = apply(&rec)
	}
	if err != nil {
		return err
	}
	if relisted {
		r.hub.clerk.post(r.card(rec, time.Now()))
	}

	r.mu.Lock()
	defer r.mu.Unlock()
	r.adopt(rec)
	commit()
	if cluster != nil {
		// Under r.mu, so that it precedes any message from a new member. If it is
		// lost, the next renewal makes up for it.
		_ = cluster.Publish(r.name, News{Record: &rec})
	}
	return nil
}

// restate begins a new version of rec, with all that this hub knows to be true.
func (r *room) restate(rec *Record, now time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if rec.Version == 0 {
		rec.Members, rec.Opening, rec.Listed = slices.Clone(r.record.Members), r.record.Opening, r.record.Listed
		rec.Sequencers = slices.Clone(r.record.Sequencers)
	}
	rec.Version = max(now.UnixMicro(), rec.Version+1, r.record.Version+1)
	rec.Last = max(rec.Last, r.record.Last)
	rec.Left = 0
	if r.hub.cfg.Cluster == nil {
		return
	}
	rec.Members = slices.DeleteFunc(rec.Members, func(m Member) bool {
		lapsed := m.Expires < now.UnixMilli()
		if lapsed {
			rec.holdFor(m, time.UnixMilli(m.Expires))
		}
		return lapsed
	})
	for _, c := range r.clients {
		rec.put(r.leased(c.member, now))
	}
}

func (r *room) leased(m Member, now time.Time) Member {
	m.Expires = now.Add(r.hub.cfg.Lease).UnixMilli()
	return m
}

// adopt tells the clients how next differs from what they know. r.mu is held.
func (r *room) adopt(next Record) {
	if next.Version <= r.record.Version {
		return
	}
	previous := r.record
	r.record = next
	r.reviewSequencers()
	for _, m := range previous.Members {
		if _, ok := next.find(m.Peer); !ok {
			kind := roomwire.Away
			if m.Peer == next.Left {
				kind = roomwire.Left
			}
			r.announce(kind, m)
		}
	}
	for _, m := range next.Members {
		before, present := previous.member(m.Peer)
		if present && before.Since == m.Since {
			continue
		}
		if c := r.clients[m.Peer]; c != nil && c.member.Since < m.Since {
			delete(r.clients, m.Peer)
			c.end(errReplaced)
		}
		if present {
			r.announce(roomwire.Away, m)
		}
		r.announce(roomwire.Arrived, m)
	}
}

var errReplaced = refuse(roomwire.Replaced, "this peer has connected again elsewhere")

func (r *room) announce(kind roomwire.Type, about Member) {
	frame := roomwire.Message{Type: kind, Peer: about.Peer}.Encode()
	for _, c := range r.clients {
		if c.member.sees(about) {
			c.send(frame)
		}
	}
}

// join makes c the member m, and welcomes it.
func (r *room) join(ctx context.Context, c *client, m Member, joinOnly bool, welcome func(Member) roomwire.Message) error {
	var admitted Member
	var greeting roomwire.Message
	return r.change(ctx, func(rec *Record) (err error) {
		if m.Peer == 0 {
			if err := awaitNumberAbove(ctx, rec.Last); err != nil {
				return err
			}
		}
		now := time.Now()
		if err := rec.receive(c.visitor, m, joinOnly, now); err != nil {
			return err
		}
		if admitted, err = rec.admit(r.leased(m, now), r.hub.cfg.RoomCapacity, now); err == nil {
			greeting = welcome(admitted)
			greeting.GameVersion = rec.Opening.GameVersion
			r.mu.Lock()
			defer r.mu.Unlock()
			r.joining, r.early = admitted.Peer, nil
		}
		return err
	}, func() {
		c.member = admitted
		for _, other := range r.record.Members {
			if admitted.sees(other) {
				greeting.Peers = append(greeting.Peers, other.Peer)
			}
		}
		c.send(greeting.Encode())
		if current, _ := r.record.member(admitted.Peer); current.Since > admitted.Since {
			c.end(errReplaced)
			return
		}
		r.clients[admitted.Peer] = c
		for _, news := range r.early {
			r.deliver(news)
		}
		r.joining, r.early = 0, nil
	})
}

// leave takes c out, for good if it said goodbye.
func (r *room) leave(ctx context.Context, c *client, goodbye bool) error {
	r.mu.Lock()
	if r.clients[c.member.Peer] == c {
		delete(r.clients, c.member.Peer)
	}
	r.mu.Unlock()
	return r.change(ctx, func(rec *Record) error {
		rec.remove(c.member)
		if goodbye {
			rec.Left = c.member.Peer
		} else if _, resumed := rec.find(c.member.Peer); !resumed {
			rec.holdFor(c.member, time.Now())
		}
		return nil
	}, func() {})
}

func (r *room) refresh(ctx context.Context) error {
	return r.change(ctx, func(*Record) error { return nil }, func() {})
}

// forward passes on a message from a client here.
func (r *room) forward(from *client, to transport.Peer, data []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	news := News{From: from.member.Peer, To: to, Data: data}
	_, present := r.record.find(to)
	present = present || to != 0 && to == r.record.sequencer(from.member.Lock)
	cluster := r.hub.cfg.Cluster
	switch {
	case r.clients[news.From] != from || !present || to == news.From:
		r.hub.cfg.Observer.Dropped()
	case r.clients[to] != nil:
		r.deliver(news)
	case r.posts[to] != nil:
		r.posts[to].deliver(news)
	case cluster == nil || cluster.Publish(r.name, news) != nil:
		r.hub.cfg.Observer.Dropped()
	}
}

// hear takes news from another hub.
func (r *room) hear(news News) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case news.Record != nil:
		r.adopt(*news.Record)
		if best := r.bestListing(&r.record); best != nil && (r.record.Listed == nil || best.By < r.record.Listed.By) {
			go r.relist() // the listing has passed to a member here
		}
	case r.clients[news.To] != nil:
		r.deliver(news)
	case r.posts[news.To] != nil:
		r.posts[news.To].deliver(news)
	case news.Probe != 0 || news.Running != 0:
		r.hearProbe(news)
	case news.To == r.joining && len(r.early) < maxEarly:
		r.early = append(r.early, news)
	}
}

// deliver hands a message to a client here. r.mu is held.
func (r *room) deliver(news News) {
	to := r.clients[news.To]
	from, present := r.record.member(news.From)
	frame := roomwire.Message{Type: roomwire.Signal, Peer: news.From, Data: news.Data}.Encode()
	known := present && from.sees(to.member) || news.From != 0 && news.From == r.record.sequencer(to.member.Lock)
	if known && to.offer(frame, maxQueue) {
		r.hub.cfg.Observer.Forwarded(len(news.Data))
	} else {
		r.hub.cfg.Observer.Dropped()
	}
}
