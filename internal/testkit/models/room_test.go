package models_test

import (
	"cmp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/authority"
	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/internal/testkit/virtual"
	"github.com/instep-netcode/instep/lockstep"
	"github.com/instep-netcode/instep/rollback"
	"github.com/instep-netcode/instep/sequencer"
	"github.com/instep-netcode/instep/transport"
	"github.com/instep-netcode/instep/transport/netsim"
)

// session is what the three models have in common.
type session interface {
	instep.Session
	instep.Controls
	instep.Director
	instep.Saver
}

// world sums up every frame, and counts what happens to each seat.
type world struct {
	Ticks         int64
	Rand          uint64 // a sum of what Frame.Rand gave
	Inputs        uint64
	Joins, Leaves [4]uint8
	DT            fixed.Num
	Ballast       []byte
}

func (w *world) Step(f instep.Frame[uint16]) {
	w.Ticks++
	w.Rand, w.DT = w.Rand*31+f.Rand.Uint64(), f.DT
	for p, seat := range f.Seats {
		w.Inputs = w.Inputs*31 + uint64(f.Inputs[p])
		switch seat {
		case instep.Joining:
			w.Joins[p]++
		case instep.Leaving:
			w.Leaves[p]++
		}
	}
}

// room is peers of one model on one network. With a host, that is the first to be
// added, unless a peer says otherwise.
type room struct {
	*virtual.Room
	t         *testing.T
	mode      string
	match     instep.Match
	hosted    bool
	sequencer *sequencer.Sequencer // of a sequenced match, once time has begun to pass
	peers     []*peer
}

// peer is one process, and all that it has been told.
type peer struct {
	session
	world   *world
	machine *virtual.Machine
	events  []instep.Event
	react   func(instep.Event)
	err     error
}

// setup is how a peer differs from the others.
type setup struct {
	authority.Config
	game instep.Game[uint16]
}

func inModes(t *testing.T, match instep.Match, test func(t *testing.T, r *room), modes ...string) {
	for _, mode := range modes {
		t.Run(mode, func(t *testing.T) { test(t, newRoom(t, mode, match)) })
	}
}

func inEveryModel(t *testing.T, match instep.Match, test func(t *testing.T, r *room)) {
	inModes(t, match, test, "rollback", "lockstep", "authority")
}

// inEveryWay also plays rollback and lockstep through a sequencer.
func inEveryWay(t *testing.T, match instep.Match, test func(t *testing.T, r *room)) {
	inModes(t, match, test, "rollback", "lockstep", "authority", "sequenced rollback", "sequenced lockstep")
}

func betweenEquals(t *testing.T, match instep.Match, test func(t *testing.T, r *room)) {
	inModes(t, match, test, "rollback", "lockstep")
}

func newRoom(t *testing.T, mode string, match instep.Match) *room {
	mode, sequenced := strings.CutPrefix(mode, "sequenced ")
	match.Sequenced = match.Sequenced || sequenced
	return &room{Room: virtual.NewRoom(1, netsim.WiFi), t: t, mode: mode, match: match}
}

// Run lets time pass.
func (r *room) Run(d time.Duration) { r.RunUntil(d, nil) }

// RunUntil first adds the sequencer if one is needed, so that the first peers have the same numbers in every model.
func (r *room) RunUntil(d time.Duration, done func() bool) bool {
	if r.match.Sequenced && r.sequencer == nil {
		m := r.Add(virtual.Display{})
		s, err := sequencer.New(m.Conn, sequencer.Config{Allow: transport.AllPowers})
		require.NoError(r.t, err)
		r.sequencer, m.Refresh = s, func(now time.Time) { require.NoError(r.t, s.Update(now)) }
	}
	return r.Room.RunUntil(d, done)
}

// add starts a peer on a new machine.
func (r *room) add(changes ...func(*setup)) *peer {
	return r.addOn(r.Add(virtual.Display{}), changes...)
}

func (r *room) addOn(m *virtual.Machine, changes ...func(*setup)) *peer {
	p, err := r.open(m.Conn, changes...)
	require.NoError(r.t, err)
	p.machine, m.Refresh = m, p.refresh
	r.peers = append(r.peers, p)
	return p
}

func (r *room) open(conn transport.Conn, changes ...func(*setup)) (p *peer, err error) {
	p = &peer{world: &world{}}
	s := setup{Config: authority.Config{Match: r.match, Host: !r.hosted}, game: p.world}
	for _, change := range changes {
		change(&s)
	}
	input := virtual.StandardInput(uint64(len(r.peers)))
	switch r.mode {
	case "rollback":
		p.session, err = rollback.New(s.game, input, conn, rollback.Config{Match: s.Match})
	case "lockstep":
		p.session, err = lockstep.New(s.game, input, conn, lockstep.Config{Match: s.Match})
	default:
		p.session, err = authority.New(s.game, input, conn, s.Config)
	}
	r.hosted = r.hosted || s.Host && err == nil
	return p, err
}

func (p *peer) refresh(now time.Time) {
	p.err = p.Update(now)
	for e := range p.Events() {
		p.events = append(p.events, e)
		if p.react != nil {
			p.react(e)
		}
	}
}

func (p *peer) id() transport.Peer { return p.machine.Conn.Self() }

// crash stops a process without a word.
func (p *peer) crash() { p.machine.Refresh = nil }

// play runs until each of some peers has confirmed another second of ticks.
func (r *room) play(peers ...*peer) {
	r.t.Helper()
	for _, p := range peers {
		r.await(30*time.Second, func() bool { return p.err != nil || len(told[instep.Started](p)) > 0 })
	}
	from := peers[0].Confirmed()
	for _, p := range peers {
		r.await(30*time.Second, func() bool { return p.err != nil || p.Confirmed() > from+instep.Tick(cmp.Or(r.match.TickRate, 60)) })
		require.NoError(r.t, p.err)
	}
}

// await runs until something is so, which must be within some time.
func (r *room) await(within time.Duration, done func() bool) {
	r.t.Helper()
	if r.RunUntil(within, done) {
		return
	}
	for _, p := range r.peers {
		r.t.Logf("peer %d is %v at tick %d with error %v, and was told %+v", p.id(), p.Stats().Phase, p.Confirmed(), p.err, p.events)
	}
	r.t.Fatalf("it did not happen within %v", within)
}

// failure waits for a peer to fail, and returns its error.
func (r *room) failure(p *peer) error {
	r.t.Helper()
	r.await(10*time.Second, func() bool { return p.err != nil })
	return p.err
}

func told[E instep.Event](p *peer) (found []E) {
	for _, event := range p.events {
		if e, ok := event.(E); ok {
			found = append(found, e)
		}
	}
	return found
}

func token(token string) func(*setup)           { return func(s *setup) { s.Token = token } }
func seats(seats ...instep.Player) func(*setup) { return func(s *setup) { s.Seats = seats } }

func joinOnly(s *setup) { s.JoinOnly, s.Host = true, false }
func watching(s *setup) { s.Spectate = true }
