package hosted

import (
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
	// MaxPending is the most inputs of a client that the host has yet to use.
	MaxPending = 128
	// MaxDelay bounds the interpolation delay, the extrapolation and the rewind.
	MaxDelay = time.Second

	// Heartbeat is the longest that either end stays silent.
	Heartbeat = 70 * time.Millisecond
	// SlowestHeartbeat is the same on a line that is too narrow for that, and during a download.
	SlowestHeartbeat = 200 * time.Millisecond
)

// ErrHostLost is the error of a client whose host has gone.
var ErrHostLost = fmt.Errorf("%w: the host has left or fallen silent", instep.ErrAbandoned)

// Features is a set of the techniques that can be switched off.
type Features uint8

// The features.
const (
	Prediction Features = 1 << iota
	Interpolation
	LagCompensation
)

// Settings is what a hosted match adds to [instep.Match], with its defaults filled in.
type Settings struct {
	HostPeer           transport.Peer
	MaxLocal           int
	AcceptResume       bool
	SnapshotRate       int
	InterpolationDelay time.Duration
	MaxExtrapolation   time.Duration
	HalfTrip           bool // rewind by half the round trip, and not by the age of the view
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

// HidesEffects reports whether no client hears of any effect.
func (v *View) HidesEffects() bool { return v.Hide != nil && v.RevealsEffect == nil }
