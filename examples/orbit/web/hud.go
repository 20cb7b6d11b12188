//go:build js

package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/examples/arcade/canvas"
	"github.com/instep-netcode/instep/examples/arcade/shell"
	"github.com/instep-netcode/instep/examples/orbit/rules"
	"github.com/instep-netcode/instep/examples/orbit/setup"
	"github.com/instep-netcode/instep/fixed"
)

// ranking returns the players, best first.
func (v *view) ranking() []instep.Player {
	var ranks []instep.Player
	for p := range instep.Player(rules.MaxCrowd) {
		if v.World.Ship(p).Present {
			ranks = append(ranks, p)
		}
	}
	slices.SortStableFunc(ranks, func(a, b instep.Player) int {
		return cmp.Compare(v.World.Ship(b).Score, v.World.Ship(a).Score)
	})
	return ranks
}

// listed returns the best eight, with the player in place of the last if need be.
func (v *view) listed(ranks []instep.Player) []instep.Player {
	const most = 8
	listed := slices.Clone(ranks[:min(len(ranks), most)])
	if slices.Index(ranks, v.Seat) >= most {
		listed[most-1] = v.Seat
	}
	return listed
}

func (v *view) hud() {
	c, w, ranks := v.Canvas, v.World, v.ranking()
	listed := v.listed(ranks)
	c.Rect(16, 16, 200, 44+28*float64(len(listed)), 10)
	c.Fill(0x060815b0)
	c.Text(fmt.Sprint("FIRST TO ", w.Settings.Goal), 30, 38, 14, canvas.Left, canvas.White.Fade(0.6))
	for i, p := range listed {
		name, y := setup.Game.Who(p), 66+28*float64(i)
		if p == v.Seat {
			name += " · you"
		}
		c.Text(name, 30, y, 20, canvas.Left, colorOf(p))
		c.Text(fmt.Sprint(w.Ship(p).Score), 202, y, 20, canvas.Right, canvas.White)
		if w.Ship(p).Alive() {
			v.pointAt(p)
		}
	}

	left := fixed.Ceil(w.Clock).Int()
	c.Text(fmt.Sprintf("%d:%02d", left/60, left%60), shell.Width/2, 40, 32, canvas.Center, canvas.White)
	switch {
	case len(ranks) == 1:
		c.Text("The clock starts when someone drops in", shell.Width/2, 78, 18, canvas.Center, canvas.White.Fade(0.7))
	case v.Seat != shell.Nobody && w.Ship(v.Seat).Respawn > 0 && !w.Over:
		c.Text(fmt.Sprint("BACK IN ", fixed.Ceil(w.Ship(v.Seat).Respawn).Int()), shell.Width/2, 200, 44, canvas.Center, canvas.White)
	}
}

// pointAt marks the edge of the screen towards a ship that is beyond it.
func (v *view) pointAt(p instep.Player) {
	const margin = 22
	x, y := (v.drawnAt[p].x-v.camera.x)*zoom, (v.drawnAt[p].y-v.camera.y)*zoom
	beyond := max(math.Abs(x)/(shell.Width/2-margin), math.Abs(y)/(shell.Height/2-margin))
	if beyond <= 1.1 {
		return
	}
	c := v.Canvas
	c.Save()
	c.Place(shell.Width/2+x/beyond, shell.Height/2+y/beyond, math.Atan2(y, x), 1)
	c.Polygon(10, 0, -7, 9, -7, -9)
	c.Fill(colorOf(p).Fade(1.5 / beyond))
	c.Restore()
}
