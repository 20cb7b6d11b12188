package screen

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/examples/duel/figure"
	"github.com/instep-netcode/instep/examples/duel/rules"
	"github.com/instep-netcode/instep/fixed"
)

const (
	black, white, grey, slate color = 16, 231, 248, 238
	red, green, yellow        color = 196, 46, 226
	moon, hills, boards, beam color = 224, 234, 95, 237
	star, lantern, skin       color = 60, 209, 223

	sparkTicks = 12
)

var (
	sky = [...]color{16, 17, 17, 53, 53, 89, 125}

	// Names are what the seats are called.
	Names = [2]string{"Blue", "Gold"}
	suits = [2]struct{ front, back color }{{45, 32}, {220, 172}}
)

// Scene draws a duel. It holds what is seen but is not state.
type Scene struct {
	Labels [2]string // who plays each seat
	Notice string    // why the action has stopped, if it has
	Footer []string  // lines below the stage
	Boxes  bool      // show hitboxes and hurtboxes

	sparks []spark
}

type spark struct {
	cause instep.AnyEffect
	tick  instep.Tick
	at    fixed.Vec2
	color color
}

// Observe starts a spark as soon as a hit is simulated, and takes it back if a
// rollback shows that the hit never happened.
func (s *Scene) Observe(event instep.Event, w *rules.World) {
	switch e := event.(type) {
	case instep.Effect[rules.Hit]:
		victim, col := &w.Fighters[e.Value.Victim], yellow
		if e.Value.Blocked {
			col = white
		}
		height := e.Value.Move.Attack().Hitbox.Center().Y
		if e.Value.Move == rules.Cast || e.Value.Move == rules.JumpKick {
			height = 38 * fixed.One
		}
		s.track(e.Status, spark{e.With(instep.Fired), e.Tick, victim.Pos.Add(fixed.V2(fixed.Int(9*victim.Facing), height)), col})
	case instep.Effect[rules.Clash]:
		s.track(e.Status, spark{e.With(instep.Fired), e.Tick, w.Fireballs[0].Pos.Lerp(w.Fireballs[1].Pos, fixed.Half), white})
	}
}

func (s *Scene) track(status instep.EffectStatus, sp spark) {
	switch status {
	case instep.Fired:
		s.sparks = append(s.sparks, sp)
	case instep.Cancelled:
		s.sparks = slices.DeleteFunc(s.sparks, func(old spark) bool { return old.cause == sp.cause })
	}
}

func (s *Scene) draw(c *canvas, w *rules.World, tick instep.Tick) {
	const minColumns, minRows = 60, 18
	if c.columns < minColumns || c.rows < minRows {
		c.centred(c.rows/2, fmt.Sprintf("Enlarge to %dx%d", minColumns, minRows), white)
		return
	}
	stageRows := c.rows - len(s.Footer)
	st := newStage(c, 2*stageRows)
	st.backdrop()
	for p := range instep.Player(2) {
		st.fighter(w, p)
	}
	for p, ball := range w.Fireballs {
		st.fireball(ball, suits[p].back)
	}
	s.sparks = slices.DeleteFunc(s.sparks, func(sp spark) bool { return tick < sp.tick || tick > sp.tick+sparkTicks })
	for _, sp := range s.sparks {
		st.spark(sp, float64(tick-sp.tick)/sparkTicks)
	}
	if s.Boxes {
		st.boxes(w)
	}
	c.rect(0, 2*stageRows, c.columns, 2*len(s.Footer), black)

	text, col := headline(w)
	if s.Notice == "" {
		c.banner(max(9, stageRows/2), max(1, min(c.columns/60, stageRows/14)), text, col)
	}
	s.hud(c, w)
	for i, line := range strings.Split(s.Notice, "\n") {
		c.centred(max(5, stageRows/4)+i, line, white)
	}
	for i, line := range s.Footer {
		c.text(1, stageRows+i, line, grey)
	}
}

func headline(w *rules.World) (string, color) {
	switch {
	case w.Absent > 0:
		return fmt.Sprint("WAIT ", w.GraceLeft()), white
	case w.Phase == rules.Intro:
		return fmt.Sprint("ROUND ", w.Round), white
	case w.Phase == rules.Fight && w.Age < 30:
		return "FIGHT!", red
	case w.Phase == rules.Fight:
		return "", black
	case w.Phase == rules.Outro && w.Age < rules.OutroTicks/2 && w.Ending == rules.Knockout:
		return "K.O.", red
	case w.Phase == rules.Outro && w.Age < rules.OutroTicks/2:
		return "TIME", red
	case w.Winner == rules.Nobody:
		return "DRAW", white
	}
	return strings.ToUpper(Names[w.Winner]) + " WINS", suits[w.Winner].front
}

