//go:build js

package shell

import (
	"math"
	"slices"
	"syscall/js"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/examples/arcade/canvas"
)

const (
	// fadeOut is how fast an effect goes once its cause proves to be a wrong guess.
	fadeOut = 70 * time.Millisecond
	// maxEffects bounds the work of a refresh. More at once are not shown.
	maxEffects = 400
)

// Effects holds the sparks, sounds and shakes that are under way. Each starts when
// its cause is Fired, and is cut short if a rollback cancels that.
type Effects struct{ running []effect }

type effect struct {
	cause     instep.AnyEffect
	age, life time.Duration
	cancelled bool
	strength  float64 // 1 until cancelled

	draw  func(progress float64)
	shake float64
	voice js.Value
}

// Tone is a sound that sweeps between two pitches.
type Tone struct {
	Wave     string  // "sine", "square", "sawtooth" or "triangle"
	From, To float64 // Hz
	Seconds  float64
	Volume   float64
}

// Show has Draw call draw for some seconds, with a progress from 0 to 1. Like Play
// and Shake, it does nothing unless the cause's status is Fired.
func (e *Effects) Show(cause instep.AnyEffect, seconds float64, draw func(progress float64)) {
	e.start(cause, seconds, effect{draw: draw})
}

// Shake moves the picture about, by up to size at first. See Jolt.
func (e *Effects) Shake(cause instep.AnyEffect, size float64) {
	e.start(cause, 0.3, effect{shake: size})
}

// Play starts a sound.
func (e *Effects) Play(cause instep.AnyEffect, t Tone) {
	if t.Volume > 0 && e.start(cause, t.Seconds, effect{}) {
		e.running[len(e.running)-1].voice = js.Global().Call("playTone", t.Wave, t.From, t.To, t.Seconds, t.Volume)
	}
}

func (e *Effects) start(cause instep.AnyEffect, seconds float64, fx effect) bool {
	if cause != cause.With(instep.Fired) || len(e.running) == maxEffects {
		return false
	}
	fx.cause, fx.life, fx.strength = cause, time.Duration(seconds*float64(time.Second)), 1
	e.running = append(e.running, fx)
	return true
}

func (e *Effects) cancelIfUndone(event instep.AnyEffect) {
	if event != event.With(instep.Cancelled) {
		return
	}
	cause := event.With(instep.Fired)
	for i := range e.running {
		if fx := &e.running[i]; fx.cause == cause {
			fx.cancelled = true
			if fx.voice.Truthy() {
				fx.voice.Call("stop")
			}
		}
	}
}

func (e *Effects) age(dt time.Duration) {
	for i := range e.running {
		fx := &e.running[i]
		fx.age += dt
		if fx.cancelled {
			fx.strength -= float64(dt) / float64(fadeOut)
		}
	}
	e.running = slices.DeleteFunc(e.running, func(fx effect) bool { return fx.age >= fx.life || fx.strength <= 0 })
}

// Draw paints the effects, in the canvas's present coordinates.
func (e *Effects) Draw(c *canvas.Canvas) {
	for _, fx := range e.running {
		if fx.draw != nil {
			c.Save()
			c.Opacity(fx.strength)
			fx.draw(float64(fx.age) / float64(fx.life))
			c.Restore()
		}
	}
}

// Jolt returns how far the shakes move the picture now.
func (e *Effects) Jolt() (x, y float64) {
	for _, fx := range e.running {
		size := fx.shake * fx.strength * (1 - float64(fx.age)/float64(fx.life))
		x += size * math.Sin(fx.age.Seconds()*83)
		y += size * math.Cos(fx.age.Seconds()*67)
	}
	return x, y
}

// Burst paints sparks that fly out from a point. They are a function of progress
// alone, so they look the same at any refresh rate.
func Burst(c *canvas.Canvas, x, y, radius float64, sparks int, progress float64, color canvas.Color) {
	rest := 1 - progress
	out := 1 - rest*rest*rest
	for i := range sparks {
		sin, cos := math.Sincos(x + y + float64(i)*2.4)
		head := radius * out * (0.4 + 0.6*Noise(i))
		tail := head * (0.45 + 0.55*progress)
		c.Line(x+cos*tail, y+sin*tail, x+cos*head, y+sin*head)
	}
	c.Stroke(color.Fade(1.5*(1-progress)), radius/28)
}

// Noise returns a number from 0 to 1 that looks random and depends only on n.
func Noise(n int) float64 {
	h := uint32(n+1) * 0x9e3779b1
	h = (h ^ h>>15) * 0x85ebca6b
	return float64((h^h>>13)&0xffff) / 0x10000
}
