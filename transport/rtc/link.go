package rtc

import (
	"errors"
	"fmt"
	"time"

	"github.com/instep-netcode/instep/transport"
)

const (
	firstRetry = 500 * time.Millisecond // doubles after each failure
	lastRetry  = 8 * time.Second
)

// link keeps a working pipe to one peer.
//
// A pipe that falls silent is kept while its replacement is tried. After an
// outage the old one is back first, and needs no server; after a change of
// address only the new one can work.
type link struct {
	mesh      *mesh
	peer      transport.Peer
	present   bool // the peer is connected to the signalling server
	inBrowser bool

	current *pipe    // has been open; may be nil
	next    *attempt // may be nil
	number  uint32   // of the attempt that made current
	relayed bool

	state   LinkState
	err     error
	retryAt time.Time
	backoff time.Duration
}

// tend brings the link up to date with its pipes and the clock.
func (l *link) tend(now time.Time) {
	if l.next != nil {
		l.advance(now)
	}
	switch {
	case l.current.is(open):
		l.set(Connected, nil)
		l.retryAt, l.backoff = now.Add(firstRetry), 0
		return
	case l.current.is(dead):
		l.mesh.discard(l.current, 0)
		l.current = nil
	}
	if l.state == Connected {
		l.set(Interrupted, l.errorf(ErrBroken, "the peer has fallen silent or hung up"))
	}
	if l.next == nil && l.present && l.mesh.signalErr == nil && !now.Before(l.retryAt) {
		l.begin(now)
	}
}

// advance ends the attempt if it has succeeded or failed.
func (l *link) advance(now time.Time) {
	switch a := l.next; {
	case a.pipe.is(open):
		// The peer may not have switched yet, so the old pipe lingers.
		l.mesh.discard(l.current, flushTime)
		l.current, l.number, l.next = a.pipe, a.number, nil
		l.relayed = a.relayed || a.pipe.relayed()
		if l.relayed {
			l.mesh.tell(l.peer, message{Kind: kindRelayed, Attempt: a.number})
		}
	case a.pipe.is(dead) || now.After(a.deadline):
		l.fail(now, l.diagnose())
	case a.pipe != nil:
		if gathered := a.pipe.takeCandidates(); len(gathered) > 0 {
			a.sent += len(gathered)
			l.mesh.tell(l.peer, message{Kind: kindCandidates, Attempt: a.number, Candidates: gathered})
		}
	}
}

func (l *link) fail(now time.Time, err error) {
	l.abandon()
	l.backoff = min(max(2*l.backoff, firstRetry), lastRetry)
	l.retryAt = now.Add(l.backoff)
	if !l.current.is(open) {
		l.set(Failed, err)
	}
}

func (l *link) abandon() {
	if l.next != nil {
		l.mesh.discard(l.next.pipe, 0)
		l.next = nil
	}
}

// hurry starts over at once, because signalling messages may have been lost.
func (l *link) hurry() {
	if l.next != nil && !l.next.agreed {
		l.abandon()
	}
	l.retryAt, l.backoff = time.Time{}, 0
	// A server that restarted may have taken its TURN relay with it, and the
	// silence would take seconds to notice.
	if l.relayed && l.present && l.next == nil {
		l.begin(time.Now())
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

// diagnose says at which step the attempt is stuck, and what may help.
func (l *link) diagnose() error {
	a, cfg := l.next, l.mesh.cfg
	if a == nil || !a.agreed {
		return errors.Join(l.errorf(ErrNegotiation, "no reply came through the signalling server; the peer may be frozen or gone"), l.mesh.signalErr)
	}
	if _, reached := a.pipe.phase(); reached == securing {
		return l.errorf(ErrHandshake, "a path was found, but it lost too much or the peer's certificate was wrong")
	}
	var advice string
	switch {
	case a.sent == 0 && cfg.RelayOnly:
		advice = "no TURN server gave this machine an address; check that one is up and takes the credentials"
	case a.sent == 0:
		advice = "this machine has no usable network address"
	case cfg.Scope == ScopeLoopback:
		advice = "this side is limited to loopback; to reach another machine, or Firefox on this one, join by the server's network address or set Scope to ScopeNetwork"
	case a.received == 0:
		advice = "the peer named no address of its own"
	case !a.hasTURN:
		advice = "no path was found; a NAT or firewall between the peers needs a TURN server, and a peer that joined by localhost reaches only its own machine"
	default:
		advice = "no path was found, not even through TURN; check that both peers reach the TURN server and its relay ports"
	}
	return l.errorf(ErrICE, "%s", advice)
}

func (l *link) errorf(step error, format string, args ...any) error {
	return fmt.Errorf("%w with peer %d: %w", step, l.peer, fmt.Errorf(format, args...))
}
