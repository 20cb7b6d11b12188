//go:build !js

package main

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/replay"
	"github.com/instep-netcode/instep/state"
)

// partedIn is what first differs between two replays.
type partedIn string

const (
	partedNowhere  partedIn = "nowhere"
	partedInLayout partedIn = "layout"
	partedAtStart  partedIn = "start"
	partedInInputs partedIn = "inputs"
	partedInState  partedIn = "state"
)

// parting is the result of a comparison.
type parting struct {
	Parted partedIn `json:"parted"`
	// They part in one of the ticks From to Tick; or, if nowhere, agree on those.
	From       instep.Tick  `json:"from"`
	Tick       instep.Tick  `json:"tick"`
	Compared   int64        `json:"ticksCompared"`
	FieldsTick *instep.Tick `json:"fieldsTick,omitempty"`
	Fields     []fieldJSON  `json:"fields"`
	Header     []fieldJSON  `json:"header"`
}

// comparedFile is a replay, and the turn or state that it has reached.
type comparedFile struct {
	*recording
	entry      *replay.Entry // nil at the end
	incomplete bool
}

func (f *comparedFile) advance() (err error) {
	for {
		f.entry, err = f.next()
		f.incomplete = errors.Is(err, replay.ErrIncomplete)
		if f.incomplete {
			return nil
		}
		if errors.Is(err, replay.ErrDamaged) {
			return exit(statusFailed, err) // statusFound would say that they part
		}
		if f.entry == nil || f.entry.Kind == replay.TurnEntry || holdsState(f.entry) {
			return err
		}
	}
}

// position orders entries: a state comes before the turn that runs on it.
func (f *comparedFile) position() instep.Tick {
	if holdsState(f.entry) {
		return 2 * f.entry.Tick
	}
	return 2*f.entry.Tick + 1
}

// comparison reads two replays in step.
type comparison struct {
	a, b   comparedFile
	result parting
	paired bool        // they have had an entry in common
	agreed instep.Tick // the earliest tick in which the states can have parted
}

func (c *comparison) run() (*parting, error) {
	terms, alike := compareHeaders(c.a.Header(), c.b.Header())
	c.result = parting{Parted: partedNowhere, Header: newFieldsJSON(terms), Fields: []fieldJSON{}}
	if !alike {
		c.result.Parted = partedInLayout
		return &c.result, nil
	}
	for done := false; !done; {
		found, err := c.nextPair()
		if err == nil && found {
			done, err = c.compare(c.a.entry, c.b.entry)
		}
		if err != nil {
			return nil, err
		}
		done = done || !found
	}
	if c.result.Parted == partedNowhere && c.result.Compared == 0 {
		return nil, fmt.Errorf("%s and %s have no tick in common: they start at ticks %d and %d", c.a.name, c.b.name, c.a.Info().First, c.b.Info().First)
	}
	return &c.result, nil
}

// nextPair moves both replays to the next position that they share.
func (c *comparison) nextPair() (found bool, err error) {
	err = errors.Join(c.a.advance(), c.b.advance())
	for err == nil && c.a.entry != nil && c.b.entry != nil {
		resync := c.a.entry.Kind == replay.ResyncEntry || c.b.entry.Kind == replay.ResyncEntry
		switch a, b := c.a.position(), c.b.position(); {
		case resync && c.result.Parted == partedInState:
			return false, nil // no later keyframe follows from the states that parted
		case a < b:
			err = c.a.advance()
		case a > b:
			err = c.b.advance()
		default:
			return true, nil
		}
	}
	return false, err
}

func (c *comparison) compare(a, b *replay.Entry) (done bool, err error) {
	first := !c.paired
	if first {
		c.paired, c.agreed, c.result.From = true, a.Tick, a.Tick
	}
	if holdsState(a) {
		return c.compareStates(a, b, first)
	}
	r := &c.result
	if r.Parted == partedInState {
		return false, nil
	}
	fields, err := diffTurns(c.a.Header().Input, a, b)
	r.Tick = a.Tick
	r.Compared++
	switch {
	case err != nil || fields != nil:
		r.Parted, r.From, r.Fields = partedInInputs, a.Tick, newFieldsJSON(fields)
		return true, err
	case !a.Hashed || !b.Hashed:
	case a.Hash == b.Hash:
		c.agreed = a.Tick + 1
	default:
		r.Parted, r.From = partedInState, min(c.agreed, a.Tick)
	}
	return false, nil
}

func (c *comparison) compareStates(a, b *replay.Entry, first bool) (done bool, err error) {
	r := &c.result
	fields, err := c.a.Header().State.Diff(a.State, b.State)
	if err != nil {
		return true, fmt.Errorf("the keyframes of tick %d: %w", a.Tick, err)
	}
	if fields == nil {
		c.agreed = a.Tick
		return r.Parted == partedInState, nil
	}
	r.Fields = newFieldsJSON(fields)
	if first {
		r.Parted, r.Tick = partedAtStart, a.Tick
		return true, nil
	}
	last := a.Tick - 1
	r.FieldsTick = &last
	if r.Parted != partedInState {
		r.Parted, r.From, r.Tick = partedInState, min(c.agreed, last), last
	}
	return true, nil
}

func diffTurns(schema *state.Schema, a, b *replay.Entry) ([]state.Difference, error) {
	var fields []state.Difference
	add := func(seat int, name, a, b string) {
		if len(fields) < state.MaxDifferences {
			fields = append(fields, state.Difference{Path: fmt.Sprintf("seat %d %s", seat, name), A: a, B: b})
		}
	}
	for seat := range a.Turn.Seats {
		x, y := rowOf(a.Tick, a.Turn, seat), rowOf(b.Tick, b.Turn, seat)
		if x.status != y.status {
			add(seat, "status", x.status.String(), y.status.String())
		}
		if x.lag != y.lag {
			add(seat, "lag", x.lag.String(), y.lag.String())
		}
		if !x.status.Held() || !y.status.Held() || bytes.Equal(x.input, y.input) {
			continue
		}
		inputs, err := schema.Diff(x.input, y.input)
		if err != nil {
			return nil, fmt.Errorf("the inputs of seat %d at tick %d: %w", seat, a.Tick, err)
		}
		for _, d := range inputs {
			add(seat, joinPath("input", d.Path), d.A, d.B)
		}
	}
	return fields, nil
}
