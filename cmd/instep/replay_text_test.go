//go:build !js

package main

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
)

func TestNoTextOfAReplayReachesTheTerminalAsAControlCode(t *testing.T) {
	const hostile = "\x1b[2J\x1b]0;title\a\u009b31m\x7f\u202e\r\x9b"
	file := chatMatch{next: 2, version: hostile, say: map[instep.Tick]string{0: hostile}}.record(t)
	for _, args := range [][]string{{"inputs"}, {"inputs", "--csv"}, {"info"}, {"info", "--json"}} {
		out := invoke(t, file, append([]string{"replay", args[0], "-"}, args[1:]...)...).stdout
		assert.Contains(t, out, "title", args)
		for _, code := range []string{"\x1b", "\a", "\x9b", "\x7f", "\u202e", "\r"} {
			assert.NotContains(t, out, code, args)
		}
	}
	var row struct{ Input chatInput }
	require.NoError(t, json.NewDecoder(strings.NewReader(invoke(t, file, "replay", "inputs", "-").stdout)).Decode(&row))
	assert.Equal(t, strings.ToValidUTF8(hostile, "\uFFFD"), row.Input.Say, "JSON loses nothing")
}

func TestNoFormulaStartsAfterASemicolonOrALineBreakInCSV(t *testing.T) {
	m := chatMatch{next: 4, say: map[instep.Tick]string{0: "hi;=1+1", 1: `a; "@x`, 2: "a\n-1+1", 3: "so; what"}}
	rows, err := csv.NewReader(strings.NewReader(invoke(t, m.record(t), "replay", "inputs", "-", "--csv", "--seat=0").stdout)).ReadAll()
	require.NoError(t, err)
	assert.Equal(t, []string{"hi;'=1+1", `a;' "@x`, "a\n'-1+1", "so; what"}, []string{rows[1][6], rows[2][6], rows[3][6], rows[4][6]})
}

type zeros struct{}

func (zeros) Read(p []byte) (int, error) {
	clear(p)
	return len(p), nil
}

func TestRepairRefusesAnEndlessStream(t *testing.T) {
	output := filepath.Join(t.TempDir(), "out.replay")
	var stderr strings.Builder
	status := run(t.Context(), []string{"replay", "repair", "-", "-o", output}, &console{zeros{}, io.Discard, &stderr})
	assert.NotEqual(t, statusOK, status)
	assert.Contains(t, stderr.String(), "not an Instep replay")
	assert.NoFileExists(t, output)

	spool, err := os.Create(output)
	require.NoError(t, err)
	defer spool.Close()
	_, err = copyReplay(spool, io.MultiReader(strings.NewReader(chatMatch{next: 2}.record(t)), zeros{}), 1<<20)
	assert.ErrorContains(t, err, "goes on for over 1 MiB")
}
