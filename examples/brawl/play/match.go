// Package play runs Brawl's matches, alone or in rooms. It is all that the game does
// with Instep's sessions, lobby and directory, and it needs no engine and no display.
package play

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/examples/brawl/rules"
	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/rollback"
	"github.com/instep-netcode/instep/transport"
)

// Pads gives the input of this machine's nth player for one tick. If ok is false, a bot stands in.
type Pads func(n int) (in rules.Input, ok bool)

// Match is one match as this machine plays it.
type Match struct {
	World   *rules.World // read-only
	Session *rollback.Session[rules.Input]
	// Names is who has played in each seat. It is empty for a bot's.
	Names [rules.Seats]string
	// Result is set once the match has ended on every machine.
	Result *instep.Ended

	pads     Pads
	standIns [rules.Seats]rules.Bot
	rand     fixed.Rand
	killCam  killCam
	cues     []instep.Effect[rules.Cue]
	news     string
	newsAt   instep.Tick
}

// NewMatch starts a match. With a nil conn all its players are at this machine.
func NewMatch(settings rules.Settings, match instep.Match, conn transport.Conn, pads Pads) (*Match, error) {
	world, err := rules.New(settings)
	if err != nil {
		return nil, err
	}
	m := &Match{World: world, pads: pads}
	cfg := rollback.Config{Match: match}
	if conn != nil {
		cfg.InputDelay = 2
	}
	m.Session, err = rollback.New(world, m.input, conn, cfg)
	return m, err
}

// input is called by the session, once for each tick and local seat.
func (m *Match) input(p instep.Player) rules.Input {
	if in, ok := m.pads(m.LocalIndex(p)); ok {
		return in
	}
	return m.standIns[p].Play(m.World, p, m.World.Settings.Skill, &m.rand)
}

// LocalIndex returns which of this machine's players has a seat, or -1.
func (m *Match) LocalIndex(p instep.Player) int { return slices.Index(m.Session.Local(), p) }

// Update runs the ticks that are due.
func (m *Match) Update(now time.Time) error {
	err := m.Session.Update(now)
	for event := range m.Session.Events() {
		switch e := event.(type) {
		case instep.Effect[rules.Picture]:
			if e.Status == instep.Confirmed {
				m.killCam.film(e.Tick, e.Value)
			}
		case instep.Effect[rules.Cue]:
			if e.Status == instep.Confirmed {
				m.killCam.dub(e.Tick, e.Value)
			} else {
				m.cues = append(m.cues, e)
			}
		case instep.Started:
			m.rand = fixed.NewRand(e.Seed)
		case instep.Joined:
			if e.Tick > 0 {
				m.tell("%s joins the brawl", e.Player)
			}
		case instep.Left:
			m.tell("%s has left, and a bot takes over", e.Player)
		case instep.Ended:
			m.Result = &e
		}
	}
	// Nobody takes the cues of a hidden tab, and they must not all sound when it shows again.
	m.cues = slices.DeleteFunc(m.cues, func(e instep.Effect[rules.Cue]) bool { return e.Tick < m.Session.Tick()-rules.Second })
	return err
}

func (m *Match) tell(format string, p instep.Player) {
	m.news, m.newsAt = fmt.Sprintf(format, m.Name(p)), m.Session.Tick()
}

// Name returns what to call a seat's fighter.
func (m *Match) Name(p instep.Player) string { return cmp.Or(m.Names[p], botNames[p]) }

// name names the seats of one machine: Ann, Ann 2 and so on.
func (m *Match) name(profile Profile, seats []instep.Player) {
	for i, p := range seats {
		m.Names[p] = profile.Shown()
		if i > 0 {
			m.Names[p] += fmt.Sprint(" ", i+1)
		}
	}
}

var botNames = [rules.Seats]string{"Chili", "Puddle", "Pickle", "Waffle", "Plum", "Mango", "Minty", "Taffy"}

// Status returns what the players should know about the match just now, if anything.
func (m *Match) Status() string {
	stats := m.Session.Stats()
	for _, peer := range stats.Peers {
		if peer.Interrupted && len(peer.Players) > 0 {
			return "Waiting for " + m.Name(peer.Players[0]) + "…"
		}
	}
	switch {
	case stats.Phase == instep.PhaseGathering || stats.Phase == instep.PhaseLoading:
		return "Joining the match…"
	case m.Session.Tick() < m.newsAt+3*rules.Second:
		return m.news
	}
	return ""
}

// Shot is what to show in one refresh.
type Shot struct {
	Before, After rules.Picture
	Alpha         float64     // how far now lies between the two
	Tick          instep.Tick // goes up by one with each After
	KillCam       bool        // the pictures are of the past
	// Cues is what has happened since the last shot, or has been undone by a rollback.
	Cues []instep.Effect[rules.Cue]
}

// Shot returns the present, or during the kill-cam a moment of the past.
func (m *Match) Shot() Shot {
	shot := Shot{After: m.World.Picture(), Alpha: m.Session.Alpha(), Tick: m.Session.Tick(), Cues: m.cues}
	m.cues = nil
	if round := shot.After.Round; round.Phase == rules.KillCam {
		if past, ok := m.killCam.show(round, shot.Alpha); ok {
			return past
		}
	}
	shot.Before = instep.Previous[rules.World](m.Session).Picture()
	if shot.Before.Round.Number != shot.After.Round.Number {
		shot.Before = shot.After
	}
	return shot
}
