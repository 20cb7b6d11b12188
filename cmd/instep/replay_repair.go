//go:build !js

package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/replay"
)

type replayRepairCommand struct {
	File   string `arg:"" help:"The replay, or - for standard input."`
	Output string `short:"o" placeholder:"FILE" help:"Where the copy goes, or - for standard output. For NAME.replay the default is NAME.repaired.replay."`
	JSON   bool   `help:"Print the summary as JSON."`
}

func (*replayRepairCommand) Help() string {
	return `The copy holds every block before a fault, and goes on from the next sound keyframe after it. No existing file is changed or overwritten.

Examples:

	instep replay repair crashed.replay
	instep replay repair - -o whole.replay < crashed.replay`
}

type repairJSON struct {
	Output string      `json:"output"`
	First  instep.Tick `json:"firstTick"`
	Next   instep.Tick `json:"nextTick"`
	Ticks  int64       `json:"ticks"`
	Lost   []lossJSON  `json:"lost"`
}

type lossJSON struct {
	Offset int64       `json:"offset"`
	Bytes  int64       `json:"bytes"`
	From   instep.Tick `json:"fromTick"`
	To     instep.Tick `json:"resumesAtTick"`
	Cause  string      `json:"cause"`
}

func (c *replayRepairCommand) Run(ctx context.Context, con *console) error {
	output, summary := c.outputName(), con.Stdout
	if output == standardStream {
		summary = con.Stderr
		if isTerminal(con.Stdout) {
			return exit(statusUsage, errors.New("a replay is binary; give --output a file, or redirect standard output"))
		}
	}
	src, err := openInput(ctx, con, c.File)
	if err != nil {
		return err
	}
	defer src.Close()
	if err := src.makeSeekable(); err != nil {
		return src.explain(err)
	}

	report := repairJSON{Output: output, Lost: []lossJSON{}}
	err = createOutput(con, output, func(dst io.Writer) error {
		info, losses, err := replay.Repair(dst, src)
		if err != nil {
			return src.explain(err)
		}
		report.First, report.Next, report.Ticks = info.First, info.Next, info.Ticks
		for _, l := range losses {
			report.Lost = append(report.Lost, lossJSON{l.Offset, l.Bytes, l.From, l.To, strings.TrimPrefix(l.Cause.Error(), "replay: ")})
		}
		return nil
	})
	src.hideProgress()
	if err != nil {
		return err
	}
	if c.JSON {
		return writeJSON(summary, report)
	}
	return report.print(summary)
}

func (c *replayRepairCommand) outputName() string {
	if c.Output != "" || c.File == standardStream {
		return cmp.Or(c.Output, standardStream)
	}
	ext := filepath.Ext(c.File)
	return strings.TrimSuffix(c.File, ext) + ".repaired" + ext
}

// createOutput has write fill a new file, which is removed again if that fails.
func createOutput(con *console, name string, write func(io.Writer) error) error {
	if name == standardStream {
		return writeBuffered(con.Stdout, write)
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists already; remove it, or give --output another name", name)
	} else if err != nil {
		return err
	}
	if err = cmp.Or(writeBuffered(file, write), file.Close()); err != nil {
		os.Remove(name)
	}
	return err
}

func writeBuffered(w io.Writer, write func(io.Writer) error) error {
	buffered := bufio.NewWriter(w)
	// Without its Flush method, or each block would be flushed.
	if err := write(struct{ io.Writer }{buffered}); err != nil {
		return err
	}
	return buffered.Flush()
}

func (r *repairJSON) print(w io.Writer) error {
	var out strings.Builder
	for _, l := range r.Lost {
		switch {
		case l.To > l.From:
			fmt.Fprintf(&out, "Lost ticks %d to %d", l.From, l.To-1)
		case l.Bytes == 0:
			fmt.Fprintf(&out, "Closed it before tick %d", l.From)
		default:
			fmt.Fprintf(&out, "Dropped %d bytes at tick %d", l.Bytes, l.From)
		}
		fmt.Fprintf(&out, ": %s.\n", l.Cause)
	}
	if len(r.Lost) == 0 {
		out.WriteString("Nothing was wrong.\n")
	}
	name := r.Output
	if name == standardStream {
		name = "standard output"
	}
	fmt.Fprintf(&out, "Wrote %d ticks to %s.\n", r.Ticks, name)
	_, err := io.WriteString(w, out.String())
	return err
}
