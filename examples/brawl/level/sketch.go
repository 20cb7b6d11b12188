package level

import (
	"fmt"
	"strings"

	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/physics"
)

var letters = map[physics.Tile]byte{
	physics.Empty: '.', physics.Solid: '#', physics.Platform: '=',
	physics.SlopeLowerRight: '/', physics.SlopeLowerLeft: '\\', physics.SlopeUpperLeft: '/', physics.SlopeUpperRight: '\\',
}

// Sketch draws a map that has passed Check as text. Spawns are numbered, c is a crate and b a bomb.
func (m *Map) Sketch() string {
	width, height := int(m.Width), int(m.Height)
	cells := make([]byte, len(m.Tiles))
	for i, tile := range m.Tiles {
		cells[i] = letters[tile]
	}
	mark := func(foot fixed.Vec2, letter byte) {
		cells[min((foot.Y+fixed.Half).Int(), height-1)*width+min(foot.X.Int(), width-1)] = letter
	}
	for _, crate := range m.Crates {
		if crate.Bomb {
			mark(crate.Foot, 'b')
		} else {
			mark(crate.Foot, 'c')
		}
	}
	for i, foot := range m.Spawns {
		mark(foot, '1'+byte(i))
	}
	var text strings.Builder
	for y := height - 1; y >= 0; y-- {
		fmt.Fprintf(&text, "%s\n", cells[y*width:][:width])
	}
	for _, l := range m.Lifts {
		fmt.Fprintf(&text, "a lift %s, %v wide, goes %v right and %v up, and back, in %v s\n", m.place(l.Start), l.Width, l.Travel.X, l.Travel.Y, l.Seconds)
	}
	return text.String()
}
