package games

// Spawner numbers its bullets with a package variable.
type Spawner struct {
	Bullets []Bullet
	LastID  int64 // only the twin uses it
}

type Bullet struct {
	ID    int64
	Owner int32
}

var lastID int64

func (w *Spawner) Step(f frame) {
	for p, pad := range f.Inputs {
		if pad.A {
			lastID++
			w.fire(Bullet{lastID, int32(p)})
		}
	}
}

func (w *Spawner) fire(b Bullet) {
	if w.Bullets = append(w.Bullets, b); len(w.Bullets) > 8 {
		w.Bullets = append(w.Bullets[:0], w.Bullets[1:]...)
	}
}

type SpawnerFixed Spawner

func (w *SpawnerFixed) Step(f frame) {
	for p, pad := range f.Inputs {
		if pad.A {
			w.LastID++
			(*Spawner)(w).fire(Bullet{w.LastID, int32(p)})
		}
	}
}
