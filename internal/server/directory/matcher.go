package directory

import (
	"math"
	"slices"
	"time"
)

// MaxSearches is the most searches that a node knows of. Further ones wait their turn.
const MaxSearches = 200_000

// maxFresh is the most newcomers for whom it pays to pick out their company.
const maxFresh = 32

// matcher knows the searches of the whole cluster. On the oldest node it makes offers.
type matcher struct {
	say    func(Note)
	known  map[string]*known // by seeker
	order  []*known          // by arrival; it holds some that are gone
	offers map[Code]*offer
	fresh  []*Search // those that have become free since the last round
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
		m.known[s.Seeker], m.order, m.fresh = k, append(m.order, k), append(m.fresh, s)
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

// nearFresh returns a test that every search passes which could be in a match with a
// fresh one. A party's members all pass it, since it is their mean rating that counts.
func (m *matcher) nearFresh(now time.Time) func(*Search) bool {
	if len(m.fresh) > maxFresh || slices.ContainsFunc(m.fresh, func(s *Search) bool { return s.Party != "" }) {
		return anySearch
	}
	windows := make([]float64, len(m.fresh))
	for i, fresh := range m.fresh {
		windows[i] = fresh.window(now)
	}
	return func(s *Search) bool {
		for i, fresh := range m.fresh {
			if math.Abs(s.Rating-fresh.Rating) <= windows[i] && s.Pool == fresh.Pool {
				return true
			}
		}
		return s.Party != ""
	}
}

func anySearch(*Search) bool { return true }

// makeOffers plays a round among the free searches that pass a test.
func (m *matcher) makeOffers(now time.Time, among func(*Search) bool) {
	var free []*Search
	for _, k := range m.order {
		if k.offer == nil && !k.gone && among(k.Search) {
			free = append(free, k.Search)
		}
	}
	slices.SortFunc(free, byWait)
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
	for _, ref := range o.match.Searches {
		m.fresh = append(m.fresh, m.known[ref.Seeker].Search)
	}
	m.say(Note{Dropped: o.match})
}

// close ends an offer. All its searches are known, since removing one drops it first.
func (m *matcher) close(o *offer) {
	delete(m.offers, o.match.Code)
	for _, ref := range o.match.Searches {
		m.known[ref.Seeker].offer = nil
	}
}
