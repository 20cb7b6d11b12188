package client

import (
	"slices"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/hosted"
	"github.com/instep-netcode/instep/state"
)

const (
	// maxShots is enough snapshots for the longest delay at the highest rate.
	maxShots = 256
	// steering is the time in which the playhead makes up most of an error, and
	// leap the error that it jumps instead.
	steering, leap = 150 * time.Millisecond, 250 * time.Millisecond
)

// shot is a decoded snapshot.
type shot struct {
	tick  instep.Tick
	state state.Value
	came  time.Duration
}

// playhead is the moment of the host's past that is drawn. It moves smoothly and
// never backwards, a set delay behind the updates that arrive.
type playhead struct {
	like  state.Value
	shots []shot // ascending
	free  []state.Value

	offset   hosted.Average // an update's tick, less the time of its arrival
	position float64        // in ticks
	placed   bool
	// The pair that was drawn last, which stays as it is until the next advance.
	drawn [2]state.Value
	alpha float64
}

// take returns a value to decode a snapshot into.
func (p *playhead) take() state.Value {
	i := slices.IndexFunc(p.free, func(v state.Value) bool { return v != p.drawn[0] && v != p.drawn[1] })
	if i < 0 {
		return p.like.New()
	}
	v := p.free[i]
	p.free = slices.Delete(p.free, i, i+1)
	return v
}

func (p *playhead) add(tick instep.Tick, v state.Value, now time.Duration) {
	p.discard(len(p.shots) + 1 - maxShots)
	p.shots = append(p.shots, shot{tick, v, now})
}

// discard frees the n oldest snapshots.
func (p *playhead) discard(n int) {
	n = max(n, 0)
	for _, s := range p.shots[:n] {
		p.free = append(p.free, s.state)
	}
	p.shots = slices.Delete(p.shots, 0, n)
}

func (p *playhead) clear() {
	p.discard(len(p.shots))
	p.placed = false
}

// hear takes the tick of an update that has just arrived. steady says that the
// host has been running since the one before.
func (p *playhead) hear(n *hosted.Node, tick instep.Tick, steady bool) {
	if !steady {
		p.offset = hosted.Average{}
	}
	p.offset.Add(float64(tick)-n.Ticks(n.Pulse.Now), n.Ticks(hosted.Jolt))
}

// advance moves to the present refresh, and picks the pair to draw.
func (p *playhead) advance(n *hosted.Node, s *stay) {
	if len(p.shots) == 0 {
		return
	}
	newest := p.shots[len(p.shots)-1]
	limit, elapsed := float64(newest.tick), n.Ticks(n.Clock.Elapsed())
	goal := n.Ticks(n.Pulse.Now) + p.offset.Value - n.Ticks(s.delay)
	switch off := goal - p.position - elapsed; {
	case s.latest.Status != hosted.Running && p.placed:
		p.position += elapsed // it plays out what it has
	case !p.placed || off > n.Ticks(leap):
		p.position, p.placed = goal, true
	default:
		p.position += max(elapsed+off*min(elapsed/n.Ticks(steering), 1), 0)
	}
	if s.latest.Status == hosted.Running {
		limit += n.Ticks(n.MaxExtrapolation)
	}
	p.position = min(p.position, limit)

	passed := 0
	for passed+2 < len(p.shots) && float64(p.shots[passed+1].tick) <= p.position {
		passed++
	}
	p.discard(passed)
	if n.Off&hosted.Interpolation != 0 || len(p.shots) == 1 {
		p.drawn, p.alpha = [2]state.Value{newest.state, newest.state}, 1
		return
	}
	from, to := p.shots[0], p.shots[1]
	p.drawn = [2]state.Value{from.state, to.state}
	p.alpha = max((p.position-float64(from.tick))/float64(to.tick-from.tick), 0)
}

// pair returns what to draw between: before any snapshot, the game's own struct.
func (p *playhead) pair() (from, to state.Value, alpha float64) {
	if p.drawn[0] == (state.Value{}) {
		return p.like, p.like, 1
	}
	return p.drawn[0], p.drawn[1], p.alpha
}

// sinceNewest returns the time since the newest snapshot came, as a share of the
// gap before it, up to 1.
func (p *playhead) sinceNewest(n *hosted.Node) float64 {
	if len(p.shots) < 2 {
		return 1
	}
	before, newest := p.shots[len(p.shots)-2], p.shots[len(p.shots)-1]
	return min(n.Ticks(n.Pulse.Now-newest.came)/float64(newest.tick-before.tick), 1)
}
