package transfer

import (
	"slices"
	"time"

	"github.com/instep-netcode/instep/internal/link/budget"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/transport"
)

const (
	// wantLasts is how long chunks go after a Want, unless another follows it.
	wantLasts = 600 * time.Millisecond
	// uploadLasts is how long after its last Want an upload is remembered.
	uploadLasts = 2500 * time.Millisecond
	// uploadsPerPeer is how many blobs one peer is sent at a time.
	uploadsPerPeer = 2
	// maxTail is how few chunks must be missing for the end of an upload to be hurried.
	maxTail = 16
	// maxPerUpdate is the most chunks that go in one update, to all peers.
	maxPerUpdate = 128
)

// Server sends the blobs that peers ask this one for. The zero Server is ready to use.
type Server struct {
	uploads []*upload
	turn    int // the upload that sends next
}

// upload is one blob on its way to one peer.
type upload struct {
	peer transport.Peer
	key  Key
	blob *Blob
	post func(chunk []byte)

	wantedAt time.Duration
	sentAt   time.Duration
	wanted   int64    // how many chunks the last Want asked for
	due      []int    // the chunks to send, of those in the last Want
	flights  []flight // by chunk, modulo their number
}

// flight is when a chunk was last sent.
type flight struct {
	index int
	at    time.Duration
	sent  bool
}

// Serve takes a Want that came by a path, and whose key has been read from r.
// Send will pass each chunk, unsealed, to post. A chunk that may still be on its
// way is not sent again.
func (s *Server) Serve(path *budget.Path, key Key, blob *Blob, r *wire.Reader, post func(chunk []byte)) {
	u, now := s.uploadOf(path, key, blob), path.Now()
	u.post, u.wantedAt, u.due = post, now, u.due[:0]
	patience := path.Patience()
	if len(u.flights) > maxTail*8 && u.wanted <= maxTail {
		patience /= 3 // the last few of many chunks hold up all, and cost little to send twice
	}
	lostBefore := now - patience
	u.wanted = 0
	for end := int64(chunks(len(blob.data))); r.Len() > 0; {
		first, count := r.Count(), r.Count()
		u.wanted += count
		if !r.OK() || u.wanted > maxWanted {
			return
		}
		for index := int(min(first, end)); index < int(min(first+count, end)); index++ {
			if f := u.flight(index); !f.sent || f.index != index || f.at < lostBefore {
				u.due = append(u.due, index)
			}
		}
	}
}

func (u *upload) flight(index int) *flight { return &u.flights[index%len(u.flights)] }

// uploadOf returns the upload of a blob to a peer. A new one may replace that peer's oldest.
func (s *Server) uploadOf(path *budget.Path, key Key, blob *Blob) *upload {
	var others []*upload
	for _, u := range s.uploads {
		if u.peer == path.Peer() && u.key == key && u.blob == blob {
			return u
		}
		if u.peer == path.Peer() {
			others = append(others, u)
		}
	}
	if len(others) == uploadsPerPeer {
		s.uploads = slices.DeleteFunc(s.uploads, func(u *upload) bool { return u == others[0] })
	}
	blob.pack()
	u := &upload{
		peer: path.Peer(), key: key, blob: blob, sentAt: path.Now(), wanted: maxWanted,
		flights: make([]flight, min(chunks(len(blob.data)), 2*maxWanted)),
	}
	s.uploads = append(s.uploads, u)
	return u
}

// Send posts chunks, built in buf, for as long as the budget allows. The uploads take turns.
func (s *Server) Send(uplink *budget.Budget, now time.Duration, buf []byte) {
	if len(s.uploads) == 0 {
		return
	}
	s.uploads = slices.DeleteFunc(s.uploads, func(u *upload) bool { return now-u.wantedAt > uploadLasts })
	for sent, passed := 0, 0; sent < maxPerUpdate && passed < len(s.uploads); {
		s.turn = (s.turn + 1) % len(s.uploads)
		u := s.uploads[s.turn]
		if len(u.due) == 0 || now-u.wantedAt > wantLasts || !uplink.Path(u.peer).Allows(budget.Bulk, now-u.sentAt) {
			passed++
			continue
		}
		index := u.due[0]
		u.due, u.sentAt = slices.Delete(u.due, 0, 1), now
		*u.flight(index) = flight{index: index, at: now, sent: true}
		u.post(u.blob.appendChunk(buf, u.key, index))
		sent, passed = sent+1, 0
	}
}
