package directory

import "time"

// party is the searches that go into one match together; most often just one. It
// plays on the terms of the one that has waited longest.
type party struct {
	searches []*Search // by wait
	players  int
	rating   float64 // the mean of its players'
	window   float64
	turn     int // its place among all parties, by wait

	line     *line // nil if its pool has too many lines
	position int   // in line
}

func (p *party) terms() *Search { return p.searches[0] }

// parties returns the parties that are complete. Both lists are by wait. If more
// players give a party's name than its size, the later ones begin another.
func parties(now time.Time, searches []*Search) []*party {
	all := make([]party, 0, len(searches))
	forming := map[string]*party{}
	for i, s := range searches {
		p := forming[s.Party]
		if p != nil && p.players+s.Players <= p.terms().PartySize {
			p.searches = append(p.searches, s)
		} else {
			all = append(all, party{searches: searches[i : i+1 : i+1], window: s.window(now), turn: i})
			p = &all[len(all)-1]
		}
		p.players += s.Players
		p.rating += (s.Rating - p.rating) * float64(s.Players) / float64(p.players)
		if p.players < p.terms().PartySize {
			forming[s.Party] = p
		} else if forming[s.Party] == p {
			delete(forming, s.Party)
		}
	}
	complete := make([]*party, 0, len(all))
	for i := range all {
		if p := &all[i]; p.players >= p.terms().PartySize {
			complete = append(complete, p)
		}
	}
	return complete
}

// spread is the ratings in a match, and the range that all its windows allow.
type spread struct{ low, high, floor, ceiling float64 }

func (p *party) spread() spread {
	return spread{p.rating, p.rating, p.rating - p.window, p.rating + p.window}
}

// with adds a party, and reports whether everyone is then within everyone's window.
func (s spread) with(p *party) (spread, bool) {
	s.low, s.high = min(s.low, p.rating), max(s.high, p.rating)
	s.floor, s.ceiling = max(s.floor, p.rating-p.window), min(s.ceiling, p.rating+p.window)
	return s, s.floor <= s.low && s.high <= s.ceiling
}
