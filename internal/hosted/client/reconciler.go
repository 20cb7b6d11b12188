package client

import (
	"bytes"
	"errors"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/hosted"
	"github.com/instep-netcode/instep/internal/hosted/snapshot"
	"github.com/instep-netcode/instep/internal/link/stream"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/session"
	"github.com/instep-netcode/instep/internal/session/terms"
	"github.com/instep-netcode/instep/internal/sim/timeline"
)

var errUnsound = errors.New("authority: the host sent a snapshot or news that makes no sense; run the same build on both, with a Hide that leaves a state which decodes")

// reconciler takes the host's word. A snapshot is taken together with the news of
// the ticks before it, so that events, effects and state always agree.
type reconciler struct {
	driver *session.Driver
	peer   *hosted.Peer
	visit  *visit

	predictor *predictor

	snapshots snapshot.Receiver
	news      stream.Stream
	cursor    stream.Cursor
	seed      uint64

	item    hosted.News        // the news of the tick that is being read
	effects []instep.AnyEffect // its effects, decoded
	guess   []byte             // room for the encoding of a predicted state
}

func (r *reconciler) takeNews(segment *wire.Segment) { r.news.Receive(segment, r.cursor.Offset) }

func (r *reconciler) takePart(in *wire.Reader) bool {
	part, ok := snapshot.ReadPart(in)
	if ok {
		r.snapshots.Receive(part, r.driver.Now())
	}
	return ok
}

// fetch asks for more of a snapshot that is too large to be pushed.
func (r *reconciler) fetch() {
	fetch := r.snapshots.Fetch
	if fetch == nil {
		return
	}
	r.driver.Want(&r.visit.host, fetch)
	if !r.driver.Shown() {
		r.driver.TellLoading(fetch)
	}
}

// reconcile adopts the snapshots that are complete, and reports whether there was any.
func (r *reconciler) reconcile() (adopted bool) {
	for !r.driver.Failed() && !r.driver.Ended() {
		snap, head := r.snapshots.Take(r.news.Horizon())
		if snap == nil {
			break
		}
		adopted = true
		if !r.adopt(snap, head) {
			r.driver.Fail(errUnsound)
		}
	}
	if r.driver.Shown() && !r.driver.Ended() {
		r.tellPause()
	}
	return adopted
}

func (r *reconciler) tellPause() {
	_, told := r.driver.PausedAt()
	if paused := r.visit.latest.Status == hosted.Paused && r.visit.latest.Tick == r.driver.Confirmed(); !paused {
		r.driver.TellUnpaused()
	} else if !told {
		r.driver.TellPaused(r.driver.Confirmed(), r.visit.latest.By)
	}
}

// adopt makes a snapshot the confirmed state, and reports whether it was sound.
func (r *reconciler) adopt(snap *snapshot.Snapshot, head snapshot.Head) bool {
	r.driver.TellUnpaused()
	saved, p := r.visit.playhead.room(), r.predictor
	if head.Used < p.used || head.Used > p.inputs.Horizon() || saved.Decode(snap.State) != nil {
		return false
	}
	if !r.readNews(snap.Tick) || !r.visit.welcomed || !p.rebase(snap.Row, head.Used) {
		return false
	}

	if r.driver.Shown() {
		r.driver.Adopt(snap.Tick, saved, r.predicted(snap))
	} else {
		r.visit.playhead.clear()
		r.driver.Reseed(r.seed)
		r.driver.Load(snap.Tick, saved, timeline.Endless)
		r.driver.Show(r.visit.seats)
		r.driver.TellLive(snap.Tick)
	}
	r.visit.playhead.add(snap.Tick, saved, r.driver.Now())
	if head.Final {
		r.driver.Timeline.Cut(snap.Tick)
		r.driver.End()
	}
	return true
}

// predicted reports whether this client has run to just the state of a snapshot.
func (r *reconciler) predicted(snap *snapshot.Snapshot) bool {
	guess, guessed := r.driver.Timeline.Guessed(snap.Tick)
	if !guessed || r.driver.Timeline.Over() <= snap.Tick {
		return false
	}
	r.guess = guess.Append(r.guess[:0])
	return bytes.Equal(r.guess, snap.State)
}

// readNews acts on the news of the ticks before one, and reports whether it was sound.
func (r *reconciler) readNews(before instep.Tick) bool {
	for {
		at, ok := r.cursor.Upcoming(&r.news)
		if !ok || at > before {
			r.news.Trim(r.cursor.Position)
			return true
		}
		step := r.cursor.Read(&r.news, at, 0)
		if step.Faulty || hosted.NewsCodec.Decode(&r.item, step.Note) != nil {
			return false
		}
		if len(r.item.Welcome) > 0 && !r.takeWelcome(&r.item.Welcome[0]) {
			return false
		}
		if r.driver.Shown() && !r.announce(at-1) {
			return false
		}
		if len(r.item.Live) > 0 && !r.takeLive(r.item.Live[0], at) {
			return false
		}
	}
}

// takeLive goes over to the live terms that hold from a tick on, and reports whether they are sound.
func (r *reconciler) takeLive(live terms.Live, tick instep.Tick) bool {
	if !live.Speed.Sound() {
		return false
	}
	if live != r.driver.Live {
		r.driver.SetLive(live)
		r.visit.playhead.hear(r.peer, r.visit.latest.Tick, false)
		r.driver.TellLive(tick)
	}
	return true
}

func (r *reconciler) takeWelcome(w *hosted.Welcome) bool {
	for i, p := range w.Seats {
		if p < 0 || int(p) >= r.driver.Config.MaxPlayers || i > 0 && p <= w.Seats[i-1] {
			return false
		}
	}
	if r.visit.welcomed || len(w.Seats) != r.driver.Config.Local && len(w.Seats) != 0 {
		return false
	}
	r.visit.welcomed, r.seed = true, w.Seed
	r.visit.seats = append(r.visit.seats, w.Seats...)
	r.visit.delay, r.visit.dilation = min(max(w.Delay, 0), hosted.MaxDelay), w.HostsDilation()
	return true
}

// announce tells the game's loop what happened in a tick, and reports whether that was sound.
func (r *reconciler) announce(tick instep.Tick) bool {
	for _, change := range r.item.Changes {
		if int(change.Player) >= r.driver.Config.MaxPlayers {
			return false
		}
		r.driver.Tell(change.Event(tick))
	}
	r.effects = r.effects[:0]
	for _, encoded := range r.item.Effects {
		if e, ok := r.peer.Types.Decode(encoded); ok {
			r.effects = append(r.effects, e)
		} else if !r.visit.warned {
			r.visit.warned = true
			r.driver.Config.Logger.Warn("ignoring effects of a type that is not in Config.Effects", "tick", tick)
		}
	}
	r.driver.Timeline.ConfirmEffects(tick, r.effects)
	return true
}
