//go:build !js

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/instep-netcode/instep/replay"
	"github.com/instep-netcode/instep/state"
)

type replayDiffCommand struct {
	A    string `arg:"" help:"A replay, or - for standard input."`
	B    string `arg:"" help:"Another."`
	JSON bool   `help:"Print JSON."`
}

func (*replayDiffCommand) Help() string {
	return `It compares inputs, hashes and keyframes on the ticks that both hold, so one may start later or stop sooner. It exits with 0 if they agree there, and with 1 if they part.

Examples:

	instep replay diff host.replay guest.replay
	instep replay diff --json host.replay guest.replay | jq .fields`
}

func (c *replayDiffCommand) Validate() error {
	if c.A == standardStream && c.B == standardStream {
		return errors.New("only one replay can come from standard input")
	}
	return nil
}

func (c *replayDiffCommand) Run(ctx context.Context, con *console) error {
	a, err := openRecording(ctx, con, c.A)
	if err != nil {
		return err
	}
	defer a.Close()
	b, err := openRecording(ctx, con, c.B)
	if err != nil {
		return err
	}
	defer b.Close()
	b.hideProgress() // one bar serves, since the two are read in step

	both := comparison{a: comparedFile{recording: a}, b: comparedFile{recording: b}}
	result, err := both.run()
	a.hideProgress()
	for _, side := range []*comparedFile{&both.a, &both.b} {
		if side.incomplete {
			fmt.Fprintf(con.Stderr, "instep: %s is incomplete, and stops before tick %d\n", side.name, side.Info().Next)
		}
	}
	if err != nil {
		return err
	}
	if c.JSON {
		err = writeJSON(con.Stdout, result)
	} else {
		err = result.print(con.Stdout, a.name, b.name)
	}
	if err == nil && result.Parted != partedNowhere {
		return exit(statusFound, nil)
	}
	return err
}

// compareHeaders returns the terms that differ, and whether the entries can be
// compared all the same.
func compareHeaders(a, b replay.Header) (terms []state.Difference, alike bool) {
	term := func(name, a, b string) {
		if a != b {
			terms = append(terms, state.Difference{Path: name, A: a, B: b})
		}
	}
	for _, d := range a.State.Compare(b.State) {
		term(joinPath("state", d.Path), d.A, d.B)
	}
	for _, d := range a.Input.Compare(b.Input) {
		term(joinPath("input", d.Path), d.A, d.B)
	}
	term("seats", strconv.Itoa(a.MaxPlayers), strconv.Itoa(b.MaxPlayers))
	alike = len(terms) == 0
	term("version", strconv.Quote(a.Version), strconv.Quote(b.Version))
	term("mode", strconv.Quote(a.Mode), strconv.Quote(b.Mode))
	term("players", strconv.Itoa(a.Players), strconv.Itoa(b.Players))
	term("tick rate", strconv.Itoa(a.TickRate), strconv.Itoa(b.TickRate))
	term("seed", strconv.FormatUint(a.Seed, 10), strconv.FormatUint(b.Seed, 10))
	return terms, alike
}

func (p *parting) print(w io.Writer, nameA, nameB string) error {
	var out strings.Builder
	list := func(title string, fields []fieldJSON) {
		if len(fields) > 0 {
			fmt.Fprintf(&out, "%s (%s vs %s):\n", title, nameA, nameB)
		}
		for _, f := range fields {
			fmt.Fprintf(&out, "  %v\n", state.Difference(f))
		}
		if len(fields) == state.MaxDifferences {
			out.WriteString("  and perhaps more\n")
		}
	}
	list("The headers differ", p.Header)
	switch p.Parted {
	case partedNowhere:
		fmt.Fprintf(&out, "They agree on all %d ticks that both hold, from %d to %d.\n", p.Compared, p.From, p.Tick)
	case partedInLayout:
		out.WriteString("Their ticks cannot be compared.\n")
	case partedAtStart:
		list(fmt.Sprintf("They start from different states, before tick %d", p.Tick), p.Fields)
	case partedInInputs:
		list(fmt.Sprintf("The inputs part at tick %d", p.Tick), p.Fields)
	case partedInState:
		if p.From == p.Tick {
			fmt.Fprintf(&out, "The states part at tick %d.\n", p.Tick)
		} else {
			fmt.Fprintf(&out, "The states part between ticks %d and %d.\n", p.From, p.Tick)
		}
		if p.FieldsTick == nil {
			out.WriteString("No keyframe that both hold shows the fields.\n")
		} else {
			list(fmt.Sprintf("After tick %d", *p.FieldsTick), p.Fields)
		}
	}
	_, err := io.WriteString(w, out.String())
	return err
}
