//go:build !js

package main

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/replay"
	"github.com/instep-netcode/instep/state"
	"github.com/instep-netcode/instep/transport"
)

func chatReport(t *testing.T, change func(*replay.Report)) string {
	t.Helper()
	worlds, err := state.For[chatWorld]()
	require.NoError(t, err)
	inputs, err := state.For[chatInput]()
	require.NoError(t, err)
	turn := replay.Turn{Seats: []instep.Seat{instep.Playing, instep.Empty}, Inputs: [][]byte{inputs.Append(nil, &chatInput{Say: "hi"}), nil}}
	r := &replay.Report{
		Header: replay.Header{Version: "1.0", Mode: "lockstep", Players: 2, Seed: 3, State: worlds.Schema(), Input: inputs.Schema()},
		Tick:   90, From: 87, StatesTick: 90, Agreed: worlds.Append(nil, &chatWorld{X: 1, Ticks: 87}), Turns: []replay.Turn{turn, turn, turn, turn},
		Sides: [2]replay.Side{
			{Peers: []transport.Peer{4, 5}, State: worlds.Append(nil, &chatWorld{X: 2, Ticks: 91}), Platform: replay.Platform{OS: "linux", Arch: "amd64", Go: "go1.26.0"}},
			{Peers: []transport.Peer{6}, State: worlds.Append(nil, &chatWorld{X: 3, Ticks: 91}), Platform: replay.Platform{OS: "\x1b[2J", Arch: "wasm", Go: "go1.26.1"}},
		},
	}
	change(r)
	file, err := r.MarshalBinary()
	require.NoError(t, err)
	return string(file)
}

func TestDesyncShowPrintsTheTickTheSidesTheFieldsAndTheInputs(t *testing.T) {
	file := chatReport(t, func(*replay.Report) {})
	assert.Equal(t, outcome{stdout: `Desync at tick 90, 1.5s into the match.

version    1.0
mode       lockstep
players    2 at the start, of 2 seats
tick rate  60
seed       3

       side A    side B
peers  4 5       6
OS     linux     "\x1b[2J"
arch   amd64     wasm
Go     go1.26.0  go1.26.1

after tick 90  side A  side B  both, before tick 87
state.X        2       3       1

Inputs up to tick 90:
{"tick":88,"seat":0,"status":"playing","input":{"Move":[0,0],"Say":"hi"}}
{"tick":89,"seat":0,"status":"playing","input":{"Move":[0,0],"Say":"hi"}}
{"tick":90,"seat":0,"status":"playing","input":{"Move":[0,0],"Say":"hi"}}
`}, invoke(t, file, "desync", "show", "-"))

	var shown desyncJSON
	require.NoError(t, json.Unmarshal([]byte(invoke(t, file, "desync", "show", "--json", "-").stdout), &shown))
	assert.Equal(t, []fieldJSON{{"X", "2", "3"}}, shown.Fields)
	assert.JSONEq(t, `{"X":1,"Ticks":87}`, string(shown.Agreed))
	assert.JSONEq(t, `{"X":3,"Ticks":91}`, string(shown.Sides[1].State))
	assert.Len(t, shown.Inputs, 4)
}

func TestDesyncShowSaysWhatAReportLacks(t *testing.T) {
	for says, change := range map[string]func(*replay.Report){
		"was not kept":     func(r *replay.Report) { r.Agreed, r.Turns = nil, nil },
		"state is missing": func(r *replay.Report) { r.Sides[1].State = nil },
		"agree again":      func(r *replay.Report) { r.Sides[1].State = r.Sides[0].State },
	} {
		file := chatReport(t, change)
		assert.Contains(t, invoke(t, file, "desync", "show", "-").stdout, says)
		assert.True(t, json.Valid([]byte(invoke(t, file, "desync", "show", "--json", "-").stdout)), says)
	}
	got := invoke(t, chatReport(t, func(r *replay.Report) { r.Sides[1].State = []byte{1} }), "desync", "show", "-")
	assert.Equal(t, statusFailed, got.status)
	assert.Contains(t, got.stderr, "the sides' states")
}
