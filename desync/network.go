package desync

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/transport/netsim"
)

// model is a network model.
type model string

const (
	rollbackModel model = "rollback"
	lockstepModel model = "lockstep"
)

var models = [...]model{rollbackModel, lockstepModel}

// faulty is the worst standard link, with duplicates and bursts of loss.
var faulty = func() netsim.Link {
	link := netsim.Bad
	link.Duplicate, link.Burst = 0.02, 2
	return link
}()

// stall is how long, in virtual time, a room may go without confirming a tick.
const stall = time.Minute

// room plays a script in real sessions, one for each stay of a player. Inputs come
// in the script's order, but delays and joins shift them to other ticks. So each
// peer's own recording, not the trace, is what its states are checked against.
type room[I any] struct {
	*tester[I]
	script  *script[I]
	model   model
	network *netsim.Network
	waiting []stay // by first tick
	peers   []*peer[I]
}

// stay is the ticks [from, to) for which one player holds a seat.
type stay struct{ seat, from, to int }

func (s *script[I]) stays() (all []stay) {
	latest := make([]int, s.width())
	for at, seat := range s.seats {
		tick, p := at/s.width(), at%s.width()
		if seat == instep.Joining || seat.Held() && tick == 0 {
			latest[p], all = len(all), append(all, stay{p, tick, tick})
		}
		if seat.Held() {
			all[latest[p]].to = tick + 1
		}
	}
	return all
}

// overNetwork plays s in sessions of the model.
func (t *tester[I]) overNetwork(s *script[I], m model) (f *failure) {
	progress := &failure{fault: networked}
	defer func() {
		if f != nil {
			f.model = m
		}
	}()
	defer catch(&f, progress)
	r := t.newRoom(s, m)
	f = r.play(&progress.tick)
	if f != nil {
		return f
	}
	for _, p := range r.peers {
		f = p.audit()
		if f != nil {
			return f
		}
	}
	return nil
}

func (t *tester[I]) newRoom(s *script[I], m model) *room[I] {
	return &room[I]{tester: t, script: s, model: m, network: netsim.New(s.match.Seed, faulty), waiting: s.stays()}
}

// play runs the match, and keeps confirmed at the most ticks that a peer has confirmed.
func (r *room[I]) play(confirmed *int) *failure {
	var (
		jitter    = fixed.NewRand(r.script.match.Seed)
		refresh   = time.Second / time.Duration(r.script.match.TickRate)
		lastMoved = r.network.Now()
		// Peers compare hashes some time after a tick.
		last = r.script.ticks() + 64
	)
	for len(r.waiting) > 0 && r.waiting[0].from == 0 {
		if err := r.admit(); err != nil {
			return &failure{fault: misuse, tick: start, err: err}
		}
	}
	for *confirmed < last && slices.ContainsFunc(r.peers, (*peer[I]).seated) || *confirmed == 0 && len(r.peers) > 0 {
		r.network.Advance(min(refresh, time.Second/30) + time.Duration(jitter.IntRange(-200, 201))*time.Microsecond)
		for _, p := range r.peers {
			if f := p.update(r.network.Now()); f != nil {
				return f
			}
			if tick := int(p.confirmed); tick > *confirmed {
				*confirmed, lastMoved = tick, r.network.Now()
			}
			if p.seated() && p.next >= p.to && p.to < r.script.ticks() && r.othersSeated(p) {
				p.close()
			}
		}
		var err error
		if len(r.waiting) > 0 && r.waiting[0].from <= *confirmed && r.vacant(r.waiting[0].seat) {
			err = r.admit()
		}
		if r.network.Now().Sub(lastMoved) > stall {
			err = fmt.Errorf("no tick was confirmed for %v of virtual time", stall)
		}
		if err != nil {
			return &failure{fault: networked, tick: *confirmed, err: err}
		}
	}
	return nil
}

func (r *room[I]) othersSeated(p *peer[I]) bool {
	return slices.ContainsFunc(r.peers, func(other *peer[I]) bool { return other != p && other.seated() })
}

func (r *room[I]) vacant(seat int) bool {
	return !slices.ContainsFunc(r.peers, func(p *peer[I]) bool { return p.seat == seat && !p.closed })
}

// admit starts the session of the next player who is due.
func (r *room[I]) admit() error {
	p := &peer[I]{room: r, stay: r.waiting[0], next: r.waiting[0].from, conn: r.network.Join()}
	r.waiting, r.peers = r.waiting[1:], append(r.peers, p)
	return p.open()
}

// turnedAway reports whether err only means that a late joiner came at a bad time.
func turnedAway(err error) bool {
	return errors.Is(err, instep.ErrFull) || errors.Is(err, instep.ErrAbandoned)
}
