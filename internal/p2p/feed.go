package p2p

import (
	"cmp"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/budget"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/session"
	"github.com/instep-netcode/instep/internal/session/hello"
	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/transport"
)

const (
	// askEvery is the pace of a follower's requests.
	askEvery = 80 * time.Millisecond
	// feederPatience is the silence after which a follower turns to another member.
	feederPatience = 1200 * time.Millisecond
	// falterAfter is the silence after which a follower finds out which other members there are.
	falterAfter = 450 * time.Millisecond
	// Each feeder in a row that does not answer gives the next one more time, as the
	// round trip may have grown since hellos timed it.
	moreTime, mostTime = 400 * time.Millisecond, 3 * time.Second
)

// feed is a follower's side of its conversation with its feeder. Each feeder, and
// each snapshot, begins a new attempt.
type feed struct {
	driver *session.Driver
	match  *match

	feeder     session.Address
	request    request
	download   download
	trip       time.Duration // how long the feeder's first answer may take
	answered   time.Duration // how long the last first answer took
	unanswered int           // how many feeders in a row have not answered

	began    time.Duration // when this attempt began
	asked    time.Duration // when the last request went
	supplied time.Duration // when the streams last grew, or reached as far as the feeder says

	// What the feeder said last.
	heard    time.Duration // when any feeder was last heard
	speaker  wire.Nonce    // the feeder that was last heard
	fed      bool          // streams have come in this attempt
	admitted bool          // the feeder counts on this peer as a member
	stable   instep.Tick   // every member has confirmed the ticks below it
	stableAt time.Duration // when the feeder last told of a higher stable tick
	silent   roster.Seats  // the seats whose members the feeder does not hear
}

// loaded reports whether the match's ledger is one that the feed continues.
func (f *feed) loaded() bool { return f.request.Loaded }

// turnTo begins an attempt with a feeder, from the ledger if one is loaded.
func (f *feed) turnTo(c *hello.Contact) {
	f.feeder = f.driver.AddressOf(c.Peer, c.Nonce)
	f.trip = max(c.RoundTrip(), f.answered) + min(time.Duration(f.unanswered)*moreTime, mostTime)
	f.unanswered++
	if !f.download.begun() || f.download.stuck() {
		f.download.stop()
	}
	if f.loaded() {
		f.match.ledger.Rewind()
	}
	f.attempt()
}

// reload gives up the ledger for a new snapshot. The game stands still meanwhile.
func (f *feed) reload() {
	f.match.hideMatch()
	f.request.Loaded = false
	f.attempt()
}

func (f *feed) attempt() {
	f.match.attempts++
	f.request.Attempt = f.match.attempts
	f.began, f.asked = f.driver.Now(), f.driver.Now()-askEvery
	f.fed, f.stable = false, 0
}

// refusal returns why the feeder, whose contact c may be nil, has turned this peer away for good.
func (f *feed) refusal(c *hello.Contact) error {
	if c == nil || c.Nonce != f.feeder.Nonce || c.Refusal == roster.Busy {
		return nil
	}
	return c.Refusal.Err()
}

// broken reports whether it is time to look for another feeder than the one whose contact is c.
func (f *feed) broken(c *hello.Contact) bool {
	gone := !c.Stays(f.feeder.Nonce)
	patience := feederPatience
	switch {
	case f.download.begun(): // there is more to lose
		patience = stuckAfter
	case f.driver.Budget.Path(f.feeder.Peer).Narrow: // its turn may be slow to come
		patience *= 2
	}
	silent := f.driver.Now()-max(f.heard, f.began+f.trip) > patience
	stuck := !f.loaded() && f.driver.Now()-f.began-f.trip > fetchPatience(f.driver) && (!f.download.begun() || f.download.stuck())
	return gone || c.Refusal != roster.Welcome || silent || stuck
}

// faltering reports whether this peer may soon need another feeder.
func (f *feed) faltering() bool {
	c := f.driver.Room.Contact(f.feeder.Peer)
	return !f.match.finish.done && (f.driver.Now()-f.heard > falterAfter || f.broken(c))
}

// askDue reports whether it is time for a request, and the budget allows one.
func (f *feed) askDue() bool {
	pace, waited := askEvery, f.driver.Now()-f.asked
	if f.download.begun() && f.heard > f.began {
		pace = loadingFeed
	}
	return waited >= pace && f.driver.Allows(f.feeder.Peer, budget.Routine, waited)
}

