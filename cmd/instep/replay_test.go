//go:build !js

package main

import (
	"bytes"
	"context"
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
	"github.com/instep-netcode/instep/replay"
	"github.com/instep-netcode/instep/state"
)

type chatInput struct {
	Move [2]int8
	Say  string
}

type chatWorld struct{ X, Ticks int64 }

// chatMatch describes a recording at 10 ticks a second. Seat 0 moves by -1 from
// tick 5 on, and seat 1 is kicked at tick 8.
type chatMatch struct {
	first, next instep.Tick
	version     string
	say         map[instep.Tick]string // by seat 0
	drift       map[instep.Tick]int64  // added to X
	resync      instep.Tick            // X is put right before this tick
}

func (m chatMatch) record(t *testing.T) string {
	t.Helper()
	world, input := &chatWorld{}, &chatInput{}
	value, err := state.Of(world)
	require.NoError(t, err)
	codec, err := state.For[chatInput]()
	require.NoError(t, err)
	h := replay.Header{
		Version: m.version, Mode: "rollback", TickRate: 10, Players: 2, Seed: 1<<63 + 1,
		Input: codec.Schema(), Meta: map[string]string{"map": "Dünen", "name": "\x1b[2Jbob\n"},
	}
	var file bytes.Buffer
	var w *replay.Writer
	for tick := range m.next {
		if tick == m.first {
			w, err = replay.NewWriter(&file, h, tick, value)
			require.NoError(t, err)
		}
		if tick == m.resync && tick > 0 {
			world.X = 5 - int64(tick)
			w.Resync(tick, value)
		}
		*input = chatInput{Say: m.say[tick]}
		if tick >= 5 {
			input.Move[0] = -1
		}
		world.X += int64(input.Move[0]) + m.drift[tick]
		world.Ticks++
		if w != nil {
			chatTurn(w, tick, codec.Append(nil, input), value)
		}
	}
	require.NoError(t, w.Close())
	return file.String()
}

func chatTurn(w *replay.Writer, tick instep.Tick, input []byte, after state.Value) {
	seats := []instep.Seat{instep.Playing, instep.Playing}
	switch {
	case tick == 0:
		seats = []instep.Seat{instep.Joining, instep.Joining}
	case tick == 8:
		seats[1] = instep.Leaving
		w.Note(instep.Left{Tick: tick, Player: 1, Reason: instep.Kicked})
	case tick > 8:
		seats[1] = instep.Empty
	}
	w.Step(replay.Turn{Seats: seats, Inputs: [][]byte{input, {0, 0, 0}}}, after.Hash(), after)
}

// inFolder makes the test's working folder a new one that holds files.
func inFolder(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, content := range files {
		require.NoError(t, os.WriteFile(name, []byte(content), 0o666))
	}
}

func TestReplayInfoDescribesTheMatchAndKeepsItsTextInert(t *testing.T) {
	file := chatMatch{next: 250, version: "1.0"}.record(t)
	got := invoke(t, file, "replay", "info", "-")
	assert.Equal(t, statusOK, got.status)
	assert.Regexp(t, `^version    1\.0
mode       rollback
players    2 at the start, of 2 seats
tick rate  10
seed       9223372036854775809
meta       map = Dünen
meta       name = "\\x1b\[2Jbob\\n"
ticks      0 to 249 \(25s of play\)
ending     stopped: .*
file       format 1; bytes: \d+, keyframes: 3, hashes: 26
input      struct\{Move \[2\]int8; Say string\}
state      struct\{X int64; Ticks int64\}
tick 0     seat 0 joined
tick 0     seat 1 joined
tick 8     seat 1 left \(kicked\)
$`, got.stdout)

	var info infoJSON
	require.NoError(t, json.Unmarshal([]byte(invoke(t, file, "replay", "info", "--json", "-").stdout), &info))
	assert.Equal(t, uint64(1<<63+1), info.Seed)
	assert.Equal(t, "\x1b[2Jbob\n", info.Meta["name"])
	assert.Equal(t, []int64{250, int64(len(file))}, []int64{info.Ticks, info.Bytes})
	assert.Len(t, info.Events, 3)
}

func TestAFaultyReplayIsPrintedAsFarAsItGoesAndExitsWith1(t *testing.T) {
	file := chatMatch{next: 250}.record(t)
	for fault, file := range map[string]string{"incomplete": file[:len(file)-20], "damaged": file[:len(file)-20] + "!" + file[len(file)-19:]} {
		for command, says := range map[string]string{"info": "ending     " + fault, "inputs": `{"tick":239,`, "state": `"tick": 200`} {
			got := invoke(t, file, "replay", command, "-")
			assert.Equal(t, statusFound, got.status, command)
			assert.Contains(t, got.stdout, says)
			assert.Regexp(t, `(?s)^instep: standard input: the file is `+fault+`.*up to tick 240.*instep replay repair`, got.stderr)
		}
	}
}