// hud draws the timer, and each player's health, name, rounds and combo.
func (s *Scene) hud(c *canvas, w *rules.World) {
	c.banner(1, 1, fmt.Sprintf("%02d", w.SecondsLeft()), white)
	width := (c.columns - 15) / 2
	for p, f := range w.Fighters {
		left := func(length int) int { return []int{2, c.columns - 2 - length}[p] }
		health, col := (width*f.Health+w.Settings.Health-1)/w.Settings.Health, suits[p].front
		if 4*f.Health <= w.Settings.Health {
			col = red
		}
		c.rect(left(width), 1, width, 2, slate)
		c.rect(left(health), 1, health, 2, col)

		label := fmt.Sprintf("%s %s%s %s", Names[p], strings.Repeat("●", w.Wins[p]),
			strings.Repeat("○", max(w.Settings.Wins-w.Wins[p], 0)), s.Labels[p])
		label = strings.TrimSpace(label)
		c.text(left(len([]rune(label))), 2, label, suits[p].front)
		if hits := w.Fighters[1-p].Combo; hits > 1 {
			combo := fmt.Sprintf("%d hits!", hits)
			c.text(left(len(combo)), 3, combo, yellow)
		}
	}
}

// stage draws on a canvas in the game's units.
type stage struct {
	*canvas
	scale float64 // pixels per unit
	floor int     // the pixel row just below y = 0
}

func newStage(c *canvas, height int) stage {
	const headroom = 130 // the top of a jump
	floor := height - max(3, height/10)
	return stage{c, min(float64(c.columns)/(2*rules.Wall.Float64()+30), float64(floor)/headroom), floor}
}

func (st stage) project(x, y float64) (float64, float64) {
	return float64(st.columns)/2 + x*st.scale, float64(st.floor) - y*st.scale
}

func (st stage) line(x0, y0, x1, y1, radius float64, col color) {
	x0, y0 = st.project(x0, y0)
	x1, y1 = st.project(x1, y1)
	st.stroke(x0, y0, x1, y1, radius*st.scale, col)
}

func (st stage) disc(x, y, radius float64, col color) { st.line(x, y, x, y, radius, col) }

func (st stage) backdrop() {
	for y := range st.floor {
		st.rect(0, y, st.columns, 1, sky[y*len(sky)/st.floor])
	}
	for i := range st.columns / 6 {
		st.pixel(i*i*37%st.columns, 8+i*53%(st.floor/3), star)
	}
	st.disc(116, 90, 11, moon)
	for x := range st.columns {
		along := float64(x) / st.scale
		height := int((24 + 11*math.Sin(along/31) + 5*math.Sin(along/11)) * st.scale)
		st.rect(x, st.floor-height, 1, height, hills)
	}
	for _, x := range []float64{-rules.Wall.Float64() - 6, rules.Wall.Float64() + 6} {
		st.line(x, 0, x, 70, 2, beam)
		st.disc(x, 74, 4, lantern)
	}
	st.rect(0, st.floor, st.columns, 2*st.rows, beam)
	st.rect(0, st.floor, st.columns, 1, boards)
}

func (st stage) fighter(w *rules.World, p instep.Player) {
	f, pose, suit := &w.Fighters[p], figure.Of(w, p), suits[p]
	if w.Freeze > 0 && f.Age == 0 && f.Action >= rules.Reeling {
		suit.front, suit.back = white, grey
	}
	x, y := f.Pos.Float64()
	for _, bone := range figure.Bones {
		col := suit.front
		if bone.Back {
			col = suit.back
		}
		from, to := pose[bone.From], pose[bone.To]
		st.line(x+from.X, y+from.Y, x+to.X, y+to.Y, bone.Radius, col)
	}
	head := pose[figure.Head]
	st.disc(x+head.X, y+head.Y, figure.HeadRadius, skin)
	st.line(x+head.X+4*float64(f.Facing), y+head.Y+4, x+head.X-9*float64(f.Facing), y+head.Y+2, 1.2, suit.back)
	st.disc(x+pose[figure.FrontHand].X, y+pose[figure.FrontHand].Y, 3.2, white)
}

func (st stage) fireball(ball rules.Fireball, col color) {
	if !ball.Live {
		return
	}
	x, y := ball.Pos.Float64()
	back := -float64(ball.Facing)
	st.line(x, y, x+20*back, y+3*math.Sin(x/5), 2.5, col)
	st.line(x, y, x+5*back, y, 7, col)
	st.disc(x, y, 4.5, white)
}

// spark draws a burst of rays; age runs from 0 to 1.
func (st stage) spark(sp spark, age float64) {
	const rays = 7
	x, y := sp.at.Float64()
	for i := range rays {
		sin, cos := math.Sincos(float64(sp.tick) + 2*math.Pi*float64(i)/rays)
		inner, outer := 2+18*age, 10+11*age
		st.line(x+inner*cos, y+inner*sin, x+outer*cos, y+outer*sin, 1, sp.color)
	}
}

func (st stage) boxes(w *rules.World) {
	outline := func(find func() (fixed.Box, bool), col color) {
		if b, ok := find(); ok {
			left, bottom := b.Min.Float64()
			right, top := b.Max.Float64()
			st.line(left, top, right, top, 0, col)
			st.line(left, bottom, right, bottom, 0, col)
			st.line(left, bottom, left, top, 0, col)
			st.line(right, bottom, right, top, 0, col)
		}
	}
	for p := range w.Fighters {
		outline(w.Fighters[p].Hurtbox, green)
		outline(w.Fighters[p].Hitbox, red)
		outline(w.Fireballs[p].Hitbox, red)
	}
}
