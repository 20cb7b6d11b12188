package p2p

import (
	"slices"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/transfer"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/p2p/diagnose"
	"github.com/instep-netcode/instep/internal/p2p/hashcheck"
	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/internal/sim"
)

const (
	// snapshotEvery is the least time between two snapshots. Followers share one.
	snapshotEvery = time.Second
	// maxRecalled is how many windows' evidence is kept for spectators at one time.
	maxRecalled = 4
)

// library is the blobs that a feeder has made for its followers, and keeps for a while.
type library struct {
	snapshot     *transfer.Blob // the latest, while it is recent
	snapshotTick instep.Tick
	snapshotAt   time.Duration

	recalled  []recollection
	allowance transfer.Allowance // shared by peers that are neither members nor followers of this feeder
}

// recollection is evidence for spectators that differ from every member.
type recollection struct {
	*diagnose.Evidence
	asked time.Duration // when it was last asked for
}

// expire drops a snapshot that is no longer recent, and evidence that nobody has asked for in a while.
func (l *library) expire(now, patience time.Duration) {
	if now-l.snapshotAt >= snapshotEvery {
		l.snapshot = nil
	}
	l.recalled = slices.DeleteFunc(l.recalled, func(r recollection) bool { return now-r.asked >= patience })
}

// forgetSnapshot is for when the match goes on from another state.
func (f *feeder) forgetSnapshot() { f.library.snapshot = nil }

// takeWant sends the chunks that a peer asks for, of a snapshot, of evidence or of a repair.
func (f *feeder) takeWant(from *address, body []byte) bool {
	r := wire.NewReader(body)
	key, s := transfer.ReadKey(&r), f.find(from)
	allowance := &f.library.allowance
	switch {
	case !r.OK():
		return false
	case s != nil:
		allowance = &s.allowance
	case from.link != nil:
		allowance = &from.link.allowance
	case f.Match.MaxSpectators == 0:
		return false
	}
	if blob := f.blobFor(s, key); blob != nil {
		blob.Serve(key, &r, allowance, f.Now(), f.Buf, func(chunk []byte) { f.post(from, wire.Seal(chunk, from.Out)) })
	}
	return true
}

// blobFor returns the blob with a key, or nil. s is the follower that asks, if one does.
func (f *feeder) blobFor(s *subscriber, key transfer.Key) *transfer.Blob {
	if key.Kind == snapshotKind {
		return f.snapshotFor(s, key)
	}
	blob := f.referee.blob(key)
	if blob == nil && s != nil && s.watches() {
		return f.recall(key)
	}
	return blob
}

// snapshotFor returns the snapshot of a follower's present attempt, if there can be one yet.
func (f *feeder) snapshotFor(s *subscriber, key transfer.Key) *transfer.Blob {
	if s == nil || s.loaded || key.A != int64(s.attempt) {
		return nil
	}
	if s.snapshot != nil || f.ending() || f.referee.repairing() {
		return s.snapshot
	}
	c := f.Room.Contact(s.Peer)
	if c == nil || c.Refused != roster.Welcome {
		return nil
	}
	lib := &f.library
	if lib.snapshot == nil {
		snap := snapshot{Match: f.id, Seed: f.Seed(), Ledger: f.ledger.Bookmark(), State: f.Timeline.Settled().Append(nil)}
		if len(snap.State) > instep.MaxState {
			f.Refuse(c, roster.TooLarge)
			return nil
		}
		lib.snapshot = transfer.NewBlob(snapshotCodec.Append(nil, &snap))
		lib.snapshotTick, lib.snapshotAt = snap.Ledger.Tick, f.Now()
	}
	s.snapshot, s.confirmed = lib.snapshot, lib.snapshotTick
	return s.snapshot
}

// recall returns evidence of a window that has had its verdict. If not all of its
// states are still there it says so, as the spectator may stand still meanwhile.
func (f *feeder) recall(key transfer.Key) *transfer.Blob {
	lib, from := &f.library, instep.Tick(key.A)
	for i, r := range lib.recalled {
		if blob := r.Blob(key); blob != nil {
			lib.recalled[i].asked = f.Now()
			return blob
		}
	}
	if key.Kind != diagnose.Kind || key.B != 0 || from < 0 || from%hashcheck.Window != 0 || from >= f.ledger.Check.From {
		return nil
	}
	if len(lib.recalled) == maxRecalled {
		return diagnose.Forgotten()
	}
	var states [hashcheck.Window]sim.Save
	for i := range states {
		tick := from + instep.Tick(i)
		saved, kept := f.Timeline.State(tick + 1)
		if f.Timeline.Hashes(tick) {
			states[i] = saved
			if !kept {
				return diagnose.Forgotten()
			}
		}
	}
	hashes := make([]uint64, len(states))
	for i, saved := range states {
		if saved != nil {
			hashes[i] = f.marked(saved.Hash(), from+instep.Tick(i))
		}
	}
	evidence := diagnose.Gather(f.Timeline, from, hashes)
	lib.recalled = append(lib.recalled, recollection{evidence, f.Now()})
	return evidence.Blob(key)
}
