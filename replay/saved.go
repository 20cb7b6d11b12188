package replay

import (
	"errors"
	"fmt"
	"io"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/state"
)

// savedFormat is the first format that has saved games.
const savedFormat = 2

// SavedGame is a match at one tick, as [instep.Saver] writes it and Match.Resume
// reads it. A game needs this type only to look into one, as for a menu of saves.
type SavedGame struct {
	Header Header
	Tick   instep.Tick // the next to run
	Seats  []SavedSeat // one for each of Header.MaxPlayers
	State  []byte      // encoded as Header.State describes, in at most [instep.MaxState] bytes
}

// SavedSeat says whose a seat is.
type SavedSeat struct {
	Tenure Tenure
	// Badge is a one-way hash of the Match.Token of the seat's last holder. It is
	// zero if there has been none.
	Badge [16]byte
}

// Tenure says whether a seat of a saved game is free, kept for a player, or held by one.
type Tenure uint8

// The tenures. The numbers are those of the file format.
const (
	TenureFree Tenure = iota // anyone may take it
	TenureKept               // it is empty, but kept for its last holder
	TenureHeld               // it had a player in the last tick
)

func (t Tenure) String() string {
	if words := [...]string{"free", "kept", "held"}; int(t) < len(words) {
		return words[t]
	}
	return fmt.Sprint(uint8(t))
}

// Write writes the file that [ReadSavedGame] reads, in one call of w.Write.
func (g *SavedGame) Write(w io.Writer) error {
	var l logWriter
	err := g.layOut(&l)
	if err == nil {
		err = l.drain(w)
	}
	if err != nil {
		return fmt.Errorf("replay: cannot write the saved game: %w", err)
	}
	return nil
}

func (g *SavedGame) layOut(l *logWriter) error {
	h := g.Header
	if err := errors.Join(h.complete(), checkTick(g.Tick)); err != nil {
		return err
	}
	if len(g.Seats) != h.MaxPlayers {
		return fmt.Errorf("it has %d seats, but its header has %d", len(g.Seats), h.MaxPlayers)
	}
	if len(g.State) > instep.MaxState {
		return instep.ErrStateTooLarge
	}
	var seats []byte
	for i, seat := range g.Seats {
		if seat.Tenure > TenureHeld {
			return fmt.Errorf("seat %d has the unknown tenure %d", i, seat.Tenure)
		}
		seats = append(appendInt(seats, seat.Tenure), seat.Badge[:]...)
	}
	h.Format = max(h.Format, savedFormat)
	l.start(savedFile, h)
	l.block(seatsBlock, g.Tick, 0, seats)
	if err := l.state(keyframeBlock, g.Tick, g.State); err != nil {
		return err
	}
	l.end(Stopped)
	return nil
}

// ReadSavedGame reads a whole saved game. Its errors are those of a [Reader].
func ReadSavedGame(src io.Reader) (*SavedGame, error) {
	var blocks blockReader
	h, err := blocks.open(src, savedFile)
	if err != nil {
		return nil, err
	}
	g := &SavedGame{Header: h}
	if g.Tick, g.Seats, err = readSeats(&blocks, h.MaxPlayers); err != nil {
		return nil, err
	}

	b, err := g.expect(&blocks, keyframeBlock)
	if err != nil {
		return nil, err
	}
	if size := max(b.inflated, len(b.data)); size > instep.MaxState {
		return nil, damaged(b.offset, tooMany("the state's size", size, instep.MaxState))
	}
	content, err := blocks.inflate(b)
	if err != nil {
		return nil, err
	}
	g.State = append([]byte{}, content...)

	if _, err = g.expect(&blocks, endBlock); err != nil {
		return nil, err
	}
	if err := blocks.finish(); err != nil {
		return nil, err
	}
	return g, nil
}

// expect reads a block of one kind at the game's tick.
func (g *SavedGame) expect(blocks *blockReader, kind blockKind) (block, error) {
	b, err := blocks.next()
	if err == nil && (b.kind != kind || b.tick != g.Tick) {
		err = damaged(b.offset, errOrder)
	}
	return b, err
}

// readSeats reads the block that follows the header of a saved game.
func readSeats(blocks *blockReader, count int) (instep.Tick, []SavedSeat, error) {
	b, content, err := blocks.expect(seatsBlock)
	if err != nil {
		return 0, nil, err
	}
	c, seats := cursor{data: content}, make([]SavedSeat, count)
	for i := range seats {
		seats[i].Tenure = Tenure(c.int("a seat's tenure", int(TenureHeld)))
		copy(seats[i].Badge[:], c.take(len(seats[i].Badge)))
	}
	if err := c.finish(); err != nil {
		return 0, nil, damaged(b.offset, err)
	}
	return b.tick, seats, nil
}

// Decode sets a game's state to the saved one. If the layout has changed since, it
// is converted as a [state.Conversion] does. The error wraps [ErrOtherGame] if the
// two have too little in common, and [ErrLayout] if a field cannot be converted.
func (g *SavedGame) Decode(into state.Value) error {
	if len(into.Schema().Compare(g.Header.State)) == 0 {
		if err := into.Decode(g.State); err != nil {
			return fmt.Errorf("%w: its state does not decode: %w", ErrDamaged, err)
		}
		return nil
	}
	if err := g.Header.sameGame(into.Schema()); err != nil {
		return err
	}
	conversion, err := state.NewConversion(g.Header.State, into.Schema())
	if err == nil {
		err = conversion.Decode(into, g.State)
	}
	if err != nil {
		return fmt.Errorf("%w (version %q): %w", ErrLayout, g.Header.Version, err)
	}
	return nil
}
