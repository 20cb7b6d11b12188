package client

import (
	"math"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/clocksync"
	"github.com/instep-netcode/instep/internal/session"
)

const (
	// flood is how far above its target the sequencer's buffer may grow, as in an outage,
	// before the client sits ticks out. floodTicks is the same for slow tick rates.
	flood, floodTicks = 130 * time.Millisecond, 4
	// drought is how far below its target that buffer must be for the client to give
	// extra inputs, which dilation would take too long over.
	drought, droughtTicks = 50 * time.Millisecond, 2
	// nearHead is how close to the sequencer's tick a latecomer must be to take its seats.
	nearHead = 400 * time.Millisecond
	// watchBuffer is how far behind a spectator plays, besides what its link needs. What it
	// may run grows in steps, with the members' reports.
	watchBuffer = 150 * time.Millisecond
)

// pacer decides how many inputs to give and how many ticks to run.
//
// A player's clock gives the inputs, and dilation holds their buffer at the sequencer
// at its target. Each input thus has a tick on which it is expected to run. The game
// follows the newest of those ticks by the input delay, which is never so short that
// the game would need more guesses than it may make.
type pacer struct {
	*participant
	delay     clocksync.Delay
	settledAt time.Duration // from when on the delay changes only slowly
	target    float64       // the depth that the clock is steered to
	depth     float64       // for a spectator: the average of the ticks buffered
}

func (p *pacer) init(owner *participant) {
	p.participant = owner
	p.resetDelay()
}

// ticks returns a time in ticks.
func (p *pacer) ticks(d time.Duration) float64 { return float64(d) / float64(p.Pulse.Tick) }

func (p *pacer) safeDepth() float64 { return p.line.timing.SafeDepth(&p.Pulse) }

// underWay returns how many inputs should have been given and not yet be known to have run.
func (p *pacer) underWay() float64 {
	p.target = max(p.Config.Dilation.Target, p.safeDepth())
	return p.ticks(p.line.roundTrip()+p.Pulse.Refresh/2) + p.target
}

// resetDelay changes the input delay at once, and again while the link's figures adapt to a new speed.
func (p *pacer) resetDelay() {
	const adapting = 500 * time.Millisecond
	p.delay.Set(p.wantedDelay())
	p.settledAt = p.Now() + adapting
}

func (p *pacer) wantedDelay() float64 {
	underWay := p.underWay()
	least := underWay + p.safeDepth() - 1 - float64(p.policy.Window(p.Live.Speed))
	if p.policy.InputDelay == instep.AutoDelay {
		return max(least, underWay)
	}
	return max(least, float64(p.Live.Speed.Scale(instep.Tick(p.policy.InputDelay))))
}

// caughtUp reports whether the book is about as far as the sequencer's.
func (p *pacer) caughtUp() bool {
	return float64(p.head.Tick-p.ledger.book.Tick) <= p.ticks(nearHead)+float64(p.delay.Ticks)
}

// play gives the inputs that are due, and runs ticks.
func (p *pacer) play(due int) {
	var guessing session.Guessing
	goal := p.head.Tick
	p.Clock.Factor = 1
	switch m := p.own(); {
	case p.Config.Spectate:
		goal = p.watch(due)
	case m != nil && p.Shown() && p.informed && p.head.Member == m.ID:
		goal = p.give(m.Seats, due)
		guessing = session.Guessing{MaxPrediction: p.policy.Window(p.Live.Speed), From: &p.ledger}
	case !p.informed:
		return
	}
	ticks := int(min(max(goal-p.Timeline.Tick(), 0), instep.Tick(p.Workload.CatchUp(due))))
	clock := p.Clock // which must not be owed the ticks that cannot run: the match does not wait for them
	p.Play(&p.ledger, guessing, due, ticks)
	clock.Speed = p.Clock.Speed
	p.Clock = clock
}

// give samples the inputs that are due, and returns the tick that the game should have next to run.
func (p *pacer) give(seats []instep.Player, due int) instep.Tick {
	a, head := &p.author, &p.head
	wanted, pending := p.underWay(), float64(a.inputs.Next()-head.Used)
	if p.Now() < p.settledAt {
		p.delay.Set(p.wantedDelay())
	}
	p.delay.Follow(p.wantedDelay(), p.Now())
	count, most := float64(due), wanted+max(p.ticks(flood), floodTicks)+p.ticks(p.Pulse.Refresh)
	if pending+count < wanted-max(p.ticks(drought), droughtTicks) || pending == 0 && head.Halted {
		count = math.Ceil(wanted - pending)
	}
	if head.Halted {
		most = math.Ceil(wanted)
	} else if p.line.heardLately() && head.Used > 0 {
		dilation := p.Config.Dilation
		p.Clock.Factor = dilation.Factor(dilation.Target + (p.line.timing.Remote-p.target)/max(p.Clock.Speed, 1))
	}
	given := 0
	for ; given < int(min(count, most-pending)) && !a.full() && !p.ledger.Halted() && !p.ledger.gameOver(); given++ {
		if err := a.sample(seats); err != nil {
			p.Fail(err)
			break
		}
		p.sampled = true
	}
	goal := head.Tick + instep.Tick(a.inputs.Next()-head.Used) - instep.Tick(p.delay.Ticks)
	switch onTime := p.Timeline.Tick() + instep.Tick(due); {
	case head.Halted: // run up to where the sequencer stands, and guess no further
		return min(max(goal, onTime), head.Tick)
	case given < due:
		return max(goal, onTime)
	}
	return goal
}

// watch steers a spectator's clock, and returns the tick that it should have next to run.
func (p *pacer) watch(due int) instep.Tick {
	const memory = 30 // ticks
	tick := p.Timeline.Tick() + instep.Tick(due)
	p.target = p.Config.Dilation.Target + p.safeDepth() + p.ticks(watchBuffer)
	switch buffered := float64(p.head.Tick - tick); {
	case buffered > 2*p.target:
		p.depth = p.target
		return p.head.Tick - instep.Tick(p.target)
	case p.head.Halted:
		return min(tick, p.head.Tick)
	case buffered < p.target/4 && p.line.heardLately(): // fill up again, or every late packet would show
		p.depth = p.target
		return p.Timeline.Tick()
	default:
		p.depth += (buffered - p.depth) * min(p.ticks(p.Clock.Elapsed())/memory, 1)
	}
	dilation := p.Config.Dilation
	p.Clock.Factor = dilation.Factor(dilation.Target + (p.target-p.depth)/4)
	return tick
}
