package rtc

import (
	"fmt"
	"time"
)

// maxCandidates is the most addresses that a peer may name in one attempt.
const maxCandidates = 64

func (l *link) makesOffers() bool { return l.sequencer || l.mesh.client.Self() > l.peer }

func (l *link) newAttempt(now time.Time, number uint32, why purpose) {
	l.abandon()
	// The side that makes the offer learns the round trip, and so sets the pace.
	allowed := l.mesh.cfg.longestAttempt()
	if l.makesOffers() {
		allowed = l.mesh.cfg.attemptTime(0)
	}
	l.next = &attempt{number: number, purpose: why, began: now, deadline: now.Add(allowed)}
}

// begin starts an attempt, in place of any other.
func (l *link) begin(now time.Time, why purpose) {
	l.mesh.attempts++
	l.newAttempt(now, l.mesh.attempts, why)
	if l.makesOffers() {
		l.describe(now, kindOffer, (*pipe).offer)
	} else {
		l.mesh.tell(l.peer, message{Kind: kindAsk, Direct: why == toFreeRelays})
	}
}

// describe gives the attempt a pipe, and sends the peer its description.
func (l *link) describe(now time.Time, as kind, description func(*pipe) (string, error)) {
	m, a := l.mesh, l.next
	direct := a.purpose == toFreeRelays
	servers := m.cfg.usableServers(m.client.ICEServers())
	if direct {
		servers = withoutTURN(servers)
	}
	p := &pipe{peer: l.peer, inbox: &m.inbox, wake: m.wake, findings: findings{
		Loopback:  m.cfg.Scope == ScopeLoopback,
		RelayOnly: m.cfg.RelayOnly,
		HasServer: len(servers) > 0,
		HasTURN:   hasTURN(servers),
	}}
	var sdp string
	var err error
	if p.peerConn, err = m.stack.connect(p, servers); err == nil {
		a.pipe = p
		sdp, err = description(p)
	}
	if err != nil {
		l.fail(now, l.badDescription("making the "+string(as), err))
		return
	}
	if as == kindAnswer {
		a.agree(now)
	}
	m.tell(l.peer, message{Kind: as, Attempt: a.number, SDP: sdp, Revision: revision, Browser: inBrowser, Direct: direct})
}

func (l *link) badDescription(doing string, err error) *LinkError {
	return &LinkError{Peer: l.peer, Cause: BadDescription, detail: fmt.Errorf("%s: %w", doing, err)}
}

// handle takes a message from the peer, and ignores one that is stale or out of turn.
func (l *link) handle(now time.Time, msg message) {
	a := l.next
	ours := a != nil && a.pipe != nil && a.number == msg.Attempt
	why := toConnect
	if msg.Direct {
		why = toFreeRelays
	}
	switch {
	case msg.Kind == kindAsk && l.makesOffers():
		// Asking after answering means that the peer has given that attempt up.
		if a == nil || !msg.Direct && (a.agreed || a.purpose == toFreeRelays) {
			l.begin(now, why)
		}
	case msg.Kind == kindOffer && !l.makesOffers():
		l.inBrowser, l.revision = msg.Browser, msg.Revision
		l.newAttempt(now, msg.Attempt, why)
		l.describe(now, kindAnswer, func(p *pipe) (string, error) { return p.answer(msg.SDP) })
	case msg.Kind == kindRelayed && !ours && l.number == msg.Attempt:
		l.relayed = true
	case ours && a.agreed:
		l.handleAgreed(now, msg)
	case ours && msg.Kind == kindAnswer:
		l.inBrowser, l.revision = msg.Browser, msg.Revision
		a.deadline = a.began.Add(l.mesh.cfg.attemptTime(now.Sub(a.began)))
		a.agree(now)
		if err := a.pipe.accept(msg.SDP); err != nil {
			l.fail(now, l.badDescription("taking the answer", err))
		}
	}
}

// handleAgreed takes a message about the present attempt, after its answer.
func (l *link) handleAgreed(now time.Time, msg message) {
	a := l.next
	switch msg.Kind {
	case kindRelayed:
		a.relayed = true
	case kindFindings:
		a.findings = msg.Findings
	case kindFailed:
		a.findings = msg.Findings
		if !a.pipe.is(open) {
			l.fail(now, l.diagnose())
		}
	case kindCandidates:
		for _, candidate := range msg.Candidates[:min(len(msg.Candidates), maxCandidates-a.candidates)] {
			a.candidates++
			if err := a.pipe.addCandidate(candidate); err != nil {
				l.mesh.cfg.Logger.Debug("skipping a candidate", "peer", l.peer, "error", err)
			}
		}
	}
}

// inform sends the peer what the attempt has newly gathered, and its findings when
// they are due.
func (l *link) inform(now time.Time) {
	a := l.next
	if gathered := a.pipe.takeCandidates(); len(gathered) > 0 {
		l.mesh.tell(l.peer, message{Kind: kindCandidates, Attempt: a.number, Candidates: gathered})
	}
	if a.agreed && !a.reported && now.After(a.reportAt) {
		a.reported = true
		l.mesh.tell(l.peer, message{Kind: kindFindings, Attempt: a.number, Findings: a.pipe.found()})
	}
}

// concede tells the peer that this side's offer has come to nothing, if it was
// tried for long enough that the findings mean something.
func (l *link) concede() {
	if a := l.next; a != nil && a.reported && l.makesOffers() {
		l.mesh.tell(l.peer, message{Kind: kindFailed, Attempt: a.number, Findings: a.pipe.found()})
	}
}
