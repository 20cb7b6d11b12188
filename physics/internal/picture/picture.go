// Package picture draws moments of a world over each other as SVG, the earlier ones fainter.
package picture

import (
	"fmt"
	"math"
	"strings"

	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/physics"
)

// Picture is a physics.Drawer. The zero Picture is empty.
type Picture struct {
	moments    []string
	text       strings.Builder
	drawn      map[string]bool // static shapes, which are drawn once
	ground     strings.Builder
	minX, minY float64
	maxX, maxY float64
}

var colours = [...]string{
	physics.StyleStatic: "#556", physics.StyleKinematic: "#2a7", physics.StyleAwake: "#d72", physics.StyleAsleep: "#58b",
	physics.StyleSensor: "#cb2", physics.StyleOneWay: "#a5c", physics.StyleJoint: "#222", physics.StyleContact: "#d22",
}

// Add draws the world as it is now.
func (p *Picture) Add(w *physics.World) {
	if p.drawn == nil {
		p.drawn, p.minX, p.minY, p.maxX, p.maxY = map[string]bool{}, math.Inf(1), math.Inf(1), math.Inf(-1), math.Inf(-1)
	}
	p.text.Reset()
	w.Draw(p, fixed.Box{})
	p.moments = append(p.moments, p.text.String())
}

// Line implements physics.Drawer.
func (p *Picture) Line(from, to fixed.Vec2, style physics.Style) {
	p.Polygon([]fixed.Vec2{from, to}, style)
}

// Polygon implements physics.Drawer.
func (p *Picture) Polygon(corners []fixed.Vec2, style physics.Style) {
	var points []string
	for _, c := range corners {
		x, y := c.X.Float64(), -c.Y.Float64()
		p.minX, p.minY, p.maxX, p.maxY = min(p.minX, x), min(p.minY, y), max(p.maxX, x), max(p.maxY, y)
		points = append(points, fmt.Sprintf("%.2f,%.2f", x, y))
	}
	element := fmt.Sprintf(`<path d="M%sz" fill="%s" stroke="%[2]s"/>`+"\n", strings.Join(points, " "), colours[style])
	switch {
	case style != physics.StyleStatic:
		p.text.WriteString(element)
	case !p.drawn[element]:
		p.drawn[element] = true
		p.ground.WriteString(element)
	}
}

// SVG returns the picture, 800 pixels along its longer side, with at most this many moments.
func (p *Picture) SVG(moments int) string {
	size := max(p.maxX-p.minX, p.maxY-p.minY) * 1.04
	width, height := p.maxX-p.minX+size/26, p.maxY-p.minY+size/26
	var svg strings.Builder
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" width="%.0f" height="%.0f" viewBox="%.2f %.2f %.2f %.2f" style="background:#fff" fill-opacity="0.3" stroke-width="%.4f" stroke-linejoin="round">`+"\n",
		800*width/size, 800*height/size, p.minX-size/52, p.minY-size/52, width, height, size/700)
	svg.WriteString(p.ground.String())
	last := len(p.moments) - 1
	for i, shown := 0, min(moments-1, last); i < shown; i++ {
		fmt.Fprintf(&svg, "<g opacity=\"0.3\">\n%s</g>\n", p.moments[i*last/shown])
	}
	return svg.String() + p.moments[last] + "</svg>\n"
}
