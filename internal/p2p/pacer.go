package p2p

import (
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/clocksync"
	"github.com/instep-netcode/instep/internal/session"
	"github.com/instep-netcode/instep/internal/session/terms"
)

// currentFor is how long after a member's last packet its depth says something
// about clocks, and not about an outage.
const currentFor = 150 * time.Millisecond

// pacer holds a member's input buffers at their target: it steers the clock to
// even out the depths, and sets the input delay that gives their sum.
type pacer struct {
	driver *session.Driver
	match  *match
	mesh   *mesh

	delay    clocksync.Delay
	steering clocksync.Steering
	target   float64 // the depth that the delay aims at
}

// pace steers the clock, and returns how many ticks to try for in this update.
func (p *pacer) pace(due int) int {
	if p.match.ledger.Confirmed() < p.mesh.own.From { // a latecomer whose first input is yet to run
		p.resetDelay()
		return p.match.hurry(due)
	}
	elapsed := p.match.elapsedTicks()
	position := float64(p.driver.Timeline.Tick()) + float64(due) + p.steering.Phase(p.driver.Clock.Phase(), elapsed)
	for _, l := range p.mesh.links {
		if p.driver.Now()-l.heard < currentFor && l.met && l.counted() && p.match.ledger.Confirmed() > l.track.From {
			depth := float64(l.track.Stream.Horizon()+1) - position // counting the input about to be used
			l.timing.Observe(depth, elapsed)
			p.steering.Add(&l.timing)
		}
	}
	if p.driver.Tally.Stalled() {
		elapsed = 0 // no clock can be blamed for a stall
	}
	p.driver.Clock.Factor = p.steering.Factor(p.driver.Config.Dilation, elapsed)
	return due
}

// resetDelay changes the input delay to the wanted one at once.
func (p *pacer) resetDelay() { p.delay.Set(p.wantedDelay()) }

// followDelay moves an automatic input delay towards the wanted one.
func (p *pacer) followDelay() {
	if p.match.policy.InputDelay == instep.AutoDelay {
		p.delay.Follow(p.wantedDelay(), p.driver.Now())
	}
}

// wantedDelay returns the input delay that is set, or else the one that serves the worst link.
func (p *pacer) wantedDelay() float64 {
	p.target = p.driver.Config.Dilation.Target
	if p.match.policy.InputDelay != instep.AutoDelay {
		return float64(p.driver.Live.Speed.Scale(instep.Tick(p.match.policy.InputDelay)))
	}
	var delay float64
	for _, l := range p.mesh.links {
		if !l.counted() || !l.timing.Measured() {
			continue
		}
		depth := l.timing.UsualDepth()
		if p.match.policy.Mode == terms.Lockstep {
			depth = max(p.driver.Config.Dilation.Target, l.timing.SafeDepth(&p.driver.Pulse))
		}
		held := float64(l.delivery.held+p.driver.Budget.Path(l.Peer).OwnQueue()) / float64(p.driver.Pulse.Tick)
		if need := l.timing.Latency(&p.driver.Pulse) + held + depth; need > delay {
			delay, p.target = need, depth
		}
	}
	return delay
}
