package host

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/hosted"
	"github.com/instep-netcode/instep/internal/hosted/snapshot"
	"github.com/instep-netcode/instep/internal/link/stream"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/session"
	"github.com/instep-netcode/instep/internal/session/hello"
	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/transport"
)

const (
	// lapse is how long an application stands unless it is repeated.
	lapse = 600 * time.Millisecond
	// twinPatience is how long a newcomer waits for the holder of its token to fall silent.
	twinPatience = 1500 * time.Millisecond
)

// door answers those who ask to join, and begins the match once there are enough.
type door struct {
	*match
	applicants []applicant // ascending by Peer
	join       hosted.Join // the one that is being read
}

// applicant is a peer that has asked to join.
type applicant struct {
	session.Address
	hosted.Join
	since time.Duration // when it first asked
	heard time.Duration // when it last asked
}

func (a *applicant) identity() roster.Identity {
	return roster.Identity{Peer: a.Peer, Badge: a.Secret.Badge()}
}

// twin returns what to make of a peer that has the applicant's token, and is still heard.
func (a *applicant) twin(now time.Duration) roster.Twin {
	if now-a.since < twinPatience {
		return roster.HeardTwin
	}
	return roster.LivingTwin
}

// take handles a packet from a peer that is no client, and reports whether it was sound.
func (d *door) take(from *session.Address, kind wire.Kind, body []byte) bool {
	if kind != wire.KindJoin && kind != wire.KindCommand {
		return false
	}
	refusal := d.Room.Contact(from.Peer).Refused
	if refusal != roster.Welcome || d.retired[from.Peer] == from.Nonce || kind == wire.KindCommand {
		d.dismiss(from, hosted.Bye{Refusal: refusal}, 1)
		return true
	}
	if hosted.JoinCodec.Decode(&d.join, body) != nil || d.join.Seats > hosted.MaxLocal {
		return false
	}
	i, found := slices.BinarySearchFunc(d.applicants, from.Peer, func(a applicant, p transport.Peer) int { return cmp.Compare(a.Peer, p) })
	if !found {
		d.applicants = slices.Insert(d.applicants, i, applicant{since: d.Now()})
	}
	a := &d.applicants[i]
	a.Address, a.Join, a.heard = *from, d.join, d.Now()
	return true
}

func (d *door) tend() {
	maps.DeleteFunc(d.retired, func(peer transport.Peer, _ wire.Nonce) bool { return d.Room.Contact(peer) == nil })
	d.applicants = slices.DeleteFunc(d.applicants, d.lapsed)
	if !d.begun {
		if !d.quorum() {
			return
		}
		d.Reseed(cmp.Or(d.Match.Seed, d.Draw(0)))
	}
	waiting := d.applicants[:0]
	for _, a := range d.applicants {
		if !d.begun && a.Peer > d.Self {
			d.table.seatHost() // founders are seated in Peer order
		}
		if !d.consider(&a) {
			waiting = append(waiting, a)
		}
	}
	d.applicants = waiting
	if !d.begun {
		d.table.begin()
		d.begun, d.statusAt = true, d.Now()
	}
}

func (d *door) lapsed(a applicant) bool {
	c := d.Room.Contact(a.Peer)
	return c == nil || c.Nonce != a.Nonce || c.Refused != roster.Welcome || c.Status.Phase == hello.Gone || d.Now()-a.heard > lapse
}

// quorum reports whether those who can be admitted now would fill Players seats.
// It turns away those who could not be admitted to any match.
func (d *door) quorum() bool {
	seats, secrets := d.Match.Local, []roster.Secret{d.Secret}
	for _, a := range d.applicants {
		c := d.Room.Contact(a.Peer)
		application := roster.Application{Distance: c.Distance(d.Match.MaxLatency)}
		if slices.Contains(secrets, a.Secret) {
			application.Twin = a.twin(d.Now())
		}
		if int(a.Seats) > d.MaxLocal { // which is reason enough, whatever else is amiss
			application = roster.Application{Room: roster.NoRoom}
		} else if seats+int(a.Seats) > d.Match.MaxPlayers {
			application.Room = roster.RoomSoon
		}
		switch action, why := application.Answer(); action {
		case roster.Refuse:
			d.Refuse(c, why)
		case roster.Admit:
			seats, secrets = seats+int(a.Seats), append(secrets, a.Secret)
		}
	}
	return seats >= d.Match.Players
}

// consider admits or refuses an applicant, and reports whether it could decide.
func (d *door) consider(a *applicant) (decided bool) {
	c, who := d.Room.Contact(a.Peer), a.identity()
	if d.status == hosted.Over {
		a.Seats = 0 // there is only the end to see
	}
	d.table.claims.Forfeit(who)
	application := roster.Application{Banned: d.banned.Has(who), Distance: c.Distance(d.Match.MaxLatency), Room: d.roomFor(a)}
	tooEarly := application.Distance == roster.Unmeasured || d.guest(a.Peer) != nil
	tooLate := d.status == hosted.Over && !a.Returning
	if c.Refused != roster.Welcome {
		return true
	}
	if !application.Banned && (tooEarly || tooLate) {
		return false
	}
	twin := slices.IndexFunc(d.guests, func(g *guest) bool { return g.who.Badge == who.Badge })
	if twin >= 0 && d.Now()-d.guests[twin].heard >= session.InterruptAfter {
		application.Twin = roster.SilentTwin
	} else if twin >= 0 || a.Secret == d.Secret {
		application.Twin = a.twin(d.Now())
	}

	action, why := application.Answer()
	switch action {
	case roster.Refuse:
		d.Refuse(c, why)
	case roster.DropTwin:
		d.drop(d.guests[twin], instep.TimedOut)
	case roster.Admit:
		d.welcome(a)
	}
	return action == roster.Refuse || action == roster.Admit
}

func (d *door) roomFor(a *applicant) roster.Room {
	who, wanted := a.identity(), int(a.Seats)
	sawItBegin := d.status == hosted.Over && d.table.played(who.Badge) // a player may always see the end
	switch {
	case wanted == 0 && d.spectators() >= d.Match.MaxSpectators && !sawItBegin:
		return roster.NoRoom
	case wanted > 0 && d.table.vacating():
		return roster.RoomSoon
	case wanted > min(len(d.table.place(who, wanted)), d.table.spare(), d.MaxLocal):
		return roster.NoRoom
	}
	return roster.RoomNow
}

func (d *door) spectators() (n int) {
	for _, g := range d.guests {
		if g.watches() {
			n++
		}
	}
	return n
}

// welcome makes an applicant a client, whose news start with what it must know first.
func (d *door) welcome(a *applicant) {
	seats := d.table.place(a.identity(), int(a.Seats))
	g := &guest{
		Address: a.Address, who: a.identity(), seats: seats, joined: !d.begun,
		heard: d.Now(), sentAt: d.Now() - hosted.Heartbeat,
		buffer: newBuffer(len(seats), d.Game.Zero()), snapshots: snapshot.NewSender(&d.pool),
		news: stream.New(stream.Position{}, d.Tick()),
	}
	d.add(g)

	w := hosted.Welcome{Seats: seats, Delay: d.InterpolationDelay}
	w.SetDilation(d.Match.Dilation)
	if d.View.Hide == nil { // whoever has the seed can work out every shuffle
		w.Seed = d.Seed()
	}
	g.writer = stream.NewWriter(&g.news)
	g.writer.Append(nil, stream.Extras{Note: hosted.NewsCodec.Append(nil, &hosted.News{Welcome: []hosted.Welcome{w}})})
}
