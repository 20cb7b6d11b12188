package session

import (
	"errors"
	"io"

	"github.com/instep-netcode/instep/replay"
)

// Seater is a [Source] that knows the whole state and whose seat is whose, so that
// its match can be saved.
type Seater interface {
	// Seating returns every seat as of the confirmed tick.
	Seating() []replay.SavedSeat
}

var (
	errNothingToSave = errors.New("instep: cannot save: this peer does not hold the match yet; wait for Started or Resynced")
	errSaveAfterEnd  = errors.New("instep: cannot save: the game has ended the match")
	errSaveOnClient  = errors.New("instep: cannot save: this peer is not told the whole state, or whose seat is whose; save on the host")
)

// Save writes the confirmed match as a saved game. That also works once the session has failed.
func (d *Driver) Save(w io.Writer) error {
	source, seats := d.source.(Seater)
	switch {
	case !d.shown:
		return errNothingToSave
	case !seats:
		return errSaveOnClient
	case d.over():
		return errSaveAfterEnd
	case d.Game.Err() != nil:
		return d.Game.Err()
	}
	saved := replay.SavedGame{Header: d.header, Tick: d.Confirmed(), Seats: source.Seating(), State: d.Timeline.Settled().Append(nil)}
	return saved.Write(w)
}
