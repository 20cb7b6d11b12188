package desync

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/testkit/testenv"
)

func TestWritingToATableOfLevelsIsNotBlamedOnTheClock(t *testing.T) {
	testenv.Slow(t)
	for name, wear := range map[string]func(wall int64) int64{
		"a wall that falls at once": func(int64) int64 { return 0 },
		"a wall that wears away":    func(wall int64) int64 { return wall - wall/4096 },
	} {
		inNewFolder(t)
		levels := []struct{ Wall int64 }{{Wall: 1 << 60}}
		got := failureOf(t, probeOf(func(w *probe[bool], _ instep.Frame[bool]) {
			w.N = levels[0].Wall
			levels[0].Wall = wear(levels[0].Wall)
		}))
		assert.Regexp(t, "likely cause: a package variable .* table of levels", got, name)
		assert.NotContains(t, got, "clock", name)
	}
}

func TestACoarseClockIsNotBlamedOnAPackageVariable(t *testing.T) {
	testenv.Slow(t)
	inNewFolder(t)
	// The first run sees an earlier second than all that follow.
	behind := int64(1)
	got := failureOf(t, probeOf(func(w *probe[bool], _ instep.Frame[bool]) {
		w.N, behind = time.Now().Unix()-behind, 0
	}))
	assert.Contains(t, got, "likely cause: the clock")
}
