package physics

import (
	"slices"

	"github.com/instep-netcode/instep/fixed"
)

// Polygon returns the convex polygon with these corners, which may run either way
// round. A corner that repeats its neighbour or lies on a straight edge is dropped.
// The error, which is also the shape's [Shape.Err], says why the rest is no convex
// polygon of up to [MaxCorners] corners.
func Polygon(corners ...fixed.Vec2) (Shape, error) {
	s := polygon(corners)
	return s, s.err
}

// maxGivenCorners bounds the corners of a polygon before needless ones are dropped.
const maxGivenCorners = 8 * MaxCorners

func polygon(given []fixed.Vec2) Shape {
	if len(given) < 3 || len(given) > maxGivenCorners {
		return refuseCount(len(given))
	}
	var room [maxGivenCorners]vec
	corners := room[:0]
	for _, p := range given {
		if !inWorld(p) {
			return refusePoint(p)
		}
		if span := p.Dist(given[0]); span > MaxSize {
			return refuseSize("a polygon's width", span)
		}
		corners = append(corners, toVec(p))
	}
	corners = dropNeedless(corners)
	if len(corners) < 3 {
		return refuse("a polygon has no area: its corners lie within %v of one line", MinSize)
	}
	var area fixed.Num
	for i := 2; i < len(corners); i++ {
		area += corners[i-1].sub(corners[0]).fixed().Cross(corners[i].sub(corners[0]).fixed())
	}
	if area < 0 {
		slices.Reverse(corners)
	}
	for i, from := range corners {
		along, _ := corners[(i+1)%len(corners)].sub(from).unit()
		for _, c := range corners {
			if along.cross(c.sub(from)) < -minSize/2 {
				return refuse("a polygon is not convex at its edge from %v; split it into convex shapes, or use Loop", from.fixed())
			}
		}
		if slices.Contains(corners[:i], from) {
			return refuse("a polygon passes %v twice", from.fixed())
		}
	}
	if len(corners) > MaxCorners {
		return refuseCount(len(corners))
	}
	return convexShape(0, corners...)
}

func refuseCount(corners int) Shape {
	return refuse("a polygon has %d corners; it must have from 3 to %d", corners, MaxCorners)
}

// dropNeedless removes each corner that is next to the line between its neighbours.
func dropNeedless(corners []vec) []vec {
	for i := 0; i < len(corners) && len(corners) >= 3; i++ {
		before, after := corners[(i+len(corners)-1)%len(corners)], corners[(i+1)%len(corners)]
		along, _ := after.sub(before).unit()
		if along.cross(corners[i].sub(before)).abs() < minSize {
			corners, i = slices.Delete(corners, i, i+1), -1
		}
	}
	return corners
}
