package desync

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/lockstep"
	"github.com/instep-netcode/instep/replay"
	"github.com/instep-netcode/instep/rollback"
	"github.com/instep-netcode/instep/transport/netsim"
)

// peer is one player's session in a room.
type peer[I any] struct {
	room *room[I]
	stay
	next    int // the tick of the script that gives the next input
	conn    *netsim.Conn
	session instep.Session

	started, closed bool
	confirmed       instep.Tick
	effects         []instep.AnyEffect // those confirmed, as they were fired
	recording       bytes.Buffer
	closeErr        error
}

func (p *peer[I]) open() (err error) {
	match := p.room.script.match
	match.Token = fmt.Sprint("peer ", p.conn.Self())
	match.Reserve = -1
	match.JoinOnly = p.from > 0 // or it would start a match of its own, if the one who admits it leaves
	match.Record, match.RecordEveryHash = &p.recording, true
	game := p.room.newWorld()
	if p.room.model == lockstepModel {
		p.session, err = lockstep.New(game, p.input, p.conn, lockstep.Config{Match: match})
	} else {
		p.session, err = rollback.New(game, p.input, p.conn, rollback.Config{Match: match})
	}
	return err
}

func (p *peer[I]) input(instep.Player) (input I) {
	s := p.room.script
	if p.next < p.to {
		input = s.inputs[p.next*s.width()+p.seat]
		p.next++
	}
	return input
}

func (p *peer[I]) seated() bool { return p.started && !p.closed }

func (p *peer[I]) close() {
	if !p.closed {
		p.closed, p.closeErr = true, errors.Join(p.session.Close(), p.conn.Close())
	}
}

func (p *peer[I]) update(now time.Time) *failure {
	if p.closed {
		return nil
	}
	err := p.session.Update(now)
	if desync, ok := errors.AsType[*instep.DesyncError](err); ok {
		return &failure{fault: networked, tick: int(desync.Tick), others: desync.Fields}
	}
	if p.from > 0 && turnedAway(err) {
		p.close()
		return nil
	}
	if err != nil {
		return &failure{fault: networked, tick: int(p.confirmed), err: err}
	}
	ended := false
	p.confirmed = p.session.Confirmed()
	for event := range p.session.Events() {
		switch event := event.(type) {
		case instep.Started:
			p.started = true
		case instep.Ended:
			ended = true
		case instep.AnyEffect:
			if event == event.With(instep.Confirmed) {
				p.effects = append(p.effects, event.With(instep.Fired))
			}
		}
	}
	if ended {
		p.close()
	}
	return nil
}

// audit compares what the session confirmed with a straight run of its recording.
func (p *peer[I]) audit() *failure {
	p.close()
	if !p.started {
		return nil
	}
	game := p.room.newWorld()
	_, err := replay.Verify(game, bytes.NewReader(p.recording.Bytes()))
	if diverged, ok := errors.AsType[*replay.DivergedError](err); ok {
		return &failure{fault: networked, tick: int(diverged.Tick), others: diverged.Fields}
	}
	s, loadErr := p.room.load(&p.recording)
	if err := errors.Join(p.closeErr, err, loadErr); err != nil {
		return &failure{fault: networked, tick: int(p.confirmed), err: err}
	}
	m, confirmed := p.room.boot(s), p.effects
	s.cut(int(p.confirmed - s.origin.tick))
	for tick := range s.ticks() {
		want := m.play(s, tick).Effects
		got := confirmed[:min(len(want), len(confirmed))]
		if tick == s.ticks()-1 {
			got = confirmed
		}
		if !sameEffects(want, got) {
			diffs := diffOutcomes(instep.Outcome{Effects: want}, instep.Outcome{Effects: got})
			return &failure{fault: networked, tick: int(s.origin.tick) + tick, others: diffs}
		}
		confirmed = confirmed[len(got):]
	}
	return nil
}

// sameEffects ignores the order, which a rollback may change within a tick.
func sameEffects(a, b []instep.AnyEffect) bool {
	if slices.Equal(a, b) {
		return true
	}
	surplus := map[instep.AnyEffect]int{}
	for _, effect := range a {
		surplus[effect]++
	}
	for _, effect := range b {
		surplus[effect]--
		if surplus[effect] < 0 {
			return false
		}
	}
	return len(a) == len(b)
}
