package client

import (
	"time"

	"github.com/instep-netcode/instep/internal/link/budget"
	"github.com/instep-netcode/instep/internal/link/wire"
)

// This file is what a participant sends on each tick.

// heartbeat is the longest that a client stays silent.
const heartbeat = 50 * time.Millisecond

func (p *participant) Send() {
	waited := p.Now() - p.sentAt
	switch {
	case !p.line.visiting || p.Ended() && p.line.heard <= p.sentAt:
	case !p.sampled && waited < heartbeat:
	case p.Allows(p.line.to.Peer, budget.Input, waited):
		p.sendUp()
	}
}

func (p *participant) sendUp() {
	up, a, path := &p.up, &p.author, p.Budget.Path(p.line.to.Peer)
	if !p.line.visiting {
		return
	}
	up.Visit, up.Ack, up.Step = p.line.visit, p.ledger.log.Stream.Len(), p.ledger.book.Step()
	up.Ready = p.informed && !p.Config.Spectate && p.pacer.caughtUp()
	up.Abstains, up.Done, up.Complete = p.referee.stopped || p.referee.mending, p.referee.done(), p.complete()
	up.HasReport = p.line.timing.Send(&up.Report, &p.Pulse)
	if up.HasReport {
		p.referee.list(up, p.head.Voted)
	}
	a.list(up, p.head.Asked)
	purpose := budget.Input
	if a.sender.Next(&up.Inputs, &a.stream, path) {
		purpose = budget.Repair
	}
	p.post(purpose)
	up.HasReport, up.Requests = false, up.Requests[:0]
	for a.sender.More(&up.Inputs, &a.stream, path) {
		p.post(budget.Repair)
	}
	p.sentAt, p.sampled = p.Now(), false
}

// post sends the Up. If its inputs leave no room for the rest, that goes in a packet of its own.
func (p *participant) post(purpose budget.Purpose) {
	up := &p.up
	packet := up.Append(p.Buf)
	if len(packet) > wire.MaxUnrelayed-wire.ProbeSize {
		inputs := up.Inputs
		up.Inputs = wire.Segment{}
		p.Post(&p.line.to, purpose, up.Append(p.Buf))
		up.Inputs, up.HasReport, up.Requests = inputs, false, up.Requests[:0]
		packet = up.Append(p.Buf)
	}
	p.Post(&p.line.to, purpose, packet)
}
