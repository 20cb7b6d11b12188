// Package session is the driver that every live session runs on, whatever its
// network model.
//
// The [Driver] owns what all sessions have: the clock, the timeline, the events,
// the replay, the phase and the failure. What differs between them is a [Source].
package session

import (
	"fmt"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/clocksync"
	"github.com/instep-netcode/instep/internal/session/hello"
	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/internal/session/terms"
	"github.com/instep-netcode/instep/internal/sim"
	"github.com/instep-netcode/instep/internal/sim/timeline"
	"github.com/instep-netcode/instep/pace"
	"github.com/instep-netcode/instep/replay"
	"github.com/instep-netcode/instep/transport"
)

const (
	// TendEvery is the pace of all that need not happen on every update.
	TendEvery = 45 * time.Millisecond
	// QuietAfter is the silence after which a peer is sought by other means.
	QuietAfter = 300 * time.Millisecond
	// InterruptAfter is the silence after which the game's loop is told.
	InterruptAfter = 450 * time.Millisecond
	// AfterPause is how long after a pause a peer that is still silent is not dropped.
	AfterPause = time.Second
	// Goodbyes is how many copies go out of a packet that no later one will repeat.
	Goodbyes = 4

	// maxElapsed is the most time that one update accounts for.
	maxElapsed = 250 * time.Millisecond
)

// Driver runs one peer's part in a match.
type Driver struct {
	Port
	Narrator

	Config   instep.Match // the settings, with their defaults filled in
	Game     sim.Game
	Timeline *timeline.Timeline
	Clock    pace.Clock
	Pulse    clocksync.Pulse
	Tally    Tally
	Workload Workload
	Live     terms.Live // set by SetLive
	Resume   Resumption

	source    Source
	row       sim.Row       // the row that is being run, kept to save an allocation
	hash      uint64        // the hash of the state after the last confirmed tick that was hashed
	greetFrom int           // the index of the contact that is first in line for a hello
	tendDue   time.Duration // when the source is next tended
	updatedAt time.Time     // the time given to the last update
	tenancy   *tenancy
	err       error
}

// New returns the driver of a game in its first state, and reads the saved game if
// there is one. The timeline keeps about history bytes of past states. The caller
// must give it a source with Become.
func New(game sim.Game, conn transport.Conn, mode terms.Mode, match instep.Match, history int) (*Driver, error) {
	if err := CheckConn(conn); err != nil {
		return nil, err
	}
	d := &Driver{Config: match, Game: game}
	d.Timeline = timeline.New(game, history, &d.events)
	d.Clock.Rate, d.Clock.MaxCatchUp = match.TickRate, maxElapsed
	d.SetLive(terms.Live{})

	first := d.Timeline.Settled()
	d.hash = first.Hash()
	d.Port.init(conn, &match, terms.Of(mode, &match, first, game.InputSchema()), &d.Pulse)
	d.Narrator.init(d.Timeline, match.Record, replay.Header{
		Version: match.Version, Mode: mode.String(), TickRate: match.TickRate, Players: match.Players, MaxPlayers: match.MaxPlayers,
		State: first.Schema(), Input: game.InputSchema(), Meta: match.RecordMeta, EveryHash: match.RecordEveryHash,
	})
	d.Resume.driver, d.tenancy = d, newTenancy(conn)
	if err := d.Resume.read(match.Resume); err != nil {
		return nil, fmt.Errorf("instep: cannot resume the saved game: %w", err)
	}
	return d, nil
}

// Become gives the session another role. If an update is under way, the new role takes its next step.
func (d *Driver) Become(role Source) { d.source = role }

// Source returns the session's present role.
func (d *Driver) Source() Source { return d.source }

// Update exchanges packets and runs the ticks that are due.
func (d *Driver) Update(now time.Time) error {
	if d.Failed() {
		return d.err
	}
	defer d.recordCrash()
	due := d.advance(now)
	d.receive()
	if !d.Failed() {
		d.tend()
	}
	if !d.Failed() {
		d.source.Simulate(due)
	}
	if err := d.Game.Err(); err != nil {
		d.Fail(err)
	}
	if !d.Failed() {
		d.source.Send()
		d.transfers.Send(&d.Budget, d.Now(), d.Buf)
	}
	return d.err
}

// advance moves the session's time to now, and returns the ticks that are due.
func (d *Driver) advance(now time.Time) (due int) {
	d.open(now)
	due = d.Clock.Advance(now)
	d.Pulse.Advance(d.Clock.Elapsed())
	took := d.Clock.Elapsed()
	if took >= maxElapsed { // the clock has dropped the rest
		took = min(now.Sub(d.updatedAt), time.Minute)
		d.Pulse.Lapsed, d.Room.Lapsed = d.Pulse.Now, d.Pulse.Now
	}
	d.updatedAt = now
	d.Workload.begin(took, d.Timeline.Steps)
	return due
}

// receive gives the source the packets that wait, up to a bound. The rest stay in
// the Conn, whose queue has a bound of its own.
func (d *Driver) receive() {
	const maxPerUpdate = 8192
	for range maxPerUpdate {
		packet, ok := d.conn.Receive()
		if !ok {
			return
		}
		d.take(packet, d.source)
	}
}

func (d *Driver) tend() {
	if d.Pulse.Now < d.tendDue {
		return
	}
	d.tendDue = d.Pulse.Now + TendEvery
	peers := d.conn.Peers()
	if !d.keepsConn(peers) {
		return
	}
	d.Resume.expire()
	d.Room.Sync(peers, d.Pulse.Now)
	d.Budget.Slow = d.Workload.strained(d.Now())
	d.Budget.Tend(len(d.Room.Contacts))
	d.source.Tend()
	if !d.Failed() {
		d.greet()
	}
}

// Now returns the session's own time, which starts at 0 and never jumps.
func (d *Driver) Now() time.Duration { return d.Pulse.Now }

// Refuse turns a contact away, and tells the game's loop the first time.
func (d *Driver) Refuse(c *hello.Contact, why roster.Refusal) {
	if !c.Refuse(why) {
		return
	}
	err := why.Err()
	if why == roster.Mismatch {
		err = c.Mismatch()
	}
	d.Config.Logger.Info("refused a peer", "peer", c.Peer, "reason", err)
	d.Tell(instep.Refused{Peer: c.Peer, Err: err})
}

// RefuseMismatches turns away those who seek a match on other terms.
func (d *Driver) RefuseMismatches() {
	for _, c := range d.Room.Contacts {
		if c.Differs != nil && c.Status.Phase == hello.Gathering {
			d.Refuse(c, roster.Mismatch)
		}
	}
}

// Outlasts reports whether this peer gathers on in spite of a contact with other terms.
func (d *Driver) Outlasts(odd *hello.Contact) bool {
	self := d.Self
	if d.Config.Spectate {
		self = 0
	}
	return d.Config.OnMismatch == instep.RefuseOnMismatch && d.Room.Latecomer(odd, self, d.Now())
}

// Fail ends the session for good, unless it has failed already.
func (d *Driver) Fail(err error) {
	if d.Failed() {
		return
	}
	d.Config.Logger.Info("session ends", "peer", d.Self, "reason", err)
	d.err = err
	d.source.Leave(err)
}

// Failed reports whether the session is over.
func (d *Driver) Failed() bool { return d.err != nil }

// Close leaves the match and completes the replay. The Conn stays open.
func (d *Driver) Close() error {
	d.Fail(instep.ErrClosed)
	return d.closeReplay()
}
