package rtc

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/instep-netcode/instep/transport"
	"github.com/instep-netcode/instep/transport/signal"
)

const (
	maxLinks      = 128 // peers beyond these are ignored
	tendInterval  = 250 * time.Millisecond
	stragglerTime = 2 * time.Second // that Join gives the other peers once one is linked
	flushTime     = 2 * time.Second
)

// mesh keeps a link to every other peer of the room. One goroutine runs it; the
// game's goroutine touches only inbox and view.
type mesh struct {
	inbox inbox
	view  atomic.Pointer[view]

	cfg       Config
	stack     *stack
	client    *signal.Client
	links     map[transport.Peer]*link
	attempts  uint32
	signalErr error

	events     chan roomEvent
	woken      chan struct{}
	ticker     *time.Ticker
	leaving    chan struct{} // closed by leave
	background sync.WaitGroup
}

// view is the mesh at one moment. It never changes.
type view struct {
	links     []Link
	peers     []transport.Peer // the Connected ones
	pipes     []*pipe          // to those
	browsers  []transport.Peer // those of them that run in a browser
	signalErr error
	closed    bool
}

type roomEvent struct {
	signal.Event
	err error
}

func newMesh(cfg Config, stack *stack, client *signal.Client) *mesh {
	m := &mesh{
		cfg:     cfg,
		stack:   stack,
		client:  client,
		links:   map[transport.Peer]*link{},
		events:  make(chan roomEvent),
		woken:   make(chan struct{}, 1),
		ticker:  time.NewTicker(tendInterval),
		leaving: make(chan struct{}),
	}
	m.publish()
	m.background.Go(func() {
		for e := (roomEvent{}); e.err == nil; {
			e.Event, e.err = client.Receive(context.Background())
			select {
			case m.events <- e:
			case <-m.leaving:
				return
			}
		}
	})
	return m
}

// enter runs the mesh until the peers that were in the room first are linked.
func (m *mesh) enter(ctx context.Context) error {
	if m.cfg.RelayOnly && !hasTURN(m.cfg.usableServers(m.client.ICEServers())) {
		return fmt.Errorf("%w: RelayOnly needs a TURN server within Scope, from Config.ICEServers or the signalling server", ErrICE)
	}
	for _, peer := range m.client.Peers() {
		m.admit(peer)
	}
	first := slices.Collect(maps.Values(m.links))
	lastAlone := time.Now()
	for {
		var linked bool
		var pending []*link
		var errs []error
		for _, l := range first {
			switch {
			case m.links[l.peer] != l: // it has gone
			case l.state == Connecting:
				pending = append(pending, l)
			case l.state == Failed:
				errs = append(errs, l.err)
			default:
				linked = true
			}
		}
		switch {
		case linked && (len(pending) == 0 || time.Since(lastAlone) > stragglerTime):
			return nil
		case len(pending) == 0:
			return errors.Join(errs...)
		case m.signalErr != nil && !linked && !slices.ContainsFunc(pending, func(l *link) bool { return l.next != nil }):
			return m.signalErr
		case !linked:
			lastAlone = time.Now()
		}
		if err := m.step(ctx); err != nil {
			for _, l := range pending {
				errs = append(errs, l.diagnose())
			}
			return errors.Join(append(errs, err)...)
		}
	}
}

// step waits for something to happen, and deals with it.
func (m *mesh) step(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case e := <-m.events:
		m.handle(e)
	case <-m.woken:
	case <-m.ticker.C:
	}
	for _, l := range m.links {
		l.tend(time.Now())
		if !l.present && l.current == nil && (l.next == nil || !l.next.agreed) {
			m.forget(l)
		}
	}
	m.publish()
	return nil
}

func (m *mesh) wake() {
	select {
	case m.woken <- struct{}{}:
	default:
	}
}

func (m *mesh) handle(e roomEvent) {
	switch l := m.links[e.Peer]; {
	case e.err != nil:
		m.loseServer(e.err)
		for _, l := range m.links {
			l.present = false
		}
	case e.Kind == signal.Offline:
		m.loseServer(signal.ErrOffline)
	case e.Kind == signal.Online:
		m.cfg.Logger.Info("signalling is back")
		m.signalErr = nil
		for _, l := range m.links {
			l.hurry()
		}
	case l == nil:
		if e.Kind == signal.Arrived {
			m.admit(e.Peer)
		}
	case e.Kind == signal.Arrived && !l.present:
		l.present = true
		l.hurry()
	case e.Kind == signal.Away:
		l.present = false
	case e.Kind == signal.Left:
		m.forget(l)
	case e.Kind == signal.Message:
		var msg message
		if err := json.Unmarshal(e.Data, &msg); err != nil {
			m.cfg.Logger.Debug("skipping a malformed message", "peer", e.Peer, "error", err)
			return
		}
		l.handle(time.Now(), msg)
	}
}

func (m *mesh) loseServer(err error) {
	m.cfg.Logger.Warn("signalling is lost", "error", err)
	m.signalErr = fmt.Errorf("%w: %w", ErrSignal, err)
}

func (m *mesh) admit(peer transport.Peer) {
	if len(m.links) == maxLinks {
		m.cfg.Logger.Warn("ignoring a peer: too many links", "peer", peer, "limit", maxLinks)
		return
	}
	m.links[peer] = &link{mesh: m, peer: peer, present: true}
}

func (m *mesh) forget(l *link) {
	m.cfg.Logger.Info("peer gone", "peer", l.peer)
	l.abandon()
	m.discard(l.current, flushTime)
	delete(m.links, l.peer)
}

// tell sends a message through the server. If it is lost, its attempt times out.
func (m *mesh) tell(to transport.Peer, msg message) {
	data, err := json.Marshal(msg)
	if err == nil {
		err = m.client.Send(to, data)
	}
	if err != nil {
		m.cfg.Logger.Debug("cannot send a message", "peer", to, "kind", msg.Kind, "error", err)
	}
}

// discard closes a pipe, if there is one. Until then its packets are received.
func (m *mesh) discard(p *pipe, after time.Duration) {
	if p == nil {
		return
	}
	m.background.Go(func() {
		select {
		case <-time.After(after):
		case <-m.leaving:
		}
		p.close()
	})
}

func (m *mesh) publish() {
	v := &view{signalErr: m.signalErr}
	for _, peer := range slices.Sorted(maps.Keys(m.links)) {
		l := m.links[peer]
		v.links = append(v.links, Link{Peer: peer, State: l.state, Relayed: l.relayed && l.state == Connected, Err: l.err})
		if l.state == Connected {
			v.peers, v.pipes = append(v.peers, peer), append(v.pipes, l.current)
			if l.inBrowser {
				v.browsers = append(v.browsers, peer)
			}
		}
	}
	m.view.Store(v)
}

// leave delivers what was sent, and then ends everything that the mesh started.
func (m *mesh) leave() {
	pipes := m.view.Swap(&view{closed: true, signalErr: transport.ErrClosed}).pipes
	m.inbox.close()

	// A data channel finishes closing once the other end has all that was sent on it.
	for _, p := range pipes {
		p.closeLanes()
	}
	flushing := func(p *pipe) bool { return !p.is(dead) }
	for deadline := time.Now().Add(flushTime); slices.ContainsFunc(pipes, flushing) && time.Now().Before(deadline); {
		select {
		case <-m.woken:
		case <-m.ticker.C:
		}
	}

	for _, l := range m.links {
		l.abandon()
		m.discard(l.current, 0)
	}
	close(m.leaving)
	m.ticker.Stop()
	_ = m.client.Close() // the server notices anyway
	m.background.Wait()
}
