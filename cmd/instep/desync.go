//go:build !js

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/replay"
	"github.com/instep-netcode/instep/state"
	"github.com/instep-netcode/instep/transport"
)

type desyncCommand struct {
	Show desyncShowCommand `cmd:"" help:"Print a desync report: the tick, the fields, the inputs and each side's platform."`
}

type desyncShowCommand struct {
	File string `arg:"" help:"The content of Desynced.Report, or - for standard input."`
	JSON bool   `help:"Print JSON, with the whole states and every input."`
}

func (*desyncShowCommand) Help() string {
	return `To learn which side a build agrees with, give the file to desync.Rerun in a test.

Examples:

	instep desync show friday.desync
	instep desync show --json friday.desync | jq '.sides[].state.Ships[1]'`
}

type desyncJSON struct {
	headerJSON
	Tick       instep.Tick       `json:"tick"`
	From       instep.Tick       `json:"from"`
	StatesTick instep.Tick       `json:"statesTick"`
	Fields     []fieldJSON       `json:"fields"`
	Sides      [2]sideJSON       `json:"sides"`
	Agreed     json.RawMessage   `json:"agreed"`
	Inputs     []json.RawMessage `json:"inputs"`
}

type sideJSON struct {
	Peers  []transport.Peer `json:"peers"`
	OS     string           `json:"os"`
	Arch   string           `json:"arch"`
	CPU    string           `json:"cpu"`
	Go     string           `json:"go"`
	Instep string           `json:"instep"`
	State  json.RawMessage  `json:"state"`
}

func (c *desyncShowCommand) Run(ctx context.Context, con *console) error {
	file, err := openInput(ctx, con, c.File)
	if err != nil {
		return err
	}
	defer file.Close()
	report, err := replay.ReadReport(file)
	if err != nil {
		return file.explain(err)
	}
	file.hideProgress()
	shown := shownReport{Report: report}
	if a, b := report.Sides[0].State, report.Sides[1].State; a != nil && b != nil {
		if shown.fields, err = report.Header.State.Diff(a, b); err != nil {
			return file.explain(fmt.Errorf("the sides' states: %w", err))
		}
	}
	if c.JSON {
		return shown.writeJSON(con.Stdout)
	}
	return shown.print(con.Stdout)
}

type shownReport struct {
	*replay.Report
	fields []state.Difference
}

// inputs returns the JSON of each seat that is not empty, in the ticks from first to last.
func (r shownReport) inputs(first, last instep.Tick) ([]json.RawMessage, error) {
	rows := []json.RawMessage{}
	for i, turn := range r.Turns {
		tick := r.From + instep.Tick(i)
		for seat, status := range turn.Seats {
			if status == instep.Empty || tick < first || tick > last {
				continue
			}
			row, err := rowOf(tick, turn, seat).appendJSON(nil, r.Header.Input)
			if err != nil {
				return nil, fmt.Errorf("the input of seat %d at tick %d: %w", seat, tick, err)
			}
			rows = append(rows, row)
		}
	}
	return rows, nil
}

func (r shownReport) writeJSON(w io.Writer) (err error) {
	out := desyncJSON{
		headerJSON: newHeaderJSON(r.Header), Tick: r.Tick, From: r.From, StatesTick: r.StatesTick,
		Fields: newFieldsJSON(r.fields),
	}
	if out.Inputs, err = r.inputs(r.From, r.StatesTick); err != nil {
		return err
	}
	stateJSON := func(encoded []byte) (text json.RawMessage) {
		if encoded != nil && err == nil {
			text, err = r.Header.State.AppendJSON(nil, encoded)
		}
		return text
	}
	out.Agreed = stateJSON(r.Agreed)
	for i, side := range r.Sides {
		p := side.Platform
		out.Sides[i] = sideJSON{append([]transport.Peer{}, side.Peers...), p.OS, p.Arch, p.CPU, p.Go, p.Instep, stateJSON(side.State)}
	}
	if err != nil {
		return fmt.Errorf("a state in the report: %w", err)
	}
	return writeJSON(w, out)
}

func (r shownReport) print(w io.Writer) error {
	const ticksShown = 3
	inputs, err := r.inputs(r.Tick-ticksShown+1, r.Tick)
	if err != nil {
		return err
	}
	s := newSheet(w)
	s.row(fmt.Sprintf("Desync at tick %d, %s into the match.\n", r.Tick, playTime(int64(r.Tick), r.Header.TickRate)))
	s.header(r.Header)
	s.row()
	r.printSides(s)
	s.row()
	if err := r.printFields(s); err != nil {
		return err
	}
	if len(inputs) > 0 {
		s.row(fmt.Sprintf("\nInputs up to tick %d:", r.Tick))
	}
	for _, row := range inputs {
		s.row(string(row))
	}
	if r.Agreed == nil {
		s.row("\nThe last agreed state was not kept, so the report cannot be run again. Raise Match.DesyncHistory.")
	}
	return s.Flush()
}

func (r shownReport) printSides(s sheet) {
	a, b := r.Sides[0], r.Sides[1]
	row := func(name, a, b string) {
		if a+b != "" {
			s.row(name, printable(a), printable(b))
		}
	}
	row("", "side A", "side B")
	row("peers", strings.Trim(fmt.Sprint(a.Peers), "[]"), strings.Trim(fmt.Sprint(b.Peers), "[]"))
	row("OS", a.Platform.OS, b.Platform.OS)
	row("arch", a.Platform.Arch, b.Platform.Arch)
	row("CPU", a.Platform.CPU, b.Platform.CPU)
	row("Go", a.Platform.Go, b.Platform.Go)
	row("Instep", a.Platform.Instep, b.Platform.Instep)
}

func (r shownReport) printFields(s sheet) error {
	switch {
	case r.Sides[0].State == nil || r.Sides[1].State == nil:
		s.row("A side's state is missing, so no fields can be named.")
		return nil
	case len(r.fields) == 0:
		s.row(fmt.Sprintf("The states agree again after tick %d.", r.StatesTick))
		return nil
	}
	agreed, err := r.agreedValues()
	if err != nil {
		return err
	}
	title := []string{fmt.Sprintf("after tick %d", r.StatesTick), "side A", "side B"}
	if len(agreed) > 0 {
		title = append(title, fmt.Sprintf("both, before tick %d", r.From))
	}
	s.row(title...)
	for _, f := range r.fields {
		cells := []string{joinPath("state", f.Path), f.A, f.B}
		if was, ok := agreed[f.Path]; ok {
			cells = append(cells, was)
		}
		s.row(cells...)
	}
	if len(r.fields) == state.MaxDifferences {
		s.row("and perhaps more")
	}
	return nil
}

// agreedValues returns what the differing fields held in the last agreed state,
// for those that it has and that are short enough for a table.
func (r shownReport) agreedValues() (map[string]string, error) {
	const longest = 80
	if r.Agreed == nil {
		return nil, nil
	}
	leaves, err := r.Header.State.Leaves(r.Agreed)
	if err != nil {
		return nil, fmt.Errorf("the agreed state: %w", err)
	}
	differs, values := map[string]bool{}, map[string]string{}
	for _, f := range r.fields {
		differs[f.Path] = true
	}
	for path, text := range leaves {
		if differs[path] && len(text) <= longest {
			values[path] = text
		}
	}
	return values, nil
}
