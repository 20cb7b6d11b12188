package campaign

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/instep-netcode/instep"
)

// This file plays and checks what a game does to its match: speed, lock, waiting and saving.

// live is what one peer has been told of the speed and the lock.
type live struct {
	speed  instep.SpeedChanged
	lock   instep.LockChanged
	joined instep.Tick // changes up to here were told as the state in which it found the match
}

// agrees returns how what a peer was told differs from what another was.
func (l live) agrees(other *peer) error {
	o, stats := other.live, other.session.Stats()
	since := max(l.joined, o.joined)
	same := func(a, b instep.Tick) bool { return a == b || a <= since && b <= since }
	switch speed := l.speed.Speed; {
	case speed != stats.Speed && (speed != 0 || stats.Speed != 1) || !same(l.speed.Tick, o.speed.Tick):
		return fmt.Errorf("was told of %+v, and %s of %+v", l.speed, other.name, o.speed)
	case l.lock.Locked != stats.Locked || !same(l.lock.Tick, o.lock.Tick):
		return fmt.Errorf("was told of %+v, and %s of %+v", l.lock, other.name, o.lock)
	}
	return nil
}

// heed is what a peer's game does about an event.
func (p *peer) heed(event instep.Event) {
	switch e := event.(type) {
	case instep.Started:
		p.live = live{joined: e.Tick}
	case instep.Resynced:
		p.live.joined, p.live.speed.Tick, p.live.lock.Tick = e.Tick, 0, 0
	case instep.SpeedChanged:
		p.live.speed = e
	case instep.LockChanged:
		p.live.lock = e
	case instep.Interrupted:
		if p.config.patient {
			p.session.Pause()
		}
	case instep.Resumed:
		if p.config.patient {
			p.session.Unpause()
		}
	}
}

func (m *match) direct(command string, p *peer, args []string) {
	var err error
	switch command {
	case "speed":
		err = p.session.SetSpeed(must(strconv.ParseFloat(args[0], 64)))
	case "lock":
		err = p.session.LockSeats()
	case "unlock":
		err = p.session.UnlockSeats()
	}
	if err != nil {
		m.transcript.say(p, "has no say")
	}
}

// goingOn checks that the match runs, with no help from the script.
func (m *match) goingOn() {
	for _, p := range m.running() {
		if phase := p.session.Stats().Phase; phase != instep.PhaseRunning && phase != instep.PhaseWaiting {
			p.violate("is %v, though everyone is back", phase)
		}
	}
}

func (m *match) intact() {
	if m.left > 0 {
		m.violate("a seat was left, though the game waited for its player")
	}
}

// resume has a peer save, stops every process, and starts some of them again. If
// that peer cannot save, the match goes on.
func (m *match) resume(saver *peer, names, holders []string) {
	var file bytes.Buffer
	if !saver.running() || saver.session.Save(&file) != nil {
		m.transcript.say(saver, "cannot save")
		return
	}
	tick, seats := saver.session.Confirmed(), m.seatsAsKnownTo(saver)
	truth := m.truth

	m.config.Players = 0
	for _, name := range names {
		if c := m.named(name).config; !c.Spectate {
			m.config.Players += max(c.Local, 1)
		}
	}
	m.config.Players = min(m.config.Players, m.config.MaxPlayers)
	for _, p := range m.peers {
		p.stop()
		_ = p.conn.Close() // a simulated one cannot fail
		p.config.Players, p.config.file = m.config.Players, nil
	}
	m.room.Net.Heal()
	for _, name := range names {
		c := m.named(name).config
		if slices.Contains(holders, name) {
			c.file = file.Bytes()
		}
		m.start(name, c)
	}
	if truth.host != nil {
		m.truth.hashes = truth.hashes[:tick+1]
	}
	m.checkResumed(names, tick, seats)
}

// seatsAsKnownTo returns the seats of the processes that a peer is playing with, by name.
func (m *match) seatsAsKnownTo(p *peer) map[string][]instep.Player {
	seats := map[string][]instep.Player{p.name: slices.Clone(p.session.Local())}
	for _, other := range p.session.Stats().Peers {
		seats[m.byPeer(other.Peer).name] = other.Players
	}
	return seats
}

// checkResumed runs until some peers have started again, and checks where.
func (m *match) checkResumed(names []string, tick instep.Tick, seats map[string][]instep.Player) {
	waiting := func(name string) bool { return m.named(name).running() && m.named(name).live.joined < tick }
	refused := func(name string) bool { return !m.named(name).running() }
	began := m.room.Now()
	m.room.RunUntil(20*time.Second, func() bool {
		return !slices.ContainsFunc(names, waiting) || slices.ContainsFunc(names, refused) || m.violation != nil
	})
	// A host that started on the saved tick waits only Timeout for a client to load it.
	host := m.truth.host
	outwaited := host != nil && host.live.joined == tick && m.room.Now()-began > cmp.Or(m.config.Timeout, 5*time.Second)
	for _, name := range names {
		p, want := m.named(name), seats[name]
		switch {
		case len(want) == 0 || tick == 0:
		case p.err != nil:
			p.violate("had seats %v in the saved game, and fails: %v", want, p.err)
		case slices.ContainsFunc(names, refused): // the others go on waiting
		case outwaited && p.live.joined > tick && slices.Equal(p.session.Local(), want):
		case p.live.joined != tick || !slices.Equal(p.session.Local(), want):
			p.violate("was saved at tick %d in seats %v, and starts at %d in %v", tick, want, p.live.joined, p.session.Local())
		}
	}
}