func TestAFileThatIsNoReplayIsNamedWithTheCause(t *testing.T) {
	inFolder(t, map[string]string{"empty": "", "notes.txt": "Friday's match went well", "good": chatMatch{next: 5}.record(t)})
	for name, says := range map[string]string{"empty": "empty: the file is empty", "notes.txt": "notes.txt: wrong kind of file", "absent": "absent", ".": "is a folder"} {
		for _, command := range [][]string{{"replay", "info"}, {"replay", "inputs"}, {"replay", "state"}, {"replay", "diff", "good"}, {"replay", "repair"}, {"desync", "show"}} {
			got := invoke(t, "", append(command, name)...)
			assert.Equal(t, statusFailed, got.status, command)
			assert.Contains(t, got.stderr, says, command)
			assert.Empty(t, got.stdout, command)
		}
	}
	left, err := filepath.Glob("*")
	require.NoError(t, err)
	assert.Equal(t, []string{"empty", "good", "notes.txt"}, left)
}

func TestReplayInputsPrintsTheChosenTicksAndSeats(t *testing.T) {
	file := chatMatch{next: 30}.record(t)
	assert.Equal(t, outcome{stdout: `{"tick":8,"seat":0,"status":"playing","input":{"Move":[-1,0],"Say":""}}
{"tick":8,"seat":1,"status":"leaving"}
{"tick":9,"seat":0,"status":"playing","input":{"Move":[-1,0],"Say":""}}
`}, invoke(t, file, "replay", "inputs", "-", "--from", "8", "--to", "9"))

	assert.Equal(t, outcome{stdout: `tick,seat,status,lag,input.Move[0],input.Move[1],input.Say
1,0,playing,0,0,0,
1,1,playing,0,0,0,
5,0,playing,0,-1,0,
8,1,leaving,0,,,
`}, invoke(t, file, "replay", "inputs", "-", "--csv", "--changes", "--from=1"))

	assert.Equal(t, 1, strings.Count(invoke(t, file, "replay", "inputs", "-", "--seat", "1", "--to", "0").stdout, "\n"))
	assert.Contains(t, invoke(t, file, "replay", "inputs", "-", "--from", "30").stderr, "stops before tick 30")

	for _, flags := range [][]string{{"--csv", "--json"}, {"--from=5", "--to=4"}, {"--to=-1"}, {"--seat=2"}, {"--from=1,000"}} {
		got := invoke(t, file, append([]string{"replay", "inputs", "-"}, flags...)...)
		assert.Equal(t, statusUsage, got.status, flags)
		assert.Empty(t, got.stdout, flags)
	}
}

func TestPlayersTextStaysTextInCSV(t *testing.T) {
	said := []string{"=1+1", " @SUM(A1)", "-2+3", "+x", "\t=1", "'quoted", "-2.5", "a,\"b\"\nc"}
	m := chatMatch{next: instep.Tick(len(said)), say: map[instep.Tick]string{}}
	for i, text := range said {
		m.say[instep.Tick(i)] = text
	}
	rows, err := csv.NewReader(strings.NewReader(invoke(t, m.record(t), "replay", "inputs", "-", "--csv", "--seat=0").stdout)).ReadAll()
	require.NoError(t, err)
	var cells []string
	for _, row := range rows[1:] {
		cells = append(cells, row[6])
	}
	assert.Equal(t, []string{"'=1+1", "' @SUM(A1)", "'-2+3", "'+x", "'\t=1", "''quoted", "-2.5", "a,\"b\"\nc"}, cells)
}

func TestReplayStatePrintsTheKeyframeAtOrBeforeATick(t *testing.T) {
	file := chatMatch{first: 20, next: 250}.record(t)
	assert.Equal(t, outcome{stdout: "{\n  \"tick\": 200,\n  \"state\": {\n    \"X\": -195,\n    \"Ticks\": 200\n  }\n}\n"},
		invoke(t, file, "replay", "state", "-"))
	assert.Equal(t, outcome{
		stdout: `{"tick":100,"state":{"X":-95,"Ticks":100}}` + "\n",
		stderr: "instep: tick 199 has no keyframe; this is the one at tick 100\n",
	}, invoke(t, file, "replay", "state", "-", "--tick", "199", "--json"))
	assert.Equal(t, outcome{status: statusUsage, stderr: "instep: standard input starts at tick 20, after --tick 0\n"},
		invoke(t, file, "replay", "state", "-", "--tick", "0"))
}

