package games

// Turret shoots the nearer player. It saves the search by remembering its target
// for half a second, in a cache that is not saved.
type Turret struct {
	X, Hits [2]int32

	target struct{ player, until int64 } `instep:"-"`
}

func NewTurret() *Turret { return &Turret{X: [2]int32{10, 11}} }

func (w *Turret) Step(f frame) {
	w.move(f)
	if int64(f.Tick) >= w.target.until {
		w.target.player, w.target.until = w.nearest(), int64(f.Tick)+30
	}
	w.Hits[w.target.player]++
}

func (w *Turret) move(f frame) {
	for p, pad := range f.Inputs {
		w.X[p] = max(0, w.X[p]+2*pad.dx())
	}
}

func (w *Turret) nearest() int64 {
	if w.X[1] < w.X[0] {
		return 1
	}
	return 0
}

// TurretFixed keeps the cache, but fills it in each Step before reading it.
type TurretFixed Turret

func (w *TurretFixed) Step(f frame) {
	(*Turret)(w).move(f)
	w.target.player = (*Turret)(w).nearest()
	w.Hits[w.target.player]++
}
