package sequencer

import (
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/transfer"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/sequenced"
	"github.com/instep-netcode/instep/internal/sequenced/book"
	"github.com/instep-netcode/instep/transport"
)

// This file is how a run takes its clients' packets.

// askEvery is the least time between two lots of one member's requests.
const askEvery = 30 * time.Millisecond

func (r *run) Handle(p transport.Packet) bool {
	g := r.door.guest(p.From)
	var body []byte
	var sound bool
	if g != nil {
		body, sound = wire.Open(p.Data, g.In)
	}
	if !sound {
		return r.handleStranger(p)
	}
	g.hear(r.now())
	in := wire.NewReader(body)
	switch wire.KindOf(p.Data) {
	case wire.KindUp:
		return r.takeUp(g, body)
	case wire.KindApply:
		return r.door.take(readApplicant(g.Address, body, r.now()), false)
	case wire.KindWant:
		key := transfer.ReadKey(&in)
		return r.depot.takeWant(g, key, &in) || r.relay.takeWant(g, key, &in)
	case wire.KindChunk:
		key := transfer.ReadKey(&in)
		return r.depot.download.take(g.Peer, key, &in, r.now()) || r.relay.takeChunk(g.Peer, key, &in)
	}
	return false
}

func (r *run) handleStranger(p transport.Packet) bool {
	from, known := r.station.Acquaintance(p.From)
	body, sound := wire.Open(p.Data, from.In)
	switch kind := wire.KindOf(p.Data); {
	case known && sound && kind == wire.KindApply:
		return r.door.take(readApplicant(from, body, r.now()), false)
	case known && sound && kind == wire.KindUp:
		return r.dismiss(&from, body)
	}
	return false
}

func (r *run) takeUp(g *guest, body []byte) bool {
	up := &r.up
	switch {
	case !up.Parse(body):
		return false
	case up.Visit > g.Visit || up.Visit == g.Visit && g.advice == sequenced.Wait:
		return r.dismiss(&g.Address, body)
	case up.Visit < g.Visit:
		return true
	}
	g.visiting, g.snapshot = true, nil
	g.sender.Ack(min(up.Ack, r.log.Stream.Len()))
	g.ready, g.abstains, g.done, g.complete = up.Ready, g.abstains || up.Abstains, up.Done, g.complete || up.Complete
	g.timing.Arrive()
	if up.HasReport {
		g.timing.Receive(&up.Report, &r.station.Pulse)
		g.step = max(g.step, min(up.Step, r.book.Step()))
	}
	if g.player != nil {
		g.player.buffer.receive(&up.Inputs)
		if up.HasReport {
			g.takeBallots(up, r.book.Polls())
		}
		r.takeRequests(g, up)
	}
	return true
}

// takeRequests deals with each request of a member once, and in their order.
func (r *run) takeRequests(g *guest, up *sequenced.Up) {
	if len(up.Requests) == 0 || r.now()-g.askedAt < askEvery {
		return
	}
	for i, request := range up.Requests {
		if up.FirstRequest+int64(i) != r.book.Member(g.player.id).Asked {
			continue
		}
		event := book.Event{Kind: book.Nothing}
		if g.powers&request.Needs() != 0 && request.Member != g.player.id {
			event = r.eventFor(request)
		}
		event.By, g.askedAt = g.player.id, r.now()
		r.write(event)
	}
}

// eventFor returns the event that a request leads to, which is Nothing if it changes nothing.
func (r *run) eventFor(request sequenced.Request) book.Event {
	b, changes := r.book, false
	switch request.Kind {
	case book.Pause, book.Unpause:
		changes = b.Paused != (request.Kind == book.Pause)
	case book.Speed:
		speed := request.Live.Speed
		changes = speed != b.Live.Speed && speed.Sound() && speed.Factor()*float64(b.Terms.TickRate) <= float64(r.config.MaxTickRate)
	case book.Lock:
		changes = request.Live.Locked != b.Live.Locked
	case book.Leave:
		if b.Member(request.Member) != nil && b.Stage == book.Playing {
			return book.Event{Kind: book.Leave, Member: request.Member, Why: instep.Kicked}
		}
	}
	if !changes || b.Stage != book.Playing {
		return book.Event{Kind: book.Nothing}
	}
	return book.Event{Kind: request.Kind, Live: request.Live}
}
