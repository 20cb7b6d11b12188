//go:build !js

package cabinet

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/examples/internal/recordfile"
	"github.com/instep-netcode/instep/lockstep"
	"github.com/instep-netcode/instep/transport"
)

type tally struct{ Sum uint64 }

func (w *tally) Step(f instep.Frame[uint8]) {
	w.Sum += uint64(f.Inputs[0])
	if f.Tick == 400 {
		f.End()
	}
}

var tallyGame = &Game[tally, uint8]{
	Card: Card{Variants: []Variant{{Name: "only"}}},
	New:  func(string) (*tally, instep.Match, error) { return &tally{}, instep.Match{Players: 1}, nil },
	Start: func(w *tally, input func(instep.Player) uint8, conn transport.Conn, match instep.Match) (instep.Session, error) {
		return lockstep.New(w, input, conn, lockstep.Config{Match: match})
	},
	Result: func(w *tally) string { return fmt.Sprint("Sum ", w.Sum) },
}

func TestAReplayTellsWhatTheMatchDidUnlessItIsCutShort(t *testing.T) {
	name := filepath.Join(t.TempDir(), "match.replay")
	var live, again strings.Builder
	require.NoError(t, recordfile.With(name, func(record io.Writer) error {
		peer, err := tallyGame.Join(nil, Seating{Record: record}, func(*tally, instep.Player) uint8 { return 3 })
		require.NoError(t, err)
		for now, ended := time.Unix(1, 0), false; !ended; now = now.Add(time.Second / 60) {
			ended, err = tallyGame.update(peer, now, &live)
			require.NoError(t, err)
		}
		return peer.Session.Close()
	}))
	require.NoError(t, tallyGame.playBack(t.Context(), name, &again))
	assert.Contains(t, live.String(), "Final tick 400")
	assert.Equal(t, live.String(), again.String())

	file, err := os.ReadFile(name)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(name, file[:len(file)*2/3], 0o600))
	assert.ErrorContains(t, tallyGame.playBack(t.Context(), name, io.Discard), "before the end of the match")
}
