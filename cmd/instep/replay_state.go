//go:build !js

package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/replay"
)

type replayStateCommand struct {
	File string       `arg:"" help:"The replay, or - for standard input."`
	Tick *instep.Tick `placeholder:"TICK" help:"Print the last keyframe at or before this tick, not the last of all."`
	JSON bool         `help:"Print the JSON on one line."`
}

func (*replayStateCommand) Help() string {
	return `The output's "tick" is the one that is next to run in that state. States between keyframes need the game: see replay.Play. It exits with 1 if the file is incomplete or damaged, after printing a state from before the fault.

Examples:

	instep replay state friday.replay --tick 0
	instep replay state friday.replay | jq .state.Score`
}

func (c *replayStateCommand) Run(ctx context.Context, con *console) error {
	r, err := openRecording(ctx, con, c.File)
	if err != nil {
		return err
	}
	defer r.Close()
	tick, encoded := instep.Tick(-1), []byte(nil)
	fault := r.each(func(e *replay.Entry) (bool, error) {
		if holdsState(e) && (c.Tick == nil || e.Tick <= *c.Tick) {
			tick, encoded = e.Tick, append(encoded[:0], e.State...)
		}
		return true, nil
	})
	r.hideProgress()
	if _, ofFile := errors.AsType[*exitError](fault); fault != nil && (!ofFile || r.Info().Keyframes == 0) {
		return fault
	}
	if tick < 0 {
		return exit(statusUsage, fmt.Errorf("%s starts at tick %d, after --tick %d", r.name, r.Info().First, *c.Tick))
	}
	line, err := r.Header().State.AppendJSON(fmt.Appendf(nil, `{"tick":%d,"state":`, tick), encoded)
	if err != nil {
		return r.explain(fmt.Errorf("the keyframe of tick %d: %w", tick, err))
	}
	if c.Tick != nil && tick != *c.Tick {
		fmt.Fprintf(con.Stderr, "instep: tick %d has no keyframe; this is the one at tick %d\n", *c.Tick, tick)
	}
	line = append(line, "}\n"...)
	var indented bytes.Buffer
	if !c.JSON && len(line) <= maxIndented && json.Indent(&indented, line, "", "  ") == nil {
		line = indented.Bytes()
	}
	_, err = con.Stdout.Write(line)
	return cmp.Or(err, fault)
}

// maxIndented is the most JSON that is indented. Nobody reads more, and deep
// nesting multiplies its size.
const maxIndented = 256 << 10

func holdsState(e *replay.Entry) bool {
	return e.Kind == replay.KeyframeEntry || e.Kind == replay.ResyncEntry
}
