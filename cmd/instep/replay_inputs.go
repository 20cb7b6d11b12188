//go:build !js

package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/replay"
	"github.com/instep-netcode/instep/state"
)

type replayInputsCommand struct {
	File    string          `arg:"" help:"The replay, or - for standard input."`
	JSON    bool            `xor:"format" help:"Print JSON lines, which is the default."`
	CSV     bool            `xor:"format" help:"Print CSV, with a column for each field."`
	From    instep.Tick     `placeholder:"TICK" help:"The first tick to print."`
	To      *instep.Tick    `placeholder:"TICK" help:"The last tick to print."`
	Seat    []instep.Player `placeholder:"N" help:"Print only these seats."`
	Changes bool            `help:"Print a seat only when its input or status changes."`
}

func (*replayInputsCommand) Help() string {
	return `There is a line for each tick and each seat that is not empty. It exits with 1 if the file is incomplete or damaged, after printing what comes before the fault.

Examples:

	instep replay inputs friday.replay --from 600 --to 660
	instep replay inputs friday.replay --seat 1 --changes --csv > presses.csv`
}

func (c *replayInputsCommand) Validate() error {
	switch {
	case c.From < 0 || c.To != nil && *c.To < 0:
		return errors.New("ticks count from 0")
	case c.To != nil && *c.To < c.From:
		return fmt.Errorf("--to %d lies before --from %d", *c.To, c.From)
	}
	return nil
}

// inputRow is one seat in one tick.
type inputRow struct {
	tick   instep.Tick
	seat   int
	status instep.Seat
	lag    fixed.Num
	input  []byte // unless the seat is leaving
}

func rowOf(tick instep.Tick, turn replay.Turn, seat int) inputRow {
	row := inputRow{tick: tick, seat: seat, status: turn.Seats[seat], input: turn.Inputs[seat]}
	if turn.Lag != nil {
		row.lag = turn.Lag[seat]
	}
	return row
}

func (c *replayInputsCommand) Run(ctx context.Context, con *console) error {
	r, err := openRecording(ctx, con, c.File)
	if err != nil {
		return err
	}
	defer r.Close()
	if isTerminal(con.Stdout) {
		r.hideProgress()
	}
	h := r.Header()
	for _, seat := range c.Seat {
		if seat < 0 || int(seat) >= h.MaxPlayers {
			return exit(statusUsage, fmt.Errorf("%s has the seats 0 to %d, and no seat %d", r.name, h.MaxPlayers-1, seat))
		}
	}
	out := bufio.NewWriter(con.Stdout)
	write := jsonRows(out, h.Input)
	if c.CSV {
		if write, err = csvRows(out, h.Input); err != nil {
			return r.explain(err)
		}
	}
	ticks, err := c.print(r, write)
	if err = cmp.Or(out.Flush(), err); err == nil && ticks == 0 {
		r.hideProgress()
		fmt.Fprintf(con.Stderr, "instep: no tick to print: %s starts at tick %d and stops before tick %d\n", r.name, r.Info().First, r.Info().Next)
	}
	return err
}

// print returns how many ticks lay in the range. It reads on past the range,
// since a resync may come back into it.
func (c *replayInputsCommand) print(r *recording, write func(inputRow) error) (ticks int64, err error) {
	last := make([]inputRow, r.Header().MaxPlayers)
	err = r.each(func(e *replay.Entry) (bool, error) {
		if e.Kind != replay.TurnEntry || e.Tick < c.From || c.To != nil && e.Tick > *c.To {
			return true, nil
		}
		ticks++
		for seat := range e.Turn.Seats {
			row, was := rowOf(e.Tick, e.Turn, seat), &last[seat]
			same := row.status == was.status && bytes.Equal(row.input, was.input)
			was.status, was.input = row.status, append(was.input[:0], row.input...)
			if row.status == instep.Empty || c.Changes && same || c.Seat != nil && !slices.Contains(c.Seat, instep.Player(seat)) {
				continue
			}
			if err := write(row); err != nil {
				return false, fmt.Errorf("tick %d, seat %d: %w", e.Tick, seat, err)
			}
		}
		return true, nil
	})
	return ticks, err
}

func (row inputRow) appendJSON(buf []byte, schema *state.Schema) (_ []byte, err error) {
	buf = strconv.AppendInt(append(buf, `{"tick":`...), int64(row.tick), 10)
	buf = strconv.AppendInt(append(buf, `,"seat":`...), int64(row.seat), 10)
	buf = append(append(append(buf, `,"status":"`...), row.status.String()...), '"')
	if row.lag != 0 {
		buf = append(append(buf, `,"lag":`...), row.lag.String()...)
	}
	if row.status.Held() {
		buf, err = schema.AppendJSON(append(buf, `,"input":`...), row.input)
	}
	return append(buf, '}'), err
}

func jsonRows(out io.Writer, schema *state.Schema) func(inputRow) error {
	var line []byte
	return func(row inputRow) (err error) {
		if line, err = row.appendJSON(line[:0], schema); err == nil {
			line = append(line, '\n')
			_, err = out.Write(line)
		}
		return err
	}
}

// csvRows writes the header line. The CSV goes through out's buffer, so flushing out is enough.
func csvRows(out *bufio.Writer, schema *state.Schema) (func(inputRow) error, error) {
	columns, err := schema.Columns()
	if err != nil {
		return nil, err
	}
	cells := []string{"tick", "seat", "status", "lag"}
	own := len(cells)
	for _, column := range columns {
		cells = append(cells, joinPath("input", column))
	}
	table := csv.NewWriter(out)
	err = table.Write(cells)
	return func(row inputRow) (err error) {
		cells[0], cells[1] = strconv.FormatInt(int64(row.tick), 10), strconv.Itoa(row.seat)
		cells[2], cells[3] = row.status.String(), row.lag.String()
		clear(cells[own:])
		if row.status.Held() {
			if cells, err = schema.AppendRow(cells[:own], row.input); err != nil {
				return err
			}
		}
		for i := own; i < len(cells); i++ {
			cells[i] = inertCell(cells[i])
		}
		return table.Write(cells)
	}, err
}

// joinPath puts a root before the path of a field.
func joinPath(root, path string) string {
	if path == "" || path[0] == '[' {
		return root + path
	}
	return root + "." + path
}
