package sequencer

import (
	"cmp"
	"slices"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/transfer"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/sequenced"
	"github.com/instep-netcode/instep/internal/sequenced/book"
	"github.com/instep-netcode/instep/internal/session/hello"
	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/internal/session/terms"
	"github.com/instep-netcode/instep/transport"
)

const (
	// lapse is how long an application stands unless it is repeated.
	lapse = time.Second
	// grace is how long a peer that is in the room, and has yet to apply, holds up the start.
	// If it arrived before the first player, and so may have a match, that is earlierGrace.
	// So it is for one that had a match when it was last heard.
	grace, earlierGrace = time.Second, 4 * time.Second
	// deference is how long a standby makes its applicants wait, because of another
	// sequencer's match or of one that it cannot take over.
	deference = 10 * time.Second
)

// standby is the role of a sequencer that has no match. It starts one when enough
// players have applied, or takes one over when its players do.
type standby struct {
	*Sequencer
	applicants []*applicant // ascending by Peer
	savedGame  savedGame
	takeover   *takeover // the one that is under way
}

func (s *standby) find(peer transport.Peer) (index int, found bool) {
	return slices.BinarySearchFunc(s.applicants, peer, func(a *applicant, p transport.Peer) int { return cmp.Compare(a.Peer, p) })
}

func (s *standby) Handle(p transport.Packet) bool {
	from, known := s.station.Acquaintance(p.From)
	body, sound := wire.Open(p.Data, from.In)
	if !known || !sound {
		return false
	}
	in := wire.NewReader(body)
	switch wire.KindOf(p.Data) {
	case wire.KindApply:
		return s.takeApply(readApplicant(from, body, s.now()))
	case wire.KindUp:
		return s.dismiss(&from, body)
	case wire.KindWant:
		key := transfer.ReadKey(&in)
		if i, applied := s.find(p.From); applied && s.savedGame.offers(key) && s.applicants[i].Terms == s.savedGame.terms {
			s.serve(from, key, s.savedGame.blob, &in)
		}
		return true
	case wire.KindChunk:
		key := transfer.ReadKey(&in)
		return s.savedGame.download.take(p.From, key, &in, s.now()) || s.takeover != nil && s.takeover.download.take(p.From, key, &in, s.now())
	}
	return false
}

func (s *standby) takeApply(a *applicant) bool {
	if a == nil {
		return false
	}
	if s.dismissRepeat(a) {
		return true
	}
	i, found := s.find(a.Peer)
	if found && s.applicants[i].Nonce == a.Nonce {
		if a.Visit < s.applicants[i].Visit {
			return true
		}
		a.since = s.applicants[i].since
	}
	if found {
		s.applicants = slices.Delete(s.applicants, i, i+1)
	}
	why, first := s.screen(a), s.firstPlayer()
	if why == roster.Welcome {
		why = s.station.Room.Contact(a.Peer).Refused
	}
	switch {
	case a.Match == 0 && first != nil && first.Peer < a.Peer && first.Terms != a.Terms:
		s.refuse(a, roster.Mismatch, &first.Terms, first.Peer)
	case why != roster.Welcome && why != roster.Mismatch:
		s.refuse(a, why, nil, 0)
	default:
		s.applicants = slices.Insert(s.applicants, i, a)
		s.answer(&a.Address, s.advise(a))
	}
	return true
}

// firstPlayer returns the lowest peer that waits to play a new match, whose terms that will have.
func (s *standby) firstPlayer() *applicant {
	for _, a := range s.applicants {
		if a.Match == 0 && !a.watches() {
			return a
		}
	}
	return nil
}

// players returns those who wait to play a new match on some terms.
func (s *standby) players(agreed *terms.Terms) []*applicant {
	return slices.DeleteFunc(slices.Clone(s.applicants), func(a *applicant) bool { return a.Match != 0 || a.watches() || a.Terms != *agreed })
}

func (s *standby) advise(a *applicant) *sequenced.Answer {
	if a.Match != 0 || s.takeover != nil {
		return &sequenced.Answer{Visit: a.Visit, Advice: sequenced.Wait}
	}
	answer, missing := &sequenced.Answer{Visit: a.Visit, Advice: sequenced.Gather}, int(a.Terms.Players)
	for _, player := range s.players(&a.Terms) {
		missing -= int(player.Seats)
		if len(answer.Arrivals) < instep.MaxSeats {
			answer.Arrivals = append(answer.Arrivals, hello.Arrival{Peer: player.Peer, Seats: uint16(player.Seats)})
		}
	}
	answer.Missing = uint16(max(missing, 0))
	return answer
}

// turnAway refuses an applicant for good.
func (s *standby) turnAway(a *applicant, why roster.Refusal) {
	s.refuse(a, why, nil, 0)
	s.applicants = slices.DeleteFunc(s.applicants, func(other *applicant) bool { return other.Peer == a.Peer })
}

