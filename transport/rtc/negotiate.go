package rtc

import "time"

// maxCandidates is the most addresses that a peer may name in one attempt.
const maxCandidates = 64

// message is what two peers tell each other through the signalling server, as
// JSON. Only the one with the higher number makes offers, so offers never cross;
// the other asks for one.
type message struct {
	Kind       kind     `json:"kind"`
	Attempt    uint32   `json:"attempt,omitempty"` // the offer's number
	SDP        string   `json:"sdp,omitempty"`
	Candidates []string `json:"candidates,omitempty"`
	Browser    bool     `json:"browser,omitempty"` // in an offer or answer: the sender runs in one
}

type kind string

const (
	kindAsk        kind = "ask"
	kindOffer      kind = "offer"
	kindAnswer     kind = "answer"
	kindCandidates kind = "candidates"
	// A relay whose checks outrun its candidate looks like any other address, so
	// the side that knows says so.
	kindRelayed kind = "relayed"
)

// attempt is one try at a new pipe.
type attempt struct {
	number         uint32
	deadline       time.Time
	pipe           *pipe // nil while it waits for an offer
	agreed         bool  // it has both the offer and the answer
	hasTURN        bool
	relayed        bool // says the peer
	sent, received int  // candidates
}

func (l *link) makesOffers() bool { return l.mesh.client.Self() > l.peer }

func (l *link) newAttempt(now time.Time, number uint32) {
	l.abandon()
	l.next = &attempt{number: number, deadline: now.Add(l.mesh.cfg.ConnectTimeout)}
}

// begin starts an attempt, in place of any other.
func (l *link) begin(now time.Time) {
	l.mesh.attempts++
	l.newAttempt(now, l.mesh.attempts)
	if l.makesOffers() {
		l.describe(now, kindOffer, (*pipe).offer)
	} else {
		l.mesh.tell(l.peer, message{Kind: kindAsk})
	}
}

// describe gives the attempt a pipe, and sends the peer its description.
func (l *link) describe(now time.Time, as kind, description func(*pipe) (string, error)) {
	m, a := l.mesh, l.next
	servers := m.cfg.usableServers(m.client.ICEServers())
	p := &pipe{peer: l.peer, inbox: &m.inbox, wake: m.wake}
	var sdp string
	var err error
	if p.peerConn, err = m.stack.connect(p, servers); err == nil {
		a.pipe, a.hasTURN, a.agreed = p, hasTURN(servers), as == kindAnswer
		sdp, err = description(p)
	}
	if err != nil {
		l.fail(now, l.errorf(ErrNegotiation, "making the %s: %w", as, err))
		return
	}
	m.tell(l.peer, message{Kind: as, Attempt: a.number, SDP: sdp, Browser: inBrowser})
}

// handle takes a message from the peer, and ignores one that is stale or out of turn.
func (l *link) handle(now time.Time, msg message) {
	a := l.next
	ours := a != nil && a.pipe != nil && a.number == msg.Attempt
	switch {
	case msg.Kind == kindAsk && l.makesOffers():
		// Asking after answering means that the peer has given that attempt up.
		if a == nil || a.agreed {
			l.begin(now)
		}
	case msg.Kind == kindOffer && !l.makesOffers():
		l.inBrowser = msg.Browser
		l.newAttempt(now, msg.Attempt)
		l.describe(now, kindAnswer, func(p *pipe) (string, error) { return p.answer(msg.SDP) })
	case msg.Kind == kindAnswer && ours && !a.agreed:
		a.agreed, l.inBrowser = true, msg.Browser
		if err := a.pipe.accept(msg.SDP); err != nil {
			l.fail(now, l.errorf(ErrNegotiation, "taking the answer: %w", err))
		}
	case msg.Kind == kindRelayed && ours:
		a.relayed = true
	case msg.Kind == kindRelayed && l.number == msg.Attempt:
		l.relayed = true
	case msg.Kind == kindCandidates && ours && a.agreed:
		for _, candidate := range msg.Candidates[:min(len(msg.Candidates), maxCandidates-a.received)] {
			a.received++
			if err := a.pipe.addCandidate(candidate); err != nil {
				l.mesh.cfg.Logger.Debug("skipping a candidate", "peer", l.peer, "error", err)
			}
		}
	}
}
