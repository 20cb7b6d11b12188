package sim

import "github.com/instep-netcode/instep/state"

// Save is one kept state of a game. Sessions save, restore, hash and encode a
// game through this interface alone, so they need not know what its state is made of.
// A save belongs to the game that made it.
type Save interface {
	// Capture makes the save hold the state that the game has now.
	Capture()
	// Restore gives the game the state that the save holds.
	Restore()
	// Hash returns the hash of the state, which is the same on every CPU.
	Hash() uint64
	// Append appends the canonical encoding of the state.
	Append(buf []byte) []byte
	// Decode makes the save hold an encoded state, or says why it cannot.
	Decode(data []byte) error
	// Schema describes the encoding.
	Schema() *state.Schema
	// View returns the state for drawing and for replays. It is read-only, and
	// valid until the save next changes.
	View() state.Value
}

// structSave is the Save of a game that is a plain struct: a second such struct.
type structSave struct {
	state.Value
	live state.Value
}

func (s *structSave) Capture()          { s.CopyFrom(s.live) }
func (s *structSave) Restore()          { s.live.CopyFrom(s.Value) }
func (s *structSave) View() state.Value { return s.Value }
