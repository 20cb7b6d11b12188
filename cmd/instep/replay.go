//go:build !js

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/instep-netcode/instep/replay"
	"github.com/instep-netcode/instep/state"
)

type replayCommand struct {
	Info   replayInfoCommand   `cmd:"" help:"Check a replay and describe it."`
	Inputs replayInputsCommand `cmd:"" help:"Print each player's inputs, as JSON lines or CSV."`
	State  replayStateCommand  `cmd:"" help:"Print a keyframe as JSON."`
	Diff   replayDiffCommand   `cmd:"" help:"Find the first tick where two recordings part."`
	Repair replayRepairCommand `cmd:"" help:"Copy what is left of an incomplete or damaged replay."`
}

// recording is a replay that a command is reading.
type recording struct {
	*replay.Reader
	*inputFile
	entries int
}

func openRecording(ctx context.Context, con *console, name string) (*recording, error) {
	file, err := openInput(ctx, con, name)
	if err != nil {
		return nil, err
	}
	r, err := replay.NewReader(file)
	if err != nil {
		file.Close()
		return nil, file.explain(err)
	}
	return &recording{Reader: r, inputFile: file}, nil
}

// each calls visit for each entry, until it returns false or an error. A fault of
// the file comes back with statusFound.
func (r *recording) each(visit func(*replay.Entry) (bool, error)) error {
	for {
		e, err := r.next()
		if e == nil {
			return err
		}
		if more, err := visit(e); err != nil || !more {
			return err
		}
	}
}

// next returns nil and no error at the end of a whole replay.
func (r *recording) next() (*replay.Entry, error) {
	// A few bytes of a file can stand for many entries, so reads are too rare a check.
	r.entries++
	if r.entries%256 == 0 && r.ctx.Err() != nil {
		return nil, r.ctx.Err()
	}
	switch e, err := r.Next(); {
	case err == nil, errors.Is(err, io.EOF):
		return e, nil
	case errors.Is(err, replay.ErrIncomplete), errors.Is(err, replay.ErrDamaged):
		return nil, exit(statusFound, fmt.Errorf("%w\nIt was read up to tick %d. \"instep replay repair\" makes a whole replay of what is left",
			r.explain(err), r.Info().Next))
	default:
		return nil, r.explain(err)
	}
}

// headerJSON is the part of a command's JSON that describes the match.
type headerJSON struct {
	Format      int               `json:"format"`
	Version     string            `json:"version"`
	Mode        string            `json:"mode"`
	TickRate    int               `json:"tickRate"`
	Players     int               `json:"players"`
	MaxPlayers  int               `json:"maxPlayers"`
	Seed        uint64            `json:"seed,string"` // JavaScript would round a number
	EveryHash   bool              `json:"everyHash"`
	StateSchema string            `json:"stateSchema"`
	InputSchema string            `json:"inputSchema"`
	Meta        map[string]string `json:"meta"`
}

func newHeaderJSON(h replay.Header) headerJSON {
	meta := map[string]string{}
	maps.Copy(meta, h.Meta)
	return headerJSON{
		h.Format, h.Version, h.Mode, h.TickRate, h.Players, h.MaxPlayers, h.Seed, h.EveryHash,
		h.State.String(), h.Input.String(), meta,
	}
}

// sheet is text in aligned columns.
type sheet struct{ *tabwriter.Writer }

func newSheet(w io.Writer) sheet { return sheet{tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)} }

// row writes a line. Flush reports any error.
func (s sheet) row(cells ...string) { fmt.Fprintln(s, strings.Join(cells, "\t")) }

func (s sheet) header(h replay.Header) {
	s.row("version", printable(h.Version))
	s.row("mode", printable(h.Mode))
	s.row("players", fmt.Sprintf("%d at the start, of %d seats", h.Players, h.MaxPlayers))
	s.row("tick rate", strconv.Itoa(h.TickRate))
	s.row("seed", strconv.FormatUint(h.Seed, 10))
	for _, key := range slices.Sorted(maps.Keys(h.Meta)) {
		s.row("meta", printable(key)+" = "+printable(h.Meta[key]))
	}
}

// printable quotes text from a file if it is empty, or could move the cursor or
// pass for another line.
func printable(text string) string {
	if quoted := strconv.Quote(text); text == "" || quoted[1:len(quoted)-1] != text {
		return quoted
	}
	return text
}

// playTime returns how long a number of ticks lasts, to a tenth of a second.
func playTime(ticks int64, rate int) string {
	const longest = 1 << 32 // seconds; a Duration holds little more
	seconds := min(float64(ticks)/float64(rate), longest)
	return time.Duration(seconds * float64(time.Second)).Round(time.Second / 10).String()
}

// fieldJSON is a state.Difference in a command's JSON.
type fieldJSON struct {
	Path string `json:"path"`
	A    string `json:"a"`
	B    string `json:"b"`
}

func newFieldsJSON(fields []state.Difference) []fieldJSON {
	list := make([]fieldJSON, len(fields))
	for i, f := range fields {
		list[i] = fieldJSON(f)
	}
	return list
}

// writeJSON writes a value on one line.
// writeJSON writes a value on one line, with nothing in it that a terminal acts on.
func writeJSON[T any](w io.Writer, value T) error {
	var line strings.Builder
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := io.WriteString(w, escapeControls(line.String()))
	return err
}
