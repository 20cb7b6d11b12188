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
	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/internal/session/terms"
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
	driver *session.Driver
	peer   *hosted.Peer
	match  *match

	applicants []applicant // ascending by Peer
	join       hosted.Join // the message that is being read, kept to save an allocation
}

// take handles a packet from a peer that is no client, and reports whether it was sound.
func (d *door) take(from *session.Address, kind wire.Kind, body []byte) bool {
	if kind != wire.KindJoin && kind != wire.KindCommand {
		return false
	}
	refusal := d.driver.Room.Contact(from.Peer).Refused
	if refusal != roster.Welcome || d.match.retired[from.Peer] == from.Nonce || kind == wire.KindCommand {
		d.match.dismiss(from, hosted.Bye{Refusal: refusal}, 1)
		return true
	}
	if hosted.JoinCodec.Decode(&d.join, body) != nil || d.join.Seats > hosted.MaxLocal || len(d.join.Named) > int(d.join.Seats) {
		return false
	}
	i, found := slices.BinarySearchFunc(d.applicants, from.Peer, func(a applicant, p transport.Peer) int { return cmp.Compare(a.Peer, p) })
	if !found {
		d.applicants = slices.Insert(d.applicants, i, applicant{since: d.driver.Now()})
	}
	a := &d.applicants[i]
	a.Address, a.Join, a.heard = *from, d.join, d.driver.Now()
	a.Named = slices.Clone(a.Named)
	return true
}

func (d *door) tend() {
	maps.DeleteFunc(d.match.retired, func(peer transport.Peer, _ wire.Nonce) bool { return d.driver.Room.Contact(peer) == nil })
	d.applicants = slices.DeleteFunc(d.applicants, d.lapsed)
	if d.match.begun || d.begin() {
		d.applicants = slices.DeleteFunc(d.applicants, func(a applicant) bool { return d.consider(&a) })
	}
}

func (d *door) lapsed(a applicant) bool {
	c := d.driver.Room.Contact(a.Peer)
	return !c.Stays(a.Nonce) || c.Refused != roster.Welcome || d.driver.Now()-a.heard > lapse
}

// consider admits or refuses an applicant, and reports whether it could decide.
func (d *door) consider(a *applicant) (decided bool) {
	c, who := d.driver.Room.Contact(a.Peer), a.identity()
	if d.match.status == hosted.Over {
		a.Seats, a.Named = 0, nil // there is only the end to see
	}
	d.match.table.claims.Forfeit(who)
	application := roster.Application{Banned: d.match.banned.Has(who), Distance: c.Distance(d.driver.Config.MaxLatency), Vacancy: d.vacancyFor(a)}
	application.Locked = d.match.wanted.Locked && a.Seats > 0 && !d.match.table.claims.Know(who.Badge)
	tooEarly := application.Distance == roster.Unmeasured || d.match.guest(a.Peer) != nil
	tooLate := d.match.status == hosted.Over && !a.Returning
	if c.Refused != roster.Welcome {
		return true
	}
	if !application.Banned && (tooEarly || tooLate) {
		return false
	}
	twin := slices.IndexFunc(d.match.guests, func(g *guest) bool { return g.who.Badge == who.Badge })
	if twin >= 0 && d.match.guests[twin].replaceable(d.driver.Now()) {
		application.Twin = roster.SilentTwin
	} else if twin >= 0 || a.Secret == d.driver.Secret {
		application.Twin = a.twin(d.driver.Now())
	}

	action, why := application.Answer()
	switch action {
	case roster.Refuse:
		d.driver.Refuse(c, why)
	case roster.DropTwin:
		d.match.drop(d.match.guests[twin], instep.TimedOut)
	case roster.Admit:
		seats, _ := d.match.table.place(a.request())
		d.welcome(a, seats)
	}
	return action == roster.Refuse || action == roster.Admit
}

func (d *door) vacancyFor(a *applicant) roster.Vacancy {
	wanted := int(a.Seats)
	seats, refusal := d.match.table.place(a.request())
	returns := len(seats) > 0 && d.match.table.returnsTo(seats[0], a.Secret.Badge())
	sawItBegin := d.match.status == hosted.Over && d.match.table.claims.Know(a.Secret.Badge()) // a player may always see the end
	switch {
	case wanted == 0 && d.spectators() >= d.driver.Config.MaxSpectators && !sawItBegin:
		return roster.NoVacancy
	case wanted > 0 && !returns && d.match.table.vacating():
		return roster.VacantSoon
	case wanted > d.peer.MaxLocal || refusal == roster.Full:
		return roster.NoVacancy
	case refusal == roster.SeatTaken:
		return roster.Taken
	}
	return roster.Vacant
}

func (d *door) spectators() (n int) {
	for _, g := range d.match.guests {
		if g.watches() {
			n++
		}
	}
	return n
}

// welcome makes an applicant a client, whose news start with what it must know first.
func (d *door) welcome(a *applicant, seats []instep.Player) {
	g := &guest{
		Address: a.Address, who: a.identity(), seats: seats, joined: !d.match.begun,
		heard: d.driver.Now(), sentAt: d.driver.Now() - hosted.Heartbeat,
		buffer: newBuffer(len(seats), d.driver.Game.Zero()), snapshots: snapshot.NewSender(&d.match.pool),
		news: stream.New(stream.Position{}, d.driver.Tick()),
	}
	d.match.add(g)

	w := hosted.Welcome{Seats: seats, Delay: d.peer.InterpolationDelay}
	w.SetDilation(d.driver.Config.Dilation)
	if d.peer.View.Hide == nil { // whoever has the seed can work out every shuffle
		w.Seed = d.driver.Seed()
	}
	g.writer = stream.NewWriter(&g.news)
	g.writer.Append(nil, stream.Extras{Note: hosted.NewsCodec.Append(nil, &hosted.News{Welcome: []hosted.Welcome{w}, Live: []terms.Live{d.driver.Live}})})
}
