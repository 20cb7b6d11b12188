package p2p

import (
	"cmp"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/budget"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/p2p/ledger"
	"github.com/instep-netcode/instep/internal/p2p/routes"
	"github.com/instep-netcode/instep/internal/session"
	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/transport"
)

// slowestGossip is the pace of notices that have not changed for a while.
const slowestGossip = 300 * time.Millisecond

var noticesCodec = wire.Codec[[]routes.Notice]()

// router takes a member's packets around broken links, and passes on those of
// others. In routes, a member goes by its lowest seat.
type router struct {
	driver *session.Driver
	mesh   *mesh

	table    routes.Table
	notices  []routes.Notice // those that are being sent or read
	envelope []byte          // the packet that is being relayed
}

func lowestSeat(t *ledger.Track) instep.Player { return t.Players[0] }

// linkAt returns the link to the member that goes by a seat, or nil if there is none to use.
func (r *router) linkAt(seat instep.Player) *link {
	for _, l := range r.mesh.links {
		if lowestSeat(l.track) == seat && !l.frozen() {
			return l
		}
	}
	return nil
}

// gossip spreads what is known of broken links, if anything is.
func (r *router) gossip() {
	now := r.driver.Now()
	var missing roster.Seats
	for _, l := range r.mesh.links {
		if now-l.heardDirectly >= l.quietAfter() && r.mesh.inTouch(l) {
			missing |= roster.Only(lowestSeat(l.track))
		}
	}
	r.table.Miss(lowestSeat(r.mesh.own), missing, now)
	if r.table.Calm(now) || !r.table.WorthTelling(now) {
		return
	}
	r.notices = r.table.Notices(r.notices[:0], now)
	pace := min((now-r.table.ChangedAt)/2, slowestGossip)
	for _, l := range r.mesh.links {
		if waited := now - l.noticesAt; waited >= r.mesh.troublePace(l, pace) && r.mesh.inTouch(l) && r.driver.Allows(l.Peer, budget.Vote, waited) {
			l.noticesAt = now
			r.driver.PostSealed(l.Peer, budget.Vote, wire.Pack(r.driver.Buf, wire.KindRoutes, l.Out, noticesCodec, &r.notices))
		}
	}
}

func (r *router) takeNotices(body []byte) bool {
	if noticesCodec.Decode(&r.notices, body) != nil {
		return false
	}
	r.table.Merge(lowestSeat(r.mesh.own), r.notices, r.driver.Now())
	return true
}

// nextHop returns the member through which another is best reached.
func (r *router) nextHop(to *link) *link {
	var reachable roster.Seats
	for _, l := range r.mesh.links {
		if r.mesh.inTouch(l) {
			reachable |= roster.Only(lowestSeat(l.track))
		}
	}
	hop := r.table.Next(lowestSeat(r.mesh.own), lowestSeat(to.track), reachable, r.driver.Now())
	return cmp.Or(r.linkAt(hop), to)
}

// detour sends a packet through other members, if that is the way to its receiver.
func (r *router) detour(to *link, purpose budget.Purpose, packet []byte) {
	if hop := r.nextHop(to); hop != to {
		r.relay(hop, to, purpose, instep.MaxSeats, lowestSeat(r.mesh.own), packet)
	}
}

// relay sends a packet one hop towards its goal. If the budget has no room for it,
// it is lost as in a full queue, but for one now and then.
func (r *router) relay(hop, goal *link, purpose budget.Purpose, hopsLeft uint8, from instep.Player, packet []byte) {
	now, to := r.driver.Now(), lowestSeat(goal.track)
	if !r.driver.Allows(hop.Peer, purpose, 0) && !r.driver.Allows(hop.Peer, max(purpose, budget.Vote), now-goal.relayedAt) {
		return
	}
	goal.relayedAt = now
	r.envelope = append(r.envelope[:0], byte(wire.KindRelay), hopsLeft, byte(from), byte(to))
	r.envelope = wire.Seal(append(r.envelope, packet...), hop.Out)
	r.driver.PostSealed(hop.Peer, purpose, r.envelope)
}

// takeRelay gives handle a relayed packet that is for this member, or passes it on.
func (r *router) takeRelay(body []byte, handle func(from transport.Peer, packet []byte, direct bool) bool) bool {
	in := wire.NewReader(body)
	hopsLeft, from, to, packet := in.Byte(), instep.Player(in.Byte()), instep.Player(in.Byte()), in.Rest()
	origin, goal := r.linkAt(from), r.linkAt(to)
	switch {
	case !in.OK() || origin == nil:
		return false
	case to == lowestSeat(r.mesh.own):
		sound := handle(origin.Peer, packet, false)
		if sound {
			r.driver.Budget.Path(origin.Peer).Hear()
		}
		return sound
	case goal == nil || hopsLeft == 0 || hopsLeft > instep.MaxSeats:
		return false
	}
	hop, purpose := r.nextHop(goal), budget.Routine
	if len(packet) > wire.MaxSegment/2 {
		purpose = budget.Repair
	}
	r.relay(hop, goal, purpose, hopsLeft-1, from, packet)
	return true
}
