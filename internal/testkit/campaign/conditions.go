package campaign

import (
	"cmp"
	"time"

	"github.com/instep-netcode/instep"
)

// This file works out what a sound session achieves on the lines and machines of a
// script. It leaves wide margins, because it must not prescribe a design.

// conditions is the worst of the network, at one moment or over a stretch of time.
type conditions struct {
	slowness time.Duration // of the narrowest line, for a megabit
	trip     time.Duration
	wait     time.Duration // in the longest queue, when that is full
}

const megabit = 1_000_000

func (c conditions) worst(other conditions) conditions {
	return conditions{max(c.slowness, other.slowness), max(c.trip, other.trip), max(c.wait, other.wait)}
}

// conditions returns those of this moment.
func (m *match) conditions() conditions {
	c := conditions{trip: 2 * (m.link.Delay + m.link.Jitter)}
	for _, p := range m.peers {
		if p.running() {
			c = c.worst(conditions{slowness: passing(megabit, p.config.lines.rate()), wait: p.config.lines.longestWait()})
		}
	}
	return c
}

// reaction returns how long a session may take to notice a change and get over it.
func (c conditions) reaction() time.Duration { return 3*time.Second + 4*c.trip + 2*c.wait }

// carrying returns how long bytes may take beside a match. They get a quarter of
// the narrowest line, and may need round trips to get up to speed and for each window.
func (c conditions) carrying(bytes int) time.Duration {
	if bytes == 0 {
		return 0
	}
	return time.Duration(4*8*float64(bytes)/megabit*float64(c.slowness)) + time.Duration(6+bytes/(16<<10))*(c.trip+50*time.Millisecond)
}

const (
	// fullSpeed is the share of the tick rate that is expected when nothing holds a match back.
	fullSpeed = 0.9
	// margin is the share of a bound on the speed that is expected.
	margin = 0.6
	// longestDelay is the most ticks of automatic input delay.
	longestDelay = 96
)

// expectedSpeed returns the share of the tick rate at which the match must run.
func (m *match) expectedSpeed() float64 {
	if m.config.mode == "authority" { // a host waits for nobody
		return min(fullSpeed, margin*m.truth.host.config.machineBound())
	}
	speed := fullSpeed
	for _, p := range m.running() {
		if !p.config.Spectate {
			speed = min(speed, margin*p.config.machineBound(), margin*p.config.latencyBound(m.latency()))
		}
	}
	return speed
}

func (c config) tick() time.Duration {
	return time.Second / time.Duration(cmp.Or(c.TickRate, instep.DefaultTickRate))
}

// machineBound returns the speed that a peer's Steps have time for. In rollback it
// allows for running each tick three times.
func (c config) machineBound() float64 {
	cost := max(c.step, time.Microsecond)
	if c.mode == "rollback" {
		cost *= 3
	}
	return float64(c.tick()) / float64(cost)
}

// longestUpdate returns how long one Update may take.
func (c config) longestUpdate() time.Duration { return max(120*time.Millisecond, 5*c.step) }

// latencyBound returns the speed at which a peer's inputs still come in time.
func (c config) latencyBound(latency time.Duration) float64 {
	ahead := c.delay
	if c.delay < 0 || c.delay == 0 && c.mode == "lockstep" {
		ahead = longestDelay
	}
	if c.mode == "rollback" {
		ahead += min(cmp.Or(c.window, 8), int(c.longestUpdate()/max(c.step, time.Microsecond)))
	}
	return float64(ahead) * float64(c.tick()) / float64(latency)
}

// turn returns the time between two packets for one peer on the narrowest line, if
// small packets take half of it.
func (m *match) turn() time.Duration {
	return 2 * time.Duration(len(m.running())-1) * smallPacket * m.conditions().slowness / megabit
}

// latency returns how long an input may take from one game to another: half the
// round trip, two refreshes and two turns.
func (m *match) latency() time.Duration {
	var refresh time.Duration
	for _, p := range m.running() {
		refresh = max(refresh, time.Duration(float64(time.Second)/cmp.Or(p.config.display.Hz, 60)), 4*p.config.step)
	}
	return m.conditions().trip/2 + 2*refresh + 2*m.turn()
}
