package games

// Rocks splits a rock in two, and writes through a pointer that the append may
// have left behind.
type Rocks struct{ Rocks []Rock }

type Rock struct{ Size int32 }

func NewRocks() *Rocks { return &Rocks{Rocks: []Rock{{Size: 1 << 10}}} }

func (w *Rocks) Step(f frame) {
	if rock := &w.Rocks[0]; f.Inputs[0].A && len(w.Rocks) < 10 {
		w.Rocks = append(w.Rocks, Rock{rock.Size / 2})
		rock.Size /= 2
	}
}

type RocksFixed Rocks

func (w *RocksFixed) Step(f frame) {
	if rock := &w.Rocks[0]; f.Inputs[0].A && len(w.Rocks) < 10 {
		rock.Size /= 2
		w.Rocks = append(w.Rocks, *rock)
	}
}
