package host

import (
	"cmp"
	"slices"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/session/roster"
)

// This file is how a door gives out the seats that start a match.

// founder is an applicant that can start the match, and its seats in it.
type founder struct {
	applicant
	seats []instep.Player
}

// begin begins the match if those who can be admitted now fill Players seats, and
// reports whether it has.
func (d *door) begin() bool {
	own, founders := d.deal(d.screen())
	seats := len(own)
	for _, f := range founders {
		seats += len(f.seats)
	}
	if seats < d.driver.Config.Players {
		return false
	}

	d.driver.Reseed(cmp.Or(d.driver.Config.Seed, d.driver.Draw(0)))
	d.match.table.seatHost(own)
	for _, f := range founders {
		d.welcome(&f.applicant, f.seats)
	}
	d.applicants = slices.DeleteFunc(d.applicants, func(a applicant) bool { return d.match.guest(a.Peer) != nil })
	d.match.table.begin()
	d.match.begun, d.match.statusAt = true, d.driver.Now()
	return true
}

// screen returns the applicants for seats who can be admitted now, as far as there
// is room. It turns away those who could not be admitted to any match.
func (d *door) screen() (founders []founder) {
	seats, secrets := d.driver.Config.Local, []roster.Secret{d.driver.Secret}
	for _, a := range d.applicants {
		c := d.driver.Room.Contact(a.Peer)
		application := roster.Application{Distance: c.Distance(d.driver.Config.MaxLatency)}
		if slices.Contains(secrets, a.Secret) {
			application.Twin = a.twin(d.driver.Now())
		}
		if int(a.Seats) > d.peer.MaxLocal { // which is reason enough, whatever else is amiss
			application = roster.Application{Vacancy: roster.NoVacancy}
		} else if seats+int(a.Seats) > d.driver.Config.MaxPlayers {
			application.Vacancy = roster.VacantSoon
		}
		switch action, why := application.Answer(); {
		case action == roster.Refuse:
			d.driver.Refuse(c, why)
		case action == roster.Admit && a.Seats > 0:
			seats, secrets, founders = seats+int(a.Seats), append(secrets, a.Secret), append(founders, founder{applicant: a})
		}
	}
	return founders
}

// deal returns the host's seats, and the founders with theirs. They go in Peer
// order, but no client gets a seat that the host names. It turns away those who
// do not fit.
func (d *door) deal(founders []founder) (own []instep.Player, seated []founder) {
	config := &d.driver.Config
	requests, at := make([]roster.Request, len(founders)), 0
	for i, f := range founders {
		requests[i] = f.request()
		if f.Peer < d.driver.Self && len(config.Seats) == 0 {
			at++
		}
	}
	host := roster.Identity{Peer: d.driver.Self, Badge: d.driver.Secret.Badge()}
	requests = slices.Insert(requests, at, roster.Request{Identity: host, Count: config.Local, Seats: config.Seats})
	dealt := d.match.table.claims.Deal(requests, d.driver.Tick())
	own = dealt[at]

	for i, seats := range slices.Delete(dealt, at, at+1) {
		if seats == nil {
			d.driver.Refuse(d.driver.Room.Contact(founders[i].Peer), roster.SeatTaken)
		} else {
			seated = append(seated, founder{founders[i].applicant, seats})
		}
	}
	return own, seated
}
