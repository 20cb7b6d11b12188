package cabinet

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/replay"
	"github.com/instep-netcode/instep/state"
)

// Never stands for a tick that has not come: a repair, or the end of a match.
const Never instep.Tick = math.MaxInt64

// maxDesyncs is how many of a replay's desyncs are looked into. A match stops at its fourth.
const maxDesyncs = 16

// Desync is one desync, as a page tells of it.
type Desync struct {
	Tick     instep.Tick
	Fields   []state.Difference // A is this peer's value, or the recorder's
	Compared instep.Tick        // the tick of those values, which in a replay is later than Tick
	Repaired instep.Tick        // the first tick to run on the agreed state, or Never
}

// Headline names the desync, in a match whose last tick is given. Peers also compare
// the state that they are left with after that tick.
func (d Desync) Headline(last instep.Tick) string {
	if d.Tick > last {
		return "Desync as the match ended"
	}
	return fmt.Sprint("Desync at tick ", d.Tick)
}

// Outcome tells of the repair, and is empty until there has been one.
func (d Desync) Outcome(last instep.Tick) string {
	switch {
	case d.Repaired == Never:
		return ""
	case d.Repaired > last:
		return "Repaired as the match ended."
	}
	return fmt.Sprintf("Repaired at tick %d.", d.Repaired)
}

// evidence is what a replay holds of one desync.
type evidence struct {
	Desync
	noticed     instep.Tick
	own, agreed []byte // the recorder's state when it was noticed, and after the repair
}

// Desyncs returns those of a recorded match. A replay notes only their ticks, so the
// fields come from comparing the states that it holds.
func (g *Game[W, I]) Desyncs(file []byte) ([]Desync, error) {
	all, err := gatherEvidence(file)
	if err != nil || len(all) == 0 {
		return nil, err
	}
	world, playback, err := g.Open(file, instep.ContinueOnDesync)
	if err != nil {
		return nil, err
	}
	defer playback.Close()
	replayed, err := state.Of(world)
	if err != nil {
		return nil, err
	}
	var desyncs []Desync
	for _, e := range all {
		err := playback.Seek(min(e.Tick, e.noticed-1))
		for range min(e.noticed-playback.Tick(), instep.Tick(playback.Info().Ticks)) {
			err = errors.Join(err, playback.Step())
		}
		if err != nil {
			return nil, err
		}
		e.Fields, e.Compared = e.fields(replayed), e.noticed
		desyncs = append(desyncs, e.Desync)
	}
	return desyncs, nil
}

// fields compares the recorder's state with what its inputs lead to, which finds a
// fault of its own, and then with the state that it was given, which finds another's.
func (e evidence) fields(replayed state.Value) []state.Difference {
	own, agreed := replayed.New(), replayed.New()
	if own.Decode(e.own) != nil {
		return nil
	}
	if fields := own.Diff(replayed); len(fields) > 0 {
		return fields
	}
	if agreed.Decode(e.agreed) != nil {
		return nil
	}
	return own.Diff(agreed)
}

func gatherEvidence(file []byte) (all []evidence, err error) {
	reader, err := replay.NewReader(bytes.NewReader(file))
	if err != nil {
		return nil, err
	}
	var keyframe []byte // the latest, if no turn has come since
	for {
		entry, err := reader.Next()
		if errors.Is(err, io.EOF) || errors.Is(err, replay.ErrIncomplete) {
			return all, nil
		} else if err != nil {
			return nil, err
		}
		switch entry.Kind {
		case replay.TurnEntry:
			keyframe = nil
		case replay.KeyframeEntry:
			keyframe = slices.Clone(entry.State)
		case replay.NoteEntry:
			if d, ok := entry.Event.(instep.Desynced); ok && len(all) < maxDesyncs {
				all = append(all, evidence{Desync: Desync{Tick: d.Tick, Repaired: Never}, noticed: entry.Tick})
			}
		}
		for i := range all {
			e := &all[i]
			if e.own == nil && e.noticed == entry.Tick {
				e.own = keyframe
			}
			if entry.Kind == replay.ResyncEntry && e.Repaired == Never {
				e.Repaired, e.agreed = entry.Tick, slices.Clone(entry.State)
			}
		}
	}
}
