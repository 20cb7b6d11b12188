package p2p

import (
	"encoding/binary"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/p2p/ledger"
	"github.com/instep-netcode/instep/internal/session/roster"
)

// This file is what a follower and its feeder send each other.

// The kinds of blob that are not evidence.
const (
	snapshotKind = 's' // a snapshot; the key's A is its tick
	repairKind   = 'r' // the majority's state; the key's A is its tick
)

var (
	requestCodec  = wire.Codec[request]()
	snapshotCodec = wire.Codec[snapshot]()
)

// request is what a follower sends its feeder, again and again. It is plain data.
type request struct {
	Attempt uint32 // a new one for each feeder and each snapshot
	Seats   uint8  // 0 for a spectator
	Named   roster.Seats
	Secret  roster.Secret
	Ready   bool        // the follower has caught up, and wants its seats now
	Unpause instep.Tick // the follower was a player when this pause began, and ends it
	Release uint32      // the same for the hold with this Count
	Done    bool        // the follower has seen the match end

	Fetching  bool // the follower has part of the snapshot of the tick Confirmed, and would like the rest
	Loaded    bool // the follower has a ledger, which the rest describes
	Confirmed instep.Tick
	Lineage   uint64
	Holds     []holding
}

// holding is how many bytes a follower has of one stream.
type holding struct {
	ID    roster.ID
	Bytes int64
}

// snapshot is all that a follower needs besides the streams. It is plain data.
type snapshot struct {
	Match  wire.Nonce
	Seed   uint64
	Ledger ledger.Bookmark
	State  []byte
}

// feedHeader starts each packet of a feed.
type feedHeader struct {
	attempt uint32
	reload  bool         // the follower's ledger cannot be continued
	offers  bool         // there is a snapshot to fetch, and stable is its tick
	stable  instep.Tick  // every member has confirmed the ticks below it
	lifted  instep.Tick  // pauses up to this tick are over
	silent  roster.Seats // those whose members the feeder does not hear
	pass    roster.Pass  // set once the follower is admitted
	hold    hold         // zero until there has been one
}

// The flags of a feed.
const (
	feedReload = 1 << iota
	feedPass
	feedOffers
	feedHold
)

func (h feedHeader) append(buf []byte) []byte {
	var flags byte
	if h.reload {
		flags |= feedReload
	}
	if h.offers {
		flags |= feedOffers
	}
	if h.pass != 0 {
		flags |= feedPass
	}
	if h.hold.Count != 0 {
		flags |= feedHold
	}
	buf = binary.LittleEndian.AppendUint16(append(buf, byte(wire.KindFeed), flags), uint16(h.silent))
	buf = wire.AppendCount(buf, h.attempt)
	buf = wire.AppendCount(buf, h.stable)
	buf = wire.AppendCount(buf, h.lifted)
	if h.pass != 0 {
		buf = binary.LittleEndian.AppendUint64(buf, uint64(h.pass))
	}
	if h.hold.Count != 0 {
		buf = append(wire.AppendCount(buf, h.hold.Count), byte(h.hold.By))
	}
	return buf
}

func readFeedHeader(r *wire.Reader) feedHeader {
	flags := r.Byte()
	h := feedHeader{
		reload: flags&feedReload != 0, offers: flags&feedOffers != 0, silent: roster.Seats(r.Uint16()),
		attempt: uint32(r.Count()), stable: instep.Tick(r.Count()), lifted: instep.Tick(r.Count()),
	}
	if flags&feedPass != 0 {
		h.pass = roster.Pass(r.Uint64())
	}
	if flags&feedHold != 0 {
		h.hold = hold{Count: uint32(r.Count()), By: instep.Player(r.Byte() % instep.MaxSeats)}
	}
	return h
}
