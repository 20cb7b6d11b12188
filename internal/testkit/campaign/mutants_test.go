package campaign_test

import (
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/internal/testkit/testenv"
)

var mutants = flag.Bool("mutants", os.Getenv("INSTEP_CI") != "", "break the protocol on purpose, and see that the campaign notices")

// Each mutant is compiled in through an overlay, so the product has no hooks for it.
func TestTheCheckersNoticeABrokenProtocol(t *testing.T) {
	if !*mutants {
		t.Skip("compiles the core once for each mutant; pass -mutants")
	}
	for name, m := range map[string]struct{ file, sound, broken, complaint string }{
		"the vote cuts off confirmed inputs": {
			"p2p/voter.go", "l.track.Stream.Close(endings[l.Cause])",
			"l.track.Stream.Rewind(l.Horizon - 3); l.track.Stream.Close(endings[l.Cause])", `dropped|lost the match|desync|did not resume`,
		},
		"a rollback does not restore": {
			"sim/timeline/timeline.go", "t.slot(tick).state.Restore()", "", `on a state that is not the last one's`,
		},
		"an input is sampled twice": {
			"p2p/author.go", "if err := a.sample(); err != nil {",
			"if a.own.Stream.Horizon() == 70 { _ = a.sample() }; if err := a.sample(); err != nil {", `not the next one sampled`,
		},
		"a confirmed tick runs again": {
			"session/play.go", "hash := d.Timeline.Confirm()", "hash := d.Timeline.Confirm(); if tick == 70 { d.Game.Step(60, d.row) }", `ran confirmed tick 60 again`,
		},
		"the losing side never gives way": {
			"p2p/splitter.go", "if s.givesWayTo(c) {", "if s.givesWayTo(c) && false {", `did not resume`,
		},
		"memory leaks": {
			"p2p/author.go", "var extras stream.Extras",
			"var extras stream.Extras; a.match.referee.last.Report = append(a.match.referee.last.Report, make([]byte, 1600)...)", `should need no more than`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			path, err := filepath.Abs(filepath.Join("..", "..", m.file))
			require.NoError(t, err)
			source, err := os.ReadFile(path)
			require.NoError(t, err)
			require.Equal(t, 1, strings.Count(string(source), m.sound), "the code to break has changed")

			mutant, overlay := filepath.Join(t.TempDir(), "mutant.go"), filepath.Join(t.TempDir(), "overlay.json")
			require.NoError(t, os.WriteFile(mutant, []byte(strings.Replace(string(source), m.sound, m.broken, 1)), 0o644))
			replace, err := json.Marshal(map[string]map[string]string{"Replace": {path: mutant}})
			require.NoError(t, err)
			require.NoError(t, os.WriteFile(overlay, replace, 0o644))

			output, err := exec.Command(testenv.Tool(t, "go"), "test", "-vet=off", "-overlay", overlay, "-run", "^TestCampaign$", ".", "-seeds", "100").CombinedOutput()
			require.Error(t, err, "the campaign passed")
			require.Regexp(t, `seed \d+: at .*(`+m.complaint+`)`, string(output))
		})
	}
}
