// Package host runs the one true game of a hosted match. It takes inputs from
// its clients, never waits for any, and sends each what it may know.
package host

import (
	"slices"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/hosted"
	"github.com/instep-netcode/instep/internal/link/budget"
	"github.com/instep-netcode/instep/internal/link/transfer"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/session"
	"github.com/instep-netcode/instep/internal/session/hello"
	"github.com/instep-netcode/instep/internal/sim"
	"github.com/instep-netcode/instep/transport"
)

// host is the role of the peer in charge. Its parts each do one job for the match.
type host struct {
	*match
	door      door           // answers those who ask to join
	bulletin  bulletin       // adds each tick's events and effects to the clients' streams
	publisher publisher      // sends updates and snapshots
	command   hosted.Command // the message that is being read, kept to save an allocation
}

var _ interface {
	session.Rows
	session.Director
	session.Seater
} = (*host)(nil)

// New returns a host that waits for its players.
func New(game sim.Game, conn transport.Conn, config instep.Match, settings hosted.Settings) (*hosted.Peer, error) {
	h := new(host)
	peer, err := hosted.NewPeer(game, conn, config, settings, h.bulletin.collect)
	if err != nil {
		return nil, err
	}
	h.match = newMatch(peer)
	h.door = door{driver: peer.Driver, peer: peer, match: h.match}
	h.bulletin = bulletin{driver: peer.Driver, peer: peer, match: h.match}
	h.publisher = publisher{driver: peer.Driver, peer: peer, match: h.match}
	h.Hello.Phase = hello.Playing
	h.Become(h)
	return peer, nil
}

func (h *host) Handle(packet transport.Packet) bool {
	kind := wire.KindOf(packet.Data)
	if g := h.guest(packet.From); g != nil {
		if body, ok := wire.Open(packet.Data, g.In); ok {
			return h.takeFrom(g, kind, body)
		}
	}
	if kind == wire.KindChunk {
		return h.Resume.Handle(packet)
	}
	from, known := h.Acquaintance(packet.From)
	body, sound := wire.Open(packet.Data, from.In)
	return known && sound && h.door.take(&from, kind, body)
}

func (h *host) takeFrom(g *guest, kind wire.Kind, body []byte) bool {
	switch kind {
	case wire.KindCommand:
		return h.command.Parse(body) && g.take(&h.command, h.Peer)
	case wire.KindWant:
		r := wire.NewReader(body)
		key := transfer.ReadKey(&r)
		g.heard = h.Now()
		if blob := g.snapshots.Blob(key); blob != nil {
			g.wantedAt = h.Now()
			h.Serve(g.Peer, key, blob, &r, func(chunk []byte) { h.Post(&g.Address, budget.Bulk, chunk) })
		}
		return true
	}
	return kind == wire.KindJoin // it has yet to hear that it is in
}

func (h *host) Tend() {
	h.callRoll()
	h.RefuseMismatches()
	h.door.tend()
}

// OwesHello leaves out the clients that are heard.
func (h *host) OwesHello(c *hello.Contact) bool {
	g := h.guest(c.Peer)
	heard := g != nil && g.met && h.Now()-g.heard < session.QuietAfter
	return !heard && c.Due(h.Now(), c.Pace())
}

// Describe has nothing to do, as a host's hellos are the same for all, and kept up to date.
func (*host) Describe(*hello.Contact) {}

// Simulate runs the ticks that are due, whatever inputs have come.
func (h *host) Simulate(due int) {
	switch {
	case h.status == hosted.Running:
		h.Play(h, session.Guessing{}, due, due)
	case !h.begun:
		h.Resume.Fetch()
	case h.status == hosted.Starting && h.allHave(h.Tick()):
		h.setStatus(hosted.Running)
		h.Show(h.table.local)
	case h.status == hosted.Over && !h.Ended() && h.allHave(h.Tick()):
		h.End()
	}
}

// The host is its own [session.Rows]: every row is final as soon as it is sampled.

func (h *host) Halted() bool                { return h.status != hosted.Running }
func (h *host) Ready() bool                 { return true }
func (h *host) NextRow(buf sim.Row) sim.Row { return append(buf[:0], h.table.row...) }

// Sample takes one input from each client's buffer, and asks for the host's own.
func (h *host) Sample(tick instep.Tick) {
	for _, g := range slices.Backward(h.guests) {
		if why, stays := g.advance(tick, h.Peer); !stays {
			h.drop(g, why)
		}
	}
	if err := h.table.advance(); err != nil {
		h.Fail(err)
	}
}

func (h *host) Announce(tick instep.Tick) {
	h.stopAwaiting()
	for _, change := range h.table.changes {
		h.Tell(change.Event(tick))
	}
}

func (h *host) Review(tick instep.Tick, _ uint64) {
	h.Timeline.Forget(tick)
	if h.wanted != h.Live {
		h.switchTerms(tick + 1)
	}
	h.bulletin.circulate()
	if h.Timeline.Over() == tick+1 {
		h.setStatus(hosted.Over)
		h.Hello.Phase = hello.Ending
		h.RecordEnd()
	}
}

// switchTerms makes the wanted live terms hold from a tick on.
func (h *host) switchTerms(tick instep.Tick) {
	h.SetLive(h.wanted)
	h.TellLive(tick)
	h.bulletin.announce(h.wanted)
	h.newStatus = true
	h.forgetLeads()
}

// forgetLeads is for when ticks and time no longer go together as they did.
func (h *host) forgetLeads() {
	for _, g := range h.guests {
		g.rewinder.lead = hosted.Average{}
	}
}

func (h *host) Send() {
	if h.begun {
		h.publisher.publish()
	}
}

// Leave ends the match for everyone.
func (h *host) Leave(error) {
	for _, g := range h.guests {
		h.dismiss(&g.Address, hosted.Bye{Closed: true}, session.Goodbyes)
	}
}
