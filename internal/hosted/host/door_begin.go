package host

import (
	"cmp"
	"slices"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/session"
	"github.com/instep-netcode/instep/internal/session/hello"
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
	settled := d.seekSave()
	opening := d.driver.Resume.Opening()
	founders := d.screen(opening.Claims)
	settled = settled && !d.awaitsSavedPlayer(founders)
	var own []instep.Player
	if settled {
		own, founders = d.deal(founders, opening)
	}
	present, missing := d.count(founders)
	if missing > 0 || !settled || d.driver.Failed() {
		d.report(present, missing)
		return false
	}

	d.driver.Resume.Begin(cmp.Or(d.driver.Config.Seed, d.driver.Draw(0)))
	d.driver.Hello.Save.Game, d.driver.Hello.Arrivals, d.driver.Hello.Missing = roster.GameOf(d.driver.Seed()), nil, 0
	d.match.table.claims = opening.Claims
	d.match.table.seatHost(own)
	for _, f := range founders {
		d.welcome(&f.applicant, f.seats)
	}
	d.applicants = slices.DeleteFunc(d.applicants, func(a applicant) bool { return d.match.guest(a.Peer) != nil })
	d.match.table.begin(opening.Held)
	d.match.begun, d.match.statusAt = true, d.driver.Now()
	return true
}

// seekSave has a saved game fetched from the player that brings it, or turns that
// player away. It reports whether the host has the one to start from, if there is any.
func (d *door) seekSave() (settled bool) {
	brings := func(c *hello.Contact) bool { return c.Status.Save.Game != 0 && c.Gathers(d.driver.Now()) }
	if d.peer.AcceptResume {
		return d.driver.Resume.Seek(brings)
	}
	for _, c := range d.driver.Room.Contacts {
		if brings(c) && !d.driver.Resume.Exists() {
			d.driver.Refuse(c, roster.NoResume)
		}
	}
	return true
}

// awaitsSavedPlayer reports whether a peer that has just entered the room may bring a
// saved game, or have a seat in one. A start without it would give that seat to a stranger.
func (d *door) awaitsSavedPlayer(founders []founder) bool {
	const patience = time.Second
	now := d.driver.Now()
	return (d.driver.Resume.Exists() || d.peer.AcceptResume) && slices.ContainsFunc(d.driver.Room.Contacts, func(c *hello.Contact) bool {
		arriving := c.Present && c.Nonce == 0 || c.Gathers(now)
		return arriving && now-c.Since < patience && !slices.ContainsFunc(founders, func(f founder) bool { return f.Peer == c.Peer })
	})
}

// count returns who is there to play, in Peer order, and how many seats are missing.
func (d *door) count(founders []founder) (present []instep.Arrival, missing int) {
	missing = d.driver.Config.Players - d.driver.Config.Local
	if !d.driver.Config.Spectate {
		present = append(present, instep.Arrival{Peer: d.driver.Self, Seats: d.driver.Config.Local})
	}
	for _, f := range founders {
		present, missing = append(present, instep.Arrival{Peer: f.Peer, Seats: int(f.Seats)}), missing-int(f.Seats)
	}
	slices.SortFunc(present, func(a, b instep.Arrival) int { return cmp.Compare(a.Peer, b.Peer) })
	return present, max(missing, 0)
}

// report tells the game's loop who is there, and by hellos the applicants.
func (d *door) report(present []instep.Arrival, missing int) {
	status := &d.driver.Hello
	status.Arrivals, status.Missing = status.Arrivals[:0], uint16(missing)
	for _, a := range present[:min(len(present), instep.MaxSeats)] {
		status.Arrivals = append(status.Arrivals, hello.Arrival{Peer: a.Peer, Seats: uint16(a.Seats)})
	}
	d.driver.TellGathering(present, missing)
}

// screen returns the applicants for seats who can be admitted now, in Peer order, as far
// as there is room. Those with a claim have it first. It turns away those who could not be
// admitted to any match.
func (d *door) screen(claims roster.Claims) (founders []founder) {
	var claimants, strangers []applicant
	for _, a := range d.applicants {
		if d.driver.Resume.Exists() && claims.Know(a.Secret.Badge()) {
			claimants = append(claimants, a)
		} else {
			strangers = append(strangers, a)
		}
	}
	seats, secrets := d.driver.Config.Local, []roster.Secret{d.driver.Secret}
	for _, a := range append(claimants, strangers...) {
		c := d.driver.Room.Contact(a.Peer)
		if c.Refused != roster.Welcome {
			continue
		}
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
	slices.SortFunc(founders, func(a, b founder) int { return cmp.Compare(a.Peer, b.Peer) })
	return founders
}

// deal returns the host's seats, and the founders with theirs. They go in Peer
// order, but no client gets a seat that the host names. It turns away those who
// do not fit, which in a saved game may be the host itself.
func (d *door) deal(founders []founder, opening session.Opening) (own []instep.Player, seated []founder) {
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
	dealt := opening.Claims.Deal(requests, opening.Tick)
	own = dealt[at]
	if len(own) < config.Local {
		d.driver.Fail(instep.ErrSeatTaken)
	}

	for i, seats := range slices.Delete(dealt, at, at+1) {
		if seats == nil {
			d.driver.Refuse(d.driver.Room.Contact(founders[i].Peer), roster.SeatTaken)
		} else {
			seated = append(seated, founder{founders[i].applicant, seats})
		}
	}
	return own, seated
}
