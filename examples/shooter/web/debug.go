//go:build js

package main

import (
	"fmt"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/examples/arcade/canvas"
	"github.com/instep-netcode/instep/examples/arcade/shell"
	"github.com/instep-netcode/instep/examples/shooter/rules"
	"github.com/instep-netcode/instep/examples/shooter/setup"
	"github.com/instep-netcode/instep/fixed"
)

const (
	present canvas.Color = 0x38e8ffff
	rewound canvas.Color = 0xff4f4fff
)

// hitboxes shows how the host judged the player's latest shot, or in a replay the
// latest of all.
func (v *view) hitboxes() {
	c := v.Canvas
	for p := range v.seen.Robots {
		if r := &v.seen.Robots[p]; r.Alive() {
			v.outline(r.Spot, canvas.White.Fade(0.5))
		}
	}
	caption := "Fire the rifle to see how the host judges a shot"
	if t := v.trace(); t.Tick > 0 {
		for _, target := range t.Targets {
			if target.Tested {
				v.join(target.Present.Pos, target.Rewound.Pos, canvas.White.Fade(0.35), 1)
				v.outline(target.Present, present)
				v.outline(target.Rewound, rewound)
			}
		}
		v.join(t.From, t.To, flame, 2)
		x, y := t.To.Float64()
		c.Circle(x, y, 5)
		c.Fill(flame)
		outcome := "missed"
		if t.Victim != rules.Nobody {
			outcome = "hit " + setup.Game.Who(t.Victim)
		}
		caption = fmt.Sprintf("Tick %d: rewound %.0f ms, %s", t.Tick, t.Lag.Float64()*1000/instep.DefaultTickRate, outcome)
	}
	const y = shell.Height - 20
	c.Rect(230, y-16, 820, 32, 10)
	c.Fill(0x0a0e18e8)
	c.Text(caption, 246, y, 16, canvas.Left, flame)
	c.Text("drawn now", 790, y, 16, canvas.Right, canvas.White.Fade(0.7))
	c.Text("host's present", 940, y, 16, canvas.Right, present)
	c.Text("rewound", 1034, y, 16, canvas.Right, rewound)
}

func (v *view) trace() *rules.Trace {
	if v.Seat != shell.Nobody {
		return &v.World.Traces[v.Seat]
	}
	latest := &v.World.Traces[0]
	for i := range v.World.Traces {
		if t := &v.World.Traces[i]; t.Tick > latest.Tick {
			latest = t
		}
	}
	return latest
}

func (v *view) join(a, b fixed.Vec2, color canvas.Color, width float64) {
	v.Canvas.Line(a.X.Float64(), a.Y.Float64(), b.X.Float64(), b.Y.Float64())
	v.Canvas.Stroke(color, width)
}

func (v *view) outline(spot rules.Spot, color canvas.Color) {
	c := v.Canvas
	c.Save()
	c.Place(spot.Pos.X.Float64(), spot.Pos.Y.Float64(), spot.Angle.Float64(), 1)
	for _, part := range rules.Body {
		x, y, w, h := rect(fixed.Box{Min: part.Box.Min.XZ(), Max: part.Box.Max.XZ()})
		c.Box(x, y, w, h, color.Fade(0.14*part.Multiplier.Float64()))
		c.Rect(x, y, w, h, 0)
		c.Stroke(color, 2)
	}
	c.Restore()
}
