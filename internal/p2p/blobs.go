package p2p

import (
	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/transfer"
	"github.com/instep-netcode/instep/internal/link/wire"
)

// progressSteps is about how many Loading events one transfer gives.
const progressSteps = 50

// want asks a peer for the chunks of a blob whose turn has come.
func (s *Session) want(from *address, fetch *transfer.Fetch) {
	if packet := fetch.Want(s.Buf, s.Pulse.Now); packet != nil {
		s.post(from, wire.Seal(packet, from.Out))
	}
}

// reportProgress tells the game's loop of a fetch that it is waiting for.
func (s *Session) reportProgress(fetch *transfer.Fetch, reported *int) {
	received, total := fetch.Progress()
	if received > *reported && (received == total || received-*reported >= total/progressSteps) {
		*reported = received
		s.Queue.Push(instep.Loading{Received: received, Total: total})
	}
}

func (s *Session) takeWant(from *address, body []byte) bool {
	r := wire.NewReader(body)
	key := transfer.ReadKey(&r)
	follower := s.sponsor.find(from)
	allowance := &s.sponsor.allowance
	switch {
	case !r.OK() || s.member == nil:
		return false
	case follower != nil:
		allowance = &follower.allowance
	case from.link != nil:
		allowance = &from.link.allowance
	case s.match.MaxSpectators == 0:
		return false
	}

	var blob *transfer.Blob
	if key.Kind == snapshotKind {
		blob = s.snapshotFor(follower, key)
	} else {
		blob = s.desyncs.blob(key, s.Pulse.Now)
		if blob == nil && follower != nil && follower.watches() {
			blob = s.recall(key)
		}
	}
	if blob != nil {
		blob.Serve(key, &r, allowance, s.Pulse.Now, s.Buf, func(chunk []byte) {
			s.post(from, wire.Seal(chunk, from.Out))
		})
	}
	return true
}

func (s *Session) takeChunk(from *address, body []byte) bool {
	r := wire.NewReader(body)
	key := transfer.ReadKey(&r)
	fetch := s.desyncs.fetch(from.Peer, key)
	if f := s.feed; f != nil && f.snapshot != nil && f.snapshot.Key == key && f.sponsor.Peer == from.Peer {
		fetch = f.snapshot
	}
	return fetch != nil && fetch.Receive(&r, s.Pulse.Now)
}
