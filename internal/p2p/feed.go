package p2p

import (
	"encoding/binary"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/session/roster"
)

// feedEvery is the pace of a feed.
const feedEvery = 30 * time.Millisecond

// feedHeader starts each packet of a feed.
type feedHeader struct {
	attempt        uint32
	reload         bool
	stable, lifted instep.Tick
	silent         roster.Seats
	pass           roster.Pass // once the follower is admitted
}

// The flags of a feed.
const (
	feedReload = 1 << iota
	feedPass
)

func (h feedHeader) append(buf []byte) []byte {
	buf = append(buf, byte(wire.KindFeed), 0, byte(h.silent), byte(h.silent>>8))
	buf = wire.AppendCount(wire.AppendCount(wire.AppendCount(buf, h.attempt), h.stable), h.lifted)
	if h.reload {
		buf[1] |= feedReload
	}
	if h.pass != 0 {
		buf[1] |= feedPass
		buf = binary.LittleEndian.AppendUint64(buf, uint64(h.pass))
	}
	return buf
}

func readFeedHeader(r *wire.Reader) feedHeader {
	flags := r.Byte()
	h := feedHeader{
		reload: flags&feedReload != 0, silent: roster.Seats(r.Uint16()),
		attempt: uint32(r.Count()), stable: instep.Tick(r.Count()), lifted: instep.Tick(r.Count()),
	}
	if flags&feedPass != 0 {
		h.pass = roster.Pass(r.Uint64())
	}
	return h
}

func (s *Session) feedFollowers() {
	for _, f := range s.sponsor.followers {
		if s.Pulse.Now-f.fedAt >= feedEvery && s.Pulse.Now-f.heard < sponsorPatience {
			s.feedOne(f)
		}
	}
}

func (s *Session) feedOne(f *follower) {
	f.fedAt = s.Pulse.Now
	h := feedHeader{attempt: f.attempt, reload: f.reload, stable: s.stable(), lifted: s.ledger.Pause.Lifted, silent: s.interrupted}
	if l := s.linkTo(f.Peer); l != nil && l.In == f.In && l.counted() {
		h.pass = s.pass
	}
	var header [40]byte
	out := s.segments(&f.address, h.append(header[:0]))
	for i := range f.senders {
		if t := s.ledger.Track(f.senders[i].id); t != nil && !f.reload {
			out.add(t, &f.senders[i].Sender, h.stable)
		}
	}
	out.flush(true)
}
