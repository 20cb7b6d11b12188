package session

import "time"

const (
	// waitShows is how long a stall lasts before the phase says so.
	waitShows = 150 * time.Millisecond
	// waitLingers is how long after a wait the figures still name its cause.
	waitLingers = time.Second
)

// Tally counts what a session's updates did. There is one update for each refresh.
type Tally struct {
	refreshes, waits              int64
	lastRollback, deepestRollback int

	stalled      bool // the last tick that was due could not run
	stalledSince time.Duration
	waitedUntil  time.Duration // waitLingers after the last wait
}

// CountRefresh counts an update during play. waited says that a due tick could not run.
func (t *Tally) CountRefresh(waited bool, now time.Duration) {
	t.refreshes++
	if waited {
		t.waits++
		t.waitedUntil = now + waitLingers
	}
}

// CountRollback notes how many ticks an update ran again.
func (t *Tally) CountRollback(ticks int) {
	t.lastRollback, t.deepestRollback = ticks, max(t.deepestRollback, ticks)
}

// noteStall follows stalls across updates, in some of which no tick is due.
func (t *Tally) noteStall(stalled, anyDue, anyRan bool, now time.Duration) {
	if anyRan || !t.stalled {
		t.stalledSince = now
	}
	t.stalled = stalled || t.stalled && !anyDue
}

// Stalled reports whether the last tick that was due could not run.
func (t *Tally) Stalled() bool { return t.stalled }

// waiting reports whether a stall has lasted long enough for a player to notice.
func (t *Tally) waiting(now time.Duration) bool { return t.stalled && now-t.stalledSince >= waitShows }
