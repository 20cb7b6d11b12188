package client

import (
	"slices"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/hosted"
	"github.com/instep-netcode/instep/internal/sim"
	"github.com/instep-netcode/instep/state"
)

const (
	// maxKept is enough snapshots for the longest delay at the highest rate.
	maxKept = 256
	// steering is the time in which the playhead makes up most of an error, and
	// leap the error that it jumps instead.
	steering, leap = 150 * time.Millisecond, 250 * time.Millisecond
)

// decoded is a snapshot that is ready to draw.
type decoded struct {
	tick  instep.Tick
	state sim.Save
	came  time.Duration
}

// playhead is the moment of the host's past that is drawn. It moves smoothly and
// never backwards, a set delay behind the updates that arrive.
type playhead struct {
	game sim.Game
	kept []decoded // ascending
	free []sim.Save

	offset   hosted.Average // an update's tick, less the time of its arrival
	position float64        // in ticks
	placed   bool
	// The pair that was drawn last, which stays as it is until the next advance.
	drawn [2]sim.Save
	alpha float64
}

// room returns a save to decode a snapshot into.
func (p *playhead) room() sim.Save {
	i := slices.IndexFunc(p.free, func(v sim.Save) bool { return v != p.drawn[0] && v != p.drawn[1] })
	if i < 0 {
		return p.game.NewSave()
	}
	v := p.free[i]
	p.free = slices.Delete(p.free, i, i+1)
	return v
}

func (p *playhead) add(tick instep.Tick, v sim.Save, now time.Duration) {
	p.discard(len(p.kept) + 1 - maxKept)
	p.kept = append(p.kept, decoded{tick, v, now})
}

// discard frees the n oldest snapshots.
func (p *playhead) discard(n int) {
	n = max(n, 0)
	for _, s := range p.kept[:n] {
		p.free = append(p.free, s.state)
	}
	p.kept = slices.Delete(p.kept, 0, n)
}

func (p *playhead) clear() {
	p.discard(len(p.kept))
	p.placed = false
}

// hear takes the tick of an update that has just arrived. steady says that the
// host has been running since the one before.
func (p *playhead) hear(peer *hosted.Peer, tick instep.Tick, steady bool) {
	if !steady {
		p.offset = hosted.Average{}
	}
	p.offset.Add(float64(tick)-peer.Ticks(peer.Pulse.Now), peer.Ticks(hosted.Jolt))
}

// advance moves to the present refresh, and picks the pair to draw. running says
// that the host is, and delay is that of interpolation.
func (p *playhead) advance(peer *hosted.Peer, running bool, delay time.Duration) {
	if len(p.kept) == 0 {
		return
	}
	newest := p.kept[len(p.kept)-1]
	limit, elapsed := float64(newest.tick), peer.Ticks(peer.Clock.Elapsed())
	goal := peer.Ticks(peer.Pulse.Now) + p.offset.Value - peer.DelayTicks(delay)
	switch off := goal - p.position - elapsed; {
	case !running && p.placed:
		p.position += elapsed // it plays out what it has
	case !p.placed || off > peer.Ticks(leap):
		p.position, p.placed = goal, true
	default:
		p.position += max(elapsed+off*min(elapsed/peer.Ticks(steering), 1), 0)
	}
	if running {
		limit += peer.Ticks(peer.MaxExtrapolation)
	}
	p.position = min(p.position, limit)

	passed := 0
	for passed+2 < len(p.kept) && float64(p.kept[passed+1].tick) <= p.position {
		passed++
	}
	p.discard(passed)
	if peer.Off&hosted.Interpolation != 0 || len(p.kept) == 1 {
		p.drawn, p.alpha = [2]sim.Save{newest.state, newest.state}, 1
		return
	}
	from, to := p.kept[0], p.kept[1]
	p.drawn = [2]sim.Save{from.state, to.state}
	p.alpha = max((p.position-float64(from.tick))/float64(to.tick-from.tick), 0)
}

// pair returns what to draw between: before any snapshot, the game's own struct.
func (p *playhead) pair() (from, to state.Value, alpha float64) {
	if p.drawn[0] == nil {
		return p.game.Live(), p.game.Live(), 1
	}
	return p.drawn[0].View(), p.drawn[1].View(), p.alpha
}

// sinceNewest returns the time since the newest snapshot came, as a share of the
// gap before it, up to 1.
func (p *playhead) sinceNewest(peer *hosted.Peer) float64 {
	if len(p.kept) < 2 {
		return 1
	}
	before, newest := p.kept[len(p.kept)-2], p.kept[len(p.kept)-1]
	return min(peer.Ticks(peer.Pulse.Now-newest.came)/float64(newest.tick-before.tick), 1)
}
