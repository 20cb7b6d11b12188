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

	Seed   uint64  // of the match, as in [Started]; it changes only if two matches become one
	Speed  float64 // the speed of play, as [Director] set it; 1 is normal
	Locked bool    // whether the free seats are locked; see [Director]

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

	// Uplink describes what this peer sends.
	Uplink UplinkStats
	// StepCost is what one Step and its save seem to take on this machine, judging by
	// the times given to Update. It is near 0 while Steps do not delay any refresh.
	StepCost time.Duration
	// Bottleneck is what has held this session back in the last second, and
	// BottleneckPeer is whose machine or connection that is. It may be this peer's own.
	Bottleneck     Bottleneck
	BottleneckPeer transport.Peer

	Peers []PeerStats // those that this peer plays with, or the one it watches through
}

// UplinkStats describes the sending side of this machine's connection, which the packets
// for all peers share.
type UplinkStats struct {
	// Capacity is the bits a second that the uplink carried when it was last full.
	// It is 0 if the uplink has never been full.
	Capacity int
	// Queue is how long packets now wait in the uplink.
	Queue time.Duration

	// The bytes sent since the start, by purpose, counting 90 of headers for each packet.

	Inputs  int64 // inputs and their acknowledgements
	Control int64 // hellos, votes and requests
	Repairs int64 // inputs sent again, and those too large for a packet a tick
	Feeds   int64 // the running match, for spectators, latecomers and a host's clients
	Bulk    int64 // whole states, and the evidence of desyncs
}

// Bottleneck is what keeps a session from full speed.
type Bottleneck uint8

// The bottlenecks.
const (
	BottleneckNone    Bottleneck = iota
	BottleneckNetwork            // inputs come too late, or not at all
	BottleneckMachine            // Steps take too long
)

func (b Bottleneck) String() string { return name(b, "none", "network", "machine") }

// PeerStats describes the link to one peer.
type PeerStats struct {
	Peer        transport.Peer
	Players     []Player
	RoundTrip   time.Duration
	Jitter      time.Duration // standard deviation of one trip
	Queue       time.Duration // how long packets now wait in queues on their way to it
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
