package campaign_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/internal/testkit/campaign"
	"github.com/instep-netcode/instep/internal/testkit/testenv"
)

var (
	seeds  = flag.Uint64("seeds", 300, "how many seeds the campaign plays")
	first  = flag.Uint64("first", 1, "the campaign's first seed")
	enough = flag.Int("failures", 10, "how many seeds may fail before a campaign stops")
	update = flag.Bool("update", false, "rewrite the transcripts in testdata")
)

// play turns a panic into a failure, so that its seed is printed.
func play(script string) (transcript string, err error) {
	defer func() {
		if r := recover(); r != nil {
			transcript, err = script, fmt.Errorf("panic: %v\n%s", r, debug.Stack())
		}
	}()
	return campaign.Run(script)
}

// playSeeds plays the scripts of a generator.
func playSeeds(t *testing.T, generate func(seed uint64) string) {
	// A match leaves little but garbage, so the usual setting collects many times in each.
	defer debug.SetGCPercent(debug.SetGCPercent(1000))
	failures, count := 0, *seeds
	if testing.Short() {
		count = min(count, 20)
	}
	for seed := *first; seed < *first+count && failures < *enough; seed++ {
		if transcript, err := play(generate(seed)); err != nil {
			t.Errorf("seed %d: %v\n%s\nto repeat it: go test ./internal/testkit/campaign -run '^%s$' -first %d -seeds 1",
				seed, err, transcript, t.Name(), seed)
			failures++
		}
	}
}

func TestCampaign(t *testing.T) { playSeeds(t, campaign.Generate) }

func TestHostedCampaign(t *testing.T) { playSeeds(t, campaign.GenerateHosted) }

func TestNarrowCampaign(t *testing.T) { playSeeds(t, campaign.GenerateNarrow) }

func TestNarrowHostedCampaign(t *testing.T) { playSeeds(t, campaign.GenerateNarrowHosted) }

func TestDirectedCampaign(t *testing.T) { playSeeds(t, campaign.GenerateDirected) }

func TestDirectedHostedCampaign(t *testing.T) { playSeeds(t, campaign.GenerateDirectedHosted) }

func TestSeedRepeatsExactly(t *testing.T) {
	for seed := range uint64(10) {
		once, _ := play(campaign.Generate(seed))
		twice, _ := play(campaign.Generate(seed))
		assert.Equal(t, once, twice, "seed %d", seed)
	}
}

func TestScenarios(t *testing.T) {
	files, err := filepath.Glob("testdata/*/*.txt")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".txt"), func(t *testing.T) {
			content, err := os.ReadFile(file)
			require.NoError(t, err)
			script := string(content)
			transcript, err := play(script)
			require.NoError(t, err, transcript)
			switch {
			case filepath.Base(filepath.Dir(file)) == "seeds": // only the checkers judge these
			case *update:
				require.NoError(t, os.WriteFile(file, []byte(transcript), 0o644))
			default:
				assert.Equal(t, script, transcript)
				if !strings.Contains(script, "mode=") {
					transcript, err = play(strings.Replace(script, "\nmatch ", "\nmatch mode=lockstep ", 1))
					require.NoError(t, err, transcript)
					assert.ElementsMatch(t, told(script), told(transcript), "in lockstep")
				}
			}
		})
	}
}

// told returns what a transcript tells each peer, whatever the order and the ticks.
func told(transcript string) (lines []string) {
	for line := range strings.Lines(transcript) {
		peers, text, _ := strings.Cut(line, ":")
		if strings.HasPrefix(line, " ") {
			for _, peer := range strings.Fields(peers) {
				lines = append(lines, peer+regexp.MustCompile(`T\d+`).ReplaceAllString(text, "T"))
			}
		}
	}
	return lines
}

func TestEveryPeerCountPlaysOnEveryLinkInBothModes(t *testing.T) {
	testenv.Slow(t)
	for _, mode := range []string{"rollback", "lockstep"} {
		for seed, link := range []string{"lan", "good", "wifi", "bad"} {
			for _, peers := range []int{2, 3, 4, 8, 16} {
				script := fmt.Sprintf("match mode=%s players=%d link=%s seed=%d orders=3\n", mode, peers, link, seed)
				for i := range peers {
					script += fmt.Sprintf("join P%d\n", i)
				}
				transcript, err := play(script + "run 3s\nsettle\nend P1\nrun 3s\ntogether\n")
				require.NoError(t, err, transcript)
				ends := slices.DeleteFunc(told(transcript), func(line string) bool { return !strings.Contains(line, "ends at") })
				assert.Len(t, ends, peers, transcript)
				assert.Equal(t, 1, strings.Count(transcript, "ends at"), "on one tick:\n%s", transcript)
			}
		}
	}
}
