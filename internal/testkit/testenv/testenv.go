// Package testenv handles tests that need more than Go, or more than a moment.
package testenv

import (
	"os"
	"os/exec"
	"testing"
)

// Missing ends a test that cannot run here. It skips, except under .ci/run,
// which installs everything and so must not pass by skipping.
func Missing(tb testing.TB, reason string) {
	tb.Helper()
	if os.Getenv("INSTEP_CI") != "" {
		tb.Fatal(reason)
	}
	tb.Skip(reason)
}

// Slow skips a test that takes over half a second, if the run is -short. Under the race
// detector it still runs, since the tests with real goroutines are among the slow ones.
func Slow(tb testing.TB) {
	tb.Helper()
	if testing.Short() && !Race {
		tb.Skip("too slow for -short")
	}
}

// Tool returns the path of the first of the named programs that is installed.
func Tool(tb testing.TB, names ...string) string {
	tb.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	Missing(tb, "needs "+names[0]+" on the PATH")
	return ""
}
