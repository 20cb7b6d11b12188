// Package budget shares a peer's one uplink among all that its session sends.
//
// A sender asks a [Path] whether a packet of some [Purpose] may go, and builds it
// only then. So nothing waits here, and what does go is as fresh as it can be.
//
// Probes ride on the packets and come back as samples of queueing delay and
// loss. A governor turns samples into rates. Each path has one, which finds a
// narrow line at the far end. The uplink has one too, which sees only the
// queueing that all paths have in common.
package budget

import (
	"slices"
	"time"

	"github.com/instep-netcode/instep/internal/link/clocksync"
	"github.com/instep-netcode/instep/transport"
)

const (
	// Overhead is about how many bytes a packet costs besides its own.
	Overhead = 90

	// The bytes a second at which spare traffic starts, and the most that it reaches.
	firstSpare, firstPathSpare = 24_000, 64_000
	maxSpare, maxPathSpare     = 8_000_000, 1_500_000

	// Hellos carry no probes, so they keep to a rate that any line fit for the room should
	// bear: so many bytes a second for each peer, and less for each beyond a full mesh.
	leastHelloRate, helloRateEach, helloRateInCrowd, fullMesh = 4000, 800, 600, 16
	helloCredit                                               = 400 * time.Millisecond

	// forgetAfter is how long a path that nothing is sent on is remembered.
	forgetAfter = 30 * time.Second
	// narrowFor is how long after a packet had to wait the uplink is said to be narrow.
	narrowFor = time.Second
)

// Budget is one peer's uplink. It must not be copied after Init.
type Budget struct {
	// Slow is passed on in probes. It says that this machine cannot keep up with its Steps.
	Slow bool
	// Sent is the bytes that have gone for each purpose, with their Overhead.
	Sent [Purposes]int64

	pulse        *clocksync.Pulse
	uplink       governor
	ceiling      lane // the game's own limit
	hellos       lane
	paths        []*Path        // ascending by peer
	narrowUntil  time.Duration  // see Narrow
	bulkUntil    time.Duration  // until when bulk counts as under way
	sampled      transport.Peer // the path of the latest sample
	severalUntil time.Duration  // until when samples are known to come from several paths
	wrapped      []byte         // room for a packet with its probe
}

// Init prepares a budget that follows a session's time. ceiling is the most bits
// that it sends in a second, or 0 for no such limit.
func (b *Budget) Init(pulse *clocksync.Pulse, ceiling int) {
	*b = Budget{
		pulse: pulse, uplink: newGovernor(firstSpare, maxSpare),
		ceiling: lane{rate: float64(ceiling) / 8}, hellos: lane{rate: leastHelloRate},
	}
}

// Find returns the path to a peer, or nil if nothing has been sent to it of late.
func (b *Budget) Find(peer transport.Peer) *Path {
	if i, found := b.search(peer); found {
		return b.paths[i]
	}
	return nil
}

// Path returns the path to a peer. It is valid until the next Tend.
func (b *Budget) Path(peer transport.Peer) *Path {
	i, found := b.search(peer)
	if !found {
		b.paths = slices.Insert(b.paths, i, newPath(b, peer))
	}
	return b.paths[i]
}

// search is a binary search, written out because it runs for every packet.
func (b *Budget) search(peer transport.Peer) (index int, found bool) {
	low, high := 0, len(b.paths)
	for low < high {
		middle := (low + high) / 2
		switch other := b.paths[middle].peer; {
		case other == peer:
			return middle, true
		case other < peer:
			low = middle + 1
		default:
			high = middle
		}
	}
	return low, false
}

// Tend forgets the paths that are not in use, and fits the rate of hellos to a room of so many peers.
func (b *Budget) Tend(peers int) {
	b.hellos.rate = float64(max(leastHelloRate, min(peers, fullMesh)*helloRateEach, peers*helloRateInCrowd))
	b.paths = slices.DeleteFunc(b.paths, func(p *Path) bool { return b.pulse.Now-p.sentAt > forgetAfter })
}

// AllowsHellos reports whether there is room for another hello, to any peer.
func (b *Budget) AllowsHellos() bool { return b.hellos.allows(b.pulse.Now + helloCredit) }

// Capacity returns the bits a second that the uplink carried when it was last
// full, or 0 if it never was.
func (b *Budget) Capacity() int { return int(b.uplink.capacity * 8) }

// Queue returns how long packets now wait in the uplink.
func (b *Budget) Queue() time.Duration { return b.uplink.queue }

// Narrow reports whether packets of the running match have lately had to wait for the uplink.
func (b *Budget) Narrow() bool { return b.pulse.Now < b.narrowUntil }
