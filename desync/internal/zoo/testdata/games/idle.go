package games

import "slices"

// Idle ends a match that nobody plays, by a timer that is not saved.
type Idle struct {
	idle int32 `instep:"-"`
}

func (w *Idle) Step(f frame) { endIfIdle(f, &w.idle) }

func endIfIdle(f frame, idle *int32) {
	if *idle++; slices.ContainsFunc(f.Inputs, func(pad Pad) bool { return pad != Pad{} }) {
		*idle = 0
	}
	if *idle >= 10 {
		f.End()
	}
}

type IdleFixed struct{ Idle int32 }

func (w *IdleFixed) Step(f frame) { endIfIdle(f, &w.Idle) }
