// Package client plays in a match that a host runs. It sends inputs, predicts
// what they will do, and takes the host's word for what they did.
//
// Such a peer is in one of two roles, each a [hosted.Source]. An applicant looks
// for the host and asks to join. A client has been let in.
package client

import (
	"errors"
	"slices"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/hosted"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/session"
	"github.com/instep-netcode/instep/internal/session/hello"
	"github.com/instep-netcode/instep/internal/sim"
	"github.com/instep-netcode/instep/state"
	"github.com/instep-netcode/instep/transport"
)

// visitor is what a peer that does not host keeps, whichever role it has. It
// answers the game's loop as for a peer that holds no state of the match.
type visitor struct {
	*hosted.Peer
	host     session.Address // the one peer that is believed; Peer is 0 until it is chosen
	heard    time.Duration   // when the host was last heard
	asked    time.Duration   // when it was last asked for a place
	patient  bool            // the game's loop would wait for the silent host for ever
	playhead playhead

	warned bool          // the log has told of an effect that cannot be decoded
	update hosted.Update // the message that is being read, kept to save an allocation
	bye    hosted.Bye    // the message that is being read, kept to save an allocation
}

// New returns a peer that has yet to find its host.
func New(game sim.Game, conn transport.Conn, match instep.Match, settings hosted.Settings) (*hosted.Peer, error) {
	v := &visitor{playhead: playhead{game: game}}
	var err error
	if v.Peer, err = hosted.NewPeer(game, conn, match, settings, v.confirmable); err != nil {
		return nil, err
	}
	v.Hello.Seats = uint8(match.Local)
	v.Become(&applicant{visitor: v})
	return v.Peer, nil
}

// confirmable is a [hosted.Sieve] that drops the effects which the host could never confirm.
func (v *visitor) confirmable(effects []instep.AnyEffect) []instep.AnyEffect {
	return slices.DeleteFunc(effects, func(e instep.AnyEffect) bool { return v.Types.Learn(e) != nil || v.View.HidesEffects() })
}

// open returns the body of a packet, if it is a sound one from the host.
func (v *visitor) open(packet transport.Packet) (body []byte, ok bool) {
	if packet.From != v.host.Peer || v.host.Peer == 0 || v.Failed() {
		return nil, false
	}
	return wire.Open(packet.Data, v.host.In)
}

// Describe has nothing to do, as the hellos of a peer that does not host never change.
func (*visitor) Describe(*hello.Contact) {}

// checkHost acts on a host that is gone or has turned this peer away, and reports
// whether neither is so.
func (v *visitor) checkHost() bool {
	c := v.Room.Contact(v.host.Peer)
	same := c != nil && c.Nonce == v.host.Nonce
	movedOn := c != nil && c.Nonce != 0 && !same
	switch {
	case v.Now()-v.heard >= v.Config.Timeout && !v.patient || movedOn:
		v.loseHost()
	case same && c.Refusal.Err() != nil:
		v.Fail(c.Refusal.Err())
	default:
		return true
	}
	return false
}

// tellSilence tells the game's loop when the host falls silent, and when it is back.
func (v *visitor) tellSilence() {
	silence := v.Now() - v.heard
	if v.Started() && !v.Failed() {
		v.TellSilence(v.host.Peer, nil, silence >= session.InterruptAfter, v.Config.Timeout-silence)
	}
	v.patient = v.patient && v.Interrupted(v.host.Peer)
}

// loseHost gives up on the host. If the game's loop never heard of its match,
// there is no harm done, and this peer looks for another.
func (v *visitor) loseHost() {
	if v.Started() {
		v.Fail(hosted.ErrHostLost)
		return
	}
	v.host = session.Address{}
	v.Renew()
	v.Become(&applicant{visitor: v})
}

// dismissed acts on a Bye.
func (v *visitor) dismissed() {
	switch {
	case v.bye.Closed:
		v.loseHost()
	case v.bye.Refusal.Err() != nil:
		v.Fail(v.bye.Refusal.Err())
	default: // this peer was dropped, and asks for a place anew
		v.Hide()
		v.Renew()
		v.host, v.heard = v.AddressOf(v.host.Peer, v.host.Nonce), v.Now()
		v.Become(&applicant{visitor: v})
	}
}

func (v *visitor) Measure(stats *instep.Stats) { stats.TargetDepth = v.Config.Dilation.Target }
func (v *visitor) Alpha() float64              { return v.playhead.sinceNewest(v.Peer) }

// Previous returns the snapshot before the newest.
func (v *visitor) Previous() state.Value {
	if kept := v.playhead.kept; len(kept) > 1 {
		return kept[len(kept)-2].state.View()
	}
	return v.Timeline.Previous()
}

func (v *visitor) Interpolated() (from, to state.Value, alpha float64) { return v.playhead.pair() }

func (v *visitor) Awaited() transport.Peer    { return v.host.Peer }
func (*visitor) Local() []instep.Player       { return nil }
func (*visitor) Rewound(instep.Player) uint16 { return 0 }

// Pause cannot stop the host, but waits for one that is silent.
func (v *visitor) Pause() { v.patient = v.Interrupted(v.host.Peer) }

func (v *visitor) Unpause() { v.patient = false }

// The rest is for the host alone to know or to do.

func (*visitor) Guessed(instep.Player) int64 { return 0 }
func (*visitor) Kick(instep.Player) error    { return errors.New("authority: only the host can kick") }
