package rules

import "github.com/instep-netcode/instep/fixed"

// Tiles is the number of tiles along each side of the map.
const Tiles = 32

// quarter is the top left of the map, which the rest mirrors. A # is water: units
// walk round it, and shoot over it.
var quarter = [Tiles / 2]string{
	"..........##....",
	"..........##....",
	"..........#.....",
	"................",
	"................",
	"................",
	"................",
	"...........###..",
	"...........####.",
	"............###.",
	"###.............",
	"##.....##.......",
	".......###......",
	".......###......",
	"........##......",
	"................",
}

var (
	homeSites   = [MaxPlayers]tile{{5, 5}, {27, 27}, {27, 5}, {5, 27}}
	beaconSites = [...]tile{{16, 16}, {16, 4}, {28, 16}, {16, 28}, {4, 16}}
)

// Water reports whether units cannot enter a tile. All that is off the map is water.
func Water(column, row int) bool {
	return uint(column) >= Tiles || uint(row) >= Tiles || waterRows[row]>>column&1 == 1
}

// waterRows is the whole map, with a bit for each column.
var waterRows = mirror(quarter)

func mirror(quarter [Tiles / 2]string) (rows [Tiles]uint32) {
	for y := range Tiles {
		for x := range Tiles {
			if quarter[min(y, Tiles-1-y)][min(x, Tiles-1-x)] == '#' {
				rows[y] |= 1 << x
			}
		}
	}
	return rows
}

// Size returns the length of each side of the map.
func (w *World) Size() fixed.Num { return w.Tile * Tiles }

// Walkable reports whether a unit can stand at a point.
func (w *World) Walkable(p fixed.Vec2) bool { return p.X >= 0 && p.Y >= 0 && !w.tileAt(p).water() }

// tile is a column and a row.
type tile struct{ x, y int }

func (t tile) water() bool { return Water(t.x, t.y) }

func (t tile) index() int { return t.y*Tiles + t.x }

func (w *World) tileAt(p fixed.Vec2) tile {
	return tile{int(p.X / w.Tile), int(p.Y / w.Tile)}
}

func (w *World) corner(t tile) fixed.Vec2 {
	return fixed.V2(w.Tile*fixed.Num(t.x), w.Tile*fixed.Num(t.y))
}

// ashore returns the walkable point nearest to p, wherever that is.
func (w *World) ashore(p fixed.Vec2) fixed.Vec2 {
	const margin = fixed.Half
	p = fixed.Box{Max: w.corner(tile{Tiles, Tiles})}.Grow(-margin).Closest(p)
	if w.Walkable(p) {
		return p
	}
	at, best, least := w.tileAt(p), p, fixed.Max
	for reach := 1; least == fixed.Max; reach++ {
		for y := at.y - reach; y <= at.y+reach; y++ {
			for x := at.x - reach; x <= at.x+reach; x++ {
				land := fixed.Box{Min: w.corner(tile{x, y}), Max: w.corner(tile{x + 1, y + 1})}
				if shore := land.Grow(-margin).Closest(p); !Water(x, y) && shore.DistSq(p) < least {
					best, least = shore, shore.DistSq(p)
				}
			}
		}
	}
	return best
}

// slide returns where a unit at from gets to by a step. Blocked by water, it keeps
// the part of the step that runs along the shore.
func (w *World) slide(from, step fixed.Vec2) fixed.Vec2 {
	to := from.Add(step)
	if w.Walkable(to) {
		return to
	}
	if alongX := fixed.V2(to.X, from.Y); w.Walkable(alongX) {
		return alongX
	}
	if alongY := fixed.V2(from.X, to.Y); w.Walkable(alongY) {
		return alongY
	}
	return from
}
