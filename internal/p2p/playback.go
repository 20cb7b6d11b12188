package p2p

import "time"

// watchBuffer is how far behind its feed a spectator plays. The feed advances in
// steps, with the members' reports, and this covers the loss of one.
const watchBuffer = 200 * time.Millisecond

// playback paces a spectator: smoothly behind its buffer, or fast if far behind.
type playback struct {
	depth    float64 // the average of the ticks buffered
	starving bool    // the buffer has run dry, and is filling up again
}

// watchDepth returns the ticks that a spectator aims to have buffered.
func (m *match) watchDepth() float64 {
	return m.Config.Dilation.Target + float64(watchBuffer)/float64(m.Pulse.Tick)
}

// pace steers the clock, and returns how many ticks to try for in this update.
func (p *playback) pace(f *feed, due int) int {
	target, ready := f.match.watchDepth(), f.match.readyTicks()
	backlog := int(min(f.stable-f.driver.Timeline.Tick(), 1<<20))
	if p.starving || ready < due {
		// Fill up again first, or every late packet would show. But a feed that
		// has stopped growing, at a pause or the end, is played out.
		p.starving = float64(backlog) < target && f.driver.Now()-f.stableAt < watchBuffer
		if p.starving {
			return 0
		}
		p.depth = float64(backlog)
	}
	if excess := backlog - due - int(2*target); excess > 0 {
		p.depth = target
		return min(due+excess+int(target), f.driver.Workload.CatchUp(due), max(ready, due))
	}

	const memory = 30 // ticks
	position := float64(f.driver.Timeline.Tick()) + float64(due) + f.driver.Clock.Phase()
	p.depth += (float64(f.stable) - position - p.depth) * min(f.match.elapsedTicks()/memory, 1)
	dilation := f.driver.Config.Dilation
	f.driver.Clock.Factor = dilation.Factor(dilation.Target + (target-p.depth)/4)
	return due
}
