// Package testenv handles tests that need more than Go.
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
