package campaign

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/testkit/virtual"
	"github.com/instep-netcode/instep/transport"
	"github.com/instep-netcode/instep/transport/netsim"
)

// settleWithin is how many timeouts the peers get to find each other again.
const settleWithin = 12

// match is the room that a script plays in.
type match struct {
	room       *virtual.Room
	seed       uint64
	link       netsim.Link
	config     config
	peers      []*peer // of every process there has been
	transcript transcript

	confirmed map[moment]struct{} // by any peer
	dropped   []string            // peers that timed out while they were running
	truth     truth               // of a hosted match
	vigil     *vigil              // of a narrow match
	left      int                 // how often any peer was told of a Left
	corrupted bool
	violation error
}

func newMatch() *match {
	return &match{confirmed: map[moment]struct{}{}, config: config{mode: "rollback"}, seed: 1}
}

func (m *match) violate(format string, args ...any) {
	if m.violation == nil {
		m.violation = fmt.Errorf("at %v: %s", m.room.Now().Round(time.Millisecond), fmt.Sprintf(format, args...))
	}
}

func (m *match) confirm(at moment) { m.confirmed[at] = struct{}{} }

func (m *match) confirmedByAny(at moment) bool {
	_, ok := m.confirmed[at]
	return ok
}

func (m *match) noteLeft(e instep.Left) {
	m.left++
	if e.Peer == 0 {
		return // a player of a saved game
	}
	if p := m.byPeer(e.Peer); e.Reason == instep.TimedOut && p.running() {
		m.dropped = append(m.dropped, p.name)
	}
}

func (m *match) byPeer(id transport.Peer) *peer {
	return m.peers[slices.IndexFunc(m.peers, func(p *peer) bool { return p.machine.Conn.Self() == id })]
}

func (m *match) running() (peers []*peer) {
	for _, p := range m.peers {
		if p.running() {
			peers = append(peers, p)
		}
	}
	return peers
}

func (m *match) run(d time.Duration) {
	violated := func() bool { return m.violation != nil }
	end := m.room.Now() + d
	for m.vigil != nil && m.vigil.next <= end && !m.room.RunUntil(m.vigil.next-m.room.Now(), violated) {
		m.vigil.look()
	}
	m.room.RunUntil(end-m.room.Now(), violated)
}

// together checks that no fault has parted any living players.
func (m *match) together() {
	if len(m.dropped) > 0 {
		m.violate("%s was dropped, though it could be heard", m.dropped[0])
	}
	for _, p := range m.peers {
		if p.resyncs > 0 && !p.config.Spectate {
			p.violate("lost the match and had to load it again")
		}
		if m.vigil != nil && p.err != nil {
			p.violate("failed: %v", p.err)
		}
	}
}

// settle waits for a stretch of play in which all is well.
func (m *match) settle() {
	timeout := cmp.Or(m.config.Timeout, 5*time.Second)
	watch := m.watch
	if m.config.mode == "authority" {
		watch = m.watchHosted
	}
	var trouble error
	for deadline := m.room.Now() + settleWithin*timeout + 15*time.Second; m.room.Now() < deadline && m.violation == nil; {
		trouble = watch()
		if trouble == nil {
			m.checkMemory()
			return
		}
	}
	m.violate("play did not resume: %v", trouble)
}

// watch runs for a second, and returns what was amiss in it.
func (m *match) watch() error {
	const span = time.Second
	peers := m.running()
	before := make([]instep.Tick, len(peers))
	for i, p := range peers {
		before[i] = p.session.Confirmed()
		if p.session.Stats().Phase == instep.PhasePaused {
			p.session.Unpause()
		}
	}
	m.run(span)
	if len(m.running()) != len(peers) {
		return errors.New("a peer failed")
	}

	// Those who came after the end, or watch a room with no players, have no match to settle in.
	over := slices.ContainsFunc(m.peers, func(p *peer) bool { return p.ended != nil })
	deserted := !slices.ContainsFunc(peers, func(p *peer) bool { return !p.config.Spectate && p.witness.sim != nil })
	var playing []*peer
	for i, p := range peers {
		phase, ticks := p.session.Stats().Phase, p.session.Confirmed()-before[i]
		switch {
		case phase == instep.PhaseEnded || phase == instep.PhaseGathering && (over || deserted):
		case phase != instep.PhaseRunning || !p.witness.live:
			return fmt.Errorf("%s is %v", p.name, phase)
		case float64(ticks) < 0.5*span.Seconds()*p.session.Stats().Speed*float64(cmp.Or(p.config.TickRate, 60)):
			return fmt.Errorf("%s confirmed only %d ticks in %v", p.name, ticks, span)
		default:
			playing = append(playing, p)
		}
	}
	return agree(playing)
}

// agree checks that peers have the same history, and hold all its seats between them.
func agree(peers []*peer) error {
	if len(peers) == 0 {
		return nil
	}
	slowest := slices.MinFunc(peers, func(a, b *peer) int { return cmp.Compare(a.witness.sealed, b.witness.sealed) })
	want := slowest.witness.step(slowest.witness.sealed - 1)
	held := make([]bool, len(want.seats))
	for _, p := range peers {
		if p.witness.seed != slowest.witness.seed {
			return nil // the room has two matches, which started apart
		}
		switch got := p.witness.step(want.tick); {
		case got.tick != want.tick:
			return fmt.Errorf("%s is %d ticks behind %s", slowest.name, p.witness.sealed-slowest.witness.sealed, p.name)
		case got.after != want.after:
			return fmt.Errorf("%s and %s differ at tick %d", p.name, slowest.name, want.tick)
		}
		if err := p.live.agrees(slowest); err != nil {
			return fmt.Errorf("%s %w", p.name, err)
		}
		for _, seat := range p.session.Local() {
			held[seat] = true
		}
	}
	for seat, status := range want.seats {
		if held[seat] != (status == instep.Playing) {
			return fmt.Errorf("seat %d is %v at tick %d", seat, status, want.tick)
		}
	}
	return nil
}