// starved reports whether the feeder has confirmed the next tick, and its inputs have yet to come.
func (f *feed) starved() bool {
	return f.loaded() && f.fed && !f.match.Ready() && f.stable > f.match.ledger.Confirmed() && !f.match.Halted()
}

// checkSupply loads anew if the feeder has for long confirmed what it cannot pass on.
func (f *feed) checkSupply() {
	if !f.starved() {
		f.supplied = f.driver.Now()
	} else if f.driver.Now()-f.supplied > f.driver.Config.Timeout+time.Second+f.trip {
		f.reload()
	}
}

// caughtUp reports whether this peer is close enough to the present to be admitted.
// One that waits for a large input is not, as all would then wait with it.
func (f *feed) caughtUp() bool {
	return f.loaded() && f.fed && !f.starved() && f.stable-f.match.ledger.Confirmed() < f.match.rules.Lead/4
}

// silentSeats returns the seats that the feeder does not hear, and the feeder's own if it is silent.
func (f *feed) silentSeats() roster.Seats {
	silent := f.silent
	for _, t := range f.match.ledger.Tracks {
		leaving := t.Stream.Closed() && f.driver.Interrupted(t.Peer)
		if leaving || t.Nonce == f.speaker && f.driver.Now()-f.heard >= session.InterruptAfter {
			silent |= t.Seats
		}
	}
	return silent
}

// ask sends the feeder a request.
func (f *feed) ask() {
	req := &f.request
	f.asked = f.driver.Now()
	req.Done, req.Holds = f.match.finish.done, req.Holds[:0]
	req.Confirmed, req.Fetching = f.download.tick(), f.download.begun()
	if f.loaded() {
		req.Confirmed, req.Lineage = f.match.ledger.Confirmed(), f.match.ledger.Roster.Lineage
		for _, t := range f.match.ledger.Tracks {
			req.Holds = append(req.Holds, holding{t.ID, t.Stream.Len()})
		}
	}
	f.driver.PostSealed(f.feeder.Peer, budget.Vote, wire.Pack(f.driver.Buf, wire.KindFollow, f.feeder.Out, requestCodec, req))
}

// take adds a packet of the feed to the ledger, and reports whether it was sound and wanted.
func (f *feed) take(from transport.Peer, body []byte) bool {
	r := wire.NewReader(body)
	h := readFeedHeader(&r)
	if from != f.feeder.Peer || !r.OK() || h.attempt != f.request.Attempt {
		return false
	}
	f.hear()
	switch {
	case h.offers && !f.loaded():
		f.download.start(h.stable)
	case h.offers || !f.loaded(): // it answers a request for the other of snapshot and streams
	case h.reload:
		f.reload()
	default:
		f.takeStatus(&h)
		return readSegments(&r, f.takeSegment)
	}
	return true
}

// takeStatus notes what the feeder says of the match.
func (f *feed) takeStatus(h *feedHeader) {
	if !f.fed || h.hold.Count > f.match.hold.Count {
		f.match.hold = h.hold
	}
	if h.stable > f.stable {
		f.stableAt = f.driver.Now()
	}
	if h.stable >= f.stable {
		f.fed, f.stable, f.silent, f.admitted = true, h.stable, h.silent, h.pass != 0
	}
	f.match.ledger.Pause.Lift(h.lifted)
	f.match.pass = cmp.Or(h.pass, f.match.pass)
}

func (f *feed) takeSegment(id roster.ID, seg wire.Segment) {
	t := f.match.ledger.Track(id)
	if t == nil {
		return
	}
	held := t.Stream.Len()
	t.Receive(&seg)
	if t.Stream.Len() > held && t.Stream.Horizon() <= f.match.ledger.Confirmed() {
		f.supplied = f.driver.Now() // a large input is on its way
	}
}

// hear notes that the feeder has spoken.
func (f *feed) hear() {
	now := f.driver.Now()
	if f.heard <= f.began {
		f.answered = min(now-f.began, mostTime)
		f.trip = max(f.trip, f.answered)
	}
	f.heard, f.speaker, f.unanswered = now, f.feeder.Nonce, 0
}

// takeChunk reports whether a chunk was a sound one of the snapshot. Like any
// other packet, it shows that its sender is there.
func (f *feed) takeChunk(from transport.Peer, body []byte) bool {
	sound := f.download.take(from, body)
	if sound && from == f.feeder.Peer {
		f.hear()
	}
	return sound
}

// beginStreams asks for the streams, now that the snapshot is loaded. That is a
// new attempt, so that the feeder checks whether it can continue this ledger.
func (f *feed) beginStreams() {
	f.request.Loaded = true
	f.download.stop()
	f.attempt()
}
