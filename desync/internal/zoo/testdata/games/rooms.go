package games

// Spot is a place in a level, in eighths of a tile. A walker moves one a tick.
type Spot struct{ X, Y int32 }

const tile = 8

// floor is a level seen from above. A # is a wall, and letters mark places.
type floor []string

func (l floor) at(s Spot) byte { return l[s.Y/tile][s.X/tile] }

// find returns the middle of the tile that has the mark.
func (l floor) find(mark byte) Spot {
	for y, row := range l {
		for x := range len(row) {
			if row[x] == mark {
				return Spot{int32(x)*tile + tile/2, int32(y)*tile + tile/2}
			}
		}
	}
	panic("the level has no " + string(mark))
}

// walk returns where the pad takes a walker, who slides along walls and along
// the tiles that are shut.
func (l floor) walk(from Spot, pad Pad, shut byte) Spot {
	for _, step := range []Spot{{X: pad.dx()}, {Y: pad.dy()}} {
		to := Spot{from.X + step.X, from.Y + step.Y}
		if l.at(to) != '#' && l.at(to) != shut {
			from = to
		}
	}
	return from
}

func (s Spot) near(other Spot) bool {
	return max(s.X-other.X, other.X-s.X, s.Y-other.Y, other.Y-s.Y) <= tile
}

func (p Pad) dy() int32 { return Pad{Left: p.Up, Right: p.Down}.dx() }
