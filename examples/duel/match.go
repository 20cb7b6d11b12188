//go:build !js

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/examples/duel/rules"
	"github.com/instep-netcode/instep/examples/duel/screen"
	"github.com/instep-netcode/instep/replay"
	"github.com/instep-netcode/instep/transport/rtc"
)

// refresh is the time between updates. Any will do: sessions keep their own pace.
const refresh = time.Second / 120

// console is standard input and output.
type console struct{ in, out *os.File }

func (c console) drawable() bool { return screen.IsTerminal(c.out) }
func (c console) playable() bool { return c.drawable() && screen.IsTerminal(c.in) }

// match runs this process's peers, and shows what the first of them sees.
type match struct {
	title    string
	invite   string // the flags with which others join
	peers    []*peer
	playback *replay.Playback[rules.Input] // nil if live

	terminal *screen.Terminal // nil if the output is not one
	scene    screen.Scene
	lines    io.Writer // takes the commentary
	notice   string
	drawn    instep.Tick
}

// show runs the match to its end: drawn in a terminal, and otherwise told in lines.
func (m *match) show(ctx context.Context, con console) (err error) {
	m.lines = con.out
	var keys <-chan screen.Key
	if con.drawable() {
		if m.terminal, err = screen.Open(con.in, con.out); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, m.terminal.Close()) }()
		m.lines, keys = io.Discard, m.terminal.Keys()
	}

	ticker := time.NewTicker(refresh)
	defer ticker.Stop()
	for err == nil && !m.over() {
		select {
		case <-ctx.Done():
			err = errInterrupted
		case key := <-keys:
			err = m.press(key)
		case <-ticker.C:
			err = m.update(time.Now())
			m.draw()
		}
	}
	return err
}

func (m *match) over() bool {
	if m.playback != nil && m.playback.Tick() >= m.playback.Info().Next {
		return true // a recording may stop short of the end
	}
	return !slices.ContainsFunc(m.peers, func(p *peer) bool { return p.ended == nil })
}

func (m *match) update(now time.Time) error {
	for i, p := range m.peers {
		if err := p.session.Update(now); err != nil {
			return err
		}
		for event := range p.session.Events() {
			switch e := event.(type) {
			case instep.Started:
				if len(e.Local) > 0 {
					p.seat = e.Local[0]
					m.scene.Labels[p.seat] = map[string]string{byKeys: "you", byBot: "bot"}[p.part]
				}
				if e.Tick > 0 && i == 0 && m.playback == nil {
					fmt.Fprintf(m.lines, "%s goes on from tick %d.\n", p.name(), e.Tick)
				}
			case instep.Ended:
				p.ended = &e
			}
			if i == 0 {
				m.scene.Observe(event, p.world)
				narrate(m.lines, event)
			}
		}
		if p.ended == nil {
			p.keepStats()
		}
	}
	if notice := m.explain(); notice != m.notice {
		m.notice = notice
		if notice != "" {
			fmt.Fprintln(m.lines, notice)
		}
	}
	return nil
}

// keepStats notes the session's figures while both sides play. Afterwards buffers
// drain and peers go, which says nothing about the match.
func (p *peer) keepStats() {
	if stats := p.session.Stats(); p.world.Phase != rules.Over && len(stats.Peers) > 0 || p.stats.Peers == nil {
		stats.Peers = append(p.stats.Peers[:0], stats.Peers...)
		p.stats = stats
	}
}

// explain says why the match is not moving, if that needs saying.
func (m *match) explain() string {
	me := m.peers[0]
	stats := me.session.Stats()
	switch stats.Phase {
	case instep.PhaseGathering:
		for _, link := range me.conn.Links() {
			if link.State == rtc.Failed {
				return "A player is in the room but cannot be reached; try -ice.\n" + link.Err.Error()
			}
		}
		if m.invite != "" {
			return "Waiting for players. They run the duel with\n" + m.invite
		}
	case instep.PhaseLoading:
		return "Fetching the match."
	case instep.PhasePaused:
		return "Paused."
	}
	if slices.ContainsFunc(stats.Peers, func(p instep.PeerStats) bool { return p.Interrupted && len(p.Players) > 0 }) {
		return "The connection is interrupted. Waiting for it to return."
	}
	return ""
}

func (m *match) press(key screen.Key) error {
	me := m.peers[0]
	switch key {
	case 'q', screen.CtrlC:
		return errInterrupted
	case 'b':
		m.scene.Boxes = !m.scene.Boxes
	case 'p', ' ':
		togglePause(me.session)
	}
	if m.playback != nil {
		return steerReplay(m.playback, key)
	}
	me.pad.Press(key)
	return nil
}

func togglePause(session instep.Session) {
	controls, ok := session.(interface {
		Pause()
		Unpause()
	})
	switch {
	case !ok:
	case session.Stats().Phase == instep.PhasePaused:
		controls.Unpause()
	default:
		controls.Pause()
	}
}

func (m *match) draw() {
	me := m.peers[0]
	tick := me.session.Tick()
	if m.terminal == nil || tick == m.drawn && m.notice == "" {
		return
	}
	m.drawn, m.scene.Notice, m.scene.Footer = tick, m.notice, m.footer()
	m.terminal.Draw(&m.scene, me.world, tick)
}

func (m *match) footer() []string {
	const help = "p pause  b boxes  q quit"
	me := m.peers[0]
	if m.playback != nil {
		return []string{
			fmt.Sprintf("replay  tick %d of %d  speed %g", m.playback.Tick(), m.playback.Info().Next, m.playback.Speed()),
			replayHelp + "  " + help,
		}
	}
	lines := []string{fmt.Sprintf("%s  tick %-5d %s", m.title, me.session.Tick(), help)}
	if me.part == byKeys {
		return append(lines, liveFigures(me), screen.PadHelp)
	}
	for _, p := range m.peers {
		lines = append(lines, liveFigures(p))
	}
	return lines
}
