package sequenced_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/transport"
	"github.com/instep-netcode/instep/transport/netsim"
)

var (
	seeds = flag.Int("seeds", 0, "how many seeds the campaign plays; by default a few hundred")
	first = flag.Uint64("first", 1, "its first seed")
)

// failedOnce is the seeds that have found a fault.
var failedOnce = []uint64{293, 467, 592, 621, 749, 3646, 7587, 18268, 22479, 16017, 24668, 25271, 27000, 30388, 31428, 32454, 33441, 37933, 43956, 47066, 36116, 51081, 70056, 93519, 96729, 99797, 25346, 59049, 69949, 75254}

func TestCampaign(t *testing.T) {
	count := 200
	if testing.Short() {
		count = 30
	}
	list := slices.Clone(failedOnce)
	if *seeds > 0 {
		count, list = *seeds, nil
	}
	for i := range uint64(count) {
		list = append(list, *first+i)
	}
	for _, seed := range list {
		t.Run("seed="+strconv.FormatUint(seed, 10), func(t *testing.T) { newTrial(t, seed).run() })
	}
}

// trial is the match of one seed, and what has been done to it.
type trial struct {
	*room
	anchor   *client // never leaves and is never corrupt, so that the match has a state
	timeout  time.Duration
	script   []string
	awayTill map[*client]time.Duration // when each was last frozen or cut off

	unsure    map[*client]bool // it was away when a sequencer died, and so may have ticks that the others lack
	dropped   map[*client]bool // it may have timed out, and lost orders
	corrupt   *client
	corruptAt instep.Tick
	split     bool          // two sequencers may have run the match at once
	laden     bool          // a large input may be on its way
	isolated  time.Duration // how long sequencers have been frozen or cut off, in all
	diedAt    time.Duration // when a sequencer last did, or 0
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func newTrial(t *testing.T, seed uint64) *trial {
	draw := rand.New(rand.NewPCG(seed, 3))
	link := pick(draw, netsim.LAN, netsim.Good, netsim.WiFi, netsim.WiFi, netsim.Bad)
	link.Duplicate, link.Burst = pick(draw, 0, 0, 0.05), pick(draw, 0.0, 0, 2)
	match := instep.Match{
		Players: 1 + draw.IntN(4), TickRate: pick(draw, 15, 15, 15, 20, 20, 30, 60), Timeout: 3 * time.Second,
		OnDesync: pick(draw, instep.StopOnDesync, instep.RepairOnDesync, instep.RepairOnDesync, instep.ContinueOnDesync),
	}
	match.MaxPlayers = match.Players + draw.IntN(4)
	r := newRoom(t, seed, link, match)
	r.lockstep, r.sparse, r.ballast, r.config.Allow = draw.IntN(2) == 0, pick(draw, 1, 1, 8), pick(draw, 0, 0, 0, 0, 3000), transport.AllPowers
	return &trial{room: r, timeout: match.Timeout, awayTill: map[*client]time.Duration{}, unsure: map[*client]bool{}, dropped: map[*client]bool{}}
}

func (t *trial) say(format string, args ...any) {
	t.script = append(t.script, fmt.Sprintf("%.2f ", t.Now().Seconds())+fmt.Sprintf(format, args...))
}

func (t *trial) span(most time.Duration) time.Duration {
	return time.Duration(t.rand.Int64N(int64(most)))
}

func (t *trial) run() {
	defer func() {
		if t.t.Failed() {
			t.t.Logf("%d of %d players at %d Hz, %v, lockstep %v: %s", t.match.Players, t.match.MaxPlayers, t.rate(), t.match.OnDesync, t.lockstep, strings.Join(t.script, "; "))
		}
	}()
	t.anchor = t.add()
	s := t.addSequencer()
	for i := 1; i < t.match.Players; i++ {
		if i == 1 && t.rand.IntN(3) == 0 {
			t.addLocal(s)
		} else {
			t.add()
		}
	}
	if t.rand.IntN(3) == 0 {
		t.addSequencer()
	}
	t.await(20*time.Second, "the match starts", func() bool { return t.anchor.Confirmed() > 0 })
	for range 1 + t.rand.IntN(6) {
		t.Run(t.span(time.Second))
		if t.anchor.alive() {
			t.fault()
		}
	}
	t.settle()
	t.conclude()
}

// living returns the clients that still have a session.
func (t *trial) living() []*client {
	return slices.DeleteFunc(slices.Clone(t.clients), func(c *client) bool { return !c.alive() })
}

// current returns the sequencer that has the most players, or nil.
func (t *trial) current() (best *station) {
	for _, s := range t.stations {
		if !s.dead && s.Stats().Players > 0 && (best == nil || s.Stats().Players > best.Stats().Players) {
			best = s
		}
	}
	return best
}

func (t *trial) hostOf(c *client) *station {
	if at := slices.IndexFunc(t.stations, func(s *station) bool { return s.local == c }); at >= 0 {
		return t.stations[at]
	}
	return nil
}

func (t *trial) fault() {
	c, s := pick(t.rand, t.living()...), t.current()
	expendable := c != t.anchor && t.hostOf(c) == nil
	switch kind := t.rand.IntN(16); {
	case kind == 0:
		t.say("join")
		t.add(func(m *instep.Match) { m.Local = min(pick(t.rand, 1, 1, 2), m.MaxPlayers) })
	case kind == 1:
		t.say("watch")
		t.add(watching)
	case kind <= 3 && t.hostOf(c) == nil:
		t.absent(c, expendable)
	case kind == 4 && expendable:
		t.leave(c)
	case kind == 5 && expendable && !c.watches:
		t.say("restart %d", c.number)
		t.remove(c)
		t.add(token(c.Token()))
	case kind == 6:
		t.say("pause %d", c.number)
		c.Pause()
	case kind == 7:
		t.say("unpause %d", c.number)
		c.Unpause()
	case kind == 8 && c != t.anchor && c.Local() != nil:
		t.say("kick %d: %v", c.number, t.anchor.Kick(c.Local()[0]))
		t.excuseSpectators()
	case kind == 9:
		t.say("speed %d: %v", c.number, c.SetSpeed(pick(t.rand, 0.5, 1, 2)))
	case kind == 10:
		t.say("lock %d: %v", c.number, c.LockSeats())
		c.cargo, t.laden = t.rand.IntN(4000), true
	case kind == 11 && c != t.anchor && t.corrupt == nil && c.Stats().Phase == instep.PhaseRunning:
		t.corrupt, t.corruptAt = c, c.corrupt()
		t.say("corrupt %d at %d", c.number, t.corruptAt)
	case kind <= 13 && kind >= 12 && s != nil:
		t.kill(s)
	case kind == 14 && s != nil:
		t.isolate(s)
	case kind == 15:
		t.say("standby")
		t.addSequencer()
	}
}

// absent freezes a client or cuts it off, for a moment or until it has timed out.
func (t *trial) absent(c *client, mayTimeOut bool) {
	d := t.span(1500 * time.Millisecond)
	if mayTimeOut && t.rand.IntN(3) == 0 {
		d += t.timeout
	}
	t.dropped[c] = t.dropped[c] || d > t.timeout/2 || t.awayTill[c] > t.Now()-time.Second
	t.awayTill[c] = max(t.awayTill[c], t.Now()+d)
	t.unsure[c] = t.unsure[c] || t.takingOver()
	t.excuseSpectators()
	if t.rand.IntN(2) == 0 {
		t.say("freeze %d for %v", c.number, d)
		t.Freeze(c.machine, d)
		return
	}
	t.say("cut %d for %v", c.number, d)
	t.Cut(d, c.id())
}

func (t *trial) takingOver() bool { return t.diedAt != 0 && t.Now() < t.diedAt+5*time.Second }

// excuseSpectators is for when a player goes during a takeover, and with it perhaps ticks that a spectator has seen.
func (t *trial) excuseSpectators() {
	for _, c := range t.clients {
		t.unsure[c] = t.unsure[c] || c.watches && t.takingOver()
	}
}

func (t *trial) remove(c *client) {
	c.crash()
	t.awayTill[c] = t.Now()
	t.excuseSpectators()
}

func (t *trial) leave(c *client) {
	t.say("leave %d", c.number)
	if t.rand.IntN(2) == 0 {
		require.NoError(t.t, c.Close())
	}
	t.remove(c)
}

// kill ends a sequencer. If all was well, play must go on within 5 s.
func (t *trial) kill(s *station) {
	calm := !t.takingOver() && !t.split && !t.laden && t.corrupt == nil && s.Stats().Phase == instep.PhaseRunning
	t.diedAt = t.Now()
	for c, till := range t.awayTill {
		if till > t.Now()-time.Second {
			t.unsure[c], calm = true, false
			t.excuseSpectators()
		}
	}
	if t.rand.IntN(3) == 0 {
		t.say("close the sequencer")
		s.dead = true
		require.NoError(t.t, s.Close())
	} else {
		t.say("crash the sequencer")
		s.crash()
	}
	if s.local != nil {
		t.excuseSpectators()
	}
	if !slices.ContainsFunc(t.stations, func(s *station) bool { return !s.dead }) {
		t.Run(t.span(500 * time.Millisecond))
		t.addSequencer()
	}
	reached := s.Stats().Tick
	if calm && t.rand.IntN(2) == 0 {
		t.await(t.diedAt+5*time.Second-t.Now(), "play goes on", func() bool {
			return t.anchor.Confirmed() > reached || t.anchor.Stats().Phase == instep.PhasePaused
		})
	}
}

// bridged is how long a standby waits for a silent match, before it lets newcomers begin another.
const bridged = 4 * time.Second

// isolate freezes a sequencer or cuts it off, perhaps with a client. It comes back.
func (t *trial) isolate(s *station) {
	d := t.span(bridged)
	t.isolated += d
	t.split = t.split || d > 400*time.Millisecond || t.takingOver()
	if t.rand.IntN(2) == 0 {
		t.say("freeze the sequencer for %v", d)
		t.Freeze(s.machine, d)
		return
	}
	c := pick(t.rand, t.living()...)
	t.say("cut the sequencer and %d off for %v", c.number, d)
	t.Cut(d, slices.Compact([]transport.Peer{s.machine.Conn.Self(), c.id()})...)
}

// settle waits until all who are left play one match at its speed.
func (t *trial) settle() {
	t.quiet = true
	var since time.Duration
	from := map[*client]instep.Tick{}
	t.await(60*time.Second, "all play at full speed", func() bool {
		if !t.anchor.alive() {
			return true
		}
		t.closeSecondMatch()
		s := t.current()
		if s != nil && s.Stats().Phase == instep.PhasePaused {
			s.Unpause()
		}
		if s == nil || !t.together(s) {
			since = 0
			return false
		}
		if since != 0 && t.Now()-since < time.Second {
			return false
		}
		fast := since != 0
		for _, c := range t.living() {
			fast = fast && float64(c.Tick()-from[c]) >= 0.8*c.Stats().Speed*float64(t.rate())
			from[c] = c.Tick()
		}
		since = t.Now()
		return fast
	})
}

// closeSecondMatch has the newcomers quit who began a match of their own, if the
// anchor's was out of reach for long enough. Two such matches stay apart.
func (t *trial) closeSecondMatch() {
	seed := told[instep.Started](t.anchor)[0].Seed
	for _, c := range t.living() {
		if started := told[instep.Started](c); t.isolated > bridged && len(started) > 0 && started[0].Seed != seed {
			require.NoError(t.t, c.Close())
			t.remove(c)
		}
	}
}

// together reports whether every living client runs the match of one sequencer, which counts nobody else as a player.
func (t *trial) together(s *station) bool {
	players, stats := 0, s.Stats()
	for _, c := range t.living() {
		own := c.Stats()
		if own.Phase != instep.PhaseRunning || own.Peers[0].Peer != s.machine.Conn.Self() || stats.Tick-c.Confirmed() > instep.Tick(2*t.rate()) {
			return false
		}
		if !c.watches {
			players++
		}
	}
	return players == stats.Players && stats.Waiting == 0
}

func (t *trial) conclude() {
	if t.anchor.alive() {
		t.RunUntil(10*time.Second, t.ordersHaveRun)     // a large input may be slow to cross a lossy link
		t.RunUntil(10*time.Second, t.recordingHasBegun) // or the game might end before its first state is had
		t.anchor.ending = true
		t.await(30*time.Second, "the match ends", func() bool {
			if s := t.current(); s != nil {
				s.Unpause() // a client that was frozen may only now have asked
			}
			return !slices.ContainsFunc(t.living(), func(c *client) bool { return len(told[instep.Ended](c)) == 0 })
		})
	}
	tied := t.checkDesyncs()
	for _, c := range t.clients {
		t.checkError(c, tied)
	}
	if !t.split {
		t.agree(slices.DeleteFunc(t.living(), func(c *client) bool { return t.unsure[c] })...)
	}
	if !t.anchor.alive() {
		return
	}
	end, w := t.finish(t.anchor), t.anchor.world
	t.require(!w.Doubled, "an order ran twice")
	for _, c := range t.living() {
		t.require(told[instep.Ended](c)[0].Tick == end.Tick && c.world.Chain == w.Chain, "client %d ends elsewhere", c.number)
		t.require(told[instep.Ended](c)[0].Hash == end.Hash || t.corrupt != nil && t.match.OnDesync == instep.ContinueOnDesync, "client %d ends in another state", c.number)
		if t.keepsOrders(c) {
			t.require(!w.Skipped[c.number] && w.Orders[c.number] == c.orders, "client %d gave %d orders, and the last to run was %d", c.number, c.orders, w.Orders[c.number])
		}
	}
	// After a split the corrupt client may have been the only player, when the replay's first state was taken.
	tied = tied || t.split && end.TakenOver
	if t.corrupt == nil || t.anchor.world.Noise == 0 && !tied {
		t.verify(end)
	}
}

// keepsOrders reports whether all of a client's orders must run.
func (t *trial) keepsOrders(c *client) bool { return !t.split && !t.dropped[c] && !t.unsure[c] }

func (t *trial) recordingHasBegun() bool {
	s := t.current()
	return s == nil || s.file.Len() > 0
}

func (t *trial) ordersHaveRun() bool {
	return !slices.ContainsFunc(t.living(), func(c *client) bool { return t.keepsOrders(c) && t.anchor.world.Orders[c.number] != c.orders })
}

func (t *trial) require(holds bool, format string, args ...any) {
	if !holds {
		t.t.Helper()
		t.describe()
		t.t.Fatalf(format, args...)
	}
}

// checkDesyncs checks each report, and returns whether the corrupt state was ever not the minority's.
func (t *trial) checkDesyncs() (tied bool) {
	for _, c := range t.clients {
		for earlier, e := range told[instep.Desynced](c) {
			t.require(t.corrupt != nil, "client %d reports a desync that there was not", c.number)
			lasts := t.match.OnDesync == instep.ContinueOnDesync || t.split || t.diedAt != 0 // and may be found again
			lasts = lasts || earlier > 0 && len(t.awayTill) > 0                              // the repair may have waited for one who was away
			t.require(e.Approximate || len(e.Fields) == 1 && e.Fields[0].Path == "Noise" && (e.Tick == t.corruptAt || lasts && e.Tick > t.corruptAt), "client %d reports %v", c.number, e)
			majority := len(e.Sides[0]) > len(e.Sides[1]) && slices.Contains(e.Sides[0], c.id())
			t.require(!majority || slices.Contains(e.Sides[len(e.Sides)-1], c.id()), "client %d was disturbed, although in the majority: %v", c.number, e)
			tied = tied || c != t.corrupt || len(e.Sides[0]) == len(e.Sides[1])
		}
	}
	return tied
}

// checkError checks that a client's failure, if it has one, was called for.
func (t *trial) checkError(c *client, tied bool) {
	_, desynced := errors.AsType[*instep.DesyncError](c.err)
	did := func(what string) bool {
		return slices.ContainsFunc(t.script, func(s string) bool { return strings.Contains(s, what) })
	}
	switch {
	case c.err == nil || c.gone:
	case desynced && t.match.OnDesync == instep.StopOnDesync:
	case errors.Is(c.err, instep.ErrKicked) && did("kick"):
	case errors.Is(c.err, instep.ErrFull) && (c.number >= t.match.Players || t.split && did("join")):
	case errors.Is(c.err, instep.ErrTokenInUse) && t.split && did("restart"):
	case errors.Is(c.err, instep.ErrAbandoned) && (tied || t.split && (t.corrupt != nil || did("leave") || did("restart") || did("kick") || did("crash"))):
	default:
		t.require(false, "client %d fails: %v", c.number, c.err)
	}
}
