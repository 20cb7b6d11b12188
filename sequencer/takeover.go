package sequencer

import (
	"slices"
	"time"

	"github.com/instep-netcode/instep/internal/link/transfer"
	"github.com/instep-netcode/instep/internal/sequenced"
	"github.com/instep-netcode/instep/internal/sequenced/book"
	"github.com/instep-netcode/instep/internal/session"
	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/internal/session/terms"
	"github.com/instep-netcode/instep/transport"
)

// rollCall is how long a takeover waits for members that have yet to apply. One that
// comes later with ticks that the others lack has to load the match again.
const rollCall = 2 * time.Second

// maxPatched bounds the work for one handover: the bytes of all the inputs that its rows set.
const maxPatched = 512 << 20

// takeover rebuilds a match from its players. Each of them has stopped, and says how far
// it has come. The log of the one that is furthest has every tick that any has confirmed.
// It is believed if it leads through the books of most of them.
type takeover struct {
	*standby
	match uint64
	began time.Duration

	download download
	donor    *applicant
	tried    []transport.Peer
	best     *heritage
}

// heritage is a handover, and what came of following it.
type heritage struct {
	handover sequenced.Handover
	terms    terms.Terms

	journal  *journal
	support  int // how many claimants' books it leads through
	majority bool
}

// tend moves the takeover on, and reports whether the match is running again.
func (t *takeover) tend(claimants []*applicant) (done bool) {
	if data, over := t.download.finish(t.now()); over {
		t.consider(data, claimants)
	}
	if t.download.active() || t.askNext(claimants) {
		return false
	}
	if t.best == nil {
		t.tried = nil
		return false
	}
	absent := func(m book.Member) bool {
		_, applied := t.find(m.Peer)
		return !applied && !t.gone(&session.Address{Peer: m.Peer, Nonce: m.Nonce})
	}
	if t.now()-t.began < rollCall && slices.ContainsFunc(t.best.journal.book.Members, absent) {
		return false
	}
	t.best.follow(claimants)
	if t.askNext(claimants) {
		return false
	}
	r := newRun(t.Sequencer, t.best.journal, true)
	for _, a := range t.applicants {
		r.door.take(a, false)
	}
	return true
}

// askNext begins to fetch the handover of the furthest claimant that may have a better one, if there is any.
func (t *takeover) askNext(claimants []*applicant) bool {
	t.donor = nil
	for _, a := range claimants {
		promising := t.best == nil || !t.best.majority || a.Place.Step > t.best.journal.book.Step()
		if promising && !slices.Contains(t.tried, a.Peer) && (t.donor == nil || a.Place.Step > t.donor.Place.Step) {
			t.donor = a
		}
	}
	if t.donor == nil {
		return false
	}
	t.tried = append(t.tried, t.donor.Peer)
	key := transfer.Key{Kind: sequenced.HandoverKind, A: t.donor.Place.Step}
	t.download = newDownload(t.donor.Address, key, t.config.MaxBacklog+t.config.maxBlob(), t.now())
	return true
}

// consider keeps the donor's handover if it is the best so far.
func (t *takeover) consider(data []byte, claimants []*applicant) {
	h := &heritage{terms: t.donor.Terms}
	if data == nil {
		return
	}
	if sequenced.HandoverCodec.Decode(&h.handover, data) != nil || !h.follow(claimants) || h.journal.book.Match != t.match {
		t.turnAway(t.donor, roster.Over)
		return
	}
	if t.best != nil {
		t.best.follow(claimants)
	}
	if t.best == nil || h.beats(t.best) {
		t.best = h
	}
}

func (h *heritage) beats(other *heritage) bool {
	if h.majority && other.majority || h.support == other.support {
		return h.journal.book.Step() > other.journal.book.Step()
	}
	return h.support > other.support
}

// follow runs the handover's log, counts the claimants that it bears out, and reports whether it is sound.
func (h *heritage) follow(claimants []*applicant) bool {
	b := book.Decode(h.handover.Book, &h.terms)
	if b == nil || len(h.handover.Steps) > maxSteps {
		return false
	}
	h.journal, h.support = newJournal(b), 0
	h.count(claimants)
	patched := 0
	for _, step := range h.handover.Steps {
		if len(step) == 0 || patched > maxPatched || !h.journal.add(step) {
			return false
		}
		for _, seat := range b.Changed {
			patched += len(b.Seats[seat].Input)
		}
		h.count(claimants)
	}
	h.majority = 2*h.support > len(claimants)
	return b.Sound() && b.Writable()
}

func (h *heritage) count(claimants []*applicant) {
	b, sum := h.journal.book, uint64(0)
	for _, a := range claimants {
		if a.Place.Step != b.Step() || a.Place.Chain != b.Chain {
			continue
		}
		if sum == 0 {
			sum = b.Sum()
		}
		if a.Place.Sum == sum {
			h.support++
		}
	}
}
