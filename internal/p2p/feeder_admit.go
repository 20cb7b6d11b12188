package p2p

import (
	"slices"

	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/p2p/ledger"
	"github.com/instep-netcode/instep/internal/session"
	"github.com/instep-netcode/instep/internal/session/roster"
)

// This file finds the facts on which a follower is admitted.

// consider admits or refuses a follower that wants seats, when it can.
func (f *feeder) consider(s *subscriber) {
	twin := f.match.ledger.Roster.WithBadge(s.applicant.Badge)
	admitted := twin != nil && twin.Nonce == s.applicant.Nonce
	if admitted || f.match.ledger.Confirmed() < s.admitting || f.match.ending() {
		return
	}
	c := f.driver.Room.Contact(s.Peer)
	application := f.prospects(s)
	application.Distance = c.Distance(f.driver.Config.MaxLatency)
	application.Behind = !s.ready || f.driver.Now()-s.heard >= session.QuietAfter || f.match.Halted() || len(f.author.notes) > 0
	if twin != nil {
		application.Twin = f.judgeTwin(s, f.mesh.linkTo(twin.Peer))
	}

	switch action, why := application.Answer(); action {
	case roster.Refuse:
		f.driver.Refuse(c, why)
	case roster.DropTwin:
		f.mesh.dropReturned(f.mesh.linkTo(twin.Peer))
	case roster.Admit:
		f.author.addNote(ledger.Note{Kind: ledger.NoteAdmit, Applicant: s.applicant})
		s.admitting = f.mesh.own.Stream.Horizon() + 1
	}
}

// prospects returns the part of a follower's application that the ledger decides.
func (f *feeder) prospects(s *subscriber) (application roster.Application) {
	vacating := func(l *link) bool { return l.track.Stream.Ending() == wire.Quit }
	switch refusal := f.match.ledger.Place(s.applicant); {
	case refusal == roster.Banned:
		application.Banned = true
	case refusal == roster.Locked:
		application.Locked = true
	case refusal == roster.TokenInUse || refusal != roster.Welcome && slices.ContainsFunc(f.mesh.links, vacating):
		application.Vacancy = roster.VacantSoon
	case refusal == roster.SeatTaken:
		application.Vacancy = roster.Taken
	case refusal == roster.Full:
		application.Vacancy = roster.NoVacancy
	}
	return application
}

// judgeTwin says what to make of the member that has a follower's token. The link
// to it is nil if that is this member itself.
func (f *feeder) judgeTwin(s *subscriber, l *link) roster.Twin {
	switch {
	case l == nil:
		return roster.LivingTwin
	case !l.counted() || l.Peer == s.Peer || l.missed && l.silence(f.driver.Now()) >= session.InterruptAfter:
		return roster.SilentTwin
	case l.met && f.driver.Now()-s.since > f.driver.Config.Timeout:
		return roster.LivingTwin
	}
	return roster.HeardTwin
}

// reopen takes back the refusal of spectators for whom there was no room, once there is.
func (f *feeder) reopen() {
	for _, c := range f.driver.Room.Contacts {
		if c.Refused == roster.Busy && f.spectators() < f.driver.Config.MaxSpectators {
			c.Refuse(roster.Welcome)
		}
	}
}

func (f *feeder) spectators() (n int) {
	for _, s := range f.subscribers {
		if s.watches() {
			n++
		}
	}
	return n
}
