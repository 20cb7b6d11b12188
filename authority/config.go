package authority

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/hosted"
	"github.com/instep-netcode/instep/internal/session/terms"
	"github.com/instep-netcode/instep/transport"
)

// MaxSeats is the most seats in a match that has a host.
const MaxSeats = hosted.MaxSeats

// Config holds a session's settings. Zero values mean the defaults. One Config,
// with Host set on one peer, serves all.
type Config struct {
	instep.Match
	// Host puts this peer in charge. With Match.Spectate as well it holds no
	// seat, as a server does.
	Host bool

	// What a client reads.

	// HostPeer is the only peer that is believed. The default is the earliest arrival
	// in the room that says it hosts. Set it if strangers can enter before the host.
	HostPeer transport.Peer
	// MaxExtrapolation is how far [Interpolated] runs on when snapshots stop. If it is
	// negative, it does not run on at all. The default is 100 ms.
	MaxExtrapolation time.Duration
	// Effects names the types of the game's effects, each as instep.Effect[E]{}.
	// Without it, a client hears of a type only once its own prediction has
	// emitted one.
	Effects []instep.AnyEffect

	// What the host reads. Its Match.Dilation also holds for every client.

	// MaxLocal is the most seats that one client may hold, up to 16. One that asks for
	// more gets [instep.ErrFull]. An open server sets 1. The default is 16.
	MaxLocal int
	// AcceptResume lets a client bring the saved game, as its Match.Resume. That client
	// then decides the state, so set it only among friends. By default such a client
	// is refused, unless the host resumes that match from a file of its own.
	AcceptResume bool
	// SnapshotRate is the snapshots per second, at least one for every 64 ticks. The
	// default is 20, or TickRate if that is lower.
	SnapshotRate int
	// InterpolationDelay is how far behind the arriving snapshots clients draw the
	// others. The default is 100 ms, or two snapshots if that is longer.
	InterpolationDelay time.Duration
	// Rewind is the amount that [instep.Frame.Lag] reports. The default is
	// [RewindView].
	Rewind Rewind
	// MaxRewind is the most that [instep.Frame.Lag] reports, up to 1 s. The default is
	// 200 ms.
	MaxRewind time.Duration
}

// Rewind is a way to measure a client's lag. Both rest on the host's own clock.
type Rewind uint8

const (
	// RewindView is the age of what the player saw: both trips, the interpolation
	// delay and the input's wait in the buffer. With it, aimed shots hit.
	RewindView Rewind = iota
	// RewindHalfTrip is half the round trip: how long ago the input was sent.
	RewindHalfTrip
)

// resolve returns the match and the settings with their defaults, or every one that is out of range.
func (c Config) resolve(offline bool) (instep.Match, hosted.Settings, error) {
	match, err := terms.Resolve(c.Match, MaxSeats, offline)
	s := hosted.Settings{
		HostPeer: c.HostPeer, Effects: c.Effects, HalfTrip: c.Rewind == RewindHalfTrip, AcceptResume: c.AcceptResume,
		MaxLocal:         cmp.Or(c.MaxLocal, hosted.MaxLocal),
		SnapshotRate:     cmp.Or(c.SnapshotRate, max(min(20, match.TickRate), 1)),
		MaxExtrapolation: max(cmp.Or(c.MaxExtrapolation, 100*time.Millisecond), 0),
		MaxRewind:        cmp.Or(c.MaxRewind, 200*time.Millisecond),
	}
	twoSnapshots := min(2*time.Second/time.Duration(s.SnapshotRate), hosted.MaxDelay)
	s.InterpolationDelay = cmp.Or(c.InterpolationDelay, max(100*time.Millisecond, twoSnapshots))

	// With a longer gap, a client's history would fill between two snapshots.
	const longestGap = hosted.MaxPending / 2
	slowest := max((match.TickRate+longestGap-1)/longestGap, 1)

	var role error
	switch {
	case c.Host && c.JoinOnly:
		role = fmt.Errorf("%w: a Host starts the match, so it cannot be JoinOnly", instep.ErrConfig)
	case c.Host || offline:
	case c.Spectate && c.Resume != nil:
		role = terms.ErrSpectatorResumes
	case c.Record != nil:
		role = fmt.Errorf("%w: a client does not have every input, so it cannot record; set Record on the host", instep.ErrConfig)
	default:
		role = terms.Within("a client's Local", match.Local, 0, hosted.MaxLocal)
	}
	return match, s, errors.Join(err, role,
		terms.Within("MaxLocal", s.MaxLocal, 1, hosted.MaxLocal),
		terms.Within("SnapshotRate", s.SnapshotRate, slowest, max(match.TickRate, 1)),
		terms.Within("InterpolationDelay", s.InterpolationDelay, time.Millisecond, hosted.MaxDelay),
		terms.Within("MaxExtrapolation", s.MaxExtrapolation, 0, hosted.MaxDelay),
		terms.Within("Rewind", c.Rewind, RewindView, RewindHalfTrip),
		terms.Within("MaxRewind", s.MaxRewind, time.Millisecond, hosted.MaxDelay),
	)
}
