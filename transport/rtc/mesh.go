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
	maxMeshLinks  = 128 // peers beyond these are ignored
	tendInterval  = 250 * time.Millisecond
	stragglerTime = 2 * time.Second         // that Join gives the other peers once one is linked
	lingerTime    = 2 * time.Second         // for which a pipe that is done with still receives
	flushTime     = 1500 * time.Millisecond // that leaving gives the peers to take what was sent
	closeTime     = 1900 * time.Millisecond // that leaving takes in all
)

// mesh keeps a link to every peer that the signalling server shows it. One goroutine
// runs it; the game's goroutine touches only inbox, failures, view and asked.
type mesh struct {
	inbox    inbox
	failures failures
	view     atomic.Pointer[view]
	asked    atomic.Bool // for a sequencer, since the last step

	cfg       Config
	stack     *stack
	client    *signal.Client
	links     map[transport.Peer]*link
	host      transport.Peer // the one peer that a star's client links with; 0 until it is met
	nextHost  transport.Peer // a later one that is in the room, or 0
	attempts  uint32
	roaming   roaming
	signalErr error

	events     chan roomEvent
	woken      chan struct{}
	ticker     *time.Ticker
	leaving    chan struct{} // closed by leave
	background sync.WaitGroup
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
		linked := len(m.view.Load().peers) > 0 // a later arrival will do, if those before it are frozen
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
	if m.asked.Swap(false) {
		m.followNextHost()
	}
	for _, l := range m.links {
		l.tend(time.Now())
		if !l.present && l.current == nil && (l.next == nil || !l.next.agreed) {
			m.forget(l)
		}
	}
	m.roaming.watch(time.Now(), m.client, m.links)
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
		moved := m.roaming.takeMoved()
		for _, l := range m.links {
			l.hurry(time.Now(), moved)
		}
	case e.Kind == signal.Sequencer:
		m.followSequencer(time.Now(), e.Peer)
	case l == nil:
		if e.Kind == signal.Arrived {
			m.admit(e.Peer)
		} else if e.Peer == m.nextHost && e.Kind != signal.Message {
			m.nextHost = 0
		}
	case e.Kind == signal.Arrived && !l.present:
		l.present = true
		l.hurry(time.Now(), false)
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
	switch topology := m.client.Topology(); {
	case topology == Mesh && len(m.links) == maxMeshLinks:
		m.cfg.Logger.Warn("ignoring a peer: too many links for a mesh; use a star", "peer", peer, "limit", maxMeshLinks)
		return
	case topology == StarClient && m.host != 0 && m.host != peer:
		// Anyone who may enter the room can be its host once the first has gone.
		m.cfg.Logger.Warn("ignoring a second host; join again to link with it", "peer", peer)
		m.nextHost = peer
		return
	case topology == StarClient:
		m.host = peer
	}
	m.links[peer] = &link{mesh: m, peer: peer, present: true}
}

func (m *mesh) forget(l *link) {
	m.cfg.Logger.Info("peer gone", "peer", l.peer)
	l.abandon()
	m.discard(l.current, lingerTime)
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

func (m *mesh) publish() { m.view.Store(newView(m.links, m.signalErr)) }

// leave delivers what was sent, and then ends everything that the mesh started.
// Whatever has not ended by closeTime does so in the background.
func (m *mesh) leave() {
	began := time.Now()
	pipes := m.view.Swap(&view{closed: true, signalErr: transport.ErrClosed}).pipes
	m.inbox.close()
	m.ticker.Stop()

	for _, p := range pipes {
		p.hangUp()
	}
	flushing := func(p *pipe) bool { return !p.is(dead) }
	for late := false; !late && slices.ContainsFunc(pipes, flushing); {
		select {
		case <-m.woken:
		case <-time.After(flushTime - time.Since(began)):
			late = true
		}
	}

	for _, l := range m.links {
		l.concede()
		l.abandon()
		m.discard(l.current, 0)
	}
	close(m.leaving)
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_ = m.client.Close() // the server notices anyway
		m.background.Wait()
	}()
	select {
	case <-ended:
	case <-time.After(closeTime - time.Since(began)):
	}
}
