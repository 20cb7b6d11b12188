package games

// Mines lays a mine by making a slice longer, and takes what it finds there for zero.
type Mines struct{ Mines []Mine }

type Mine struct{ Owner, Age int32 }

const maxMines = 8

func NewMines() *Mines { return &Mines{Mines: make([]Mine, 0, maxMines)} }

func (w *Mines) Step(f frame) {
	for p, pad := range f.Inputs {
		if n := len(w.Mines); pad.Down && n < maxMines {
			if n == cap(w.Mines) {
				w.Mines = append(w.Mines, Mine{})
			}
			w.Mines = w.Mines[:n+1]
			w.Mines[n].Owner = int32(p)
		}
	}
	w.age()
}

func (w *Mines) age() {
	for i := range w.Mines {
		w.Mines[i].Age++
	}
}

type MinesFixed Mines

func (w *MinesFixed) Step(f frame) {
	for p, pad := range f.Inputs {
		if pad.Down && len(w.Mines) < maxMines {
			w.Mines = append(w.Mines, Mine{Owner: int32(p)})
		}
	}
	(*Mines)(w).age()
}
