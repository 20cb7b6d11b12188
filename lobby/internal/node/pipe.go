package node

import "time"

// chunkSize is the most bytes of a message in one packet.
const chunkSize = 1000

// pipe carries messages both ways between a follower and its keeper, reliably and in
// order. It has one chunk under way at a time, so it needs no window and cannot flood
// a line. The next message is built only once the last has arrived, so changes that
// come meanwhile travel together.
type pipe struct {
	turn     int64  // of the other end, for which the pipe was made
	unsent   []byte // what has not been acknowledged of the message that goes out
	acked    int64  // how many chunks have been
	tries    int    // how often the next has been sent
	triedAt  time.Duration
	incoming []byte // the start of the message that comes in
	received int64  // how many chunks have come
}

func (p *pipe) idle() bool { return len(p.unsent) == 0 }

// due reports whether a chunk should be sent. Repeats back off to one a beat.
func (p *pipe) due(now, trip time.Duration) bool {
	patience := min((trip*3/2+80*time.Millisecond)<<min(p.tries/3, 5), max(beat, trip))
	return !p.idle() && (p.tries == 0 || now-p.triedAt >= patience)
}

// load puts the next chunk in a packet.
func (p *pipe) load(out *packet, now time.Duration) {
	out.flags |= flagChunk
	if len(p.unsent) <= chunkSize {
		out.flags |= flagLast
	}
	out.number, out.chunk = p.acked, p.unsent[:min(len(p.unsent), chunkSize)]
	p.triedAt = now
	p.tries++
}

// take reads a packet that is later than all before it. It returns the message that
// the packet completes, if any. The pipe is broken if the other end has forgotten it,
// or sends a message of more than limit bytes.
func (p *pipe) take(in *packet, limit int) (message []byte, broken bool) {
	switch {
	case in.ack == p.acked+1 && p.tries > 0:
		p.unsent, p.acked, p.tries = p.unsent[min(len(p.unsent), chunkSize):], in.ack, 0
	case in.ack != p.acked:
		return nil, true
	}
	if !in.is(flagChunk) || in.number != p.received {
		return nil, false
	}
	if len(p.incoming)+len(in.chunk) > limit {
		return nil, true
	}
	p.incoming = append(p.incoming, in.chunk...)
	p.received++
	if in.is(flagLast) {
		message, p.incoming = p.incoming, nil
	}
	return message, false
}
