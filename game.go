package instep

import (
	"fmt"
	"strconv"

	"github.com/instep-netcode/instep/fixed"
)

// Tick counts steps of the simulation. The first Step has Tick 0.
type Tick int64

// Player names a seat. It is an index into [Frame.Inputs] and [Frame.Seats].
type Player int

// Game is a pointer to a plain struct, as package state defines it, that
// advances by one tick. I is what one player does in one tick: any plain value,
// such as buttons or a list of commands. [Adopt] makes a Game of any other that
// can save and load itself.
//
// Step must depend on nothing but the struct and the frame, and change nothing
// but the struct. It may run many times for one tick, and on guessed inputs. The
// frame's slices, and any slices inside its inputs, are reused once Step
// returns: copy what the state keeps.
type Game[I any] interface {
	Step(Frame[I])
}

// Predictor is an input that knows how to guess its successor. Without this
// method a missing input is guessed to repeat the last one, which suits held
// buttons; a list of commands should predict the empty list.
type Predictor[I any] interface {
	Predict() I
}

// Seat says whether a player takes part in a tick.
type Seat uint8

// A seat goes through these in order, and may be taken again afterwards.
const (
	Empty   Seat = iota // nobody holds it
	Joining             // a player's first tick, which is tick 0 for those who start the match
	Playing             // each later tick with that player's input
	Leaving             // the one tick after the player's last input
)

// Held reports whether a player gives the seat's input in this tick.
func (s Seat) Held() bool { return s == Joining || s == Playing }

func (s Seat) String() string {
	return name(s, "empty", "joining", "playing", "leaving")
}

// Frame is what Step receives. It does not say whether an input is a guess,
// because a game that branched on that would desync.
type Frame[I any] struct {
	Tick   Tick
	Inputs []I         // by seat; the zero I for a seat nobody holds
	Seats  []Seat      // by seat
	Rand   *fixed.Rand // seeded from the match seed and Tick: the same on every peer and every re-run
	DT     fixed.Num   // seconds per tick

	lag     []fixed.Num
	outcome *Outcome // nil in a hand-written Frame
}

// End makes this tick the last. Once it is confirmed the match is over, on the
// same state everywhere, and [Ended] follows.
func (f Frame[I]) End() {
	if f.outcome != nil {
		f.outcome.Ended = true
	}
}

// Lag returns how many ticks old the world was that the player saw when giving
// this input. A host sets it for lag compensation; between equal peers it is 0.
func (f Frame[I]) Lag(p Player) fixed.Num {
	if p < 0 || int(p) >= len(f.lag) {
		return 0
	}
	return f.lag[p]
}

// MapFrame returns the same frame with other inputs, one for each seat, for a game
// that wraps another. Unlike a Frame that is built by hand, it passes on the inner
// game's [Emit] and [Frame.End], and has the same [Frame.Lag].
func MapFrame[A, B any](f Frame[A], inputs []B) Frame[B] {
	if len(inputs) != len(f.Inputs) {
		panic(fmt.Sprintf("instep: MapFrame got %d inputs for a frame of %d seats", len(inputs), len(f.Inputs)))
	}
	return Frame[B]{Tick: f.Tick, Inputs: inputs, Seats: f.Seats, Rand: f.Rand, DT: f.DT, lag: f.lag, outcome: f.outcome}
}

// name returns the word for an enumerated value, or its number if it has none.
func name[E ~uint8](value E, words ...string) string {
	if int(value) < len(words) {
		return words[value]
	}
	return strconv.Itoa(int(value))
}
