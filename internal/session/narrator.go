package session

import (
	"io"
	"slices"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/transfer"
	"github.com/instep-netcode/instep/internal/session/record"
	"github.com/instep-netcode/instep/internal/session/terms"
	"github.com/instep-netcode/instep/internal/sim/eventq"
	"github.com/instep-netcode/instep/internal/sim/timeline"
	"github.com/instep-netcode/instep/replay"
	"github.com/instep-netcode/instep/transport"
)

// Narrator tells the game's loop, and the replay, what happens in a match. It
// remembers what it has told, so that each change makes one event.
type Narrator struct {
	events   eventq.Queue
	recorder record.Recorder
	header   replay.Header
	timeline *timeline.Timeline

	started  bool // Started has been told
	shown    bool // the game's struct holds a state that the game's loop has been told of
	ended    bool // Ended has been told
	paused   bool // Paused has been told, and Unpaused not yet
	pausedAt instep.Tick
	silent   []transport.Peer // those of whom Interrupted has been told, and Resumed not yet
	toldLive terms.Live
	gathered instep.Gathering // the last that has been told
}

func (n *Narrator) init(t *timeline.Timeline, out io.Writer, header replay.Header) {
	n.timeline, n.header = t, header
	n.recorder = record.New(out, &n.events)
}

// Events yields, once each and in order, what has happened since it was last drained.
func (n *Narrator) Events(yield func(instep.Event) bool) { n.events.Drain(yield) }

// Header returns the header of the match's replay.
func (n *Narrator) Header() replay.Header { return n.header }

// Tell queues an event, and records it if it is of a kind that replays keep.
func (n *Narrator) Tell(e instep.Event) {
	n.events.Push(e)
	n.recorder.Note(e)
}

// TellGathering says who is waiting for the match to start, if that has changed. It keeps present.
func (n *Narrator) TellGathering(present []instep.Arrival, missing int) {
	if missing != n.gathered.Missing || !slices.Equal(present, n.gathered.Present) {
		n.gathered = instep.Gathering{Present: present, Missing: missing}
		n.Tell(instep.Gathering{Present: slices.Clone(present), Missing: missing})
	}
}

// Started reports whether the game's loop has ever been shown this match.
func (n *Narrator) Started() bool { return n.started }

// Shown reports whether the game's loop is being shown the match now.
func (n *Narrator) Shown() bool { return n.shown }

// Show tells the game's loop that its struct holds the match, as of the confirmed tick.
func (n *Narrator) Show(local []instep.Player) {
	tick := n.timeline.Confirmed()
	n.shown, n.timeline.Muted = true, false
	if n.started {
		n.TellResynced(tick, local)
		return
	}
	n.started = true
	n.recorder.Begin(n.header, tick, n.timeline.Settled())
	n.Tell(instep.Started{Tick: tick, Seed: n.header.Seed, Local: slices.Clone(local)})
}

// Hide undoes the guesses, and tells of no more ticks until the next Show.
func (n *Narrator) Hide() {
	n.timeline.Cut(n.timeline.Confirmed())
	n.shown, n.timeline.Muted = false, true
}

// TellResynced says that the match goes on from the state that is now confirmed.
func (n *Narrator) TellResynced(tick instep.Tick, local []instep.Player) {
	n.recorder.Begin(n.header, tick, n.timeline.Settled())
	n.Tell(instep.Resynced{Tick: tick, Local: slices.Clone(local)})
}

// TellLoading reports the progress of a fetch that the game's loop is waiting for.
func (n *Narrator) TellLoading(fetch *transfer.Fetch) {
	if event, due := fetch.Loading(); due {
		n.Tell(event)
	}
}

// PausedAt returns the tick that waits, if the game's loop knows of a pause.
func (n *Narrator) PausedAt() (tick instep.Tick, paused bool) { return n.pausedAt, n.paused }

// TellPaused says that the match stands still with a tick next to run.
func (n *Narrator) TellPaused(tick instep.Tick, by instep.Player) {
	n.paused, n.pausedAt = true, tick
	n.Tell(instep.Paused{Tick: tick, By: by})
	n.recorder.Flush(n.timeline.Settled())
}

// TellUnpaused ends the pause that the game's loop knows of, if there is one.
func (n *Narrator) TellUnpaused() {
	if n.paused {
		n.paused = false
		n.Tell(instep.Unpaused{Tick: n.pausedAt})
	}
}

// Interrupted reports whether the game's loop believes a peer to be silent.
func (n *Narrator) Interrupted(peer transport.Peer) bool { return slices.Contains(n.silent, peer) }

// TellSilence says that a peer has fallen silent, with some time left before it
// is dropped, or that it is heard again. It does nothing if that is known.
func (n *Narrator) TellSilence(peer transport.Peer, players []instep.Player, silent bool, remaining time.Duration) {
	switch {
	case silent == n.Interrupted(peer):
	case silent:
		n.silent = append(n.silent, peer)
		n.Tell(instep.Interrupted{Peer: peer, Players: slices.Clone(players), Remaining: remaining})
	default:
		n.ForgetSilence(peer)
		n.Tell(instep.Resumed{Peer: peer, Players: slices.Clone(players)})
	}
}

// ForgetSilence is for a peer that is gone, and so will not be told of as Resumed.
func (n *Narrator) ForgetSilence(peer transport.Peer) {
	n.silent = slices.DeleteFunc(n.silent, func(p transport.Peer) bool { return p == peer })
}

// TellDesynced reports a desync. The replay keeps it only if it holds that stretch of the match.
func (n *Narrator) TellDesynced(e instep.Desynced) {
	n.events.Push(e)
	if n.shown {
		n.recorder.Note(e)
		n.recorder.Flush(n.timeline.Settled())
	}
}

// RecordEnd notes in the replay that the last confirmed tick ended the match.
func (n *Narrator) RecordEnd() {
	n.recorder.End()
	n.recorder.Flush(n.timeline.Settled())
}

// Ended reports whether the game's loop has been told that the match is over.
func (n *Narrator) Ended() bool { return n.ended }

func (n *Narrator) closeReplay() error {
	if n.shown {
		n.recorder.Flush(n.timeline.Settled())
	}
	return n.recorder.Close()
}
