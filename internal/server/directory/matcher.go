package directory

import (
	"slices"
	"time"
)

// MaxSearches is the most searches that a node knows of. Further ones wait their turn.
const MaxSearches = 200_000

// matcher knows the searches of the whole cluster. On the oldest node it makes offers.
type matcher struct {
	say     func(Note)
	known   map[string]*known // by seeker
	order   []*known          // by wait, but for the newest; it holds some that are gone
	offers  map[Code]*offer
	stirred bool // a search has become free since the last round
}

type known struct {
	*Search
	expires time.Time
	offer   *offer // nil while it is free
	gone    bool
}

type offer struct {
	match   *Match
	silent  []Ref // those that are not ready yet
	expires time.Time
}

func (m *matcher) add(now time.Time, s *Search) {
	if old := m.known[s.Seeker]; old != nil {
		if old.Ref == s.Ref {
			old.expires = now.Add(searchLease)
		}
		if !s.after(old.Ref) {
			return
		}
		m.remove(old.Ref)
	}
	if len(m.known) < MaxSearches {
		k := &known{Search: s, expires: now.Add(searchLease)}
		m.known[s.Seeker], m.order, m.stirred = k, append(m.order, k), true
	}
}

func (m *matcher) remove(ref Ref) {
	k := m.known[ref.Seeker]
	if k == nil || k.Ref != ref {
		return
	}
	if k.offer != nil {
		m.drop(k.offer)
	}
	k.gone = true
	delete(m.known, ref.Seeker)
}

// tend forgets the searches of lost nodes, and gives up on offers that have run out.
func (m *matcher) tend(now time.Time, alive func(NodeID) bool) {
	for _, k := range m.order {
		if !k.gone && (now.After(k.expires) || !alive(k.Node)) {
			m.remove(k.Ref)
		}
	}
	m.order = slices.DeleteFunc(m.order, func(k *known) bool { return k.gone })
	for _, o := range m.offers {
		if now.After(o.expires) {
			m.drop(o)
			// Their nodes announce these again, once their clients answer.
			for _, ref := range o.silent {
				m.remove(ref)
			}
		}
	}
}

func (m *matcher) makeOffers(now time.Time) {
	slices.SortFunc(m.order, func(a, b *known) int { return byWait(a.Search, b.Search) })
	free := make([]*Search, 0, len(m.order))
	for _, k := range m.order {
		if k.offer == nil && !k.gone {
			free = append(free, k.Search)
		}
	}
	for _, searches := range matches(now, free) {
		o := &offer{match: &Match{Code: NewCode(LongCode)}, expires: now.Add(offerTime)}
		for _, s := range searches {
			m.known[s.Seeker].offer = o
			o.match.Players += s.Players
			o.match.Searches = append(o.match.Searches, s.Ref)
		}
		o.silent = slices.Clone(o.match.Searches)
		m.offers[o.match.Code] = o
		m.say(Note{Offer: o.match})
	}
}

// count confirms a match once the last of its searches is ready.
func (m *matcher) count(ready Ready) {
	o := m.offers[ready.Code]
	if o == nil {
		return
	}
	o.silent = slices.DeleteFunc(o.silent, func(ref Ref) bool { return ref == ready.Search })
	if len(o.silent) == 0 {
		m.close(o)
		m.say(Note{Match: o.match})
	}
}

func (m *matcher) drop(o *offer) {
	m.close(o)
	m.stirred = true
	m.say(Note{Dropped: o.match})
}

// close ends an offer. All its searches are known, since removing one drops it first.
func (m *matcher) close(o *offer) {
	delete(m.offers, o.match.Code)
	for _, ref := range o.match.Searches {
		m.known[ref.Seeker].offer = nil
	}
}