func TestReplayDiffFindsWhereAndHowTwoRecordingsPart(t *testing.T) {
	other, err := os.ReadFile("../../replay/testdata/format1.replay")
	require.NoError(t, err)
	inFolder(t, map[string]string{"a": chatMatch{next: 250}.record(t)})
	drift := map[instep.Tick]int64{133: 7}
	whole := chatMatch{next: 250}.record(t)
	for name, c := range map[string]struct {
		b      string
		status status
		parted partedIn
		says   string
	}{
		"a spectator": {chatMatch{first: 33, next: 300}.record(t), statusOK, partedNowhere, "They agree on all 217 ticks that both hold, from 33 to 249.\n"},
		"cut short":   {whole[:len(whole)-20], statusOK, partedNowhere, "They agree on all 240 ticks that both hold, from 0 to 239.\n"},
		"another build": {chatMatch{next: 9, version: "2"}.record(t), statusOK, partedNowhere,
			"The headers differ (a vs standard input):\n  version: \"\" vs \"2\"\nThey agree on all 9 ticks that both hold, from 0 to 8.\n"},
		"inputs": {chatMatch{next: 250, say: map[instep.Tick]string{77: "gg"}}.record(t), statusFound, partedInInputs,
			"The inputs part at tick 77 (a vs standard input):\n  seat 0 input.Say: \"\" vs \"gg\"\n"},
		"state": {chatMatch{first: 15, next: 250, drift: drift}.record(t), statusFound, partedInState,
			"The states part between ticks 130 and 139.\nAfter tick 199 (a vs standard input):\n  X: -195 vs -188\n"},
		"repaired": {chatMatch{next: 250, drift: drift, resync: 150}.record(t), statusFound, partedInState,
			"The states part between ticks 130 and 139.\nNo keyframe that both hold shows the fields.\n"},
		"start": {chatMatch{first: 200, next: 250, drift: drift}.record(t), statusFound, partedAtStart,
			"They start from different states, before tick 200 (a vs standard input):\n  X: -195 vs -188\n"},
		"another game": {string(other), statusFound, partedInLayout, ""},
	} {
		t.Run(name, func(t *testing.T) {
			got := invoke(t, c.b, "replay", "diff", "a", "-")
			assert.Equal(t, c.status, got.status)
			assert.Equal(t, name == "cut short", strings.Contains(got.stderr, "incomplete"))
			if c.says == "" {
				assert.Contains(t, got.stdout, "state.X: int64 vs missing")
			} else {
				assert.Equal(t, c.says, got.stdout)
			}
			var result parting
			require.NoError(t, json.Unmarshal([]byte(invoke(t, c.b, "replay", "diff", "-", "a", "--json").stdout), &result))
			assert.Equal(t, c.parted, result.Parted)
		})
	}

	got := invoke(t, chatMatch{first: 260, next: 270}.record(t), "replay", "diff", "a", "-")
	assert.Equal(t, statusFailed, got.status)
	assert.Contains(t, got.stderr, "no tick in common")
	assert.Equal(t, statusFailed, invoke(t, whole[:400]+"!"+whole[401:], "replay", "diff", "a", "-").status)
	assert.Equal(t, statusUsage, invoke(t, "", "replay", "diff", "-", "-").status)
}

func TestReplayRepairWritesAWholeCopyAndOverwritesNothing(t *testing.T) {
	whole := chatMatch{next: 250}.record(t)
	broken := whole[:300] + "!" + whole[301:len(whole)-20]
	inFolder(t, map[string]string{"x.replay": broken})

	got := invoke(t, "", "replay", "repair", "x.replay")
	assert.Equal(t, statusOK, got.status)
	assert.Regexp(t, `^Lost ticks \d+ to 99: the file is damaged at byte \d+: .*
Dropped \d+ bytes at tick 240: the file is incomplete.*
Wrote \d+ ticks to x.repaired.replay.
$`, got.stdout)
	info := invoke(t, "", "replay", "info", "x.repaired.replay")
	assert.Equal(t, statusOK, info.status)
	assert.Regexp(t, `(?s)ending +repaired.*tick 100 +resynced`, info.stdout)

	got = invoke(t, "", "replay", "repair", "x.replay", "-o", "x.replay")
	assert.Equal(t, statusFailed, got.status)
	assert.Contains(t, got.stderr, "exists already")
	original, err := os.ReadFile("x.replay")
	require.NoError(t, err)
	assert.Equal(t, broken, string(original))

	const endMark = 15 // bytes
	assert.Contains(t, invoke(t, whole[:len(whole)-endMark], "replay", "repair", "-").stderr, "Closed it before tick 250: ")

	piped := invoke(t, whole, "replay", "repair", "-", "--json")
	assert.Equal(t, outcome{stdout: whole, stderr: `{"output":"-","firstTick":0,"nextTick":250,"ticks":250,"lost":[]}` + "\n"}, piped)
}

func TestAnInterruptStopsAReplayCommand(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	con := &console{strings.NewReader(chatMatch{next: 5}.record(t)), io.Discard, io.Discard}
	assert.Equal(t, statusInterrupted, run(ctx, []string{"replay", "inputs", "-"}, con))
}

func TestLongWorkShowsAProgressBarAndRemovesIt(t *testing.T) {
	var terminal strings.Builder
	f := &inputFile{ctx: t.Context(), src: strings.NewReader("1234"), size: 4, terminal: &terminal}
	_, err := f.Read(make([]byte, 1))
	require.NoError(t, err)
	f.Close()
	assert.Regexp(t, `25%.*\r +\r$`, terminal.String())
}
