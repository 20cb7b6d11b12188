package sequencer

import (
	"slices"
	"sort"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/sequenced"
	"github.com/instep-netcode/instep/internal/sequenced/book"
	"github.com/instep-netcode/instep/internal/session"
	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/transport"
)

// twinPatience is how long a newcomer waits for the holder of its token to fall silent.
const twinPatience = 1500 * time.Millisecond

// door begins and ends the visits of a running match, and gives seats to latecomers.
type door struct {
	*run
	guests []*guest // ascending by Peer
}

func (d *door) find(peer transport.Peer) (index int, found bool) {
	index = sort.Search(len(d.guests), func(i int) bool { return d.guests[i].Peer >= peer })
	return index, index < len(d.guests) && d.guests[index].Peer == peer
}

// guest returns the one at a peer, or nil.
func (d *door) guest(peer transport.Peer) *guest {
	if i, found := d.find(peer); found {
		return d.guests[i]
	}
	return nil
}

// count returns how many guests watch, and how many wait for seats.
func (d *door) count() (spectators, joiners int) {
	for _, g := range d.guests {
		if g.watches() {
			spectators++
		} else if g.player == nil {
			joiners++
		}
	}
	return spectators, joiners
}

func (d *door) remove(g *guest) {
	if i, found := d.find(g.Peer); found {
		d.guests = slices.Delete(d.guests, i, i+1)
	}
	if g.player != nil {
		g.player.guest = nil
	}
}

// take answers an applicant, and reports whether there was one. isFounder says that it
// has the state that the match has just started from.
func (d *door) take(a *applicant, isFounder bool) bool {
	if a == nil {
		return false
	}
	g := d.guest(a.Peer)
	if g != nil && g.Nonce == a.Nonce && a.Visit <= g.Visit {
		if a.Visit == g.Visit && !g.visiting {
			d.advise(g)
		}
		return true
	}
	if d.dismissRepeat(a) {
		return true
	}
	if g != nil {
		d.remove(g)
	}
	switch action, why := d.screenGuest(a); action {
	case roster.Refuse:
		d.turnAway(a, why)
	case roster.Wait:
		d.answer(&a.Address, &sequenced.Answer{Visit: a.Visit, Advice: sequenced.Wait})
	default:
		d.advise(d.welcome(a, isFounder))
	}
	return true
}

func (d *door) turnAway(a *applicant, why roster.Refusal) {
	var from transport.Peer
	if len(d.book.Members) > 0 {
		from = d.book.Members[0].Peer
	}
	d.refuse(a, why, &d.book.Terms, from)
}

// screenGuest says whether an applicant may visit. It refuses at once one that could get no seats.
func (d *door) screenGuest(a *applicant) (roster.Action, roster.Refusal) {
	b := d.book
	spectators, joiners := d.count()
	_, continues := d.locate(&a.Place)
	member, c := b.Who(a.who), d.station.Room.Contact(a.Peer)
	switch why := d.screen(a); {
	case a.Match == b.Match && continues && b.Stage == book.Closed && a.Terms == b.Terms: // it may see the end
	case why != roster.Welcome:
		return roster.Refuse, why
	case a.Match != 0 && a.Match != b.Match, a.Match == 0 && member == nil && b.Stage != book.Playing, b.Stage == book.Closed:
		return roster.Wait, roster.Welcome
	case a.Terms != b.Terms:
		return roster.Refuse, roster.Mismatch
	case b.Bans.Has(a.who):
		return roster.Refuse, roster.Banned
	case c != nil && c.Refused != roster.Welcome && c.Refused != roster.Mismatch:
		return roster.Refuse, c.Refused
	case member != nil:
	case a.watches() && spectators >= d.config.MaxSpectators:
		return roster.Refuse, roster.Full
	case !d.measured(a) || !a.watches() && joiners >= len(b.Seats):
		return roster.Wait, roster.Welcome
	case !a.watches() && b.Stage == book.Playing:
		application, _ := d.prospects(a)
		if action, why := application.Answer(); action == roster.Refuse {
			return action, why
		}
	}
	return roster.Admit, roster.Welcome
}

// welcome begins a visit.
func (d *door) welcome(a *applicant, isFounder bool) *guest {
	g := &guest{applicant: a, powers: d.config.powersOf(a.Peer), advice: sequenced.Wait, arrived: d.book.Step(), askedAt: d.now() - askEvery}
	d.granted[a.Peer] = visit{nonce: a.Nonce, number: a.Visit, at: d.now()}
	g.ballots.Reset(d.book.Judged)
	if at, continues := d.locate(&a.Place); continues && a.Match == d.book.Match {
		g.advice, g.sender.Acked, g.step = sequenced.Proceed, at.Offset, a.Place.Step
	}
	if isFounder {
		g.advice = sequenced.Begin
	}
	if m := d.book.Who(a.who); m != nil && len(m.Seats) == int(a.Seats) {
		at, _ := d.book.Index(m.ID)
		g.player = d.players[at]
		g.player.guest = g
		g.player.buffer.reset(len(m.Seats), m.Used)
	}
	g.hear(d.now())
	at, _ := d.find(a.Peer)
	d.guests = slices.Insert(d.guests, at, g)
	return g
}

