package physics

import (
	"math/bits"

	"github.com/instep-netcode/instep/fixed"
)

// Tile is what fills a cell of a grid. The names take +Y to be up.
type Tile uint8

// The tiles. A slope is the half of its cell that holds the corner in its name.
const (
	Empty           Tile = iota
	Solid                // the whole cell
	Platform             // the cell's +Y edge, solid only from +Y
	PlatformFlipped      // the cell's -Y edge, solid only from -Y, for games where +Y is down
	SlopeLowerLeft
	SlopeLowerRight
	SlopeUpperRight
	SlopeUpperLeft
)

// Tiles returns the outline of a grid as one shape, without seams. Cell (x, y) reaches
// from (x, y)·size to (x+1, y+1)·size, and tile is called once for each.
//
// The outline is made of loops, so it is hollow: something placed deep inside the rock
// is not pushed out. The error is also the shape's [Shape.Err].
func Tiles(width, height int, size fixed.Num, tile func(x, y int) Tile) (Shape, error) {
	s := tiles(width, height, size, tile)
	return s, s.err
}

func tiles(width, height int, size fixed.Num, tile func(x, y int) Tile) Shape {
	switch {
	case tile == nil:
		return refuse("the function that gives the tiles is nil")
	case !goodSize(size):
		return refuseSize("a tile's size", size)
	case width < 1 || height < 1 || width > MaxTiles/height:
		return refuse("a grid is %d by %d; it must have from 1 to %d cells", width, height, MaxTiles)
	case size.Mul(fixed.Int(max(width, height))) > MaxCoordinate:
		return refuse("a grid of %d by %d tiles of size %v reaches beyond %v", width, height, size, MaxCoordinate)
	}
	o := outline{stride: width + 1, size: size, pieces: []piece{}, edges: make([]uint8, (width+1)*(height+1))}
	row := make([]Tile, width)
	for y := range height {
		for x := range row {
			row[x] = tile(x, y)
			if row[x] > SlopeUpperLeft {
				return refuse("the tile at (%d, %d) is %d, which is no Tile", x, y, row[x])
			}
			o.addCell(y*o.stride+x, row[x])
		}
		o.addPlatforms(y, row)
	}
	o.trace()
	if len(o.pieces) > MaxShapes {
		return refuse("a grid's outline has over %d edges", MaxShapes)
	}
	s := newShape()
	s.pieces = o.pieces
	return s
}

// outline finds the border of a set of cells. Each cell adds its edges counter-clockwise,
// and two edges that run against each other cancel.
type outline struct {
	stride int
	size   fixed.Num
	edges  []uint8 // for each corner of the grid, a bit for each heading that leaves it
	pieces []piece
}

// heading counts eighths of a turn from +X.
type heading uint8

const (
	east heading = iota
	northEast
	north
	northWest
	west
	southWest
	south
	southEast
)

// step returns the corner one edge further on.
func (o *outline) step(corner int, h heading) int {
	return corner + [8]int{1, 1, 0, -1, -1, -1, 0, 1}[h] + o.stride*[8]int{0, 1, 1, 1, 0, -1, -1, -1}[h]
}

func (o *outline) point(corner int) vec {
	return toVec(fixed.V2(o.size*fixed.Num(corner%o.stride), o.size*fixed.Num(corner/o.stride)))
}

func (o *outline) addCell(corner int, t Tile) {
	switch t {
	case Solid:
		o.addEdges(corner, east, north, west, south)
	case SlopeLowerLeft:
		o.addEdges(corner, east, northWest, south)
	case SlopeLowerRight:
		o.addEdges(corner, east, north, southWest)
	case SlopeUpperRight:
		o.addEdges(corner+1, north, west, southEast)
	case SlopeUpperLeft:
		o.addEdges(corner, northEast, west, south)
	}
}

func (o *outline) addEdges(corner int, headings ...heading) {
	for _, h := range headings {
		end, back := o.step(corner, h), uint8(1)<<((h+4)%8)
		if o.edges[end]&back != 0 {
			o.edges[end] &^= back
		} else {
			o.edges[corner] |= 1 << h
		}
		corner = end
	}
}

// addPlatforms adds a one-way chain for each run of platforms in a row.
func (o *outline) addPlatforms(y int, row []Tile) {
	for from, to := 0, 0; from < len(row) && len(o.pieces) <= MaxShapes; from = to {
		for to < len(row) && row[to] == row[from] {
			to++
		}
		first := len(o.pieces)
		switch corner := y * o.stride; row[from] {
		case Platform:
			o.pieces = appendLinks(o.pieces, []vec{o.point(corner + o.stride + to), o.point(corner + o.stride + from)}, false)
		case PlatformFlipped:
			o.pieces = appendLinks(o.pieces, []vec{o.point(corner + from), o.point(corner + to)}, false)
		}
		for i := first; i < len(o.pieces); i++ {
			p := &o.pieces[i]
			// Flat ends, so that nothing catches on the way from solid ground.
			p.oneWay, p.normals[normalBefore], p.normals[normalAfter] = p.normals[0], p.normals[0], p.normals[0]
		}
	}
}

// trace joins the edges into loops, with a point wherever the heading changes.
func (o *outline) trace() {
	done := make([]uint8, len(o.edges))
	var points []vec
	for start := range o.edges {
		for o.edges[start] != done[start] && len(o.pieces) <= MaxShapes {
			points = points[:0]
			corner, h := start, heading(bits.TrailingZeros8(o.edges[start]&^done[start]))
			for done[corner]&(1<<h) == 0 {
				done[corner] |= 1 << h
				corner = o.step(corner, h)
				if next := o.turn(corner, h); next != h {
					points, h = append(points, o.point(corner)), next
				}
			}
			o.pieces = appendLinks(o.pieces, points, true)
		}
	}
}

// turn returns the heading in which the outline leaves a corner. It takes the sharpest
// turn to the right, which seals the place where two cells share only a corner.
func (o *outline) turn(corner int, h heading) heading {
	next := (h + 5) % 8
	for o.edges[corner]&(1<<next) == 0 {
		next = (next + 1) % 8
	}
	return next
}
