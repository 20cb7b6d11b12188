package campaign

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/instep-netcode/instep"
)

// recover checks that a narrow match gets over what has happened to it, in the time
// that this takes on its lines. It watches one stretch of play after another, until
// one is sound. The last one begins when that time is up.
func (m *match) recover() {
	v, began := m.vigil, m.room.Now()
	span := 1500*time.Millisecond + m.conditions().trip
	allowed := m.timeToRecover(span)
	for m.violation == nil {
		last := m.room.Now()-began >= allowed
		trouble := m.watchNarrow(span)
		if trouble == nil {
			m.checkMemory()
			v.since = since{conditions: m.conditions()}
			return
		}
		if last {
			m.violate("the match has not recovered in %v: %v", allowed.Round(time.Second), trouble)
		}
	}
}

func (m *match) timeToRecover(span time.Duration) time.Duration {
	v, peers := m.vigil, m.running()
	allowed := v.conditions.reaction() + v.conditions.carrying(v.inputs) + v.transfers()
	if v.parted {
		allowed += 2 * (cmp.Or(m.config.Timeout, 5*time.Second) + v.conditions.reaction())
	}
	if v.states > 0 && slices.ContainsFunc(peers, func(p *peer) bool { return p.config.step > 0 }) {
		allowed *= 2 // to catch up on the ticks that passed meanwhile
	}
	for _, p := range peers {
		if p.config.lines.hold > 0 {
			allowed += p.config.lines.every + span // for a stretch between the holds of its radio
		}
	}
	return allowed
}

// progress is a peer's counts at the start of a stretch.
type progress struct {
	confirmed instep.Tick
	guessed   int64 // by the host, for its seat
}

// watchNarrow runs for a while, and returns what was amiss in that time.
func (m *match) watchNarrow(span time.Duration) error {
	m.awaitStarts(span)
	peers := m.running()
	before := make([]progress, len(peers))
	for i, p := range peers {
		before[i] = progress{p.session.Confirmed(), m.guessed(p)}
		p.signs.longestUpdate = 0
		if !p.signs.started {
			return fmt.Errorf("%s is %v", p.name, p.session.Stats().Phase)
		}
		if p.session.Stats().Phase == instep.PhasePaused {
			p.session.Unpause()
		}
	}
	m.run(span)
	if len(m.running()) != len(peers) {
		return errors.New("a peer failed")
	}
	expected := m.expectedSpeed()
	for i, p := range peers {
		if err := m.judge(p, before[i], span, expected); err != nil {
			return err
		}
	}
	if m.config.mode == "authority" {
		return m.seatsAddUp()
	}
	return agree(peers)
}

// awaitStarts runs until every peer has started, or for at most d.
func (m *match) awaitStarts(d time.Duration) {
	const every = 100 * time.Millisecond
	waiting := func(p *peer) bool { return p.running() && !p.signs.started }
	for ; d > 0 && slices.ContainsFunc(m.peers, waiting); d -= every {
		m.run(every)
	}
}

// judge returns what was amiss with one peer in a stretch.
func (m *match) judge(p *peer, before progress, span time.Duration, expected float64) error {
	// Ticks are confirmed in batches, of which the last may be about to come.
	due := float64(span-m.turn()-4*p.config.step) / float64(p.config.tick())
	speed := float64(p.session.Confirmed()-before.confirmed) / due
	switch phase := p.session.Stats().Phase; {
	case phase != instep.PhaseRunning && phase != instep.PhaseWaiting || p.witness != nil && !p.witness.live:
		return fmt.Errorf("%s is %v", p.name, phase)
	case speed < expected:
		return fmt.Errorf("%s runs at %.0f%% speed, and could at %.0f%%", p.name, 100*speed, 100*expected)
	case p.signs.longestUpdate > p.config.longestUpdate():
		return fmt.Errorf("%s has an Update of %v, with Steps of %v", p.name, p.signs.longestUpdate, p.config.step)
	case float64(m.guessed(p)-before.guessed) > due/2 && m.conditions().trip < longestLead*p.config.tick():
		return fmt.Errorf("%s gives most of its inputs too late for the host", p.name)
	}
	return nil
}

// longestLead is the round trip, in ticks, up to which a client must keep ahead of its host.
const longestLead = 64

// guessed returns for how many ticks a host has had to guess a client's input.
func (m *match) guessed(p *peer) int64 {
	if seats := p.session.Local(); m.truth.host != nil && len(seats) > 0 {
		return m.truth.host.session.(*hosted).Guessed(seats[0])
	}
	return 0
}
