package rules

import (
	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/fixed"
)

const (
	// ClaimSeconds is how long a side must outnumber the others at a beacon to take it.
	ClaimSeconds = 3
	// WaveSeconds is the time between reinforcements.
	WaveSeconds = 10
)

// Beacon is a place worth holding.
type Beacon struct {
	Pos      fixed.Vec2
	Owner    instep.Player // or Nobody
	Claimant instep.Player // who is taking it, or Nobody
	Claim    int           // for how many seconds
}

// BeaconRadius returns how near a beacon a unit must be to count.
func (w *World) BeaconRadius() fixed.Num { return 2 * w.Tile }

// Held returns how many beacons a player owns.
func (w *World) Held(p instep.Player) int {
	held := 0
	for _, b := range w.Beacons {
		if b.Owner == p {
			held++
		}
	}
	return held
}

func (w *World) keepScore(f instep.Frame[Input]) {
	before := w.Elapsed.Int()
	w.Elapsed += f.DT
	if second := w.Elapsed.Int(); second != before {
		for i := range w.Beacons {
			w.contest(f, i)
		}
		for p := range instep.Player(len(w.Sides)) {
			side, army := &w.Sides[p], w.Settings.Army
			side.Score += w.Held(p)
			if second%WaveSeconds == 0 && side.Units > 0 {
				w.raise(p, min(1+army*(2+w.Held(p))/40, army-side.Units))
			}
		}
	}
	w.judge()
}

// contest runs one second of the struggle for a beacon.
func (w *World) contest(f instep.Frame[Input], beacon int) {
	b := &w.Beacons[beacon]
	strongest := w.leader(func(p instep.Player) int {
		present := 0
		for range w.crowd.sides[p].Near(b.Pos, w.BeaconRadius()) {
			present++
		}
		return present
	})
	if strongest == b.Owner {
		strongest = Nobody
	}
	if strongest != b.Claimant {
		b.Claimant, b.Claim = strongest, 0
	}
	if strongest == Nobody {
		return
	}
	b.Claim++
	if b.Claim == ClaimSeconds {
		b.Owner, b.Claimant, b.Claim = strongest, Nobody, 0
		instep.Emit(f, Captured{beacon, strongest})
	}
}

func (w *World) eliminate(f instep.Frame[Input], p instep.Player) {
	for i := range w.Beacons {
		if w.Beacons[i].Owner == p {
			w.Beacons[i].Owner = Nobody
		}
	}
	instep.Emit(f, Eliminated{p})
}

func (w *World) judge() {
	standing, best := 0, 0
	for _, side := range w.Sides {
		if side.Units > 0 {
			standing, best = standing+1, max(best, side.Score)
		}
	}
	if standing <= 1 || best >= w.Settings.Goal || w.Elapsed.Int() >= w.Settings.Seconds {
		w.Over = true
		w.Winner = w.leader(func(p instep.Player) int { return 1 + w.Sides[p].Score })
	}
}

// leader returns the standing side that measures most, or Nobody if there is a tie
// or all measure 0.
func (w *World) leader(measure func(instep.Player) int) instep.Player {
	leader, most := Nobody, 0
	for p := range instep.Player(len(w.Sides)) {
		if w.Sides[p].Units == 0 {
			continue
		}
		if n := measure(p); n > most {
			leader, most = p, n
		} else if n == most {
			leader = Nobody
		}
	}
	return leader
}
