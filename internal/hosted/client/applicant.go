package client

import (
	"errors"
	"slices"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/hosted"
	"github.com/instep-netcode/instep/internal/link/budget"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/session/hello"
	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/state"
	"github.com/instep-netcode/instep/transport"
)

const (
	// grace is how long an earlier arrival that has not had its say holds up the
	// choice of a host, and how long a mismatch waits for the other side to see it.
	grace = time.Second
	// likeliest is how many of the earliest arrivals are greeted first. The host
	// is usually one, and then a crowd of clients need not greet each other.
	likeliest = 8
	// askEvery is the pace of asking to join.
	askEvery = 90 * time.Millisecond
)

// applicant is the role of a peer that finds the host, and asks it for a place.
type applicant struct {
	*visitor
	join hosted.Join // the message that is being sent, kept to save an allocation
}

func (a *applicant) Handle(packet transport.Packet) bool {
	body, sound := a.open(packet)
	r := wire.NewReader(body)
	switch kind := wire.KindOf(packet.Data); {
	case sound && kind == wire.KindBye && hosted.ByeCodec.Decode(&a.bye, body) == nil:
		a.dismissed()
		return true
	case sound && kind == wire.KindUpdate && a.update.Parse(&r): // which means that this peer is in
		c := newClient(a.visitor)
		a.Become(c)
		return c.takeUpdate(&r)
	case sound && kind == wire.KindWant:
		return a.Resume.Handle(packet)
	}
	return false
}

// Simulate and Send do nothing, as there is no state to run and no input to give.

func (*applicant) Simulate(int) {}
func (*applicant) Send()        {}

// OwesHello greets the host or, until that is chosen, all who may be it.
func (a *applicant) OwesHello(c *hello.Contact) bool {
	earliest := a.Room.Contacts[:min(likeliest, len(a.Room.Contacts))]
	mayHost := a.host.Peer == 0 && (a.Now() > grace/2 || slices.Contains(earliest, c))
	return (mayHost || c.Peer == a.host.Peer) && c.Due(a.Now(), hello.Seeking)
}

func (a *applicant) Tend() {
	if a.host.Peer == 0 {
		a.chooseHost()
	}
	if a.host.Peer != 0 {
		a.apply()
		a.tellSilence()
	}
}

// chooseHost settles on the earliest arrival that says it hosts. Once it has, no
// other peer is listened to.
func (a *applicant) chooseHost() {
	now := a.Now()
	var stranger *hello.Contact // a peer that is set up for another network model
	for _, c := range a.Room.Contacts {
		switch {
		case a.HostPeer != 0 && c.Peer != a.HostPeer:
		case c.Nonce == 0 && c.Present && now-c.Since < grace:
			return
		case c.Nonce == 0 || now-c.Heard > 2*grace:
		case c.Status.Phase == hello.Playing && c.Differs != nil:
			a.disagree(c)
			return
		case c.Status.Phase == hello.Playing:
			a.host, a.heard, a.asked = a.AddressOf(c.Peer, c.Nonce), now, now-askEvery
			return
		case c.Status.Phase == hello.Gathering && slices.ContainsFunc(c.Differs, isMode) && a.Outlasts(c):
			a.Refuse(c, roster.Mismatch)
		case c.Status.Phase == hello.Gathering && slices.ContainsFunc(c.Differs, isMode):
			stranger = c
		}
	}
	if stranger != nil {
		a.disagree(stranger)
	}
}

func isMode(d state.Difference) bool { return d.Path == "mode" }

// disagree fails, once the other side knows why as well.
func (a *applicant) disagree(c *hello.Contact) {
	c.Refuse(roster.Mismatch)
	if c.Refusal == roster.Mismatch || a.Now()-c.Since > grace {
		a.Fail(c.Mismatch())
	}
}

// apply asks the host for a place, for as long as there is hope of one.
func (a *applicant) apply() {
	c := a.Room.Contact(a.host.Peer)
	if c != nil && c.Nonce == a.host.Nonce {
		a.heard = max(a.heard, c.Heard)
		if !a.Started() && c.Status.Phase != hello.Playing {
			a.loseHost()
			return
		}
		if c.Differs != nil { // it has come to another saved game
			a.disagree(c)
			return
		}
		a.tellWhoIsThere(&c.Status)
	}
	if !a.checkHost() || c == nil || a.Now()-a.asked < askEvery {
		return
	}
	switch c.Distance(a.Config.MaxLatency) {
	case roster.Near:
		a.asked = a.Now()
		a.join = hosted.Join{Secret: a.Secret, Seats: a.Hello.Seats, Named: a.Config.Seats, Returning: a.Started()}
		a.PostSealed(a.host.Peer, budget.Vote, wire.Pack(a.Buf, wire.KindJoin, a.host.Out, hosted.JoinCodec, &a.join))
	case roster.Far:
		a.Fail(instep.ErrLatency)
	}
}

// tellWhoIsThere passes on what a host that has yet to begin says of those who wait.
func (a *applicant) tellWhoIsThere(host *hello.Status) {
	if host.Missing == 0 && len(host.Arrivals) == 0 || a.Started() {
		return
	}
	var present []instep.Arrival
	for _, arrival := range host.Arrivals {
		present = append(present, instep.Arrival{Peer: arrival.Peer, Seats: int(arrival.Seats)})
	}
	a.TellGathering(present, int(host.Missing))
}

// Leave withdraws the application, or tells the peer that differs of the mismatch.
func (a *applicant) Leave(why error) {
	peer := a.host.Peer
	if mismatch, ok := errors.AsType[*instep.MismatchError](why); ok {
		peer = mismatch.Peer
	}
	if c := a.Room.Contact(peer); c != nil {
		a.SayGoodbye(why, c)
	}
}

func (a *applicant) Activity() instep.Phase {
	if a.Started() {
		return instep.PhaseLoading
	}
	return instep.PhaseGathering
}