func (s *standby) tend() {
	s.applicants = slices.DeleteFunc(s.applicants, func(a *applicant) bool { return s.now()-a.heard > lapse || s.gone(&a.Address) })
	claimants := s.claimants()
	switch {
	case len(claimants) == 0 || s.defers(claimants[0].Match, claimants):
		s.takeover = nil
	case s.takeover == nil || s.takeover.match != claimants[0].Match:
		s.takeover = &takeover{standby: s, match: claimants[0].Match, began: s.now()}
	}
	if s.takeover != nil && s.takeover.tend(claimants) {
		return
	}
	if first := s.firstPlayer(); first != nil && (len(claimants) == 0 || s.now()-claimants[0].since > 2*deference) {
		s.gather(first)
	} else {
		s.savedGame.forget(s)
	}
}

// claimants returns the players of the match that the most have come from.
func (s *standby) claimants() (most []*applicant) {
	byMatch := map[uint64][]*applicant{}
	for _, a := range s.applicants {
		if a.Match != 0 && a.Place.Held && a.Place.Seated {
			byMatch[a.Match] = append(byMatch[a.Match], a)
			if len(byMatch[a.Match]) > len(most) {
				most = byMatch[a.Match]
			}
		}
	}
	return most
}

// defers reports whether another sequencer serves more players than some applicants are,
// of one match or of any if that is 0. They will turn to it, if they can reach it.
func (s *standby) defers(match uint64, applicants []*applicant) bool {
	heard := int(s.junction.strongest(match).beacon.Heard)
	return heard > 0 && (match == 0 || heard >= len(applicants)) && s.now()-applicants[0].since < deference
}

// expects reports whether a peer in the room has yet to say what it wants, or has a match elsewhere.
func (s *standby) expects(first *applicant) bool {
	lower := func(r rival) bool { return r.peer < s.station.Self }
	if s.now()-first.since < 2*lapse && slices.ContainsFunc(s.junction.rivals, lower) {
		return true // the players may be about to turn to that sequencer
	}
	return slices.ContainsFunc(s.station.Room.Contacts, func(c *hello.Contact) bool {
		_, applied := s.find(c.Peer)
		switch {
		case applied || !c.Present || c.Refused != roster.Welcome:
			return false
		case c.Nonce == 0 && (c.Spoken() || c.Peer < first.Peer && !s.junction.isRival(c.Peer)):
			return s.now()-c.Since < earlierGrace
		case c.Nonce == 0 || c.Status.Phase == hello.Gathering:
			return s.now()-c.Since < grace
		}
		patience := earlierGrace
		if c.Fresh(s.now()) {
			patience = deference
		}
		return c.Status.Phase <= hello.Playing && c.Status.Seats > 0 && c.Status.Match != 0 && s.now()-first.since < patience
	})
}

// gather starts a match on the first player's terms, once there are enough.
func (s *standby) gather(first *applicant) {
	agreed := &first.Terms
	settled := s.savedGame.seek(s, s.players(agreed))
	opening := s.savedGame.opening(agreed)
	founders, seats := s.deal(s.players(agreed), &opening)
	taken := 0
	for _, list := range seats {
		taken += len(list)
	}
	leads := func(a *applicant) bool { return !a.JoinOnly }
	if !settled || taken < int(agreed.Players) || !slices.ContainsFunc(founders, leads) || s.defers(0, founders) || s.expects(first) {
		return
	}
	s.matches++
	opening.Match = s.station.Draw(s.matches)
	if !opening.Resumed {
		opening.Seed = cmp.Or(agreed.Seed, s.station.DrawSeed(s.now()))
	}
	r := newRun(s.Sequencer, newJournal(book.New(*agreed, opening)), false)
	for i, a := range founders {
		r.write(a.admission(seats[i]))
	}
	for _, a := range s.applicants {
		isFounder := slices.Contains(founders, a) || a.watches() && a.Match == 0 && a.Save == s.savedGame.name
		r.door.take(a, isFounder)
	}
}

// deal returns the players that a match would start with, and their seats. It turns away
// those who could have no place in it.
func (s *standby) deal(players []*applicant, opening *book.Opening) (founders []*applicant, seats [][]instep.Player) {
	var requests []roster.Request
	var candidates []*applicant
	for _, a := range players {
		switch {
		case slices.ContainsFunc(requests, func(r roster.Request) bool { return r.Badge == a.who.Badge }):
			if s.now()-a.since > 2*lapse { // by when an earlier process with its token has lapsed
				s.turnAway(a, roster.TokenInUse)
			}
		case s.measured(a) && a.Save == s.savedGame.name:
			requests, candidates = append(requests, a.request()), append(candidates, a)
		}
	}
	for i, dealt := range opening.Claims.Deal(requests, opening.Tick) {
		switch a := candidates[i]; {
		case dealt != nil:
			founders, seats = append(founders, a), append(seats, dealt)
		case len(a.Named) > 0 || opening.Resumed:
			s.turnAway(a, roster.SeatTaken)
		}
	}
	return founders, seats
}

func (s *standby) advance(int) {
	s.savedGame.download.want(s.station)
	if s.takeover != nil {
		s.takeover.download.want(s.station)
	}
}

func (s *standby) owesHello(c *hello.Contact) bool {
	if i, applied := s.find(c.Peer); applied && s.measured(s.applicants[i]) {
		return c.Due(s.now(), hello.Idle)
	}
	return c.Due(s.now(), helloPace(c))
}

func (s *standby) measure(stats *Stats) {
	stats.Waiting = len(s.applicants)
	if s.takeover != nil {
		stats.Phase = instep.PhaseLoading
	}
}
