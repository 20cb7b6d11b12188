package games

import "github.com/instep-netcode/instep"

// Fanfare plays a sound for the first goal. Its author left the flag unsaved, as
// it is "only for sound".
type Fanfare struct {
	Goals int32

	played bool `instep:"-"`
}

type Sound string

func (w *Fanfare) Step(f frame) {
	if f.Inputs[0].A {
		w.Goals++
		if !w.played {
			w.played = true
			instep.Emit(f, Sound("first goal"))
		}
	}
}

type FanfareFixed Fanfare

func (w *FanfareFixed) Step(f frame) {
	if f.Inputs[0].A {
		if w.Goals++; w.Goals == 1 {
			instep.Emit(f, Sound("first goal"))
		}
	}
}
