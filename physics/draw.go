package physics

import (
	"math"

	"github.com/instep-netcode/instep/fixed"
)

// Drawer is a renderer that [World.Draw] can show a world on. Points are in the world.
type Drawer interface {
	// Polygon draws a convex polygon. Round shapes come as polygons too. It must not keep corners.
	Polygon(corners []fixed.Vec2, style Style)
	// Line draws a line.
	Line(from, to fixed.Vec2, style Style)
}

// Style says what is being drawn. A Drawer chooses a colour by it, or leaves the thing out.
type Style uint8

// The styles.
const (
	StyleStatic Style = iota
	StyleKinematic
	StyleAwake
	StyleAsleep
	StyleSensor
	StyleOneWay
	StyleJoint
	StyleContact // a short line from the point, along the normal
)

// Draw shows the shapes, joints and contacts that may be in view. The zero view is everything.
// It does not change the state, and d must not either.
func (w *World) Draw(d Drawer, view fixed.Box) {
	if !w.ready() {
		return
	}
	area := lane{bounds: bounds{math.MinInt32, math.MinInt32, math.MaxInt32, math.MaxInt32}}
	if view != (fixed.Box{}) {
		area.bounds = boundsOf(toVec(withinBox(view.Min, 2*MaxCoordinate)), toVec(withinBox(view.Max, 2*MaxCoordinate)))
	}
	var corners []fixed.Vec2
	for _, i := range w.scratch.findAll(nil, &area) {
		c := w.collider(i)
		at, style := w.poseOf(c), w.styleOf(c)
		corners = c.outline(corners[:0], at)
		if len(corners) == 2 {
			d.Line(corners[0], corners[1], style)
			continue
		}
		d.Polygon(corners, style)
		if c.count == 1 {
			d.Line(at.at.fixed(), corners[0], style)
		}
	}
	for i := range w.joints.items {
		if w.joints.used(int32(i)) {
			w.drawJoint(d, &w.joints.items[i])
		}
	}
	for _, c := range w.contacts {
		if c.touching && c.solid && w.collider(c.b).box.overlaps(area.bounds) {
			t := w.touch(c.b, c.a)
			d.Line(t.Point, t.Point.Add(t.Normal.Mul(fixed.One/5)), StyleContact)
		}
	}
}

func (w *World) styleOf(c *collider) Style {
	switch b := &w.bodies.items[c.body]; {
	case c.Sensor:
		return StyleSensor
	case c.isOneWay():
		return StyleOneWay
	case b.kind == Static:
		return StyleStatic
	case b.kind == Kinematic:
		return StyleKinematic
	case b.awake:
		return StyleAwake
	}
	return StyleAsleep
}

// outline appends the corners of h at a pose, with arcs as short edges.
func (h *hull) outline(corners []fixed.Vec2, at pose) []fixed.Vec2 {
	const stride = fixed.Pi / 12
	for i, corner := range h.core() {
		if h.radius == 0 {
			corners = append(corners, at.apply(corner).fixed())
			continue
		}
		from, arc := fixed.Num(0), fixed.TwoPi-stride
		if h.count > 1 {
			from = h.normals[(i+int(h.count)-1)%int(h.count)].fixed().Angle()
			arc = fixed.Abs(fixed.AngleDiff(from, h.normals[i].fixed().Angle()))
		}
		edges := max(int(arc/stride), 1)
		for k := range edges + 1 {
			offset := toVec(fixed.Polar(h.radius.fixed(), from+arc*fixed.Num(k)/fixed.Num(edges)))
			corners = append(corners, at.apply(corner.add(offset)).fixed())
		}
	}
	return corners
}

func (w *World) drawJoint(d Drawer, j *joint) {
	a, b := &w.bodies.items[j.a], &w.bodies.items[j.b]
	from, to := a.toWorld(j.anchorA), b.toWorld(j.anchorB)
	if j.a != 0 {
		d.Line(a.center, from, StyleJoint)
	}
	d.Line(from, to, StyleJoint)
	if j.b != 0 {
		d.Line(to, b.center, StyleJoint)
	}
}
