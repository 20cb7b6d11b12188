package view

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/examples/brawl/paint"
	"github.com/instep-netcode/instep/examples/brawl/rules"
)

const middle = paint.Width / 2

// DrawHUD draws the names, the scores and what the round announces.
func (v *View) DrawHUD(c *paint.Canvas) {
	round := v.Match.World.Round
	age := (float64(round.Age) + v.Match.Session.Alpha()) / rules.Second
	if round.Number > 0 && round.Phase != rules.Scores {
		v.drawTags(c)
	}
	switch {
	case round.Number == 0:
	case round.Phase == rules.Scores:
		v.drawScores(c, round, age)
	case v.shot.KillCam:
		v.drawKillCam(c, round)
	default:
		v.drawCards(c)
		v.announce(c, round, age)
	}
	if status := v.Match.Status(); status != "" {
		c.Box(paint.Pt(middle, 100), paint.Pt(c.Measure(status, 22)/2+22, 21), 21, paint.Ink.Fade(0.8))
		c.Text(status, paint.Pt(middle, 100), paint.Style{Size: 22, Color: paint.White, Align: paint.Center})
	}
}

// entered returns the seats that take part.
func (v *View) entered() (seats []instep.Player) {
	for p, figure := range v.shot.After.Fighters {
		if figure.Entered {
			seats = append(seats, instep.Player(p))
		}
	}
	return seats
}

// name says too when a bot plays.
func (v *View) name(p instep.Player) string {
	if v.shot.After.Fighters[p].Human {
		return v.Match.Name(p)
	}
	return v.Match.Name(p) + " (bot)"
}

// drawTags names the people above their heads, and marks those who have flown out of sight.
func (v *View) drawTags(c *paint.Canvas) {
	for _, p := range v.entered() {
		figure := v.shot.After.Fighters[p]
		above := 1.2
		if figure.Load != rules.NoCargo {
			above = 2.1
		}
		body, tag := v.camera.onPage(v.bodies[p]), v.camera.onPage(v.bodies[p].Plus(0, above))
		edge := paint.Pt(min(max(body.X, 0), paint.Width), max(body.Y, 0))
		switch {
		case !figure.Alive:
		case edge != body:
			c.Disc(edge, 22, paint.White)
			c.Disc(edge, 18, Colors[p])
		case v.Match.LocalIndex(p) >= 0:
			c.Draw(paint.Shape{Center: tag.Plus(0, 1), Half: paint.Pt(6, 6), Radius: 1, Angle: math.Pi / 4}, Colors[p])
			c.Box(tag.Plus(0, -10), paint.Pt(c.Measure(v.Match.Name(p), 16)/2+9, 12), 12, Colors[p])
			c.Text(v.Match.Name(p), tag.Plus(0, -10), paint.Style{Size: 16, Color: paint.Ink, Align: paint.Center})
		case figure.Human:
			c.Text(v.Match.Name(p), tag, paint.Style{Size: 16, Color: paint.White, Align: paint.Center, Shadow: true})
		}
	}
}

// drawCards shows each fighter's damage and wins along the lower edge.
func (v *View) drawCards(c *paint.Canvas) {
	const pitch = 156
	seats := v.entered()
	for i, p := range seats {
		figure, shown := v.shot.After.Fighters[p], 1.0
		at := paint.Pt(middle+(float64(i)-float64(len(seats)-1)/2)*pitch, 676)
		damage, heat := fmt.Sprint(figure.Damage, "%"), float64(figure.Damage)/60
		if !figure.Alive {
			damage, heat, shown = "out", 0, 0.4
		}
		size := 30.0
		if figure.Alive && figure.Frozen && figure.Action == rules.Reeling {
			size = 38
		}
		c.Box(at, paint.Pt(74, 32), 14, paint.Ink.Fade(0.78))
		c.Box(at.Plus(-61, 0), paint.Pt(5, 23), 5, Colors[p].Fade(shown))
		drawWins(c, at.Plus(60, 20), paint.Pt(0, -41/max(float64(v.Match.World.Settings.Wins-1), 3)), 4, v.Match.World.Settings.Wins, figure.Wins)
		c.Text(v.name(p), at.Plus(-47, -16), paint.Style{Size: 15, Color: Colors[p].Mix(paint.White, 0.4).Fade(shown), Fit: 98})
		c.Text(damage, at.Plus(-47, 10), paint.Style{Size: size, Color: paint.White.Mix(paint.Gold, heat).Mix(Colors[0], heat-1).Fade(shown)})
	}
}

func drawWins(c *paint.Canvas, first, step paint.Point, radius float64, needed, won int32) {
	for i := range needed {
		color := paint.White.Fade(0.18)
		if i < won {
			color = paint.Gold
		}
		c.Disc(first.Add(step.Mul(float64(i))), radius, color)
	}
}

