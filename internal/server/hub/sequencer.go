//go:build !js

package hub

import (
	"context"
	"errors"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/instep-netcode/instep/internal/server/roomwire"
	"github.com/instep-netcode/instep/transport"
)

const (
	// probeTime is how long another hub has to say that its sequencer runs. Leases are
	// too slow for a match that stands still, and a client's word is not enough.
	probeTime     = 1200 * time.Millisecond
	probeInterval = 200 * time.Millisecond
	probePoll     = 20 * time.Millisecond
	// signalsPerMember leaves a sequencer room for an offer and its candidates from each.
	signalsPerMember = 8
)

// Sequencer is the one that serves the members with its Lock. It may have died with its hub.
type Sequencer struct {
	Peer transport.Peer
	Lock lock
}

// sequencer returns the one for the members with a lock, or 0.
func (r *Record) sequencer(l lock) transport.Peer {
	for _, s := range r.Sequencers {
		if s.Lock == l {
			return s.Peer
		}
	}
	return 0
}

func (r *Record) hasSequencer(peer transport.Peer) bool {
	return slices.ContainsFunc(r.Sequencers, func(s Sequencer) bool { return s.Peer == peer })
}

func (r *Record) dropSequencer(peer transport.Peer) {
	r.Sequencers = slices.DeleteFunc(r.Sequencers, func(s Sequencer) bool { return s.Peer == peer })
}

// askForSequencer answers in the background, since it may take a while and pings must
// not wait. A request that comes meanwhile has the same answer.
func (c *client) askForSequencer(r *room) {
	if !c.asking.TryLock() {
		return
	}
	go func() {
		defer c.asking.Unlock()
		ctx, cancel := context.WithTimeout(c.hub.ctx, stepTimeout)
		defer cancel()
		answer := roomwire.Message{Type: roomwire.Sequencer}
		var err error
		answer.Peer, err = r.findSequencer(ctx, c)
		if refused, ok := errors.AsType[*refusal](c.hub.unavailable(err)); ok {
			answer.Code, answer.Reason = refused.code, refused.reason
			c.hub.cfg.Observer.Refused(refused.code)
		}
		c.send(answer.Encode())
	}()
}

// findSequencer returns c's sequencer, and starts one if none is running.
func (r *room) findSequencer(ctx context.Context, c *client) (transport.Peer, error) {
	r.mu.Lock()
	known := r.record.sequencer(c.member.Lock)
	r.mu.Unlock()
	if known != 0 && r.runs(ctx, known) {
		return known, nil
	}
	return r.appoint(ctx, c, known)
}

// runs reports whether a sequencer is running, here or on another hub. It stops
// asking once the record no longer names it.
func (r *room) runs(ctx context.Context, peer transport.Peer) bool {
	cluster, began := r.hub.cfg.Cluster, time.Now()
	for asked := (time.Time{}); ; time.Sleep(probePoll) {
		r.mu.Lock()
		runs := r.posts[peer] != nil || began.Sub(r.running[peer]) < probeInterval
		named := r.record.hasSequencer(peer)
		r.mu.Unlock()
		if runs || !named || cluster == nil || time.Since(began) > probeTime || ctx.Err() != nil {
			return runs
		}
		if time.Since(asked) >= probeInterval {
			asked = time.Now()
			_ = cluster.Publish(r.name, News{Probe: peer}) // a hub that is cut off cannot appoint another either
		}
	}
}

// hearProbe takes another hub's question or answer. r.mu is held.
func (r *room) hearProbe(news News) {
	if r.posts[news.Probe] != nil {
		_ = r.hub.cfg.Cluster.Publish(r.name, News{Running: news.Probe}) // it asks again
	}
	if r.record.hasSequencer(news.Running) {
		r.running[news.Running] = time.Now()
	}
}

// appoint starts a sequencer in place of a dead one or none, unless another request has
// done so first. It returns the room's sequencer.
func (r *room) appoint(ctx context.Context, c *client, dead transport.Peer) (transport.Peer, error) {
	var peer transport.Peer
	var own, started bool
	var release func()
	err := r.change(ctx, func(rec *Record) (err error) {
		peer = rec.sequencer(c.member.Lock)
		own = peer == 0 || peer == dead
		if !own {
			return nil
		}
		if release == nil {
			if release, err = r.hub.admitSequencer(c.visitor); err != nil {
				return err
			}
		}
		rec.dropSequencer(peer)
		peer, err = rec.addSequencer(ctx, c.member.Lock)
		return err
	}, func() {
		if own {
			r.startSequencer(c, peer, release)
			started = true
		}
	})
	if release != nil && !started {
		release()
	}
	if err != nil {
		return 0, err
	}
	return peer, nil
}

// addSequencer numbers one as it would a newcomer.
func (r *Record) addSequencer(ctx context.Context, l lock) (transport.Peer, error) {
	if err := awaitNumberAbove(ctx, r.Last); err != nil {
		return 0, err
	}
	if r.Last == math.MaxUint32 {
		return 0, refuse(roomwire.RoomFull, "the room has run out of peer numbers; use another")
	}
	r.Last = max(numberAt(time.Now()), r.Last+1)
	r.Sequencers = append(r.Sequencers, Sequencer{Peer: r.Last, Lock: l})
	return r.Last, nil
}

// admitSequencer counts one against the quotas, and keeps its room open, as if v were in it.
func (h *Hub) admitSequencer(v Visitor) (release func(), err error) {
	uncount, err := h.cfg.Sequencers.Admit(v.Address)
	if err != nil {
		return nil, err
	}
	r, err := h.enter(v)
	if err != nil {
		uncount()
		return nil, err
	}
	return func() {
		h.exit(r, v)
		uncount()
	}, nil
}

// startSequencer runs one that the record names. r.mu is held.
func (r *room) startSequencer(asker *client, peer transport.Peer, release func()) {
	h, capacity := r.hub, asker.member.Capacity
	life, end := context.WithCancel(h.ctx)
	post := &Post{
		Room: asker.visitor.label(), Self: peer, Capacity: capacity, Signals: make(chan Signal, signalsPerMember*capacity),
		room: r, lock: asker.member.Lock, end: end,
	}
	r.posts[peer] = post
	r.reviewSequencers()
	h.running.Go(func() {
		defer release()
		defer end()
		h.cfg.Sequencers.Run(life, post)
		r.mu.Lock()
		delete(r.posts, peer)
		r.mu.Unlock()
		ctx, cancel := context.WithTimeout(context.Background(), stepTimeout)
		defer cancel()
		// If this fails, the next request finds that it does not run.
		_ = r.change(ctx, func(rec *Record) error { rec.dropSequencer(peer); return nil }, func() {})
	})
}

// reviewSequencers ends those here that were taken for dead and replaced, as happens
// while this hub is cut off from the others. r.mu is held.
func (r *room) reviewSequencers() {
	for peer, post := range r.posts {
		if r.record.sequencer(post.lock) > peer {
			post.end()
		}
	}
	maps.DeleteFunc(r.running, func(peer transport.Peer, _ time.Time) bool { return !r.record.hasSequencer(peer) })
}
