//go:build !js

package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// outcome is what a run of the program left behind.
type outcome struct {
	status         status
	stdout, stderr string
}

// invoke runs the program in this process.
func invoke(t *testing.T, stdin string, args ...string) outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	s := run(t.Context(), args, &console{strings.NewReader(stdin), &stdout, &stderr})
	return outcome{s, stdout.String(), stderr.String()}
}

func TestHelpAndVersionSucceed(t *testing.T) {
	for _, args := range [][]string{nil, {"--help"}, {"--version"}} {
		got := invoke(t, "", args...)
		assert.Equal(t, statusOK, got.status, args)
		assert.Contains(t, got.stdout, "instep", args)
		assert.Empty(t, got.stderr, args)
	}
}

func TestWrongUsageNamesTheMistakeAndPointsToHelp(t *testing.T) {
	got := invoke(t, "", "--colour")
	assert.Equal(t, statusUsage, got.status)
	assert.Contains(t, got.stderr, "--colour")
	assert.Contains(t, got.stderr, `"instep --help"`)
	assert.Empty(t, got.stdout)
}
