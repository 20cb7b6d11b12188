package directory

import "time"

// maxRepeats is how many searches a node repeats in one Tick, so that a node that has
// just started is not sent more than it can take in.
const maxRepeats = 2000

// Client is the one who waits for a search. Its methods must not block, or call the queue.
type Client interface {
	// Probe asks for a sign of life, which is reported by [Queue.Confirm].
	Probe()
	// Matched ends the search. One client of each match is its host.
	Matched(code Code, players int, host bool)
	// Replaced ends the search, because its seeker has begun another.
	Replaced()
}

// desk keeps the searches of this node's clients.
type desk struct {
	self    NodeID
	say     func(Note)
	seekers map[string]*seeker
	answers answers
	stamp   int64 // the last that was given
}

type seeker struct {
	search Search
	client Client
	told   time.Time // when the nodes last were of this search

	promised Code // the offer that it is kept for, if any
	until    time.Time
	probed   bool // and has not answered; it gets no further offer until it does
}

func (d *desk) add(now time.Time, s Search, c Client) Ref {
	d.stamp = max(d.stamp+1, now.UnixMicro())
	s.Stamp, s.Node = d.stamp, d.self
	d.yieldTo(s.Ref)
	if a, missed := d.answers.byWish[s.Wish]; missed {
		c.Matched(a.code, a.players, a.host)
		return s.Ref
	}
	d.seekers[s.Seeker] = &seeker{search: s, client: c}
	d.announce(now, d.seekers[s.Seeker])
	return s.Ref
}

// find returns nil for a search that has ended, or is another node's.
func (d *desk) find(ref Ref) *seeker {
	if s := d.seekers[ref.Seeker]; s != nil && s.search.Ref == ref {
		return s
	}
	return nil
}

// announce tells the nodes whether a search may be matched.
func (d *desk) announce(now time.Time, s *seeker) {
	s.told = now
	if s.probed {
		d.say(Note{Gone: &s.search.Ref})
	} else {
		d.say(Note{Waiting: &s.search})
	}
}

func (d *desk) remove(ref Ref) {
	if d.find(ref) != nil {
		delete(d.seekers, ref.Seeker)
		d.say(Note{Gone: &ref})
	}
}

// yieldTo ends the search here that a later one replaces.
func (d *desk) yieldTo(later Ref) {
	if s := d.seekers[later.Seeker]; s != nil && later.after(s.search.Ref) {
		d.remove(s.search.Ref)
		s.client.Replaced()
	}
}

// consider keeps the searches here for an offer, and probes their clients. One that is
// kept for another offer lets this one run out.
func (d *desk) consider(now time.Time, offer *Match) {
	for _, ref := range offer.Searches {
		switch s := d.find(ref); {
		case ref.Node != d.self:
		case s == nil:
			d.say(Note{Gone: &ref})
		case s.promised != "":
		case s.probed:
			d.announce(now, s)
		default:
			s.promised, s.until, s.probed = offer.Code, now.Add(promiseTime), true
			s.client.Probe()
		}
	}
}

func (d *desk) confirm(now time.Time, ref Ref) {
	s := d.find(ref)
	if s == nil || !s.probed {
		return
	}
	s.probed = false
	if s.promised != "" {
		d.say(Note{Ready: &Ready{s.promised, ref}})
	} else {
		d.announce(now, s)
	}
}

// deliver answers the searches here that are in a match, also those whose clients have
// reconnected since they were ready.
func (d *desk) deliver(now time.Time, match *Match) {
	for i, ref := range match.Searches {
		a := answer{match.Code, match.Players, i == 0}
		d.answers.keep(now, ref.Wish, a)
		s := d.seekers[ref.Seeker]
		if s == nil || s.search.Wish != ref.Wish {
			continue
		}
		delete(d.seekers, ref.Seeker)
		if s.search.Ref != ref {
			d.say(Note{Gone: &s.search.Ref})
		}
		s.client.Matched(a.code, a.players, a.host)
	}
}

func (d *desk) release(now time.Time, dropped *Match) {
	for _, ref := range dropped.Searches {
		if s := d.find(ref); s != nil && s.promised == dropped.Code {
			s.promised = ""
			d.announce(now, s)
		}
	}
}

func (d *desk) repeat() {
	for _, s := range d.seekers {
		s.told = time.Time{}
	}
}

// tend frees the searches whose offers have come to nothing, and renews the leases.
func (d *desk) tend(now time.Time) {
	d.answers.expire(now)
	repeats := 0
	for _, s := range d.seekers {
		switch {
		case s.promised != "" && now.After(s.until):
			s.promised = ""
			d.announce(now, s)
		case s.promised == "" && repeats < maxRepeats && now.Sub(s.told) > searchLease/3:
			repeats++
			d.announce(now, s)
		}
	}
}
