package p2p

import (
	"cmp"
	"slices"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/transfer"
	"github.com/instep-netcode/instep/internal/session/diagnose"
)

const (
	// snapshotEvery is the least time between two snapshots. Followers share one.
	snapshotEvery = time.Second
	// maxSnapshots is how many snapshots are kept for those who are not this member's followers.
	maxSnapshots = 4
	// maxRecalled is how many windows' evidence is kept for spectators at one time.
	maxRecalled = 4
)

// library is the blobs that a member has made for followers, and keeps for a while.
type library struct {
	snapshots []*keptSnapshot // oldest first
	sharing   bool            // a note that has every member take one is on its way
	recalled  []recollection
}

// keptSnapshot is a snapshot that is ready to be fetched.
type keptSnapshot struct {
	tick     instep.Tick
	blob     *transfer.Blob
	takenAt  time.Duration
	needed   time.Duration // when it was last offered or asked for
	outdated bool          // the match has been repaired since
}

// recollection is evidence for spectators that differ from every member.
type recollection struct {
	*diagnose.Evidence
	asked time.Duration // when it was last asked for
}

// add keeps a snapshot, if need be in place of the one that has gone unneeded longest.
func (l *library) add(tick instep.Tick, blob *transfer.Blob, now time.Duration) *keptSnapshot {
	if len(l.snapshots) == maxSnapshots {
		idlest := slices.MinFunc(l.snapshots, func(a, b *keptSnapshot) int { return cmp.Compare(a.needed, b.needed) })
		l.snapshots = slices.DeleteFunc(l.snapshots, func(s *keptSnapshot) bool { return s == idlest })
	}
	kept := &keptSnapshot{tick: tick, blob: blob, takenAt: now, needed: now}
	l.snapshots = append(l.snapshots, kept)
	return kept
}

// find returns the latest snapshot of a tick, or nil.
func (l *library) find(tick instep.Tick) *keptSnapshot {
	for _, s := range slices.Backward(l.snapshots) {
		if s.tick == tick {
			return s
		}
	}
	return nil
}

// recent returns a snapshot that is new enough to offer to another follower, or nil.
func (l *library) recent(now time.Duration) *keptSnapshot {
	if n := len(l.snapshots); n > 0 && !l.snapshots[n-1].outdated && now-l.snapshots[n-1].takenAt < snapshotEvery {
		return l.snapshots[n-1]
	}
	return nil
}

// outdate is for when the match goes on from another state.
func (l *library) outdate() {
	l.sharing = false
	for _, s := range l.snapshots {
		s.outdated = true
	}
}

// expire drops what nobody has needed for a while, and snapshots from before a tick.
func (l *library) expire(now, patience time.Duration, oldest instep.Tick) {
	l.snapshots = slices.DeleteFunc(l.snapshots, func(s *keptSnapshot) bool { return now-s.needed >= patience || s.tick < oldest })
	l.recalled = slices.DeleteFunc(l.recalled, func(r recollection) bool { return now-r.asked >= patience })
}
