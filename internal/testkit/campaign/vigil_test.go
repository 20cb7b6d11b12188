package campaign

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
)

func (m *match) play(script string) {
	for line := range strings.Lines(script) {
		words := strings.Fields(line)
		m.do(words[0], words[1:])
	}
}

// bendClocks makes the clocks of peers run at a share of their speed from now on.
func bendClocks(peers []*peer, share float64) {
	for _, p := range peers {
		refresh := p.machine.Refresh
		var from time.Time
		p.machine.Refresh = func(now time.Time) {
			if from.IsZero() {
				from = now
			}
			refresh(from.Add(time.Duration(share * float64(now.Sub(from)))))
		}
	}
}

// also makes a peer do something more at the start of each refresh.
func also(p *peer, more func()) {
	refresh := p.machine.Refresh
	p.machine.Refresh = func(now time.Time) {
		more()
		refresh(now)
	}
}

// The faults are made from outside, so they show however sound the sessions are.
func TestTheCheckersOfANarrowMatchNotice(t *testing.T) {
	flood := func(from, to *peer) {
		also(from, func() { _ = from.conn.Send(to.conn.Self(), make([]byte, 1000)) })
	}
	for complaint, sabotage := range map[string]func(*match){
		"A has had its uplink overloaded": func(m *match) {
			flood(m.peers[0], m.peers[1])
			m.play("tune A up=300000 queue=100ms\nrun 10s")
		},
		"B has had its downlink overloaded": func(m *match) {
			flood(m.peers[0], m.peers[1])
			m.play("tune B down=300000 queue=100ms\nrun 10s")
		},
		"has stood still": func(m *match) {
			bendClocks(m.peers, 0)
			m.play("run 30s")
		},
		"C has waited to join": func(m *match) {
			m.play("join C")
			m.named("C").machine.Refresh = nil
			m.play("run 30s")
		},
		"began its download again": func(m *match) {
			m.peers[1].tell(instep.Loading{Received: 2000, Total: 9000})
			m.peers[1].tell(instep.Loading{Received: 1000, Total: 9000})
		},
		"% speed, and could at 90%": func(m *match) {
			bendClocks(m.peers, 0.8)
			m.play("recover")
		},
		"B has an Update of": func(m *match) {
			refreshes := 0
			also(m.peers[1], func() {
				refreshes++
				if refreshes%80 == 0 {
					m.peers[1].machine.Spend(125 * time.Millisecond)
				}
			})
			m.play("recover")
		},
	} {
		for _, mode := range []string{"rollback", "authority"} {
			t.Run(mode+"/"+complaint, func(t *testing.T) {
				m := newMatch()
				m.play("match narrow players=2 max=3 link=good mode=" + mode + "\njoin A host delay=2\njoin B delay=2\nrecover\nrun 30s\nrecover")
				require.NoError(t, m.violation)
				sabotage(m)
				assert.ErrorContains(t, m.violation, complaint)
			})
		}
	}
}

func TestTheExpectedSpeedFollowsTheScript(t *testing.T) {
	for settings, want := range map[string]float64{
		"mode=rollback delay=2":           0.9,
		"mode=rollback delay=2 trip=1s":   0.19,
		"mode=rollback delay=-1 trip=1s":  0.9,
		"mode=rollback delay=2 up=30000":  0.58,
		"mode=rollback delay=2 step=10ms": 0.33,
		"mode=lockstep step=20ms":         0.5,
		"mode=authority trip=2s up=30000": 0.9,
	} {
		m := newMatch()
		m.play("match narrow " + settings + "\njoin A host\njoin B")
		assert.InDelta(t, want, m.expectedSpeed(), 0.01, settings)
	}
}
