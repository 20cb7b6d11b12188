package client

import (
	"slices"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/transfer"
	"github.com/instep-netcode/instep/internal/sequenced"
	"github.com/instep-netcode/instep/internal/session"
	"github.com/instep-netcode/instep/internal/session/diagnose"
	"github.com/instep-netcode/instep/internal/session/hashcheck"
)

const (
	// maxKept is how many snapshots, and how many windows' evidence, a client keeps.
	maxKept = 3
	// keptFor is how long one is kept after it was made or last asked for.
	keptFor = 15 * time.Second
	// recalled is how many windows' hashes are remembered, which is as many as a timeline can have states of.
	recalled = 8
)

// library is the blobs that the sequencer may ask a client for.
type library struct {
	driver    *session.Driver
	snapshots shelf[*transfer.Blob]     // by poll
	cases     shelf[*diagnose.Evidence] // by the window's first tick
	windows   [recalled]window
}

// window is the hashes of some ticks.
type window struct {
	end    instep.Tick // 0 if there are none
	hashes [hashcheck.Window]uint64
}

// shelf holds the last few of something, each under a number.
type shelf[T any] []shelved[T]

type shelved[T any] struct {
	number int64
	item   T
	needed time.Duration
}

func (s *shelf[T]) put(number int64, item T, now time.Duration) {
	*s = slices.DeleteFunc(*s, func(old shelved[T]) bool { return old.number == number })
	*s = append(slices.Delete(*s, 0, max(len(*s)+1-maxKept, 0)), shelved[T]{number, item, now})
}

// find returns the item with a number, or the zero value.
func (s shelf[T]) find(number int64, now time.Duration) (item T) {
	for i := range s {
		if s[i].number == number {
			item, s[i].needed = s[i].item, now
		}
	}
	return item
}

func (s *shelf[T]) expire(now time.Duration) {
	*s = slices.DeleteFunc(*s, func(old shelved[T]) bool { return now-old.needed > keptFor })
}

func (l *library) keep(poll int64, snapshot []byte) {
	l.snapshots.put(poll, transfer.NewBlob(snapshot), l.driver.Now())
}

func (l *library) add(from instep.Tick, e *diagnose.Evidence) {
	l.cases.put(int64(from), e, l.driver.Now())
}

func (l *library) remember(from instep.Tick, hashes *[hashcheck.Window]uint64) {
	l.windows[from/hashcheck.Window%recalled] = window{end: from + hashcheck.Window, hashes: *hashes}
}

// evidence returns that of the window that starts at a tick, or nil if it is forgotten.
func (l *library) evidence(from instep.Tick) *diagnose.Evidence {
	e, w := l.cases.find(int64(from), l.driver.Now()), &l.windows[from/hashcheck.Window%recalled]
	if e == nil && w.end == from+hashcheck.Window {
		e = diagnose.Gather(l.driver.Timeline, from, w.hashes[:])
		l.add(from, e)
	}
	return e
}

// blob returns the snapshot or the evidence with a key, or nil.
func (l *library) blob(key transfer.Key) *transfer.Blob {
	switch key.Kind {
	case sequenced.SnapshotKind:
		return l.snapshots.find(key.A, l.driver.Now())
	case diagnose.Kind:
		if e := l.evidence(instep.Tick(key.A)); e != nil {
			return e.Blob(key)
		}
		return diagnose.Forgotten()
	}
	return nil
}

func (l *library) expire() {
	l.snapshots.expire(l.driver.Now())
	l.cases.expire(l.driver.Now())
}
