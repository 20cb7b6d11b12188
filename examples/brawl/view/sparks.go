package view

import (
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/examples/brawl/paint"
	"github.com/instep-netcode/instep/examples/brawl/rules"
	"github.com/instep-netcode/instep/pace"
)

const maxSparks = 800

// spray is a handful of sparks of one kind.
type spray struct {
	count             int
	speed, size, life float64
	gravity, drop     float64 // drop is how far below the cue they start
	upward, streak    bool
	glow              bool
	color             paint.Color // the zero colour is that of the cue's fighter
}

var (
	dust  = paint.White.Fade(0.7)
	flame = paint.Hex(0xff7a33)
)

var sprays = [rules.CueKinds][]spray{
	rules.Jumped:  {{count: 5, speed: 3, size: 0.17, life: 0.3, drop: 0.6, color: dust}},
	rules.Landed:  {{count: 6, speed: 4, size: 0.18, life: 0.3, drop: 0.6, color: dust}},
	rules.Dashed:  {{count: 6, speed: 3, size: 0.25, life: 0.3, color: dust}},
	rules.Stomped: {{count: 18, speed: 14, size: 0.3, life: 0.4, drop: 0.6, color: dust}},
	rules.Hit: {
		{count: 1, size: 1.8, life: 0.15, glow: true, color: paint.White},
		{count: 9, speed: 14, size: 0.11, life: 0.25, streak: true, color: paint.Gold},
	},
	rules.Smashed: {
		{count: 1, size: 3.2, life: 0.22, glow: true, color: paint.White},
		{count: 14, speed: 24, size: 0.16, life: 0.35, streak: true, color: paint.Gold},
		{count: 8, speed: 10, size: 0.18, life: 0.6, gravity: 25},
	},
	rules.Sank: {
		{count: 1, size: 6, life: 0.6, glow: true},
		{count: 36, speed: 24, size: 0.28, life: 1, gravity: 30, upward: true, color: foam},
		{count: 18, speed: 36, size: 0.25, life: 0.7, upward: true, streak: true},
	},
	rules.Knocked: {{count: 3, speed: 4, size: 0.12, life: 0.25, color: dust}},
	rules.Broke:   {{count: 12, speed: 11, size: 0.16, life: 0.7, gravity: 35, streak: true, color: wood}},
	rules.Plopped: {{count: 10, speed: 11, size: 0.16, life: 0.6, gravity: 30, upward: true, color: foam}},
	rules.Exploded: {
		{count: 14, speed: 11, size: 0.9, life: 0.9, gravity: -5, color: darkRock.Fade(0.7)},
		{count: 18, speed: 17, size: 0.85, life: 0.45, color: flame},
		{count: 10, speed: 9, size: 0.8, life: 0.3, color: paint.Gold},
		{count: 1, size: 6, life: 0.25, glow: true, color: paint.White},
	},
}

type spark struct {
	spray
	cause    instep.Effect[rules.Cue]
	pos, vel paint.Point
	left     float64 // share of its life
}

// sparks is the particles that cues have started.
type sparks []spark

func (s *sparks) burst(cue instep.Effect[rules.Cue]) {
	for _, kind := range sprays[cue.Value.Kind] {
		if kind.color == (paint.Color{}) {
			kind.color = Colors[cue.Value.Player]
		}
		for range min(kind.count, maxSparks-len(*s)) {
			angle := 2 * math.Pi * rand.Float64()
			if kind.upward {
				angle = math.Pi/2 + 0.25*rand.NormFloat64()
			}
			vel := paint.Pt(kind.speed*(0.3+0.7*rand.Float64()), 0).Turn(angle)
			if kind.drop > 0 {
				vel.Y = math.Abs(vel.Y) / 4
			}
			*s = append(*s, spark{kind, cue, point(cue.Value.At).Plus(0, -kind.drop), vel, 1})
		}
	}
}

// cancel removes the sparks of a cue that came from a wrong guess.
func (s *sparks) cancel(cue instep.Effect[rules.Cue]) {
	*s = slices.DeleteFunc(*s, func(p spark) bool { return p.cause.Tick == cue.Tick && p.cause.Value == cue.Value })
}

func (s *sparks) advance(dt time.Duration) {
	seconds, drag := dt.Seconds(), pace.Decay(0.94, dt)
	for i := range *s {
		p := &(*s)[i]
		p.vel = p.vel.Mul(drag).Plus(0, -p.gravity*seconds)
		p.pos = p.pos.Add(p.vel.Mul(seconds))
		p.left -= seconds / p.life
	}
	*s = slices.DeleteFunc(*s, func(p spark) bool { return p.left <= 0 })
}

func (s sparks) draw(c *paint.Canvas) {
	for _, p := range s {
		switch size := p.size * math.Sqrt(p.left); {
		case p.glow:
			c.Glow(p.pos, p.size, p.color.Fade(p.left))
		case p.streak:
			c.Line(p.pos, p.pos.Sub(p.vel.Mul(0.05)), size, p.color)
		default:
			c.Disc(p.pos, size, p.color)
		}
	}
}
