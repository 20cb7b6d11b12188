package broadcastwire

import (
	"encoding/binary"
	"errors"
	"fmt"
)

const (
	// MaxData is the most bytes of replay in a piece.
	MaxData = 256 << 10
	// MaxPiece is the most bytes in an encoded piece.
	MaxPiece = headSize + MaxData
	// Unplayable is the Reach of a piece that ends before its chapter's state does.
	Unplayable = -1

	headSize  = 1 + 3*8
	maxNumber = 1 << 48 // of a piece or a tick
)

// Flags say where a piece lies in its broadcast.
type Flags uint8

// The flags.
const (
	Key  Flags = 1 << iota // it begins a chapter
	Jump                   // that chapter's state does not follow from the turns before it
	Last                   // it ends a match

	allFlags = Key | Jump | Last
)

// Piece is a part of a chapter. A chapter is a replay of its own: a header, one
// state, and the turns up to the next state.
type Piece struct {
	Flags  Flags
	Number int64
	Tick   int64 // of its chapter's state
	Reach  int64 // the first tick that its chapter does not hold yet, or Unplayable
	Data   []byte
}

// Is reports whether the piece has a flag.
func (p Piece) Is(flag Flags) bool { return p.Flags&flag != 0 }

// Append encodes the piece.
func (p Piece) Append(buf []byte) []byte {
	buf = append(buf, byte(p.Flags))
	for _, n := range [...]int64{p.Number, p.Tick, p.Reach} {
		buf = binary.LittleEndian.AppendUint64(buf, uint64(n))
	}
	return append(buf, p.Data...)
}

// ParsePiece decodes a piece, whose Data is then a part of encoded.
func ParsePiece(encoded []byte) (Piece, error) {
	if len(encoded) < headSize || len(encoded) > MaxPiece {
		return Piece{}, fmt.Errorf("a piece has %d to %d bytes", headSize, MaxPiece)
	}
	field := func(i int) int64 { return int64(binary.LittleEndian.Uint64(encoded[1+8*i:])) }
	p := Piece{Flags: Flags(encoded[0]), Number: field(0), Tick: field(1), Reach: field(2), Data: encoded[headSize:]}
	switch {
	case p.Flags&^allFlags != 0:
		return Piece{}, errors.New("a piece has an unknown flag")
	case min(p.Number, p.Tick) < 0 || max(p.Number, p.Tick, p.Reach) > maxNumber:
		return Piece{}, errors.New("a piece's number or tick is out of range")
	case p.Reach < p.Tick && p.Reach != Unplayable:
		return Piece{}, errors.New("a piece ends before it begins")
	}
	return p, nil
}
