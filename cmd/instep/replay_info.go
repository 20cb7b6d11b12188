//go:build !js

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/replay"
)

type replayInfoCommand struct {
	File string `arg:"" help:"The replay, or - for standard input."`
	JSON bool   `help:"Print JSON."`
}

func (*replayInfoCommand) Help() string {
	return `It reads the whole file, and exits with 1 if that is incomplete or damaged.

Examples:

	instep replay info friday.replay
	instep replay info --json friday.replay | jq .meta`
}

// maxListedEvents is how many of a match's events are listed. The rest are counted.
const maxListedEvents = 1000

type infoJSON struct {
	headerJSON
	First      instep.Tick `json:"firstTick"`
	Next       instep.Tick `json:"nextTick"`
	Ticks      int64       `json:"ticks"`
	Seconds    float64     `json:"seconds"`
	Hashes     int64       `json:"hashes"`
	Keyframes  int         `json:"keyframes"`
	Resyncs    int         `json:"resyncs"`
	Bytes      int64       `json:"bytes"`
	Ending     string      `json:"ending"`
	Events     []eventJSON `json:"events"`
	MoreEvents int64       `json:"moreEvents,omitempty"`
	SavedSeats []string    `json:"savedSeats,omitempty"`
}

type eventJSON struct {
	Tick   instep.Tick    `json:"tick"`
	Event  string         `json:"event"`
	Seat   *instep.Player `json:"seat,omitempty"`
	Reason string         `json:"reason,omitempty"`
}

func (c *replayInfoCommand) Run(ctx context.Context, con *console) error {
	r, err := openRecording(ctx, con, c.File)
	if err != nil {
		return err
	}
	defer r.Close()
	report := infoJSON{headerJSON: newHeaderJSON(r.Header()), Events: []eventJSON{}}
	fault := r.each(report.count)
	if _, ofFile := errors.AsType[*exitError](fault); fault != nil && !ofFile {
		return fault
	}
	r.hideProgress()
	info := r.Info()
	report.First, report.Next, report.Ticks = info.First, info.Next, info.Ticks
	report.Seconds = float64(info.Ticks) / float64(info.TickRate)
	report.Keyframes, report.Resyncs, report.Bytes = info.Keyframes, info.Resyncs, info.Bytes
	report.Ending = info.Ending.String()
	for _, seat := range info.Seats {
		report.SavedSeats = append(report.SavedSeats, seat.Tenure.String())
	}
	if errors.Is(fault, replay.ErrDamaged) {
		report.Ending = "damaged"
	}
	if c.JSON {
		err = writeJSON(con.Stdout, report)
	} else {
		err = report.print(con.Stdout, info.Header)
	}
	if err != nil {
		return err
	}
	return fault
}

func (j *infoJSON) count(e *replay.Entry) (bool, error) {
	if e.Hashed {
		j.Hashes++
	}
	for i, seat := range e.Turn.Seats {
		if seat == instep.Joining {
			j.list(e.Tick, "joined", instep.Player(i), "")
		} else if seat == instep.Leaving && !j.hasLeft(e.Tick, instep.Player(i)) {
			j.list(e.Tick, "left", instep.Player(i), "")
		}
	}
	if e.Kind == replay.ResyncEntry {
		j.list(e.Tick, "resynced", -1, "")
	}
	switch event := e.Event.(type) {
	case instep.Left:
		if j.MoreEvents == 0 { // otherwise its turn counts it
			j.list(event.Tick, "left", event.Player, event.Reason.String())
		}
	case instep.Paused:
		j.list(event.Tick, "paused", event.By, "")
	case instep.Unpaused:
		j.list(event.Tick, "unpaused", -1, "")
	case instep.Desynced:
		j.list(event.Tick, "desynced", -1, "")
	}
	return true, nil
}

// hasLeft reports whether a note has listed a player's leaving already.
func (j *infoJSON) hasLeft(tick instep.Tick, p instep.Player) bool {
	for i := len(j.Events) - 1; i >= 0 && j.Events[i].Tick == tick; i-- {
		if e := j.Events[i]; e.Event == "left" && e.Seat != nil && *e.Seat == p {
			return true
		}
	}
	return false
}

// list adds an event, of no seat if p is negative.
func (j *infoJSON) list(tick instep.Tick, event string, p instep.Player, reason string) {
	if len(j.Events) == maxListedEvents {
		j.MoreEvents++
		return
	}
	e := eventJSON{Tick: tick, Event: event, Reason: reason}
	if p >= 0 {
		e.Seat = &p
	}
	j.Events = append(j.Events, e)
}

var endingTexts = map[string]string{
	"finished": "finished: the game ended the match",
	"stopped":  "stopped: the recording was closed before the game ended",
	"repaired": "repaired: the original was incomplete",
}

func (j *infoJSON) print(w io.Writer, h replay.Header) error {
	s := newSheet(w)
	s.header(h)
	span := "none"
	if j.Ticks > 0 {
		span = fmt.Sprintf("%d to %d (%s of play)", j.First, j.Next-1, playTime(j.Ticks, j.TickRate))
	}
	s.row("ticks", span)
	if j.SavedSeats != nil && j.Ending == "stopped" {
		s.row("saved game", fmt.Sprintf("goes on at tick %d (%s of play); seats: %s", j.First, playTime(int64(j.First), j.TickRate), strings.Join(j.SavedSeats, ", ")))
	} else if text, ok := endingTexts[j.Ending]; ok {
		s.row("ending", text)
	} else {
		s.row("ending", j.Ending)
	}
	s.row("file", fmt.Sprintf("format %d; bytes: %d, keyframes: %d, hashes: %d", j.Format, j.Bytes, j.Keyframes, j.Hashes))
	s.row("input", j.InputSchema)
	s.row("state", j.StateSchema)
	for _, e := range j.Events {
		text := e.Event
		if e.Seat != nil {
			text = fmt.Sprintf("seat %d %s", *e.Seat, text)
		}
		if e.Reason != "" {
			text += " (" + e.Reason + ")"
		}
		s.row("tick "+strconv.FormatInt(int64(e.Tick), 10), text)
	}
	if j.MoreEvents > 0 {
		s.row("", fmt.Sprintf("and %d more events", j.MoreEvents))
	}
	return s.Flush()
}
