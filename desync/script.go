package desync

import (
	"slices"

	"github.com/instep-netcode/instep"
)

// script is one match, with what the runs that are not straight do on the way.
// Its inputs share slices and maps, so nothing may write into them.
type script[I any] struct {
	match   instep.Match // Players, MaxPlayers, TickRate and Seed
	origin  origin
	seats   []instep.Seat // MaxPlayers for each tick, like inputs and guesses
	inputs  []I
	guesses []I
	detours []detour // one for each tick
}

// origin is where the script of a desync report or of a late joiner begins. With
// the zero origin it begins at tick 0, with what newWorld returns. A tick that is
// a plain int counts from the origin.
type origin struct {
	tick  instep.Tick
	state []byte
}

// detour is what happens before a tick, outside the straight run.
type detour struct {
	Ahead  uint8 // the rollback run first plays this many ticks on this tick's guesses
	Reload bool  // the decoded run moves to a fresh world
}

func (s *script[I]) ticks() int { return len(s.detours) }

func (s *script[I]) width() int { return s.match.MaxPlayers }

// row returns one tick's part of a script's seats, inputs or guesses.
func row[T any](all []T, width, tick int) []T { return all[tick*width : (tick+1)*width] }

// reset makes s a match of the given length with every seat empty.
func (s *script[I]) reset(match instep.Match, ticks int) {
	s.match = match
	s.seats = zeroed(s.seats, ticks*s.width())
	s.inputs = zeroed(s.inputs, ticks*s.width())
	s.guesses = zeroed(s.guesses, ticks*s.width())
	s.detours = zeroed(s.detours, ticks)
}

func zeroed[T any](old []T, n int) []T { return append(old[:0], make([]T, n)...) }

func (s *script[I]) clone() *script[I] {
	return &script[I]{s.match, s.origin, slices.Clone(s.seats), slices.Clone(s.inputs), slices.Clone(s.guesses), slices.Clone(s.detours)}
}

// drop removes the ticks in [from, to). Unless they are the last, call reseat.
func (s *script[I]) drop(from, to int) {
	w := s.width()
	s.seats = slices.Delete(s.seats, from*w, to*w)
	s.inputs = slices.Delete(s.inputs, from*w, to*w)
	s.guesses = slices.Delete(s.guesses, from*w, to*w)
	s.detours = slices.Delete(s.detours, from, to)
}

// since returns the rest of s from a tick on, given the state before it. The two share memory.
func (s *script[I]) since(tick int, state []byte) *script[I] {
	at := tick * s.width()
	from := origin{s.origin.tick + instep.Tick(tick), state}
	return &script[I]{s.match, from, s.seats[at:], s.inputs[at:], s.guesses[at:], s.detours[tick:]}
}

// cut keeps at most the first n ticks.
func (s *script[I]) cut(n int) { s.drop(min(n, s.ticks()), s.ticks()) }

// reseat makes s a match that could happen, going by which seats are held: the
// players start, somebody always stays, each seat goes through its stages in
// order, and a seat that nobody holds gives no input.
func (s *script[I]) reseat() {
	var none I
	w := s.width()
	before := make([]instep.Seat, w)
	for tick := range s.ticks() {
		seats := row(s.seats, w, tick)
		deserted := !slices.ContainsFunc(seats, instep.Seat.Held)
		for p, seat := range seats {
			held := seat.Held()
			if tick == 0 && s.origin.tick > 0 {
				continue // what came before is not known
			}
			if tick == 0 {
				held = p < s.match.Players
			} else if deserted {
				held = before[p].Held()
			}
			seats[p] = nextSeat(before[p], held)
			if !held {
				s.inputs[tick*w+p], s.guesses[tick*w+p] = none, none
			}
		}
		before = seats
	}
}

func nextSeat(before instep.Seat, held bool) instep.Seat {
	switch {
	case held && before.Held():
		return instep.Playing
	case held:
		return instep.Joining
	case before.Held():
		return instep.Leaving
	}
	return instep.Empty
}

// guessFrame fills in the frame that lies some ticks ahead of tick on its
// guesses. Seats change as in the match, and stay as they are beyond its end.
func (s *script[I]) guessFrame(tick, ahead int, inputs []I, seats []instep.Seat) {
	var none I
	w, at := s.width(), min(tick+ahead, s.ticks()-1)
	for p, seat := range row(s.seats, w, at) {
		if at < tick+ahead {
			seat = nextSeat(seat, seat.Held())
		}
		seats[p], inputs[p] = seat, none
		if seat.Held() {
			inputs[p] = s.guesses[tick*w+p]
		}
	}
}

// guessedRight returns the match in which the guesses at tick came true.
func (s *script[I]) guessedRight(tick int) *script[I] {
	ahead, w := int(s.detours[tick].Ahead), s.width()
	right := &script[I]{origin: s.origin}
	right.reset(s.match, tick+ahead)
	copy(right.seats, s.seats[:tick*w])
	copy(right.inputs, s.inputs[:tick*w])
	for i := range ahead {
		s.guessFrame(tick, i, row(right.inputs, w, tick+i), row(right.seats, w, tick+i))
	}
	return right
}
