package host

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/hosted"
	"github.com/instep-netcode/instep/internal/hosted/snapshot"
	"github.com/instep-netcode/instep/internal/link/stream"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/session/lobby"
	"github.com/instep-netcode/instep/internal/session/node"
	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/transport"
)

const (
	// lapse is how long an application stands unless it is repeated.
	lapse = 600 * time.Millisecond
	// twinPatience is how long a newcomer waits for the holder of its token to fall silent.
	twinPatience = 1500 * time.Millisecond
)

// applicant is a peer that has asked to join.
type applicant struct {
	node.Address
	hosted.Join
	since, heard time.Duration
}

func (a *applicant) identity() roster.Identity {
	return roster.Identity{Peer: a.Peer, Badge: a.Secret.Badge()}
}

func (h *Host) takeJoin(from *node.Address, body []byte) bool {
	if hosted.JoinCodec.Decode(&h.join, body) != nil || h.join.Seats > hosted.MaxLocal {
		return false
	}
	i, found := slices.BinarySearchFunc(h.applicants, from.Peer, func(a applicant, p transport.Peer) int { return cmp.Compare(a.Peer, p) })
	if !found {
		h.applicants = slices.Insert(h.applicants, i, applicant{since: h.Pulse.Now})
	}
	a := &h.applicants[i]
	a.Address, a.Join, a.heard = *from, h.join, h.Pulse.Now
	return true
}

// admit answers those who ask to join, and begins the match once there are enough.
func (h *Host) admit() {
	for _, c := range h.Lobby.Contacts {
		if c.Differs != nil && c.Status.Phase == lobby.Gathering {
			h.Refuse(c, roster.Mismatch)
		}
	}
	maps.DeleteFunc(h.retired, func(peer transport.Peer, _ wire.Nonce) bool { return h.Lobby.Contact(peer) == nil })
	h.applicants = slices.DeleteFunc(h.applicants, func(a applicant) bool {
		c := h.Lobby.Contact(a.Peer)
		return c == nil || c.Nonce != a.Nonce || c.Refused != roster.Welcome || c.Status.Phase == lobby.Gone || h.Pulse.Now-a.heard > lapse
	})
	if !h.begun && !h.quorum() {
		return
	}
	waiting := h.applicants[:0]
	for _, a := range h.applicants {
		if !h.begun && a.Peer > h.Self {
			h.sit() // founders are seated in Peer order
		}
		if !h.consider(&a) {
			waiting = append(waiting, a)
		}
	}
	h.applicants = waiting
	if !h.begun {
		h.begin()
	}
}

// quorum reports whether those who can be admitted now would fill Players seats.
func (h *Host) quorum() bool {
	seats, secrets := h.Settings.Local, []roster.Secret{h.Secret}
	for i := range h.applicants {
		a, c := &h.applicants[i], h.Lobby.Contact(h.applicants[i].Peer)
		switch within, known := c.Within(h.MaxLatency); {
		case int(a.Seats) > h.MaxLocal:
			h.Refuse(c, roster.Full)
		case known && !within:
			h.Refuse(c, roster.TooFar)
		case slices.Contains(secrets, a.Secret):
			if h.Pulse.Now-a.since > twinPatience {
				h.Refuse(c, roster.TokenInUse)
			}
		case within && seats+int(a.Seats) <= len(h.seats):
			seats, secrets = seats+int(a.Seats), append(secrets, a.Secret)
		}
	}
	if seats >= h.Players {
		h.seed = cmp.Or(h.Seed, h.Draw(0))
	}
	return seats >= h.Players
}

// consider admits or refuses an applicant, and reports whether it could decide.
func (h *Host) consider(a *applicant) (decided bool) {
	c, who := h.Lobby.Contact(a.Peer), a.identity()
	within, known := c.Within(h.MaxLatency)
	twin := slices.IndexFunc(h.guests, func(g *guest) bool { return g.who.Badge == who.Badge })
	full := a.Seats == 0 && h.spectators() >= h.MaxSpectators
	if h.status == hosted.Over { // there is only the end to see, and a player may always see that
		a.Seats, full = 0, h.spectators() >= h.MaxSpectators && !h.played(who.Badge)
	}
	h.claims.Forfeit(who)
	seats := h.place(who, int(a.Seats))
	spare := h.freeSeats() - (h.Settings.Local - len(h.local))

	switch {
	case c.Refused != roster.Welcome:
	case h.banned.Has(who):
		h.Refuse(c, roster.Banned)
	case !known || h.guest(a.Peer) != nil || h.status == hosted.Over && !a.Returning:
		return false
	case !within:
		h.Refuse(c, roster.TooFar)
	case twin >= 0 && h.Pulse.Now-h.guests[twin].heard >= node.InterruptAfter:
		h.drop(h.guests[twin], instep.TimedOut)
		return false
	case twin >= 0 || a.Secret == h.Secret:
		if h.Pulse.Now-a.since < twinPatience {
			return false
		}
		h.Refuse(c, roster.TokenInUse)
	case a.Seats > 0 && h.leaving():
		return false
	case full || int(a.Seats) > min(len(seats), spare, h.MaxLocal):
		h.Refuse(c, roster.Full)
	default:
		h.welcome(a, seats)
	}
	return true
}

func (h *Host) freeSeats() (n int) {
	for p := range h.seats {
		if h.seats[p].free() {
			n++
		}
	}
	return n
}

func (h *Host) spectators() (n int) {
	for _, g := range h.guests {
		if len(g.seats) == 0 {
			n++
		}
	}
	return n
}

// welcome makes an applicant a client.
func (h *Host) welcome(a *applicant, seats []instep.Player) {
	g := &guest{
		Address: a.Address, who: a.identity(), seats: seats, joined: !h.begun, heard: h.Pulse.Now, told: h.Pulse.Now - hosted.Heartbeat,
		buffer: newBuffer(len(seats), h.Game.Zero()), news: stream.New(stream.Position{}, h.Tick()), snapshots: snapshot.NewSender(&h.frames),
	}
	for i, p := range seats {
		h.seats[p] = seat{status: h.seats[p].status, guest: g, index: i}
		h.claims[p] = roster.Claim{Peer: g.Peer, Badge: g.who.Badge}
	}
	at, _ := slices.BinarySearchFunc(h.guests, g.Peer, byPeer)
	h.guests = slices.Insert(h.guests, at, g)

	millionths := func(x float64) int64 { return int64(math.Round(x * 1e6)) }
	d := h.Dilation
	w := hosted.Welcome{Seats: seats, Delay: h.InterpolationDelay, Dilation: [3]int64{millionths(d.Target), millionths(d.Gain), millionths(d.Max)}}
	if h.View.Hide == nil { // whoever has the seed can work out every shuffle
		w.Seed = h.seed
	}
	g.writer = stream.NewWriter(&g.news)
	g.writer.Append(nil, stream.Extras{Note: hosted.NewsCodec.Append(nil, &hosted.News{Welcome: []hosted.Welcome{w}})})
}

// sit gives the host's own players their seats, unless they have them.
func (h *Host) sit() {
	if h.local == nil {
		h.local = h.place(roster.Identity{Peer: h.Self, Badge: h.Secret.Badge()}, h.Settings.Local)
	}
	for _, p := range h.local {
		h.seats[p], h.claims[p] = seat{local: true}, roster.Claim{Peer: h.Self}
	}
}
