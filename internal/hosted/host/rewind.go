package host

import (
	"math"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/internal/hosted"
	"github.com/instep-netcode/instep/internal/sim"
)

const (
	// assumedTrip is the round trip until the first ping has come back.
	assumedTrip = 100 * time.Millisecond
	// stepsPerTick is the resolution of a rewind.
	stepsPerTick = float64(fixed.One / sim.LagStep)
)

type ping struct {
	serial int64
	at     time.Duration
	tick   instep.Tick
}

// rewinder measures how old a client's view is. Every update is a ping. The
// client names the latest that it has, along with its inputs so far: the times are
// the host's. By answering late a client can seem further away, up to the clamp.
type rewinder struct {
	pings  [64]ping
	serial int64 // of the last ping
	echoed int64 // the latest that has been answered

	trip hosted.Average
	// lead is the number of an input, less the tick of the newest update that the
	// client had when it gave that input.
	lead  hosted.Average
	steps uint16 // the amount in use
}

// ping notes an update that is about to go, and returns its serial.
func (r *rewinder) ping(now time.Duration, tick instep.Tick) int64 {
	r.serial++
	r.pings[r.serial%int64(len(r.pings))] = ping{r.serial, now, tick}
	return r.serial
}

// echo takes the answer to a ping, which came with the inputs below horizon.
func (r *rewinder) echo(host *hosted.Peer, serial int64, horizon instep.Tick) {
	p := r.pings[serial%int64(len(r.pings))]
	if serial <= r.echoed || p.serial != serial {
		return
	}
	r.echoed = serial
	jolt := host.Ticks(hosted.Jolt)
	r.trip.Add(host.Ticks(host.Pulse.Now-p.at-host.Pulse.Refresh), jolt) // each end waits half a refresh for an update
	if horizon > 0 {
		r.lead.Add(float64(horizon-1-p.tick), jolt)
	}
}

// age returns, in ticks, what to rewind by for the input that b has just given to a tick.
func (r *rewinder) age(host *hosted.Peer, tick instep.Tick, b *buffer, off hosted.Features) float64 {
	trip, delay := host.Ticks(assumedTrip), host.DelayTicks(host.InterpolationDelay)
	if r.trip.Known() {
		trip = r.trip.Value
	}
	if off&hosted.Interpolation != 0 { // it draws the newest snapshot until the next comes
		delay = (host.SnapshotGap() - 1) / 2
	}
	const drawn = 1 // an input answers the picture of the refresh before
	switch {
	case off&hosted.LagCompensation != 0:
		return 0
	case host.HalfTrip:
		return trip / 2
	case !r.lead.Known():
		return trip + float64(b.depth()) + delay + drawn
	}
	return float64(tick-(b.used-1)) + r.lead.Value + delay + drawn
}

// follow moves the amount in use to an age, within the clamp. It ignores a small
// wobble, which would only make replays larger and predictions wrong.
func (r *rewinder) follow(age, limit float64) {
	const wobble = 1.5 // steps
	most := math.Floor(limit * stepsPerTick)
	steps := min(max(age*stepsPerTick, 0), most)
	if math.Abs(steps-float64(r.steps)) > wobble || steps == 0 || steps == most {
		r.steps = uint16(math.Round(steps))
	}
}
