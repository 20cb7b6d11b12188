package lobby

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"reflect"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/lobby/internal/board"
	"github.com/instep-netcode/instep/lobby/internal/node"
	"github.com/instep-netcode/instep/transport"
)

// ownChannel is the lobby's channel of its Conn. Each match has another.
const ownChannel = 0

// Lobby is one peer's part in a lobby. Call its methods from one goroutine.
type Lobby[P, S any] struct {
	match    instep.Match
	profile  format[P]
	settings format[S]
	node     *node.Node
	stage    stage
	events   queue
	view     view[P, S]
}

// New enters the lobby of conn's room, or opens it. From then on only the lobby may
// use conn, and a Conn serves one lobby.
func New[P, S any](conn transport.Conn, cfg Config[P, S]) (*Lobby[P, S], error) {
	if v := reflect.ValueOf(conn); !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil() {
		return nil, fmt.Errorf("%w: a lobby needs a Conn, and this one is nil", instep.ErrConfig)
	}
	cfg, err := cfg.resolve()
	profile, profileErr := newFormat[P]("profile", MaxProfile, false)
	settings, settingsErr := newFormat[S]("settings", MaxSettings, true)
	if err := errors.Join(err, profileErr, settingsErr); err != nil {
		return nil, err
	}
	firstProfile, profileErr := profile.encode(cfg.Profile)
	firstSettings, settingsErr := settings.encode(cfg.Settings)
	if err := errors.Join(profileErr, settingsErr); err != nil {
		return nil, err
	}

	version, split := cfg.Match.Version, transport.Split(conn)
	terms := node.Terms{
		Version: version[:min(len(version), node.ShownVersion)], VersionHash: xxh3.HashString(version),
		Profile: profile.codec.Schema().Fingerprint(), Settings: settings.codec.Schema().Fingerprint(), Rules: cfg.rules(),
	}
	n := node.New(split.Open(ownChannel),
		node.Config{Terms: terms, Secret: roster.SecretOf(cfg.Match.Token), Host: cfg.Host, Timeout: cfg.Timeout, Settings: firstSettings},
		board.Card{Profile: firstProfile, Local: uint8(cfg.Match.Local), Spectate: cfg.Match.Spectate})
	l := &Lobby[P, S]{match: cfg.Match, profile: profile, settings: settings, node: n, stage: stage{node: n, split: split}}
	l.view.board = n.Board
	l.redraw()
	return l, nil
}

// Update exchanges packets. Call it once per refresh, in the lobby and during a match.
// It never blocks. An error is final: every later call returns it again.
func (l *Lobby[P, S]) Update(now time.Time) error {
	if !l.events.has(is[Ended]) {
		l.stage.closeEnded()
	}
	err := l.node.Update(now)
	l.publish()
	return err
}

// Events yields, once each and in order, what has happened since it was last drained.
func (l *Lobby[P, S]) Events() iter.Seq[Event] { return l.events.drain }

// Close leaves the lobby, and closes the Conn of its match, so close the session first.
// It leaves the lobby's own Conn open.
func (l *Lobby[P, S]) Close() {
	l.node.Close(ErrClosed)
	l.publish()
	l.stage.closeEnded()
}

// Self returns this member's Peer.
func (l *Lobby[P, S]) Self() transport.Peer { return l.node.Self }

// Owner returns the owner. It is 0 until the lobby has heard from those who came
// earlier, as while the first of them is in a hidden tab.
func (l *Lobby[P, S]) Owner() transport.Peer { return l.node.Board.Owner() }

// Members returns the members, this one included, in the order of their arrival. The
// slice is read-only.
func (l *Lobby[P, S]) Members() []Member[P] { return l.view.members }

// Member returns the member that is a peer, if there is one.
func (l *Lobby[P, S]) Member(peer transport.Peer) (Member[P], bool) {
	for _, m := range l.view.members {
		if m.Peer == peer {
			return m, true
		}
	}
	return Member[P]{}, false
}

// Settings returns the owner's settings. What their slices and maps hold is read-only.
func (l *Lobby[P, S]) Settings() S { return l.view.settings }

// Playing reports whether a match is being played, with or without this member.
func (l *Lobby[P, S]) Playing() bool { return l.node.Board.Running() }

// Token returns the secret to give as Match.Token after a restart, or on the day that
// a saved game goes on, to get the same seats back.
func (l *Lobby[P, S]) Token() string { return l.match.Token }

// SetProfile changes what this member shows of itself.
func (l *Lobby[P, S]) SetProfile(profile P) error {
	encoded, err := l.profile.encode(profile)
	if err == nil {
		l.changeCard(func(c *board.Card) { c.Profile = encoded })
	}
	return cmp.Or(l.node.Err(), err)
}

// SetReady says whether this member is ready to play. The flag falls when the settings
// change, and when the member enters a match. If one is being played that it has not
// been in, being ready puts it in, as DropIn does.
func (l *Lobby[P, S]) SetReady(ready bool) {
	l.changeCard(func(c *board.Card) {
		c.ReadyFor = 0
		if ready {
			c.ReadyFor = l.node.Board.Head.Stamp()
		}
	})
}

// SetSpectate gives up this member's seats, or asks for free ones. It does not change
// a match that the member is in.
func (l *Lobby[P, S]) SetSpectate(spectate bool) {
	l.changeCard(func(c *board.Card) { c.Spectate = spectate })
}

func (l *Lobby[P, S]) changeCard(change func(*board.Card)) {
	card := l.node.Card()
	change(&card)
	l.node.SetCard(card)
	l.publish()
}

// Say sends a line of chat to every member, in the lobby, the match or a pause. Line
// ends in it become spaces, other control characters are dropped, and an empty line is
// not sent. A member may say two lines a second, or ten at once.
func (l *Lobby[P, S]) Say(text string) error {
	text = cleanText(text, false)
	switch {
	case len(text) > MaxText:
		return fmt.Errorf("%w: the line has %d bytes, and may have %d", ErrTooLarge, len(text), MaxText)
	case text == "":
		return l.node.Err()
	}
	return l.node.Say(text)
}

// Track has the lobby watch the session that was made from the latest [Started]. If
// that cannot start, because a player has left or has not come within 30 s, the match
// ends as [CalledOff]. Without Track the session would wait for ever.
func (l *Lobby[P, S]) Track(session instep.Session) { l.stage.track(session) }

// Return takes this member out of its match and back to the lobby, with an [Ended].
// Call it when the session has ended or failed, or when the player quits the match.
func (l *Lobby[P, S]) Return() {
	if l.stage.quit() {
		l.events.push(Ended{Reason: Returned})
		l.publish()
	}
}

// CanDropIn returns the error that DropIn would, for a button.
func (l *Lobby[P, S]) CanDropIn() error {
	switch {
	case l.node.Err() != nil:
		return l.node.Err()
	case !l.stage.open():
		return ErrNoMatch
	}
	return nil
}

// DropIn puts this member in the match that others are playing, with a [Started], also
// if it has quit that match with Return. It joins late, in its seats or as a spectator.
func (l *Lobby[P, S]) DropIn() error {
	if err := l.CanDropIn(); err != nil {
		return err
	}
	l.events.push(l.started(l.stage.begin(false)))
	l.publish()
	return nil
}
