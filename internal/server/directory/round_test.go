package directory

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/internal/server/roomwire"
	"github.com/instep-netcode/instep/internal/testkit/cputime"
)

var epoch = time.Unix(1e9, 0)

type wish = roomwire.Search

// searchesOf names the searches a, b, c and so on, in the order of their wait.
func searchesOf(tb testing.TB, wishes ...wish) (searches []*Search) {
	for i, w := range wishes {
		require.NoError(tb, w.Check())
		s := NewSearch(epoch, "duel", "1", w)
		s.Seeker, s.Stamp = string(rune('a'+i)), int64(i)
		searches = append(searches, &s)
	}
	return searches
}

func spell(made [][]*Search) string {
	var words []string
	for _, match := range made {
		var names []string
		for _, s := range match {
			names = append(names, s.Seeker)
		}
		slices.Sort(names)
		words = append(words, strings.Join(names, ""))
	}
	return strings.Join(words, " ")
}

func TestWhoIsMatchedAndWhen(t *testing.T) {
	two := wish{MinPlayers: 2, MaxPlayers: 2}
	four := wish{MinPlayers: 4, MaxPlayers: 4}
	upToFour := wish{MinPlayers: 2, MaxPlayers: 4, FillMillis: 10_000}
	tagged := func(tags ...string) wish { return wish{MinPlayers: 2, MaxPlayers: 2, Tags: tags} }
	rated := func(rating, widest float64) wish {
		return wish{MinPlayers: 2, MaxPlayers: 2, Rating: rating, Window: 100, Widen: 10, MaxWindow: widest}
	}
	party := func(name string, size int) wish {
		return wish{MinPlayers: 4, MaxPlayers: 4, Party: name, PartySize: size}
	}
	couch := func(local int) wish { return wish{MinPlayers: 4, MaxPlayers: 4, Local: local} }

	for name, c := range map[string]struct {
		wishes []wish
		after  time.Duration
		want   string
	}{
		"the longest wait goes first":            {[]wish{two, two, two}, 0, "ab"},
		"a full match is made at once":           {[]wish{upToFour, upToFour, upToFour, upToFour}, 0, "abcd"},
		"a smaller one is not":                   {[]wish{upToFour, upToFour, upToFour}, 9 * time.Second, ""},
		"until the time to fill it is up":        {[]wish{upToFour, upToFour, upToFour}, 10 * time.Second, "abc"},
		"nobody gets too few":                    {[]wish{four, upToFour, upToFour}, time.Hour, "bc"},
		"tags must be the same":                  {[]wish{tagged("eu"), tagged("eu", "ctf"), tagged("CTF ", "EU"), two}, 0, "bc"},
		"the nearest rating is taken":            {[]wish{rated(1500, 0), rated(1590, 0), rated(1480, 0)}, 0, "ac"},
		"a far rating waits":                     {[]wish{rated(1500, 0), rated(1800, 0)}, 19 * time.Second, ""},
		"until the windows have widened":         {[]wish{rated(1500, 0), rated(1800, 0)}, 20 * time.Second, "ab"},
		"the narrower window decides":            {[]wish{rated(1500, 0), rated(1800, 200)}, time.Hour, ""},
		"rated and unrated do not meet":          {[]wish{rated(0, 0), two}, time.Hour, ""},
		"a party waits for its last member":      {[]wish{party("us", 2), four, four, four, four}, 0, "bcde"},
		"a party stays together":                 {[]wish{four, four, four, party("kq7m4x", 2), party("KQ7-M4X", 2)}, 0, "abde"},
		"a party that leaves a gap is passed by": {[]wish{couch(1), couch(2), couch(3)}, 0, "ac"},
	} {
		assert.Equal(t, c.want, spell(matches(epoch.Add(c.after), searchesOf(t, c.wishes...))), name)
	}
}

func randomWishes(rng *rand.Rand, count int) (wishes []wish) {
	for len(wishes) < count {
		w := wish{MinPlayers: 2 + rng.IntN(4), FillMillis: rng.Int64N(20_000), Tags: []string{fmt.Sprint(rng.IntN(2))}}
		w.MaxPlayers = w.MinPlayers + rng.IntN(4)
		if rng.IntN(2) == 0 {
			w.Window, w.Widen, w.Rating = 50+200*rng.Float64(), 10*rng.Float64(), 1000*rng.Float64()
		}
		if rng.IntN(4) == 0 {
			w.Party, w.PartySize = fmt.Sprint("party ", len(wishes)), 2
			wishes = append(wishes, w)
		} else {
			w.Local = 1 + rng.IntN(2)
		}
		wishes = append(wishes, w)
	}
	return wishes
}

func TestEveryMatchKeepsToEveryonesTerms(t *testing.T) {
	made := 0
	for seed := range uint64(100) {
		rng := rand.New(rand.NewPCG(seed, 0))
		now := epoch.Add(time.Duration(rng.IntN(30)) * time.Second)
		matched := map[*Search]bool{}
		for _, match := range matches(now, searchesOf(t, randomWishes(rng, 60)...)) {
			made++
			players, members := 0, map[string]int{}
			for _, s := range match {
				players += s.Players
				members[s.Party] += s.Players
			}
			for _, s := range match {
				require.False(t, matched[s], "seed %d: a search is in two matches", seed)
				matched[s] = true
				require.True(t, s.Least <= players && players <= s.Most, "seed %d: the number of players", seed)
				require.True(t, s.Party == "" || members[s.Party] == s.PartySize, "seed %d: a party is split", seed)
				for _, other := range match {
					require.Equal(t, s.Pool, other.Pool, "seed %d", seed)
					require.InDelta(t, s.Rating, other.Rating, s.window(now)+1e-9, "seed %d", seed)
				}
			}
		}
	}
	assert.Greater(t, made, 500)
}

// BenchmarkRound times one round of matching over 10,000 searches.
func BenchmarkRound(b *testing.B) {
	const waiting = 10_000
	apart := make([]wish, waiting)
	for i := range apart {
		apart[i] = wish{MinPlayers: 2, MaxPlayers: 4, Rating: float64(i * 7919 % waiting), Window: 0.1}
	}
	for name, wishes := range map[string][]wish{"none": apart, "all": randomWishes(rand.New(rand.NewPCG(1, 0)), waiting)} {
		searches := searchesOf(b, wishes...)
		b.Run(name, func(b *testing.B) {
			cputime.Loop(b, func() { matches(epoch.Add(time.Minute), searches) })
		})
	}
}
