package node

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strconv"
	"time"

	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/lobby/internal/board"
	"github.com/instep-netcode/instep/state"
)

const (
	// protocol is the version of the format. It follows the flags and the magic of a
	// beacon. Those three never move, so that any two releases can tell that they differ.
	protocol = 1
	magic    = "lobby"
	// ShownVersion is how many bytes of Match.Version travel. A hash covers the rest.
	ShownVersion = 32
)

// The flags of a packet.
const (
	flagLinked  = 1 << iota // it is between a follower and its keeper; otherwise it is a beacon
	flagKeeps               // the sender is a keeper
	flagAsk                 // answer at once
	flagGoodbye             // the sender has left
	flagChunk               // a chunk of a message follows
	flagLast                // that chunk ends its message
)

// packet is all that one node sends another. docs/lobby.md has its layout.
type packet struct {
	flags             byte
	stamp, echo, hold time.Duration // the sender's time; the latest stamp that it has; how long ago that came
	turn              int64         // how often the sender has changed its role

	// A beacon has these.
	protocol byte
	rank     rank
	refusal  board.Reason
	terms    Terms

	// A linked packet has these.
	seenTurn int64 // the receiver's turn, which the link belongs to
	ack      int64 // how many chunks have arrived
	number   int64 // of the chunk
	chunk    []byte
}

func (p *packet) is(flag byte) bool { return p.flags&flag != 0 }

func (p *packet) append(buf []byte) []byte {
	buf = append(buf, p.flags)
	if !p.is(flagLinked) {
		buf = append(append(buf, magic...), protocol)
	}
	for _, n := range [...]int64{p.stamp.Milliseconds(), p.echo.Milliseconds(), p.hold.Milliseconds(), p.turn} {
		buf = wire.AppendCount(buf, n)
	}
	if !p.is(flagLinked) {
		buf = binary.LittleEndian.AppendUint16(buf, p.rank.weight)
		buf = binary.LittleEndian.AppendUint16(buf, p.rank.followers)
		return termsCodec.Append(append(buf, byte(p.refusal)), &p.terms)
	}
	buf = wire.AppendCount(wire.AppendCount(buf, p.seenTurn), p.ack)
	if p.is(flagChunk) {
		buf = append(wire.AppendCount(buf, p.number), p.chunk...)
	}
	return buf
}

// parse reads a packet, and reports whether it is well-formed. Of a beacon in another
// protocol it reads only the version. The chunk is part of data.
func (p *packet) parse(data []byte) bool {
	r := wire.NewReader(data)
	*p = packet{flags: r.Byte(), protocol: protocol}
	if !p.is(flagLinked) {
		if !bytes.Equal(r.Bytes(int64(len(magic))), []byte(magic)) {
			return false
		}
		p.protocol = r.Byte()
		if p.protocol != protocol {
			return r.OK()
		}
	}
	p.stamp, p.echo, p.hold, p.turn = readTime(&r), readTime(&r), readTime(&r), r.Count()
	if !p.is(flagLinked) {
		p.rank = rank{weight: r.Uint16(), followers: r.Uint16()}
		p.refusal = board.Reason(r.Byte())
		return termsCodec.Decode(&p.terms, r.Rest()) == nil && len(p.terms.Version) <= ShownVersion && p.refusal <= board.Full
	}
	p.seenTurn, p.ack = r.Count(), r.Count()
	if p.is(flagChunk) {
		p.number, p.chunk = r.Count(), r.Rest()
	}
	return r.OK() && r.Len() == 0
}

func readTime(r *wire.Reader) time.Duration {
	const latest = 1 << 40 // 34 years, which leaves room for sums
	return time.Duration(min(r.Count(), latest)) * time.Millisecond
}

// Terms is what the members of a lobby must agree on.
type Terms struct {
	Version                        string
	VersionHash, Profile, Settings uint64
	Rules                          board.Rules
}

var termsCodec = wire.Codec[Terms]()

// compare returns how a beacon's terms differ, with t's values as A.
func (t *Terms) compare(p *packet) (found []state.Difference) {
	if p.protocol != protocol {
		return []state.Difference{{Path: "lobby protocol", A: fmt.Sprint(protocol), B: fmt.Sprint(p.protocol)}}
	}
	o := &p.terms
	if *t == *o {
		return nil
	}
	note := func(term, a, b string) {
		if a != b {
			found = append(found, state.Difference{Path: term, A: a, B: b})
		}
	}
	hex := func(n uint64) string { return fmt.Sprintf("%016x", n) }

	note("Version", strconv.Quote(t.Version), strconv.Quote(o.Version))
	if t.Version == o.Version {
		note("the end of Version", "hash "+hex(t.VersionHash), "hash "+hex(o.VersionHash))
	}
	note("profile schema", hex(t.Profile), hex(o.Profile))
	note("settings schema", hex(t.Settings), hex(o.Settings))
	note("Players", fmt.Sprint(t.Rules.Players), fmt.Sprint(o.Rules.Players))
	note("MaxPlayers", fmt.Sprint(t.Rules.Seats), fmt.Sprint(o.Rules.Seats))
	note("MaxMembers", fmt.Sprint(t.Rules.Members), fmt.Sprint(o.Rules.Members))
	return found
}
