package games

// Fireball has a special move: down, right and A, each alone, on three ticks in
// a row. Only that move touches a counter that was left unsaved.
type Fireball struct {
	Recent [2][3]Pad
	Damage [2]int32

	thrown int32 `instep:"-"`
}

func (w *Fireball) Step(f frame) { w.fight(f, &w.thrown) }

func (w *Fireball) fight(f frame, thrown *int32) {
	for p, pad := range f.Inputs {
		w.Recent[p] = [3]Pad{w.Recent[p][1], w.Recent[p][2], pad}
		if w.Recent[p] == [3]Pad{{Down: true}, {Right: true}, {A: true}} {
			w.Damage[1-p] += max(10, 50-*thrown) // a move that is overused goes stale
			*thrown++
		}
	}
}

type FireballFixed struct {
	Game   Fireball
	Thrown int32
}

func (w *FireballFixed) Step(f frame) { w.Game.fight(f, &w.Thrown) }
