package games

// Jumper tells a press from a held button by keeping the frame's own slice.
type Jumper struct {
	Before []Pad
	Jumps  [2]int32
}

func (w *Jumper) Step(f frame) {
	w.jump(f)
	w.Before = f.Inputs
}

func (w *Jumper) jump(f frame) {
	for p, before := range w.Before {
		if f.Inputs[p].A && !before.A {
			w.Jumps[p]++
		}
	}
}

type JumperFixed Jumper

func (w *JumperFixed) Step(f frame) {
	(*Jumper)(w).jump(f)
	w.Before = append(w.Before[:0], f.Inputs...)
}
