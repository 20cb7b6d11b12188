//go:build !js

package hub

import (
	"crypto/rand"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/instep-netcode/instep/internal/server/directory"
	"github.com/instep-netcode/instep/internal/server/roomwire"
)

const (
	// tickInterval is the longest between rounds of matching, while anyone waits.
	tickInterval = directory.Heartbeat / 2
	// restFactor is how many times as long as a round took the next one waits, so that
	// matching never takes more than a third of one core.
	restFactor = 2
	// newsLength is the most cards, or notes, in one message: well under NATS's 1 MB.
	newsLength = 64
)

// clerk runs a hub's part of the directory: it guards the index and the queue, keeps
// their time, and exchanges their news with the cluster.
type clerk struct {
	hub   *Hub
	node  directory.NodeID
	start func() // run, the first time that it is called
	woken chan struct{}
	cut   atomic.Bool // the last news could not be sent, so the index may be stale

	indexMu sync.Mutex
	index   directory.Index
	cards   []directory.Card // to be sent

	queueMu sync.Mutex
	queue   *directory.Queue
}

func newClerk(h *Hub) *clerk {
	node := directory.NodeID(fmt.Sprintf("%013x%s", h.started.UnixMicro(), rand.Text()[:6]))
	c := &clerk{hub: h, node: node, woken: make(chan struct{}, 1), queue: directory.NewQueue(node)}
	c.start = sync.OnceFunc(func() { h.running.Go(c.run) })
	return c
}

func (c *clerk) wake() {
	select {
	case c.woken <- struct{}{}:
	default:
	}
}

// withQueue lets use at the queue, and sees to whatever follows from that.
func (c *clerk) withQueue(use func(q *directory.Queue, now time.Time)) {
	c.queueMu.Lock()
	defer c.queueMu.Unlock()
	use(c.queue, time.Now())
	c.wake()
}

// post files a card of this hub's own.
func (c *clerk) post(card directory.Card) {
	c.indexMu.Lock()
	defer c.indexMu.Unlock()
	c.index.Put(time.Now(), card, true)
	if c.hub.cfg.Cluster != nil {
		c.cards = append(c.cards, card)
		c.wake()
	}
}

func (c *clerk) page(game, version string, q roomwire.Query) (roomwire.Message, error) {
	if c.cut.Load() {
		return roomwire.Message{}, errCutOff
	}
	c.indexMu.Lock()
	defer c.indexMu.Unlock()
	rooms, next := c.index.Page(time.Now(), game, version, q)
	return roomwire.Message{Type: roomwire.Page, Rooms: rooms, Next: next}, nil
}

// hear takes news from another hub.
func (c *clerk) hear(news directory.News) {
	c.indexMu.Lock()
	now := time.Now()
	for _, card := range news.Cards {
		c.index.Put(now, card, false)
	}
	if slices.ContainsFunc(news.Notes, func(n directory.Note) bool { return n.Repeat == c.node }) {
		c.cards = append(c.cards, c.index.Own(now)...)
	}
	c.indexMu.Unlock()
	c.withQueue(func(q *directory.Queue, now time.Time) { q.Hear(now, news.From, news.Notes) })
}

// run makes matches and sends news until the hub shuts down.
func (c *clerk) run() {
	var ticked, rested, sent time.Time
	timer := time.NewTimer(0)
	defer timer.Stop()
	for {
		select {
		case <-c.hub.ctx.Done():
			return
		case <-c.woken:
		case <-timer.C:
		}
		c.queueMu.Lock()
		due := func() time.Time {
			if next := ticked.Add(tickInterval); !c.queue.Stirred() && next.After(rested) {
				return next
			}
			return rested
		}
		if now := time.Now(); !now.Before(due()) {
			if now.Sub(ticked) >= tickInterval {
				c.queue.Tick(now)
				ticked = now
			} else {
				c.queue.Greet(now)
			}
			rested = time.Now().Add(min(restFactor*time.Since(now), time.Second))
		}
		if c.hub.cfg.Cluster != nil || c.queue.Len() > 0 {
			timer.Reset(min(time.Until(due()), tickInterval))
		}
		notes := c.queue.Flush()
		c.queueMu.Unlock()

		if c.send(notes, time.Since(sent) >= tickInterval) {
			sent = time.Now()
		}
	}
}

// send tells the cluster the notes and the cards that wait, or else a heartbeat if one
// is due. It reports whether it sent anything.
func (c *clerk) send(notes []directory.Note, heartbeat bool) bool {
	cluster := c.hub.cfg.Cluster
	if cluster == nil {
		return false
	}
	c.indexMu.Lock()
	cards := c.cards
	c.cards = nil
	c.indexMu.Unlock()

	var all []directory.News
	for some := range slices.Chunk(notes, newsLength) {
		all = append(all, directory.News{From: c.node, Notes: some})
	}
	for some := range slices.Chunk(cards, newsLength) {
		all = append(all, directory.News{From: c.node, Cards: some})
	}
	if len(all) == 0 && heartbeat {
		all = append(all, directory.News{From: c.node})
	}
	for _, news := range all {
		c.cut.Store(cluster.Announce(news) != nil)
	}
	return len(all) > 0
}

// Listed returns how many rooms are listed in the whole cluster.
func (h *Hub) Listed() int {
	h.clerk.indexMu.Lock()
	defer h.clerk.indexMu.Unlock()
	return h.clerk.index.Len(time.Now())
}

// Searching returns how many of this hub's clients wait for a quick match.
func (h *Hub) Searching() int {
	h.clerk.queueMu.Lock()
	defer h.clerk.queueMu.Unlock()
	return h.clerk.queue.Len()
}
