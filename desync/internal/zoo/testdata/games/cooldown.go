package games

import "time"

// Cooldown times a dash by the wall clock.
type Cooldown struct {
	ReadyAt [2]int64
	Dashes  [2]int32
}

func (w *Cooldown) Step(f frame) { w.dash(f, time.Now().UnixNano(), int64(time.Second)) }

func (w *Cooldown) dash(f frame, now, second int64) {
	for p, pad := range f.Inputs {
		if pad.B && now >= w.ReadyAt[p] {
			w.ReadyAt[p] = now + second/2
			w.Dashes[p]++
		}
	}
}

type CooldownFixed Cooldown

func (w *CooldownFixed) Step(f frame) { (*Cooldown)(w).dash(f, int64(f.Tick), 60) }
