package models_test

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/authority"
	"github.com/instep-netcode/instep/internal/testkit/testenv"
	"github.com/instep-netcode/instep/transport"
)

var sweepStep = flag.Duration("step", 230*time.Millisecond, "the time between the moments at which TestSweep strikes")

// sweepTimeout is the Match.Timeout of the sweep.
const sweepTimeout = 2 * time.Second

// openings begin something that takes several round trips, and return the peer that it brings in.
var openings = map[string]func(r *room) *peer{
	"a start": func(r *room) *peer {
		r.add(token("first"))
		return r.add(token("late"))
	},
	"a late join": func(r *room) *peer {
		r.play(r.add(token("first")), r.add())
		return r.add(token("late"))
	},
	"a spectator": func(r *room) *peer {
		r.play(r.add(token("first")), r.add())
		return r.add(watching)
	},
	"a saved game": func(r *room) *peer {
		file := r.saveOf("first", "late")
		r.add(token("first"), resume(file))
		return r.add(token("late"))
	},
	"a return": func(r *room) *peer {
		r.play(r.add(token("first")), r.add(token("late")))
		r.peers[1].crash()
		return r.add(token("late"))
	},
}

// mishaps befall the peer that is being brought in, or the first one.
var mishaps = map[string]func(r *room, late *peer){
	"it is cut off briefly": func(r *room, late *peer) { r.Cut(sweepTimeout*2/3, late.id()) },
	"it is cut off for long": func(r *room, late *peer) {
		r.Cut(2*sweepTimeout, late.id())
		if errors.Is(late.err, authority.ErrHostLost) { // as a client that has started does not wait that long
			late.crash()
		}
	},
	"it freezes briefly":           func(r *room, late *peer) { r.Freeze(late.machine, sweepTimeout*2/3) },
	"it freezes for long":          func(r *room, late *peer) { r.Freeze(late.machine, 2*sweepTimeout) },
	"the first is cut off briefly": func(r *room, _ *peer) { r.Cut(sweepTimeout*2/3, r.peers[0].id()) },
	"the first freezes briefly":    func(r *room, _ *peer) { r.Freeze(r.peers[0].machine, sweepTimeout*2/3) },
	"it crashes and restarts": func(r *room, late *peer) {
		late.crash()
		r.add(token("late"))
	},
	"it quits and restarts": func(r *room, late *peer) {
		require.NoError(r.t, late.Close())
		late.crash()
		r.add(token("late"))
	},
	"the first quits and restarts": func(r *room, _ *peer) {
		require.NoError(r.t, r.peers[0].Close())
		r.peers[0].crash()
		r.add(token("first"))
	},
	"the first crashes and restarts": func(r *room, _ *peer) {
		r.peers[0].crash()
		r.add(token("first"))
	},
	"the first pauses": func(r *room, _ *peer) {
		r.peers[0].Pause()
		r.Run(2 * sweepTimeout)
		r.peers[0].Unpause()
	},
}

// TestSweep has each mishap strike at each moment of each opening. Faults with a window
// of one round trip are rare in a random match, and certain here.
func TestSweep(t *testing.T) {
	testenv.Slow(t)
	inEveryWay(t, instep.Match{Players: 2, MaxPlayers: 4, TickRate: 20, Timeout: sweepTimeout}, func(t *testing.T, model *room) {
		for _, opening := range slices.Sorted(maps.Keys(openings)) {
			for _, mishap := range slices.Sorted(maps.Keys(mishaps)) {
				if model.mode == "authority" && strings.HasPrefix(mishap, "the first") && strings.HasSuffix(mishap, "restarts") {
					continue // a match ends with its host
				}
				for moment := time.Duration(0); moment < 2*time.Second; moment += *sweepStep {
					t.Run(fmt.Sprintf("%s/%s/at %v", opening, mishap, moment), func(t *testing.T) {
						r := newRoom(t, model.mode, model.match)
						late := openings[opening](r)
						r.Run(moment)
						mishaps[mishap](r, late)
						r.Run(3 * sweepTimeout)
						r.requireOneMatch()
					})
				}
			}
		}
	})
}

// requireOneMatch requires all who are still there to play or watch the same match.
func (r *room) requireOneMatch() {
	living := slices.DeleteFunc(slices.Clone(r.peers), func(p *peer) bool { return p.machine.Refresh == nil })
	r.await(10*time.Second, func() bool {
		return !slices.ContainsFunc(living, func(p *peer) bool { return p.Stats().Phase != instep.PhaseRunning })
	})
	r.play(living...)
	for _, p := range living {
		require.Empty(r.t, p.missed(), "peer %d has not been told what became of these", p.id())
		require.InDelta(r.t, int(living[0].Confirmed()), int(p.Confirmed()), float64(r.match.TickRate), "peer %d", p.id())
	}
}

// missed returns the peers that were Interrupted, and have neither come back nor left.
func (p *peer) missed() map[transport.Peer]bool {
	silent := map[transport.Peer]bool{}
	for _, event := range p.events {
		switch e := event.(type) {
		case instep.Interrupted:
			silent[e.Peer] = true
		case instep.Resumed:
			delete(silent, e.Peer)
		case instep.Left:
			delete(silent, e.Peer)
		case instep.Resynced:
			clear(silent)
		}
	}
	return silent
}
