package p2p

import (
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/stream"
	"github.com/instep-netcode/instep/internal/p2p/ledger"
	"github.com/instep-netcode/instep/internal/session/roster"
)

// subscriber is a follower, as its feeder knows it.
type subscriber struct {
	address
	applicant ledger.Applicant

	// What its latest request said.
	attempt uint32
	ready   bool
	done    bool
	loaded  bool

	reload    bool        // its ledger cannot be continued from the feeder's
	confirmed instep.Tick // the tick of its ledger, or of the snapshot that it is loading
	senders   []trackSender
	snapshot  *keptSnapshot // the one that it is offered, until it has loaded

	since     time.Duration // when it was taken on
	began     time.Duration // when its present attempt began
	heard     time.Duration // when its latest request came
	fedAt     time.Duration // when it was last fed
	admitting instep.Tick   // the note that admits it is confirmed by this tick
}

// trackSender delivers one member's stream to a follower.
type trackSender struct {
	id roster.ID
	stream.Sender
}

func (s *subscriber) watches() bool { return s.applicant.Seats == 0 }

// begin starts a new attempt: from the follower's own ledger if the feeder's continues it,
// and else from a snapshot.
func (s *subscriber) begin(req *request, feeders *ledger.Ledger, now time.Duration) {
	s.began = now
	s.attempt, s.loaded, s.snapshot, s.senders = req.Attempt, req.Loaded, nil, nil
	s.reload = req.Loaded && !feeders.Continues(req.Confirmed, req.Lineage)
	s.confirmed = req.Confirmed
	if !req.Loaded || s.reload {
		s.confirmed = feeders.Confirmed()
	}
}

// overtaken reports whether a later request than req has come already.
func (s *subscriber) overtaken(req *request) bool {
	return req.Attempt < s.attempt || req.Loaded && req.Confirmed < s.confirmed && !s.reload
}

// take acts on a request of the present attempt. The feeder has confirmed the ticks below confirmed.
func (s *subscriber) take(req *request, confirmed instep.Tick, now time.Duration) {
	s.heard, s.ready, s.done = now, req.Ready, req.Done
	if !req.Loaded || s.reload {
		return
	}
	s.loaded, s.snapshot, s.confirmed = true, nil, min(req.Confirmed, confirmed)
	s.senders = s.senders[:min(len(s.senders), len(req.Holds))]
	for i, held := range req.Holds {
		if i == len(s.senders) || s.senders[i].id != held.ID {
			s.senders = append(s.senders[:i], trackSender{id: held.ID})
		}
		s.senders[i].Ack(held.Bytes)
	}
}
