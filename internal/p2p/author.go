package p2p

import (
	"slices"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/stream"
	"github.com/instep-netcode/instep/internal/p2p/ledger"
	"github.com/instep-netcode/instep/internal/session"
	"github.com/instep-netcode/instep/internal/sim"
)

// A changed input is the one packet whose delay costs the others a rollback, so on
// an unsteady link it goes twice. Each tick earns copyShare of such a second copy,
// and up to maxCopies can be saved up.
const copyShare, maxCopies = 0.09, 4

// author writes a member's stream: one input for each tick, and beside the inputs
// its digests and notes. The stream is that of the member's own track in the ledger.
// So the ledger reads local inputs just as it reads the others', and the courier
// sends from the same bytes.
type author struct {
	driver *session.Driver
	match  *match

	own    *ledger.Track
	writer stream.Writer

	bundle  []byte          // the inputs of the member's seats for the last tick written
	input   []byte          // room for one seat's input
	notes   []ledger.Note   // those that wait for a tick to ride on
	digests []stream.Digest // those that wait for a tick to ride on
	changed bool            // an input has changed since the last send
	copies  float64         // second copies that have been earned
}

// sampleThrough asks the game's loop for the inputs of each tick up to and including one.
func (a *author) sampleThrough(tick instep.Tick) {
	for a.own.Stream.Horizon() <= tick {
		if err := a.sample(); err != nil {
			a.driver.Fail(err)
			return
		}
		a.write()
	}
}

func (a *author) sample() (err error) {
	a.bundle = a.bundle[:0]
	for i, p := range a.own.Players {
		if a.input, err = a.driver.Game.Sample(a.input[:0], p); err != nil {
			return err
		}
		a.bundle = sim.LastBare.Append(a.bundle, a.input, i == len(a.own.Players)-1)
	}
	return nil
}

// repeatBelow fills the ticks below one with the last input, or with the zero
// input if there has been none. The game's loop is not asked.
func (a *author) repeatBelow(tick instep.Tick) {
	for a.own.Stream.Horizon() < tick {
		if a.own.Stream.Horizon() == a.own.From {
			for i := range a.own.Players {
				a.bundle = sim.LastBare.Append(a.bundle, a.driver.Game.Zero(), i == len(a.own.Players)-1)
			}
		}
		a.write()
	}
}

// write appends the bundle as the input of the tick at the stream's horizon.
func (a *author) write() {
	var extras stream.Extras
	if len(a.digests) > 0 {
		extras.HasDigest, extras.Digest = true, a.digests[0]
		a.digests = slices.Delete(a.digests, 0, 1)
	}
	if len(a.notes) > 0 {
		extras.Note = a.notes[0].Append(nil)
		a.notes = a.notes[1:]
	}
	if a.writer.Append(a.bundle, extras) {
		a.changed = true
	}
	if a.copies < maxCopies {
		a.copies += copyShare
	}
}

func (a *author) addDigest(digest stream.Digest) { a.digests = append(a.digests, digest) }

// addNote has a note ride on a coming tick, unless the same one is waiting to.
func (a *author) addNote(note ledger.Note) {
	if !slices.Contains(a.notes, note) {
		a.notes = append(a.notes, note)
	}
}

// withdraw drops the notes of a kind that have yet to ride, and reports whether there were any.
func (a *author) withdraw(kind ledger.NoteKind) bool {
	had := len(a.notes)
	a.notes = slices.DeleteFunc(a.notes, func(n ledger.Note) bool { return n.Kind == kind })
	return len(a.notes) < had
}

// takeCopy reports whether what has been written since the last call is worth a
// second copy, and one has been earned.
func (a *author) takeCopy() bool {
	worth := a.changed && a.copies >= 1 && a.match.policy.MaxPrediction > 0
	a.changed = false
	if worth {
		a.copies--
	}
	return worth
}
