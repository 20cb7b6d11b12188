package sequenced

import (
	"encoding/binary"

	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/sequenced/book"
	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/internal/session/terms"
	"github.com/instep-netcode/instep/transport"
)

// MaxListed is the most ballots, and the most requests, in one Up.
const MaxListed = 8

// Up is what a client sends on every tick.
type Up struct {
	Visit  uint32
	Ack    int64        // the bytes of the log that it holds
	Inputs wire.Segment // of its bundles, whose ticks are their numbers

	Ready    bool // it wants seats, and has caught up
	Abstains bool // it has stopped at a desync
	Done     bool // it has the last verdict, and needs no evidence
	Complete bool // it has the whole log of a match that is closed

	// These come about 12 times a second.
	HasReport   bool
	Report      wire.Report
	Step        int64 // of its book
	FirstBallot int64 // the number of the poll that Ballots begin with; it casts none before that
	Ballots     []book.Ballot

	FirstRequest int64
	Requests     []Request
}

// Request is a member's wish for an event: Leave to kick Member, Pause, Unpause, Speed or Lock.
type Request struct {
	Kind   book.Kind
	Member roster.ID
	Live   terms.Live
}

// Needs returns the power that a request takes, or 0 if there is no such request.
func (r Request) Needs() transport.Powers {
	switch r.Kind {
	case book.Pause, book.Unpause:
		return transport.MayPause
	case book.Leave:
		return transport.MayKick
	case book.Speed, book.Lock:
		return transport.MayDirect
	}
	return 0
}

// Append returns the unsealed packet, built in buf.
func (u *Up) Append(buf []byte) []byte {
	buf = append(buf[:0], byte(wire.KindUp), packFlags(u.HasReport, len(u.Requests) > 0, u.Ready, u.Abstains, u.Done, u.Complete))
	buf = u.Inputs.Append(wire.AppendCount(wire.AppendCount(buf, u.Visit), u.Ack))
	if u.HasReport {
		buf = wire.AppendCount(appendReport(buf, &u.Report), u.Step)
		buf = append(wire.AppendCount(buf, u.FirstBallot), byte(len(u.Ballots)))
		for _, b := range u.Ballots {
			buf = binary.LittleEndian.AppendUint64(buf, b.Hash)
			buf = wire.AppendCount(binary.LittleEndian.AppendUint32(buf, b.Sum), b.Extra)
		}
	}
	if len(u.Requests) > 0 {
		buf = append(wire.AppendCount(buf, u.FirstRequest), byte(len(u.Requests)))
		for _, r := range u.Requests {
			buf = wire.AppendCount(append(buf, byte(r.Kind), packFlags(r.Live.Locked)), uint32(r.Member))
			buf = binary.LittleEndian.AppendUint16(buf, uint16(r.Live.Speed))
		}
	}
	return buf
}

// Parse fills u from a packet's body, and reports whether that was sound. Inputs.Data points into it.
func (u *Up) Parse(body []byte) bool {
	r := wire.NewReader(body)
	var hasRequests bool
	unpackFlags(r.Byte(), &u.HasReport, &hasRequests, &u.Ready, &u.Abstains, &u.Done, &u.Complete)
	u.Visit, u.Ack, u.Inputs = uint32(r.Count()), r.Count(), r.Segment()
	u.Ballots, u.Requests = u.Ballots[:0], u.Requests[:0]
	if u.HasReport {
		u.Report, u.Step, u.FirstBallot = readReport(&r), r.Count(), r.Count()
		for range min(r.Byte(), MaxListed) {
			u.Ballots = append(u.Ballots, book.Ballot{Hash: r.Uint64(), Sum: r.Uint32(), Extra: r.Count()})
		}
	}
	if hasRequests {
		u.FirstRequest = r.Count()
		for range min(r.Byte(), MaxListed) {
			request := Request{Kind: book.Kind(r.Byte()), Live: terms.Live{Locked: r.Byte() != 0}}
			request.Member, request.Live.Speed = roster.ID(r.Count()), terms.Speed(r.Uint16())
			u.Requests = append(u.Requests, request)
		}
	}
	return r.OK() && r.Len() == 0 && u.Inputs.Ending == wire.Ongoing
}

func packFlags(flags ...bool) (packed byte) {
	for i, set := range flags {
		if set {
			packed |= 1 << i
		}
	}
	return packed
}

func unpackFlags(packed byte, flags ...*bool) {
	for i, flag := range flags {
		*flag = packed&(1<<i) != 0
	}
}

func appendReport(buf []byte, r *wire.Report) []byte {
	return binary.AppendVarint(append(buf, r.Number, r.Packets, r.Echo, r.Hold, r.Loss, r.Refresh), r.Depth)
}

func readReport(r *wire.Reader) wire.Report {
	return wire.Report{Number: r.Byte(), Packets: r.Byte(), Echo: r.Byte(), Hold: r.Byte(), Loss: r.Byte(), Refresh: r.Byte(), Depth: r.Signed()}
}
