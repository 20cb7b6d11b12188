package p2p

import (
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/budget"
	"github.com/instep-netcode/instep/internal/link/transfer"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/p2p/ledger"
	"github.com/instep-netcode/instep/internal/session/diagnose"
	"github.com/instep-netcode/instep/internal/session/hashcheck"
	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/internal/sim"
)

// This file is how a feeder makes and serves snapshots and evidence.

const (
	// sharedAbove is the size of state from which all members take the same
	// snapshot, so that a follower can fetch it from several at once.
	sharedAbove = 8 << 10
	// sharePatience is how long a follower waits for that, before its feeder takes one alone.
	sharePatience = time.Second
)

// offerSnapshot gives a follower that needs a snapshot one to fetch, as soon as there can be one.
func (f *feeder) offerSnapshot(s *subscriber) {
	if s.snapshot != nil {
		s.snapshot.needed = f.driver.Now()
	}
	if s.loaded || s.snapshot != nil || f.match.ending() || f.match.referee.repairing() {
		return
	}
	if recent := f.library.recent(f.driver.Now()); recent != nil {
		f.offer(s, recent)
		return
	}
	impatient := f.match.Halted() || f.driver.Now()-s.began >= sharePatience+f.driver.Budget.Path(s.Peer).Patience()
	if f.library.sharing && !impatient {
		return
	}
	state := f.driver.Timeline.Settled().Append(nil)
	switch {
	case len(state) > instep.MaxState:
		if c := f.driver.Room.Contact(s.Peer); c != nil {
			f.driver.Refuse(c, roster.TooLarge)
		}
	case len(state) > sharedAbove && len(f.mesh.links) > 0 && !impatient:
		f.library.sharing = true
		f.author.addNote(ledger.Note{Kind: ledger.NoteShare})
	default:
		f.offer(s, f.takeSnapshot(state))
	}
}

// offer has a follower fetch a snapshot, if that is not nil.
func (f *feeder) offer(s *subscriber, kept *keptSnapshot) {
	if kept != nil {
		s.snapshot, s.confirmed, s.fedAt = kept, kept.tick, f.driver.Now()-loadingFeed
		kept.needed = f.driver.Now()
	}
}

// takeSharedSnapshot acts on a note that has every member take one. However many
// notes there are, it takes one a second at most.
func (f *feeder) takeSharedSnapshot() {
	f.library.sharing = false
	if f.match.ending() || f.library.recent(f.driver.Now()) != nil {
		return
	}
	if state := f.driver.Timeline.Settled().Append(nil); len(state) <= instep.MaxState {
		f.takeSnapshot(state)
	}
}

// takeSnapshot adds the confirmed state, which is given encoded, to the library.
func (f *feeder) takeSnapshot(state []byte) *keptSnapshot {
	snap := snapshot{Match: f.match.id, Seed: f.driver.Seed(), Ledger: f.match.ledger.Bookmark(), State: state}
	return f.library.add(snap.Ledger.Tick, transfer.NewBlob(snapshotCodec.Append(nil, &snap)), f.driver.Now())
}

// takeWant has the chunks sent that a peer asks for, of a snapshot, of evidence or of a repair.
func (f *feeder) takeWant(from address, body []byte) bool {
	r := wire.NewReader(body)
	key, s := transfer.ReadKey(&r), f.find(&from)
	stranger := s == nil && from.link == nil
	if !r.OK() || stranger && (f.driver.Config.MaxSpectators == 0 || f.driver.Room.Contact(from.Peer).Refused != roster.Welcome) {
		return false
	}
	if s != nil {
		s.heard = f.driver.Now()
	}
	if blob := f.blobFor(s, key); blob != nil {
		f.serve(from, key, blob, &r)
	}
	return true
}

func (f *feeder) serve(to address, key transfer.Key, blob *transfer.Blob, want *wire.Reader) {
	f.driver.Serve(to.Peer, key, blob, want, func(chunk []byte) { f.mesh.route(&to, budget.Bulk, wire.Seal(chunk, to.Out)) })
}

// blobFor returns the blob with a key, or nil. s is the follower that asks, if one does.
func (f *feeder) blobFor(s *subscriber, key transfer.Key) *transfer.Blob {
	if key.Kind == snapshotKind {
		kept := f.library.find(instep.Tick(key.A))
		if s != nil && s.snapshot != nil && int64(s.snapshot.tick) == key.A {
			kept = s.snapshot
		}
		if kept == nil {
			return nil
		}
		kept.needed = f.driver.Now()
		return kept.blob
	}
	blob := f.match.referee.blob(key)
	if blob == nil && s != nil && s.watches() {
		return f.recall(key)
	}
	return blob
}

// recall returns evidence of a window that has had its verdict. If not all of its
// states are still there it says so, as the spectator may stand still meanwhile.
func (f *feeder) recall(key transfer.Key) *transfer.Blob {
	lib, from := &f.library, instep.Tick(key.A)
	for i, r := range lib.recalled {
		if blob := r.Blob(key); blob != nil {
			lib.recalled[i].asked = f.driver.Now()
			return blob
		}
	}
	if key.Kind != diagnose.Kind || key.B != 0 || from < 0 || from%hashcheck.Window != 0 || from >= f.match.ledger.Check.From {
		return nil
	}
	if len(lib.recalled) == maxRecalled {
		return diagnose.Forgotten()
	}
	var states [hashcheck.Window]sim.Save
	for i := range states {
		tick := from + instep.Tick(i)
		saved, kept := f.driver.Timeline.State(tick + 1)
		if f.driver.Timeline.Hashes(tick) {
			states[i] = saved
			if !kept {
				return diagnose.Forgotten()
			}
		}
	}
	hashes := make([]uint64, len(states))
	for i, saved := range states {
		if saved != nil {
			hashes[i] = f.match.marked(saved.Hash(), from+instep.Tick(i))
		}
	}
	evidence := diagnose.Gather(f.driver.Timeline, from, hashes)
	lib.recalled = append(lib.recalled, recollection{evidence, f.driver.Now()})
	return evidence.Blob(key)
}