// advise tells a guest how to come by the match.
func (d *door) advise(g *guest) {
	answer := sequenced.Answer{Visit: g.Visit, Advice: g.advice, Match: d.book.Match, Seed: d.book.Seed, Powers: g.powers}
	if g.snapshot != nil {
		answer.Snapshot = g.snapshot.poll
	}
	if g.player != nil {
		answer.Member, answer.Used = g.player.id, int64(g.player.buffer.used)
	}
	d.answer(&g.Address, &answer)
}

// tend ends the visits that are over, and seats those who are ready.
func (d *door) tend() {
	for i := len(d.guests) - 1; i >= 0; i-- {
		g := d.guests[i]
		outrun := g.advice != sequenced.Wait && !g.sender.Continues(&d.log.Stream)
		if outrun || g.player == nil && (d.gone(&g.Address) || d.now()-g.heard > min(g.Timeout, keptLog)) {
			d.remove(g)
		}
	}
	for i := 0; i < len(d.guests) && d.book.Stage == book.Playing; i++ {
		if g := d.guests[i]; g.player == nil && !g.watches() {
			d.consider(g)
		}
	}
}

// consider admits or refuses a guest that wants seats, when it can.
func (d *door) consider(g *guest) {
	application, seats := d.prospects(g.applicant)
	application.Behind = !g.ready || g.abstains || d.now()-g.heard >= session.QuietAfter
	action, why := application.Answer()
	switch {
	case action == roster.Refuse:
		d.remove(g)
		d.turnAway(g.applicant, why)
	case action == roster.Wait || application.Behind:
	case seats == nil: // it cannot have just the seats of the twin
		d.write(book.Event{Kind: book.Leave, Member: d.book.WithBadge(g.who.Badge).ID, Why: instep.TimedOut})
	default:
		admission := g.admission(seats)
		if action == roster.DropTwin {
			admission.Member = d.book.WithBadge(g.who.Badge).ID
		}
		d.write(admission)
		g.player = d.players[len(d.players)-1]
		g.player.guest = g
	}
}

// prospects returns the facts on which an applicant gets seats, and which those would be.
func (d *door) prospects(a *applicant) (application roster.Application, seats []instep.Player) {
	b := d.book
	application = roster.Application{Banned: b.Bans.Has(a.who), Locked: b.Live.Locked && !b.Claims.Know(a.who.Badge)}
	var twinID roster.ID
	if twin := b.WithBadge(a.who.Badge); twin != nil {
		twinID, application.Twin = twin.ID, d.judgeTwin(a, twin)
	}
	// A stranger waits for the tick on which the last holder is Leaving. That holder itself just goes on.
	vacated := func(p instep.Player) bool { return b.Seats[p].Holder == 0 || b.Seats[p].Holder == twinID }
	free := func(p instep.Player) bool {
		return vacated(p) && (!b.Seats[p].Status.Held() || b.Claims[p].Badge == a.who.Badge)
	}
	soon, refusal := b.Claims.Pick(a.request(), b.Tick, vacated)
	seats, _ = b.Claims.Pick(a.request(), b.Tick, free)
	switch {
	case refusal == roster.SeatTaken:
		application.Vacancy = roster.Taken
	case refusal != roster.Welcome:
		application.Vacancy = roster.NoVacancy
	case !slices.Equal(soon, seats) && (seats == nil || !b.Paused):
		application.Vacancy = roster.VacantSoon
	}
	if other := slices.IndexFunc(b.Members, func(m book.Member) bool { return m.Peer == a.Peer && m.ID != twinID }); other >= 0 {
		application.Vacancy = roster.VacantSoon // the peer's last session has yet to time out
	}
	return application, seats
}

func (d *door) judgeTwin(a *applicant, twin *book.Member) roster.Twin {
	at, _ := d.book.Index(twin.ID)
	switch p := d.players[at]; {
	case twin.Peer == a.Peer || p.silent(d.now()) && twin.Silent || p.silent(d.now()) && d.warden.deaf:
		return roster.SilentTwin
	case p.heard-max(a.since, d.began) > twinPatience:
		return roster.LivingTwin
	}
	return roster.HeardTwin
}

// succeeded reports whether a member is silent, and a guest waits to take its place.
func (d *door) succeeded(p *player, m *book.Member) bool {
	return p.silent(d.now()) && slices.ContainsFunc(d.guests, func(g *guest) bool { return g.player == nil && g.who.Badge == m.Badge })
}
