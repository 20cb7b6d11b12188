package directory

import (
	"maps"
	"time"
)

const (
	// Heartbeat is the longest that a node in a cluster may go without sending News.
	Heartbeat = 500 * time.Millisecond
	// nodeSilence is how long a node may be silent before the others go on without it.
	nodeSilence = 3 * time.Second
	// offerTime is how long the clients of a match have to show that they are there.
	offerTime = 3 * time.Second
	// promiseTime is how long a search is kept for an offer of which nothing more is heard.
	promiseTime = offerTime + time.Second
	// searchLease is how long other nodes remember a search that its own does not repeat.
	searchLease = 30 * time.Second
)

// Note is one step of quick match. One of its fields is set.
type Note struct {
	Waiting *Search `json:",omitempty"` // from its node: it may be matched
	Gone    *Ref    `json:",omitempty"` // from its node: it may not
	Offer   *Match  `json:",omitempty"` // from the matcher: are these all still there?
	Ready   *Ready  `json:",omitempty"` // from a search's node: this one is
	Match   *Match  `json:",omitempty"` // from the matcher: they all were
	Dropped *Match  `json:",omitempty"` // from the matcher: they were not
	Repeat  NodeID  `json:",omitempty"` // to this node: the sender has missed what it said
}

// Match is the searches that are sent to one room.
type Match struct {
	Code     Code
	Players  int
	Searches []Ref // the first is of the party whose turn made the match
}

// Ready is a search's answer to an offer.
type Ready struct {
	Code   Code
	Search Ref
}

// Queue is one node's part in quick match.
//
// A search belongs to the node that its client is connected to, which tells all the
// others of it. The oldest node that is alive makes the matches: it offers each to its
// searches, and confirms it once all their clients have shown that they are there.
//
// Only its own node answers a search, and only once. So nobody is sent to two rooms,
// even while two nodes each take themselves for the oldest. And every node knows all
// searches, so the next can carry on when the oldest is lost.
type Queue struct {
	self    NodeID
	heard   map[NodeID]time.Time // when each other node last was
	desk    desk
	matcher matcher

	said  []Note // not yet flushed
	acted int    // how many of those this node has acted on itself
}

// NewQueue returns a queue with no searches.
func NewQueue(self NodeID) *Queue {
	q := &Queue{self: self, heard: map[NodeID]time.Time{}}
	say := func(note Note) { q.said = append(q.said, note) }
	q.desk = desk{self: self, say: say, seekers: map[string]*seeker{}, answers: answers{byWish: map[string]answer{}}}
	q.matcher = matcher{say: say, known: map[string]*known{}, offers: map[Code]*offer{}}
	return q
}

// Add begins a search for a client of this node, in place of its seeker's last. A
// client that reconnects after its match was made is given that match.
func (q *Queue) Add(now time.Time, s Search, c Client) Ref {
	q.desk.answers.expire(now) // nobody calls Tick while nobody waits
	defer q.actOnOwn(now)
	return q.desk.add(now, s, c)
}

// Confirm notes that a search's client has been heard from.
func (q *Queue) Confirm(now time.Time, ref Ref) {
	q.desk.confirm(now, ref)
	q.actOnOwn(now)
}

// Remove ends a search, if it has not ended.
func (q *Queue) Remove(now time.Time, ref Ref) {
	q.desk.remove(ref)
	q.actOnOwn(now)
}

// Hear takes the notes in another node's news, which may be none.
func (q *Queue) Hear(now time.Time, from NodeID, notes []Note) {
	if _, known := q.heard[from]; !known {
		q.said = append(q.said, Note{Repeat: from})
	}
	q.heard[from] = now
	for _, note := range notes {
		q.act(now, note)
	}
	q.actOnOwn(now)
}

// Tick lets time pass, and makes the matches that it can. Call it a few times a
// second.
func (q *Queue) Tick(now time.Time) {
	maps.DeleteFunc(q.heard, func(_ NodeID, at time.Time) bool { return now.Sub(at) > nodeSilence })
	q.desk.tend(now)
	q.actOnOwn(now)
	q.matcher.tend(now, func(node NodeID) bool {
		_, alive := q.heard[node]
		return alive || node == q.self
	})
	if q.oldest() {
		q.matcher.makeOffers(now, anySearch)
	}
	q.matcher.fresh = nil
	q.actOnOwn(now)
}

// Stirred reports whether a search has become free to match since the last Tick or Greet.
func (q *Queue) Stirred() bool { return len(q.matcher.fresh) > 0 }

// Greet makes the matches that are possible since the queue was Stirred. It spares
// newcomers the wait for the next Tick, and costs far less in a long queue.
func (q *Queue) Greet(now time.Time) {
	if q.oldest() {
		q.matcher.makeOffers(now, q.matcher.nearFresh(now))
	}
	q.matcher.fresh = nil
	q.actOnOwn(now)
}

// Flush returns the notes that the other nodes are to hear.
func (q *Queue) Flush() []Note {
	notes := q.said
	q.said, q.acted = nil, 0
	return notes
}

// Len returns how many searches wait on this node.
func (q *Queue) Len() int { return len(q.desk.seekers) }

func (q *Queue) oldest() bool {
	for node := range q.heard {
		if node < q.self {
			return false
		}
	}
	return true
}

// actOnOwn has this node hear what it has said, as the others will.
func (q *Queue) actOnOwn(now time.Time) {
	for ; q.acted < len(q.said); q.acted++ {
		q.act(now, q.said[q.acted])
	}
}

func (q *Queue) act(now time.Time, note Note) {
	switch {
	case note.Waiting != nil:
		q.desk.yieldTo(note.Waiting.Ref)
		q.matcher.add(now, note.Waiting)
	case note.Gone != nil:
		q.matcher.remove(*note.Gone)
	case note.Offer != nil:
		q.desk.consider(now, note.Offer)
	case note.Ready != nil:
		q.matcher.count(*note.Ready)
	case note.Match != nil:
		q.desk.deliver(now, note.Match)
		for _, ref := range note.Match.Searches {
			q.matcher.remove(ref)
		}
	case note.Dropped != nil:
		q.desk.release(now, note.Dropped)
	case note.Repeat == q.self:
		q.desk.repeat()
	}
}
