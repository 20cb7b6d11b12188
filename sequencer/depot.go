package sequencer

import (
	"math"
	"slices"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/stream"
	"github.com/instep-netcode/instep/internal/link/transfer"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/sequenced"
	"github.com/instep-netcode/instep/internal/sequenced/book"
	"github.com/instep-netcode/instep/internal/session/roster"
)

const (
	// shareEvery is the least time between two snapshots.
	shareEvery = 500 * time.Millisecond
	// maxSnapshots is how many are held at a time, counting the one that is being made.
	maxSnapshots = 4
	// snapshotFor is how long those who load one may keep others from having theirs.
	snapshotFor = time.Minute
)

// depot gets snapshots from the members, for those who must load the match. Every member takes
// one at the same step and votes on its SHA-256. Only bytes that have the majority's are passed on.
type depot struct {
	*run
	shareDue time.Duration
	making   *snapshot
	ballot   book.Ballot // the majority's, for that one
	donors   []*guest    // those of the majority that have yet to be asked for it
	download download
	ready    []*snapshot // oldest first
}

// snapshot is the match at one Share.
type snapshot struct {
	poll    int64
	at      stream.Position
	book    []byte
	takenAt time.Duration
	blob    *transfer.Blob // a Loading, once it has come
}

func (d *depot) tend() {
	d.ready = slices.DeleteFunc(d.ready, func(s *snapshot) bool {
		return !slices.ContainsFunc(d.door.guests, func(g *guest) bool { return g.snapshot == s })
	})
	if len(d.ready) < maxSnapshots || d.now()-d.ready[0].takenAt < snapshotFor {
		return
	}
	for _, g := range slices.Clone(d.door.guests) {
		if g.snapshot == d.ready[0] {
			d.door.remove(g)
		}
	}
}

func (d *depot) wanted() bool {
	return d.scribe != nil && d.scribe.wants() || slices.ContainsFunc(d.door.guests, func(g *guest) bool { return g.advice == sequenced.Wait })
}

// advance asks for a snapshot if one is wanted, and moves its download on.
func (d *depot) advance() {
	b := d.book
	if d.making == nil && d.now() >= d.shareDue && len(d.ready) < maxSnapshots && b.Stage != book.Closed && !b.Full() && d.wanted() {
		d.write(book.Event{Kind: book.Share})
		d.making = &snapshot{poll: b.Polls() - 1, at: b.At, book: b.Append(nil), takenAt: d.now()}
		d.shareDue = d.now() + shareEvery
	}
	data, over := d.download.finish(d.now())
	switch {
	case over && data != nil && sequenced.SnapshotBallot(data) == d.ballot:
		d.deliver(data)
	case over:
		d.askNext()
	}
	d.download.want(d.station)
}

// judged takes the sides of a poll on a snapshot.
func (d *depot) judged(poll int64, sides []book.Side) {
	if d.making == nil || d.making.poll != poll {
		return
	}
	d.donors = nil
	if len(sides) > 0 && sides[0].Ballot.Extra > int64(d.config.maxBlob()) {
		d.refuseAll()
	} else if len(sides) > 0 {
		d.ballot, d.donors = sides[0].Ballot, d.chooseDonors(sides[0].Members)
	}
	d.askNext()
}

// chooseDonors returns a few of some members. They take turns, and browsers come last, as they send slowly.
func (d *depot) chooseDonors(ids []roster.ID) []*guest {
	const most = 4
	var native, browsers []*guest
	for i := range ids {
		at, _ := d.book.Index(ids[(i+int(d.making.poll%int64(len(ids))))%len(ids)])
		if g := d.players[at].guest; d.station.InBrowser(g.Peer) {
			browsers = append(browsers, g)
		} else {
			native = append(native, g)
		}
	}
	return append(native, browsers...)[:min(len(ids), most)]
}

func (d *depot) askNext() {
	if len(d.donors) == 0 {
		d.making = nil
		return
	}
	key := transfer.Key{Kind: sequenced.SnapshotKind, A: d.making.poll}
	d.download, d.donors = newDownload(d.donors[0].Address, key, int(d.ballot.Extra), d.now()), d.donors[1:]
}

// refuseAll turns away those who wait for a snapshot, as the state is too large.
func (d *depot) refuseAll() {
	for _, g := range slices.Clone(d.door.guests) {
		if g.advice == sequenced.Wait {
			d.door.remove(g)
			d.door.turnAway(g.applicant, roster.TooLarge)
		}
	}
	if d.scribe != nil && d.scribe.wants() {
		d.scribe.fail(instep.ErrStateTooLarge)
	}
}

// deliver offers the snapshot to those who were waiting when it was taken. To a later one it might be a step back.
func (d *depot) deliver(encoded []byte) {
	s := d.making
	d.making, d.donors = nil, nil
	if s.at.Offset < d.log.Base().Offset {
		return
	}
	if d.scribe != nil && d.scribe.wants() {
		d.scribe.begin(d.log, book.Decode(s.book, &d.book.Terms), encoded)
	}
	s.blob = transfer.NewBlob(sequenced.LoadingCodec.Append(nil, &sequenced.Loading{Book: s.book, Snapshot: encoded}))
	d.ready = append(d.ready, s)
	for _, g := range d.door.guests {
		if g.advice == sequenced.Wait && g.arrived < int64(s.at.Tick) {
			g.advice, g.snapshot, g.sender.Acked = sequenced.Load, s, s.at.Offset
			d.door.advise(g)
		}
	}
}

// takeWant reports whether a guest asks for its snapshot, and has that sent.
func (d *depot) takeWant(g *guest, key transfer.Key, want *wire.Reader) bool {
	if key.Kind == sequenced.LoadingKind && g.snapshot != nil && key.A == g.snapshot.poll {
		d.serve(g.Address, key, g.snapshot.blob, want)
	}
	return key.Kind == sequenced.LoadingKind
}

// neededOffset returns where the log goes on from the snapshot that is being made.
func (d *depot) neededOffset() int64 {
	if d.making == nil {
		return math.MaxInt64
	}
	return d.making.at.Offset
}
