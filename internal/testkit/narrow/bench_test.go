package narrow_test

import (
	"io"
	"os"
	"testing"

	"github.com/instep-netcode/instep/internal/testkit/narrow"
)

type scenario func(narrow.Options) narrow.Figures

var scenarios = []struct {
	name string
	play scenario
}{
	{"hiccup", narrow.Hiccup},
	{"stall", narrow.Stall},
	{"crowd", narrow.Crowd},
	{"late-join", narrow.LateJoin},
	{"spectators", narrow.Spectators},
	{"audience", narrow.Audience},
	{"large-input", narrow.LargeInput},
	{"large-input-in-packets", narrow.LargeInputInPackets},
	{"hosted-start", narrow.HostedStart},
	{"hosted-start-in-packets", narrow.HostedStartInPackets},
	{"trees-after-slice", narrow.TreesAfterSlice},
	{"trees-before-slice", narrow.TreesBeforeSlice},
	{"heavy-rollback", narrow.HeavyRollback},
	{"heavy-client", narrow.HeavyClient},
	{"heavy-catch-up", narrow.HeavyCatchUp},
}

// traced returns where a trace goes: to the terminal with -v, or else nowhere.
func traced() io.Writer {
	if testing.Verbose() {
		return os.Stdout
	}
	return nil
}

func BenchmarkNarrow(b *testing.B) {
	for _, s := range scenarios {
		b.Run(s.name, func(b *testing.B) {
			var f narrow.Figures
			for b.Loop() {
				f = s.play(narrow.Options{Seed: *first, Trace: traced()})
			}
			report(b, f)
		})
	}
}

// report gives a benchmark the figures that its scenario has filled.
func report(b *testing.B, f narrow.Figures) {
	b.ReportMetric(100*f.Speed, "%speed")
	b.ReportMetric(float64(f.Drops+len(f.Failures)), "drops")
	b.ReportMetric(float64(f.Restarts), "restarts")
	b.ReportMetric(f.Took.Seconds(), "s-taken")
	if f.Unfinished {
		b.ReportMetric(1, "unfinished")
	}
	if f.Offered > 0 {
		b.ReportMetric(f.Offered/1000, "kbit/s")
	}
	if f.Download > 0 {
		b.ReportMetric(f.Download, "down-B/s")
	}
	if f.LongestUpdate > 0 {
		b.ReportMetric(f.Refreshes, "refreshes/s")
		b.ReportMetric(1000*f.LongestUpdate.Seconds(), "ms-longest-update")
		b.ReportMetric(100*f.Guessed, "%guessed")
	}
}
