package instep

import (
	"time"

	"github.com/instep-netcode/instep/transport"
)

// Stats is a session's figures at one moment. Counts run from its start, and
// depths are in ticks.
type Stats struct {
	Phase Phase
	Hash  uint64 // of the state after the last confirmed tick

	InputDelay  int     // ticks between sampling a local input and running it
	Depth       float64 // local inputs waiting at the receiver that has fewest; for a spectator, ticks buffered here
	TargetDepth float64 // what pacing steers Depth to
	Dilation    float64 // factor on a tick's duration: above 1 is slower

	Rollbacks       int64 // corrections of a wrong guess
	Rerun           int64 // ticks that those ran again
	LastRollback    int   // ticks run again by the latest Update
	DeepestRollback int

	Refreshes int64 // calls of Update during play
	Waits     int64 // those in which a due tick could not run

	PacketsSent, BytesSent         int64
	PacketsReceived, BytesReceived int64
	PacketsDropped                 int64 // malformed, from another match, or from a stranger

	Peers []PeerStats // those that this peer plays with, or the one it watches through
}

// PeerStats describes the link to one peer.
type PeerStats struct {
	Peer        transport.Peer
	Players     []Player
	RoundTrip   time.Duration
	Jitter      time.Duration // standard deviation of one trip
	Loss        float64       // share of its packets that did not arrive
	Depth       float64       // local inputs waiting there; negative while it has to guess them
	LocalDepth  float64       // its inputs waiting here
	Relayed     bool          // the direct link is down, and other peers forward
	Interrupted bool
}

// Phase is what a session is doing, for a status line.
type Phase uint8

// The phases.
const (
	PhaseGathering Phase = iota // waiting for the players to arrive
	PhaseLoading                // fetching a running match, or waiting for a seat in it
	PhaseRunning
	PhaseWaiting // stalled, because inputs are overdue
	PhasePaused
	PhaseEnded
	PhaseFailed // Update has returned an error
)

func (p Phase) String() string {
	return name(p, "gathering", "loading", "running", "waiting", "paused", "ended", "failed")
}
