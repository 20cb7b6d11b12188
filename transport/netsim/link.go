package netsim

import (
	"fmt"
	"math/bits"
	"math/rand/v2"
	"strings"
	"time"
)

// Link describes one direction of a path. The zero Link is perfect. A value out
// of range counts as the nearest one in range.
type Link struct {
	// Delay is the mean time that a packet takes.
	Delay time.Duration
	// Jitter is how far a packet's delay may lie from Delay, either way. Each
	// packet draws its own, uniformly, so packets overtake each other.
	Jitter time.Duration
	// Loss is the share of packets that never arrive, from 0 to 1.
	Loss float64
	// Burst is the mean length of a run of lost packets. It bunches the losses
	// and leaves their share alone. At 1 or less, each packet is lost on its own.
	Burst float64
	// Duplicate is the share of arriving packets that arrive twice, from 0 to 1.
	Duplicate float64
	// Up and Down are the lines that [New] gives each peer, and [Wrap] its one. A
	// packet passes its sender's uplink, then the path, then its receiver's downlink.
	Up, Down Line
}

// The standard links, from best to worst.
var (
	LAN  = Link{Delay: time.Millisecond}
	Good = Link{Delay: 20 * time.Millisecond, Jitter: 2 * time.Millisecond, Loss: 0.005}
	WiFi = Link{Delay: 40 * time.Millisecond, Jitter: 15 * time.Millisecond, Loss: 0.03}
	Bad  = Link{Delay: 75 * time.Millisecond, Jitter: 25 * time.Millisecond, Loss: 0.10}
)

// The standard links that have narrow lines.
var (
	// DSL is a home line of 16 Mbit/s down and 1 Mbit/s up, behind a modem that
	// queues half a second.
	DSL = Link{
		Delay: 20 * time.Millisecond, Jitter: 2 * time.Millisecond, Loss: 0.002,
		Up: Narrow(1_000_000, 500*time.Millisecond), Down: Narrow(16_000_000, 100*time.Millisecond),
	}
	// Mobile is a weak cellular link of 4 Mbit/s down and 500 kbit/s up. Its queues
	// count packets, and its radio is away for 200 ms in every 10 s.
	Mobile = Link{
		Delay: 40 * time.Millisecond, Jitter: 10 * time.Millisecond, Loss: 0.01, Burst: 2,
		Up:   Line{Rate: 500_000, QueuePackets: 128, Overhead: HeaderBytes, Hold: 200 * time.Millisecond, HoldEvery: 10 * time.Second},
		Down: Line{Rate: 4_000_000, QueuePackets: 256, Overhead: HeaderBytes, Hold: 200 * time.Millisecond, HoldEvery: 10 * time.Second},
	}
)

// ParseLink returns the standard link called "lan", "good", "wifi", "bad", "dsl"
// or "mobile", in any letter case.
func ParseLink(name string) (Link, error) {
	switch strings.ToLower(strings.TrimSpace(name)) {
	case "lan":
		return LAN, nil
	case "good":
		return Good, nil
	case "wifi":
		return WiFi, nil
	case "bad":
		return Bad, nil
	case "dsl":
		return DSL, nil
	case "mobile":
		return Mobile, nil
	}
	return Link{}, fmt.Errorf("netsim: no link is called %q; use lan, good, wifi, bad, dsl or mobile", name)
}

// maxDelay keeps sums of delays far from overflow.
const maxDelay = 24 * time.Hour

// odds is a probability in units of 2^-32. Integers keep a seed's outcome the
// same on every CPU.
type odds uint64

func oddsOf(p float64) odds {
	if p > 0 { // false for NaN
		return odds(min(p, 1) * (1 << 32))
	}
	return 0
}

func (o odds) hit(rng *rand.PCG) bool { return o != 0 && odds(rng.Uint64()>>32) < o }

// faults is a Link in the form that is quick to draw from.
type faults struct {
	least, spread     time.Duration
	lose, loseAnother odds // after a packet that arrived, and after one that did not
	duplicate         odds
}

func (l Link) faults() faults {
	jitter := min(max(l.Jitter, 0), maxDelay)
	f := faults{
		least:       min(max(l.Delay, 0), maxDelay) - jitter,
		spread:      2 * jitter,
		lose:        oddsOf(l.Loss),
		loseAnother: oddsOf(l.Loss),
		duplicate:   oddsOf(l.Duplicate),
	}
	// Gilbert's two-state model. Heavy independent loss has long runs already.
	if kept := 1 - l.Loss; l.Loss > 0 && l.Burst > 1 && l.Burst*kept > 1 {
		f.lose, f.loseAnother = oddsOf(l.Loss/(l.Burst*kept)), oddsOf(1-1/l.Burst)
	}
	return f
}

// copies draws how many times the next packet arrives. losing says whether the
// one before it on the same path was lost, and is brought up to date.
func (f *faults) copies(rng *rand.PCG, losing *bool) int {
	lose := f.lose
	if *losing {
		lose = f.loseAnother
	}
	*losing = lose.hit(rng)
	if *losing {
		return 0
	}
	if f.duplicate.hit(rng) {
		return 2
	}
	return 1
}

func (f *faults) delay(rng *rand.PCG) time.Duration {
	if f.spread == 0 {
		return f.least
	}
	extra, _ := bits.Mul64(rng.Uint64(), uint64(f.spread)+1)
	return max(f.least+time.Duration(extra), 0)
}

func newRand(seed uint64) rand.PCG { return *rand.NewPCG(seed, 0x9e3779b97f4a7c15) }
