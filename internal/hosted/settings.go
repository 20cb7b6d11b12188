package hosted

import (
	"errors"
	"fmt"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/transport"
)

const (
	// MaxSeats is the most seats in a hosted match.
	MaxSeats = 256
	// MaxLocal is the most seats on one client.
	MaxLocal = 16
	// History is the most inputs of a client that the host has yet to use.
	History = 128
	// MaxDelay bounds the interpolation delay, the extrapolation and the rewind.
	MaxDelay = time.Second

	// Heartbeat is the longest that either end stays silent.
	Heartbeat = 70 * time.Millisecond
)

// ErrHostLost is the error of a client whose host has gone.
var ErrHostLost = fmt.Errorf("%w: the host has left or fallen silent", instep.ErrAbandoned)

// ErrUndecodable is the error of a peer whose own input does not decode.
var ErrUndecodable = errors.New("authority: an input of this peer does not decode; make the input's UnmarshalBinary accept all that its MarshalBinary writes")

// Features is a set of the techniques that can be switched off.
type Features uint8

// The features.
const (
	Prediction Features = 1 << iota
	Interpolation
	LagCompensation
)

// Settings is a configuration with its defaults filled in.
type Settings struct {
	instep.Match
	HostPeer           transport.Peer
	MaxLocal           int
	SnapshotRate       int
	InterpolationDelay time.Duration
	MaxExtrapolation   time.Duration
	HalfTrip           bool // the amount to rewind by
	MaxRewind          time.Duration
	Effects            []instep.AnyEffect
	View               View
}

// View is how a game keeps secrets. If Hide is nil it keeps none; otherwise a
// nil function reveals nothing.
type View struct {
	Hide          func(from []instep.Player)
	RevealsInput  func(of instep.Player, to []instep.Player) bool
	RevealsEffect func(e instep.AnyEffect, to []instep.Player) bool
}

// Average follows a measurement that is taken with each update. Host and client
// use the same one, so that they agree on which moment the client is drawing.
type Average struct {
	Value   float64 // in ticks
	samples int
}

// Add takes a sample. One far from the rest is a change, not noise, and starts anew.
func (a *Average) Add(sample float64, far float64) {
	const memory = 10
	if off := sample - a.Value; off > far || off < -far {
		a.samples = 0
	}
	a.samples = min(a.samples+1, memory)
	a.Value += (sample - a.Value) / float64(a.samples)
}

// Known reports whether there has been a sample.
func (a *Average) Known() bool { return a.samples > 0 }

// Jolt is how far, in time, a sample may lie from an Average and still be noise.
const Jolt = 100 * time.Millisecond

// NextStatus returns what a seat is in the tick after one, given whether it is held then.
func NextStatus(last instep.Seat, held bool) instep.Seat {
	switch {
	case held && last.Held():
		return instep.Playing
	case held:
		return instep.Joining
	case last.Held():
		return instep.Leaving
	}
	return instep.Empty
}
