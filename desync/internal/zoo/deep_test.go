package zoo_test

import (
	"flag"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/desync/internal/spy"
	"github.com/instep-netcode/instep/desync/internal/zoo/testdata/games"
	"github.com/instep-netcode/instep/internal/testkit/cputime"
)

var everyDeepBug = flag.Bool("deep", false, "look for every deep bug, which takes some minutes")

// deepZoo has the bugs that lie behind ten seconds or more of purposeful play.
func deepZoo() []exhibit {
	return []exhibit{
		{
			bug: of(games.NewCrate), twin: of(func() *games.CrateFixed { return (*games.CrateFixed)(games.NewCrate()) }),
			test: finding{headline: twoRuns, field: "Shelf[", cause: "the order of a map (the state has Goods)"}, vet: []string{"maporder"},
		}, {
			bug: of(games.NewVault), twin: of(func() *games.VaultFixed { return (*games.VaultFixed)(games.NewVault()) }),
			test: finding{headline: twoRuns, field: "Treasure", cause: counter}, vet: []string{"global"},
		}, {
			bug: of(zero[games.Tower]), twin: of(zero[games.TowerFixed]),
			test: finding{field: "Lift", cause: "Step changes charge, which is tagged"},
		}, {
			bug: of(games.NewMill), twin: of(func() *games.MillFixed { return (*games.MillFixed)(games.NewMill()) }),
			test: finding{headline: twoRuns, field: "Stock[0]", cause: "every world has the same memory in Stock"},
		}, {
			bug: of(games.NewSmith), twin: of(func() *games.SmithFixed { return (*games.SmithFixed)(games.NewSmith()) }),
		},
	}
}

// deepRuns is enough for each deep bug but Smith's. The runs are counted and not timed, so
// that a slow machine finds the same.
const deepRuns = 20000

var (
	shrunkTo  = regexp.MustCompile(`shrunk from (\d+) ticks to (\d+) `)
	runsTaken = regexp.MustCompile(`-desync.runs=(\d+)`)
)

func TestExploringFindsAndShrinksDeepBugs(t *testing.T) {
	if testing.Short() {
		t.Skip("explores for some seconds")
	}
	const tenSeconds = 600
	for _, e := range deepZoo() {
		t.Run(e.bug.name, func(t *testing.T) {
			if !*everyDeepBug && e.bug.name != "Crate" {
				t.Skip("set -deep")
			}
			if e.bug.name == "Smith" {
				t.Skip("exploring slays the dragon, but seldom with no hero burnt")
			}
			t.Chdir(t.TempDir())
			began := cputime.Used()
			got := spy.On(t, "Test"+e.bug.name, func(tb testing.TB) { e.bug.testFor(tb, deepRuns) }).Failure
			t.Logf("after %v of CPU time:\n%s", (cputime.Used() - began).Round(time.Second), got)
			assert.Contains(t, got, "desync: "+e.test.headline)
			assert.Contains(t, got, "\n    "+e.test.field)
			assert.Contains(t, got, e.test.cause)
			lengths := shrunkTo.FindStringSubmatch(got)
			require.NotNil(t, lengths)
			assert.Greater(t, number(t, lengths[2]), tenSeconds, "the bug is not as deep as it is meant to be")
			if *everyDeepBug {
				t.Run("twin", func(t *testing.T) { e.twin.testFor(t, number(t, runsTaken.FindStringSubmatch(got)[1])) })
			}
		})
	}
}

func number(tb testing.TB, text string) int {
	n, err := strconv.Atoi(text)
	require.NoError(tb, err)
	return n
}

func TestSmithsBugIsFoundFromTheDragonsLair(t *testing.T) {
	t.Chdir(t.TempDir())
	atTheLair := func() *games.Smith {
		w := games.NewSmith()
		w.Heroes[0] = games.Hero{At: games.Spot{X: 228, Y: 84}, Sword: true}
		return w
	}
	assert.Contains(t, spy.On(t, "TestSmith", of(atTheLair).test).Failure, "integer divide by zero")
	of(func() *games.SmithFixed { return (*games.SmithFixed)(atTheLair()) }).test(t)
}

func TestAShortTestSaysWhatItDidNotReach(t *testing.T) {
	t.Chdir(t.TempDir())
	got := spy.On(t, "TestCrate", of(games.NewCrate).test)
	require.Empty(t, got.Failure)
	assert.Regexp(t, `never seen to change: .*Goods, Goods\[\], Shelf\n.*-desync.duration`, got.Log)
}
