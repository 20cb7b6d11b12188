package session

import (
	"errors"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/session/terms"
)

// This file is how the speed and the lock of a running match change.

// Director is a [Source] that has a say in the live terms. It has each change take
// effect on one tick everywhere, where every source calls SetLive and TellLive.
type Director interface {
	AskSpeed(speed terms.Speed) error
	AskLock(locked bool) error
}

// ErrNoSay is the answer to a peer that cannot direct its match.
var ErrNoSay = errors.New("instep: this peer has no say in a running match; that takes a seat, and with a host it is the host's")

// SetSpeed asks for another speed of play.
func (d *Driver) SetSpeed(factor float64) error {
	speed, err := terms.SpeedOf(factor)
	if err != nil {
		return err
	}
	return d.direct(func(source Director) error { return source.AskSpeed(speed) })
}

// SetLocked asks for the free seats to be locked, or opened.
func (d *Driver) SetLocked(locked bool) error {
	return d.direct(func(source Director) error { return source.AskLock(locked) })
}

func (d *Driver) direct(ask func(Director) error) error {
	source, directs := d.source.(Director)
	switch {
	case d.Failed():
		return d.err
	case !directs || !d.shown || d.over():
		return ErrNoSay
	}
	return ask(source)
}

// over reports whether the tick that ended the game is confirmed.
func (d *Driver) over() bool { return d.ended || d.Timeline.Confirmed() >= d.Timeline.Over() }

// SetLive makes this peer run on live terms that are sound.
func (d *Driver) SetLive(live terms.Live) {
	d.Live, d.Clock.Speed = live, live.Speed.Factor()
	d.Pulse.Tick = time.Duration(float64(time.Second) / (float64(d.Config.TickRate) * d.Clock.Speed))
}

// TellLive tells the game's loop how the live terms from a tick on differ from those
// that it knows. It does nothing while the match is not shown.
func (d *Driver) TellLive(tick instep.Tick) {
	if !d.shown {
		return
	}
	if d.Live.Speed != d.toldLive.Speed {
		d.Tell(instep.SpeedChanged{Tick: tick, Speed: d.Live.Speed.Factor()})
	}
	if d.Live.Locked != d.toldLive.Locked {
		d.Tell(instep.LockChanged{Tick: tick, Locked: d.Live.Locked})
	}
	d.toldLive = d.Live
}
