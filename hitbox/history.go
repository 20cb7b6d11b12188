package hitbox

import (
	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/fixed"
)

// maxTicks bounds a history and a projectile's catching up, whatever dt is.
const maxTicks = 1000

// History is the last second of every player's poses. It belongs in the game's
// state, so that replays and re-run ticks rewind alike. The zero History is empty.
type History struct {
	tracks []track // by seat
}

// track is one player's poses since it last appeared. It is a ring once full.
type track struct {
	poses  []Pose
	newest int
}

// Record adds a player's pose. Call it once for each player who can be hit, after
// the tick's shots and movement, with Frame.DT.
func (h *History) Record(p instep.Player, pose Pose, dt fixed.Num) {
	if p < 0 {
		return
	}
	for len(h.tracks) <= int(p) {
		h.tracks = append(h.tracks, track{})
	}
	t := &h.tracks[p]
	if t.newest == len(t.poses)-1 && len(t.poses) <= ticksPerSecond(dt) || len(t.poses) == 0 {
		t.newest, t.poses = len(t.poses), append(t.poses, pose)
		return
	}
	t.newest = max(t.newest+1, 0) % len(t.poses)
	t.poses[t.newest] = pose
}

// Forget drops a player's past, so that no rewind reaches it. Call it when the
// player dies, leaves or teleports. Until the next Record it cannot be hit.
func (h *History) Forget(p instep.Player) {
	if t := h.track(p); t != nil {
		t.poses, t.newest = t.poses[:0], 0
	}
}

// Clear forgets everyone. Call it in a game's Hide method, to keep the history out
// of the snapshots that a host sends.
func (h *History) Clear() { h.tracks = h.tracks[:0] }

// At returns a player's pose lag ticks before the newest, interpolating between
// ticks. A lag that reaches beyond what is kept gives the oldest pose, and a
// negative one the newest. It reports false if the player has none.
func (h *History) At(p instep.Player, lag fixed.Num) (Pose, bool) {
	t := h.track(p)
	if t == nil {
		return Pose{}, false
	}
	newer, older, share := t.around(lag)
	if share == 0 {
		return *newer, true
	}
	return newer.lerp(older, share), true
}

// track returns a player's track, or nil if it has no pose.
func (h *History) track(p instep.Player) *track {
	if p < 0 || int(p) >= len(h.tracks) || len(h.tracks[p].poses) == 0 {
		return nil
	}
	return &h.tracks[p]
}

// around returns the poses on each side of a moment, and how far it lies towards the older.
func (t *track) around(lag fixed.Num) (newer, older *Pose, share fixed.Num) {
	last := len(t.poses) - 1
	lag = fixed.Clamp(lag, 0, fixed.Int(last))
	ticks := lag.Int()
	return t.back(ticks), t.back(min(ticks+1, last)), lag - fixed.Int(ticks)
}

func (t *track) back(ticks int) *Pose {
	i := t.newest - ticks
	if uint(i) >= uint(len(t.poses)) { // any newest will do, as a snapshot could hold any
		i = (i%len(t.poses) + len(t.poses)) % len(t.poses)
	}
	return &t.poses[i]
}

// ticksPerSecond takes a frame with no DT to have the default rate.
func ticksPerSecond(dt fixed.Num) int {
	if dt <= 0 {
		return instep.DefaultTickRate
	}
	return fixed.Round(min(fixed.One.Div(dt), maxTicks*fixed.One)).Int()
}