func (v *View) announce(c *paint.Canvas, round rules.Round, age float64) {
	shout := func(text string, size, since float64, color paint.Color) {
		size *= 1 + 0.5*math.Exp(-since*14)
		c.Text(text, paint.Pt(middle, 210), paint.Style{Size: size, Color: color, Align: paint.Center, Shadow: true})
	}
	const flood = rules.FloodTicks / rules.Second
	heading := fmt.Sprint("Round ", round.Number)
	switch {
	case round.Phase == rules.Countdown:
		shout(fmt.Sprint(round.Count()), 150, math.Mod(age, float64(rules.CountdownTicks)/3/rules.Second), paint.White)
	case round.Phase > rules.Fight:
		shout("SPLASH!", 110, age, paint.Gold)
	case age < 0.7:
		shout("BRAWL!", 130, age, paint.Gold.Fade((0.7-age)*5))
	case age >= flood && age < flood+2:
		shout("The sea is rising!", 70, age-flood, foam)
	case age > flood-10 && age < flood:
		heading = fmt.Sprint("Flood in ", math.Ceil(flood-age))
	}
	c.Text(heading, paint.Pt(middle, 36), paint.Style{Size: 24, Color: paint.White, Align: paint.Center, Shadow: true})
}

func (v *View) drawKillCam(c *paint.Canvas, round rules.Round) {
	c.Rect(paint.Pt(0, 0), paint.Pt(paint.Width, 72), paint.Ink.Flat)
	c.Rect(paint.Pt(0, paint.Height-72), paint.Pt(paint.Width, paint.Height), paint.Ink.Flat)
	c.Disc(paint.Pt(48, 36), 10, Colors[0].Fade(0.7+0.3*math.Sin(float64(round.Age)/6)))
	c.Text("KILL-CAM", paint.Pt(70, 36), paint.Style{Size: 26, Color: paint.White})
	if victim := round.LastOut; victim != rules.Nobody {
		caption := v.Match.Name(victim) + " goes for a swim"
		if by := v.Match.World.Fighters[victim].HitBy; by != rules.Nobody && by != victim {
			caption = v.Match.Name(by) + " sinks " + v.Match.Name(victim)
		}
		c.Text(caption, paint.Pt(middle, paint.Height-36), paint.Style{Size: 30, Color: paint.Gold, Align: paint.Center})
	}
}

func (v *View) drawScores(c *paint.Canvas, round rules.Round, age float64) {
	const pitch = 54
	figures, seats := &v.shot.After.Fighters, v.entered()
	slices.SortStableFunc(seats, func(a, b instep.Player) int {
		return cmp.Or(cmp.Compare(figures[b].Wins, figures[a].Wins), cmp.Compare(figures[b].Knocks, figures[a].Knocks))
	})
	title, color := "A draw!", paint.White
	if round.Final {
		title, color = v.Match.Name(round.Winner)+" wins the match!", paint.Gold
	} else if round.Winner != rules.Nobody {
		title = v.Match.Name(round.Winner) + " wins the round"
	}
	c.Rect(paint.Pt(0, 0), paint.Pt(paint.Width, paint.Height), paint.Ink.Fade(min(age*4, 0.72)).Flat)
	for i := 0; round.Final && i < 120; i++ {
		at := paint.Pt(scatter(i, 7)*paint.Width+20*math.Sin(age*3+float64(i)), (age-2.5*scatter(i, 8))*(220+160*scatter(i, 9)))
		c.Draw(paint.Shape{Center: at, Half: paint.Pt(7, 4), Angle: age*6 + float64(i)}, Colors[i%rules.Seats])
	}
	top := paint.Height/2 - float64(len(seats))*pitch/2 + 75
	c.Text(title, paint.Pt(middle, top-95), paint.Style{Size: 58, Color: color, Align: paint.Center, Shadow: true})
	for i, p := range seats {
		at := paint.Pt(middle+400*math.Exp(-age*12+float64(i)*0.4), top+float64(i)*pitch)
		c.Box(at, paint.Pt(350, 24), 14, paint.Ink.Mix(Colors[p], 0.22))
		DrawPortrait(c, at.Plus(-315, 0), p, v.clock)
		drawWins(c, at.Plus(-40, 0), paint.Pt(26, 0), 10, v.Match.World.Settings.Wins, figures[p].Wins)
		c.Text(v.name(p), at.Plus(-280, 0), paint.Style{Size: 24, Color: paint.White, Fit: 215})
		c.Text(fmt.Sprint(figures[p].Knocks, " sunk"), at.Plus(328, 0), paint.Style{Size: 20, Color: paint.White.Fade(0.75), Align: paint.Right})
	}
}

// DrawPortrait draws a seat's fighter, small and standing, at a point of the page.
func DrawPortrait(c *paint.Canvas, at paint.Point, p instep.Player, clock float64) {
	const zoom = 28
	c.UseWorld(paint.Pt(paint.Width/2-at.X, at.Y-paint.Height/2).Mul(1.0/zoom), zoom)
	drawFighter(c, rules.Figure{Facing: 1, Grounded: true}, paint.Point{}, Colors[p], clock+float64(p))
	c.UsePage()
}
