package rtc

import (
	"sync"
	"time"

	"github.com/instep-netcode/instep/transport"
)

// phase is how far a pipe has come.
type phase uint8

const (
	searching phase = iota // ICE has found no path yet
	securing               // the two ends are shaking hands
	open
	stalled // it was open, and may yet be again
	dead
)

// pipe is one WebRTC peer connection. The platform's half, a peerConn, reports
// to the on methods, which any goroutine may call and which never block.
type pipe struct {
	*peerConn
	peer  transport.Peer
	inbox *inbox
	wake  func()
	pulse pulse

	mu                sync.Mutex
	pathFound, opened bool
	silent            bool // says ICE
	closing, ended    bool
	candidates        []string // gathered, and not yet sent
	findings          findings
}

func (p *pipe) change(f func()) {
	p.mu.Lock()
	f()
	p.mu.Unlock()
	p.wake()
}

// onState takes a new ICE or connection state, by its name in the W3C standard.
func (p *pipe) onState(state string) {
	p.change(func() {
		switch state {
		case "connected", "completed":
			p.pathFound, p.silent = true, false
		case "disconnected":
			p.silent = true
		case "failed", "closed":
			p.ended = true
		}
	})
}

func (p *pipe) onCandidate(candidate string) {
	p.change(func() {
		p.candidates = append(p.candidates, candidate)
		p.findings.note(candidate)
	})
}

func (p *pipe) onOpen() {
	p.pulse.hear()
	p.change(func() { p.opened = true })
}

func (p *pipe) onRefusal() { p.change(func() { p.findings.Refused = true }) }
func (p *pipe) onClosing() { p.change(func() { p.closing = true }) }
func (p *pipe) onClosed()  { p.onState("closed") }

func (p *pipe) onPacket(data []byte) {
	p.pulse.hear()
	p.inbox.put(p.peer, data)
}

// phase returns the present phase, and the last one before open that it reached.
func (p *pipe) phase() (now, reached phase) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.pathFound {
		reached = securing
	}
	switch {
	case p.ended:
		return dead, reached
	case !p.opened:
		return reached, reached
	case p.closing || p.silent && p.pulse.silence(time.Now()) > stallTime:
		return stalled, reached
	}
	return open, reached
}

// is reports whether there is a pipe, and it is in the given phase.
func (p *pipe) is(want phase) bool {
	if p == nil {
		return false
	}
	now, _ := p.phase()
	return now == want
}

func (p *pipe) takeCandidates() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	gathered := p.candidates
	p.candidates = nil
	return gathered
}

// found returns a copy of the findings so far.
func (p *pipe) found() *findings {
	p.mu.Lock()
	defer p.mu.Unlock()
	return new(p.findings)
}
