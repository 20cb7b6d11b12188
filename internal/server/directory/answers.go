package directory

import "time"

// answerTime is how long a client that lost its connection can come back for its match.
const answerTime = 30 * time.Second

// answer is what a search is told of its match.
type answer struct {
	code    Code
	players int
	host    bool
}

// answers holds the latest answers of the whole cluster. Without them, a client whose
// connection or node was lost as its match was made would leave that match a player
// short, and wait for ever for a party that has gone ahead.
type answers struct {
	byWish map[string]answer
	order  []keptAnswer // oldest first
}

type keptAnswer struct {
	wish    string
	expires time.Time
}

func (a *answers) keep(now time.Time, wish string, kept answer) {
	if _, known := a.byWish[wish]; known || len(a.order) >= MaxSearches {
		return
	}
	a.byWish[wish] = kept
	a.order = append(a.order, keptAnswer{wish, now.Add(answerTime)})
}

func (a *answers) expire(now time.Time) {
	for len(a.order) > 0 && now.After(a.order[0].expires) {
		delete(a.byWish, a.order[0].wish)
		a.order = a.order[1:]
	}
}
