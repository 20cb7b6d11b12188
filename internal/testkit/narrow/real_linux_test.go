package narrow_test

import (
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/internal/testkit/narrow"
)

// outcome is the figures of real processes.
type outcome struct {
	narrow.Figures
	// before is the speed ahead of the disturbance. Below 1, the machine is too busy for the match.
	before float64
	// overflow is the greatest share of its packets that a player's uplink dropped.
	overflow float64
}

// stall stops one process for a second. Took is from then to the first two seconds
// that are played at a share of the speed before, and Speed is that of the three after those.
func stall(t *town, share float64, patience time.Duration) outcome {
	const window = 2 * time.Second
	players := t.gather()
	before := speedOver(window, players)
	require.NoError(t.tb, players[1].Signal(syscall.SIGSTOP))
	time.Sleep(time.Second)
	require.NoError(t.tb, players[1].Signal(syscall.SIGCONT))

	var history []statuses // one for each turn of await
	const turns = int(window / (100 * time.Millisecond))
	took, unfinished := await(patience, func() bool {
		history = append(history, read(players))
		last := len(history) - 1
		return last >= turns && history[last-turns].speed(history[last]) >= share*min(before, 1)
	})
	if !unfinished {
		took = max(took-window, 0)
	}
	speed := speedOver(3*time.Second, players)
	o := outcome{t.mishaps(), before, overflow(t.tb, players)}
	o.Took, o.Unfinished, o.Speed = took, unfinished, speed
	return o
}

// download has more processes come to a match. Took is from their launch until all
// have started, which includes connecting, and Speed is that of the players meanwhile.
func download(t *town, more int, spectate bool, patience time.Duration) outcome {
	comers := t.build(more)
	players := t.gather()
	before := speedOver(2*time.Second, players)
	t.part.Spectate = spectate
	from := read(players)
	took, unfinished := await(patience, t.start(comers))
	speed := from.speed(read(players))
	o := outcome{t.mishaps(), before, overflow(t.tb, players)}
	o.Took, o.Unfinished, o.Speed = took, unfinished, speed
	return o
}

// BenchmarkReal plays three of the scenarios at full size. It needs two idle cores.
func BenchmarkReal(b *testing.B) {
	for _, c := range []struct {
		name string
		play func(*testing.B) outcome
	}{
		{"stall", func(b *testing.B) outcome {
			return stall(newTown(b, 700_000, part{Players: 8}), narrow.FullSpeed, 15*time.Second)
		}},
		{"late-join", func(b *testing.B) outcome {
			return download(newTown(b, 1_000_000, part{Players: 2, MaxPlayers: 3, Ballast: 1_000_000}), 1, false, time.Minute)
		}},
		{"spectators", func(b *testing.B) outcome {
			return download(newTown(b, 1_000_000, part{Players: 2, Ballast: 300_000}), 10, true, time.Minute)
		}},
	} {
		b.Run(c.name, func(b *testing.B) {
			if b.N > 1 {
				b.Skip("plays on the wall clock; pass -benchtime 1x")
			}
			o := c.play(b)
			report(b, o.Figures)
			b.ReportMetric(100*o.before, "%speed-before")
			b.ReportMetric(100*o.overflow, "%overflow")
		})
	}
}

// The tests are smaller, and hold only what a busy machine cannot spoil: that the
// match gets over it, and that a download does not flood the line.

// patient is a timeout that the machine's own stalls do not reach.
const patient = 20 * time.Second

func skipUnlessReal(t *testing.T) {
	if testing.Short() {
		t.Skip("plays on the wall clock")
	}
	t.Parallel()
}

func TestRealProcessesGetOverAStall(t *testing.T) {
	skipUnlessReal(t)
	o := stall(newTown(t, 270_000, part{Players: 4, Timeout: patient}), 0.8, 40*time.Second)
	t.Logf("%+v", o)
	undisturbed(t, o.Figures)
}

func TestARealLateJoinDoesNotFloodTheLine(t *testing.T) {
	skipUnlessReal(t)
	o := download(newTown(t, 1_000_000, part{Players: 2, MaxPlayers: 3, Ballast: 400_000, Timeout: patient}), 1, false, time.Minute)
	t.Logf("%+v", o)
	undisturbed(t, o.Figures)
	assert.Less(t, o.overflow, 0.05)
}

func TestRealSpectatorsDoNotFloodTheLine(t *testing.T) {
	skipUnlessReal(t)
	o := download(newTown(t, 1_000_000, part{Players: 2, Ballast: 150_000, Timeout: patient}), 3, true, time.Minute)
	t.Logf("%+v", o)
	undisturbed(t, o.Figures)
	assert.Less(t, o.overflow, 0.05)
}
