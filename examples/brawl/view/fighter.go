package view

import (
	"math"

	"github.com/instep-netcode/instep/examples/brawl/paint"
	"github.com/instep-netcode/instep/examples/brawl/rules"
)

// pose is where the parts of a fighter are, as it faces right.
type pose struct {
	stretch, lean float64
	fists, feet   [2]paint.Point // the far one, then the near one
	fistSize      float64
}

func poseOf(f rules.Figure, clock float64) pose {
	vel, age := point(f.Vel), float64(f.Age)
	stride := math.Sin(clock*19) * min(math.Abs(vel.X)/9, 1)
	p := pose{
		stretch: 1 + 0.025*math.Sin(clock*5), lean: -math.Abs(vel.X) / 60, fistSize: 0.16,
		fists: [2]paint.Point{paint.Pt(0.56, -0.08+0.1*stride), paint.Pt(-0.42-0.12*stride, -0.16)},
		feet:  [2]paint.Point{paint.Pt(0.2+0.25*stride, -0.57+0.1*max(stride, 0)), paint.Pt(-0.2-0.25*stride, -0.57+0.1*max(-stride, 0))},
	}
	if !f.Grounded {
		p.stretch = 1 + min(math.Abs(vel.Y)/110, 0.2)
		p.feet = [2]paint.Point{paint.Pt(0.25, -0.55), paint.Pt(-0.25, -0.68)}
	}
	// A fist shoots out in a few ticks, and comes back slowly.
	thrust := max(min((age-1)/3, 1, (19-age)/9), -0.3)
	switch f.Action {
	case rules.Jabbing:
		p.fists[1], p.fistSize, p.lean = paint.Pt(0.2+1.2*thrust, 0.25*thrust), 0.16+0.16*thrust, -0.22*thrust
	case rules.Uppercutting:
		p.fists[1], p.fistSize, p.lean = paint.Pt(0.9, 1.25*thrust-0.2), 0.16+0.17*thrust, 0.25*thrust
	case rules.Stomping:
		p.fists, p.lean = [2]paint.Point{paint.Pt(0.55, 0.6), paint.Pt(-0.55, 0.6)}, -2*math.Pi*min(age/9, 1)
	case rules.Dashing:
		p.stretch, p.lean = 0.8, -0.4
	case rules.Reeling:
		p.fists, p.lean = [2]paint.Point{paint.Pt(0.6, 0.4), paint.Pt(-0.6, 0.4)}, 0.4
		if !f.Grounded {
			p.lean += age * 0.3
		}
	}
	if f.Load != rules.NoCargo {
		p.fists = [2]paint.Point{paint.Pt(0.45, 0.8), paint.Pt(-0.45, 0.8)}
	}
	return p
}

// drawFighter draws a fighter in the coordinates of the world.
func drawFighter(c *paint.Canvas, f rules.Figure, at paint.Point, color paint.Color, clock float64) {
	p, facing := poseOf(f, clock), float64(f.Facing)
	drawTrail(c, f, at, color)
	if f.Frozen && f.Action == rules.Reeling {
		at, color = at.Plus(0.08*math.Sin(clock*120), 0), paint.White
	}
	angle := p.lean * facing
	local := func(x, y float64) paint.Point { return at.Add(paint.Pt(x*facing/p.stretch, y*p.stretch).Turn(angle)) }
	outlined := func(center, half paint.Point, radius float64, fill paint.Color) {
		c.Draw(paint.Shape{Center: center, Half: half.Plus(0.05, 0.05), Radius: radius + 0.05, Angle: angle}, paint.Ink)
		c.Draw(paint.Shape{Center: center, Half: half, Radius: radius, Angle: angle}, fill)
	}
	dark, light := color.Mix(paint.Ink, 0.4), color.Mix(paint.White, 0.45)

	for i := range 2 {
		flutter := 0.1 * math.Sin(clock*11+float64(i)*2)
		c.Line(local(-0.4, 0.42), local(-0.78, 0.42-0.22*float64(i)+flutter), 0.1, paint.White)
	}
	outlined(local(p.fists[0].X, p.fists[0].Y), paint.Pt(0.14, 0.14), 1, dark)
	for _, foot := range p.feet {
		outlined(local(foot.X, foot.Y), paint.Pt(0.17, 0.08), 1, dark)
	}
	outlined(local(0, 0.07), paint.Pt(0.45/p.stretch, 0.58*p.stretch), 0.4, color)
	c.Draw(paint.Shape{Center: local(0.08, -0.24), Half: paint.Pt(0.26, 0.19), Radius: 1, Angle: angle}, light)
	c.Line(local(-0.37, 0.41), local(0.37, 0.41), 0.12, paint.White)
	for _, x := range [...]float64{0.02, 0.29} {
		drawEye(c, f, local, x, clock)
	}
	if f.Load != rules.NoCargo {
		drawProp(c, rules.Prop{Kind: f.Load}, at.Plus(0, rules.CarryHeight.Float64()), clock)
	}
	outlined(local(p.fists[1].X, p.fists[1].Y), paint.Pt(p.fistSize, p.fistSize), 1, light)
}

func drawEye(c *paint.Canvas, f rules.Figure, local func(x, y float64) paint.Point, x, clock float64) {
	const y = 0.17
	switch {
	case f.Action == rules.Reeling:
		c.Line(local(x-0.07, y-0.07), local(x+0.07, y+0.07), 0.06, paint.Ink)
		c.Line(local(x-0.07, y+0.07), local(x+0.07, y-0.07), 0.06, paint.Ink)
	case math.Mod(clock, 3.3) < 0.1:
		c.Line(local(x-0.07, y), local(x+0.07, y), 0.05, paint.Ink)
	default:
		c.Disc(local(x, y), 0.135, paint.White)
		c.Disc(local(x+0.04, y), 0.07, paint.Ink)
	}
}

// drawTrail draws a streak behind a fighter that is fast.
func drawTrail(c *paint.Canvas, f rules.Figure, at paint.Point, color paint.Color) {
	vel := point(f.Vel)
	if f.Frozen || f.Action < rules.Stomping || vel.Len() < 14 {
		return
	}
	for i := range 5 {
		back := float64(i + 1)
		c.Disc(at.Sub(vel.Mul(back*0.022)), 0.55-0.07*back, color.Fade(0.5-0.08*back))
	}
}
