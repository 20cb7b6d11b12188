package rtc

import (
	"time"

	"github.com/instep-netcode/instep/transport"
)

const (
	firstRetry = 500 * time.Millisecond // doubles after each failure
	lastRetry  = 8 * time.Second
	// settleTime lets both sides take a new pipe before either asks to replace it.
	settleTime = 2 * time.Second
)

// link keeps a working pipe to one peer.
//
// A pipe that falls silent is kept while its replacement is tried. After an
// outage the old one is back first, and needs no server; after a change of
// address only the new one can work.
type link struct {
	mesh    *mesh
	peer    transport.Peer
	present bool // the peer is connected to the signalling server
	// The peer is the server's sequencer, which only answers offers.
	sequencer bool

	// What the peer's last description said of it.
	inBrowser bool
	revision  int

	current *pipe    // has been open; may be nil
	next    *attempt // may be nil
	number  uint32   // of the attempt that made current
	relayed bool
	freeAt  time.Time // when to free the relays of current; zero if there is no need

	state    LinkState
	err      error
	reported Cause // the last one given to Failures since the link worked
	retryAt  time.Time
	backoff  time.Duration
}

// tend brings the link up to date with its pipes and the clock.
func (l *link) tend(now time.Time) {
	if l.next != nil {
		l.advance(now)
	}
	if l.current.is(dead) {
		// Its last packets may come after the news of its end.
		l.mesh.discard(l.current, lingerTime)
		l.current = nil
	}
	if l.current != nil && l.revision > 0 && l.current.pulse.due(now) {
		l.current.ping()
	}
	if l.current.is(open) {
		l.set(Connected, nil)
		l.maintain(now)
		return
	}
	if l.state == Connected {
		l.set(Interrupted, &LinkError{Peer: l.peer, Cause: Silence})
	}
	if l.mayBegin() && !now.Before(l.retryAt) {
		l.begin(now, toConnect)
	}
}

func (l *link) mayBegin() bool { return l.next == nil && l.present && l.mesh.signalErr == nil }

// maintain decides whether a pipe that is open should be replaced all the same.
func (l *link) maintain(now time.Time) {
	if l.current.pulse.unanswered(now) >= renewTime {
		if l.mayBegin() && !now.Before(l.retryAt) {
			l.begin(now, toRenew)
		}
		return
	}
	l.retryAt, l.backoff, l.reported = now.Add(firstRetry), 0, 0
	switch a := l.next; {
	case a != nil && a.purpose == toRenew && (a.pipe == nil || a.pipe.is(searching)):
		l.abandon()
	case !l.freeAt.IsZero() && now.After(l.freeAt) && l.mayBegin():
		l.freeAt = time.Time{}
		if !l.relayed {
			l.begin(now, toFreeRelays)
		}
	}
}

// inDoubt reports whether the link once worked, and may no longer.
func (l *link) inDoubt(now time.Time) bool {
	if l.current.is(open) {
		return l.current.pulse.unanswered(now) >= quietTime
	}
	return l.state != Connecting
}

// advance ends the attempt if it has succeeded or failed.
func (l *link) advance(now time.Time) {
	switch a := l.next; {
	case a.pipe.is(open):
		l.adopt(now)
	case a.pipe.is(dead) || now.After(a.deadline):
		l.concede()
		l.fail(now, l.diagnose())
	case a.pipe != nil:
		l.inform(now)
	}
}

// adopt makes the attempt's pipe the current one.
func (l *link) adopt(now time.Time) {
	a := l.next
	// The peer may not have switched yet, so the old pipe lingers.
	l.mesh.discard(l.current, lingerTime)
	l.current, l.number, l.next = a.pipe, a.number, nil
	l.relayed = a.relayed || a.pipe.relayed()
	if l.relayed {
		l.mesh.tell(l.peer, message{Kind: kindRelayed, Attempt: a.number})
	}
	l.freeAt = time.Time{}
	if inBrowser && l.revision > 0 && a.pipe.found().HasTURN {
		l.freeAt = now.Add(settleTime)
	}
}

func (l *link) fail(now time.Time, err *LinkError) {
	l.abandon()
	l.backoff = min(max(2*l.backoff, firstRetry), lastRetry)
	l.retryAt = now.Add(l.backoff)
	if l.current.is(open) {
		return
	}
	l.set(Failed, err)
	if err.Cause != l.reported {
		l.reported = err.Cause
		l.mesh.failures.add(err)
	}
}

func (l *link) abandon() {
	if l.next != nil {
		l.mesh.discard(l.next.pipe, 0)
		l.next = nil
	}
}

// hurry starts over at once, because one side has connected to the signalling
// server anew: messages may have been lost, and that side may have a new address.
func (l *link) hurry(now time.Time, moved bool) {
	l.retryAt, l.backoff = time.Time{}, 0
	stale := moved || l.inDoubt(now)
	if l.next != nil && (stale || !l.next.agreed) {
		l.abandon()
	}
	// A server that restarted may have taken its TURN relay with it.
	if (stale || l.relayed) && l.mayBegin() {
		l.begin(now, toConnect)
	}
}

func (l *link) set(state LinkState, err error) {
	log := l.mesh.cfg.Logger
	if err != nil {
		log.Warn("link "+state.String(), "peer", l.peer, "error", err)
	} else if state != l.state {
		log.Info("link "+state.String(), "peer", l.peer, "relayed", l.relayed)
	}
	l.state, l.err = state, err
}

func (l *link) diagnose() *LinkError {
	err := &LinkError{Peer: l.peer}
	err.Cause, err.Side = l.next.diagnose()
	if err.Cause == NoReply && l.mesh.signalErr != nil {
		err.Side, err.detail = ThisSide, l.mesh.signalErr
	}
	return err
}

func (l *link) status() Link {
	return Link{Peer: l.peer, State: l.state, Relayed: l.relayed && l.state == Connected, Err: l.err}
}
