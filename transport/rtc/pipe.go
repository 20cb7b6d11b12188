package rtc

import (
	"sync"

	"github.com/instep-netcode/instep/transport"
)

// lane is one of a pipe's two data channels, and its SCTP stream number. Each has
// its own send queue, so a snapshot on its way cannot crowd out inputs.
type lane uint16

const (
	smallLane lane = iota
	largeLane
	lanes

	smallPacket = 256 // the most bytes in a packet of the small lane
)

// phase is how far a pipe has come.
type phase uint8

const (
	searching phase = iota // ICE has found no path yet
	securing               // DTLS and SCTP are shaking hands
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

	mu             sync.Mutex
	pathFound      bool
	silent, ended  bool
	opened, closed lane     // counts
	candidates     []string // gathered, and not yet sent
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

func (p *pipe) onCandidate(c string) { p.change(func() { p.candidates = append(p.candidates, c) }) }
func (p *pipe) onOpen()              { p.change(func() { p.opened++ }) }
func (p *pipe) onClose()             { p.change(func() { p.closed++ }) }
func (p *pipe) onPacket(data []byte) { p.inbox.put(p.peer, data) }

// phase returns the present phase, and the last one before open that it reached.
func (p *pipe) phase() (now, reached phase) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.pathFound {
		reached = securing
	}
	switch {
	case p.ended || p.closed >= lanes:
		return dead, reached
	case p.opened < lanes:
		return reached, reached
	case p.silent || p.closed > 0:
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

// send drops the packet if its lane is full: a late packet is worth nothing.
func (p *pipe) send(data []byte) {
	l := smallLane
	if len(data) > smallPacket {
		l = largeLane
	}
	if p.buffered(l)+len(data) <= laneRoom[l] {
		p.write(l, data)
	}
}
