package desync

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"io"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/replay"
	"github.com/instep-netcode/instep/state"
)

// Keys of a replay's Meta.
const (
	detoursKey  = "desync.detours"
	platformKey = "desync.platform"
)

// maxDetoursText keeps a header well within its limit. Longer detours are left
// out, and drawn anew when the replay runs.
const maxDetoursText = 512 << 10

// detours is the part of a script that a replay has no place for.
type detours[I any] struct {
	Detours []detour
	Guesses []I
}

// record plays s straight into a replay, with a keyframe every so many ticks.
// A tick that panics is recorded too, and is the last.
func (t *tester[I]) record(s *script[I], meta map[string]string, keyframeEvery int) ([]byte, error) {
	var file bytes.Buffer
	m := t.boot(s)
	w, err := replay.NewWriter(&file, replay.Header{
		Mode: "test", TickRate: s.match.TickRate, Players: s.match.Players, MaxPlayers: s.width(), Seed: s.match.Seed,
		Input: t.input.Schema(), Meta: meta, EveryHash: true,
	}, s.origin.tick, m.value)
	if err != nil {
		return nil, err
	}
	t.saved.CopyFrom(m.value)
	for tick := range s.ticks() {
		outcome, f := m.playAndSave(s, tick)
		w.Step(t.turn(s, tick), t.saved.Hash(), t.saved)
		if outcome.Ended {
			w.End()
		}
		if f != nil || outcome.Ended {
			break
		}
		if (tick+1)%keyframeEvery == 0 {
			w.Keyframe(t.saved)
		}
	}
	w.Keyframe(t.saved)
	err = w.Close()
	return file.Bytes(), err
}

// playAndSave leaves the last good state in saved.
func (m *machine[I]) playAndSave(s *script[I], tick int) (outcome instep.Outcome, f *failure) {
	defer catch(&f, &failure{fault: crashed, tick: tick})
	outcome = m.play(s, tick)
	m.value.Hash() // if the state cannot be encoded, it panics here, before saved has changed
	m.saved.CopyFrom(m.value)
	return outcome, nil
}

func (t *tester[I]) turn(s *script[I], tick int) replay.Turn {
	turn := replay.Turn{Seats: row(s.seats, s.width(), tick), Inputs: make([][]byte, s.width())}
	for p, seat := range turn.Seats {
		if seat.Held() {
			turn.Inputs[p] = t.input.Append([]byte{}, &s.inputs[tick*s.width()+p])
		}
	}
	return turn
}

func (s *script[I]) detoursMeta() map[string]string {
	codec, _ := state.For[detours[I]]() // I is known to be good
	text := base64.StdEncoding.EncodeToString(codec.Append(nil, &detours[I]{s.detours, s.guesses}))
	if len(text) > maxDetoursText {
		return nil
	}
	return map[string]string{detoursKey: text}
}

// takeDetours uses the detours in a replay's Meta, if they fit the script.
func (s *script[I]) takeDetours(meta map[string]string) {
	var d detours[I]
	codec, _ := state.For[detours[I]]()
	data, err := base64.StdEncoding.DecodeString(meta[detoursKey])
	if err == nil && codec.Decode(&d, data) == nil && len(d.Detours) == s.ticks() && len(d.Guesses) == len(s.guesses) {
		s.detours, s.guesses = d.Detours, d.Guesses
	}
}

// load reads the match in a replay. From tick 0 it needs no recorded state, so
// the game's struct may have changed since.
func (t *tester[I]) load(src io.Reader) (*script[I], error) {
	r, err := replay.NewReader(src)
	if err != nil {
		return nil, err
	}
	s, err := t.emptyScript(r.Header())
	for err == nil {
		var entry *replay.Entry
		switch entry, err = r.Next(); {
		case err != nil:
		case entry.Kind == replay.ResyncEntry:
			err = fmt.Errorf("its state is replaced at tick %d", entry.Tick)
		case entry.Kind == replay.KeyframeEntry && entry.Tick > 0 && s.ticks() == 0:
			s.origin = origin{entry.Tick, bytes.Clone(entry.State)}
		case entry.Kind == replay.TurnEntry:
			err = t.addTurn(s, entry.Turn)
		}
	}
	if !errors.Is(err, io.EOF) {
		return nil, err
	}
	s.takeDetours(r.Header().Meta)
	return s, nil
}

// emptyScript returns a script with no ticks, for the turns under the header.
func (t *tester[I]) emptyScript(h replay.Header) (*script[I], error) {
	if changes := h.Input.Compare(t.input.Schema()); len(changes) > 0 {
		return nil, fmt.Errorf("the input type has changed since it was written (then vs now: %v)", changes[0])
	}
	if h.MaxPlayers > instep.MaxSeats {
		return nil, fmt.Errorf("it has %d seats, and the most that can be tested is %d", h.MaxPlayers, instep.MaxSeats)
	}
	return &script[I]{match: instep.Match{Players: h.Players, MaxPlayers: h.MaxPlayers, TickRate: h.TickRate, Seed: h.Seed}}, nil
}

func (t *tester[I]) addTurn(s *script[I], turn replay.Turn) error {
	if s.ticks() == maxTicks {
		return fmt.Errorf("it has more than %d ticks", maxTicks)
	}
	if turn.Lag != nil {
		return errors.New("it is from a host that compensates for lag")
	}
	inputs := make([]I, s.width())
	for p, seat := range turn.Seats {
		if seat.Held() {
			if err := t.input.Decode(&inputs[p], turn.Inputs[p]); err != nil {
				return fmt.Errorf("player %d's input for tick %d: %w", p, s.origin.tick+instep.Tick(s.ticks()), err)
			}
		}
	}
	s.seats, s.inputs = append(s.seats, turn.Seats...), append(s.inputs, inputs...)
	s.guesses, s.detours = append(s.guesses, make([]I, s.width())...), append(s.detours, detour{})
	return nil
}
