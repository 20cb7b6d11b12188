//go:build !js

package main

import (
	"fmt"
	"slices"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	duel "github.com/instep-netcode/instep/examples/duel/rules"
	"github.com/instep-netcode/instep/internal/testkit/browsertest"
)

// The sizes of a small phone's page, both ways up.
var (
	upright  = [2]int64{360, 640}
	sideways = [2]int64{667, 330}
)

func (p page) holdPhone(size [2]int64) {
	p.Do(chromedp.EmulateViewport(size[0], size[1], chromedp.EmulateMobile, chromedp.EmulateTouch))
	p.Await(fmt.Sprintf(`innerHeight == %d && matchMedia("(pointer: coarse)").matches`, size[1]))
}

// spot is a place on an element, in shares of its size.
type spot struct {
	selector string
	x, y     float64
}

// touch puts down or moves a real finger for each spot. With none, it lifts them all.
func (p page) touch(kind input.DispatchTouchEventType, spots ...spot) {
	fingers := []*input.TouchPoint{}
	for i, s := range spots {
		box := browsertest.Eval[[4]float64](p.Tab, fmt.Sprintf(`(b => [b.x, b.y, b.width, b.height])(document.querySelector(%q).getBoundingClientRect())`, s.selector))
		fingers = append(fingers, &input.TouchPoint{X: box[0] + s.x*box[2], Y: box[1] + s.y*box[3], ID: new(float64(i + 1))})
	}
	_, err := chromedp.Call(p.Context, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: kind, TouchPoints: fingers})
	require.NoError(p.t, err)
}

// outOfReach names the controls that are shown but are off the screen or under something.
func (p page) outOfReach() []string {
	return browsertest.Eval[[]string](p.Tab, `Array.from(document.querySelectorAll("#notice :is(a, button), .hand :is(.stick, button)"))
		.filter(e => e.offsetParent)
		.filter(e => (b => !e.contains(document.elementFromPoint(b.x + b.width / 2, b.y + b.height / 2)))(e.getBoundingClientRect()))
		.map(e => e.textContent)`)
}

func TestAPhonePlaysWithTwoThumbsBothWaysUp(t *testing.T) {
	p := start(t).open("/duel/?variant=nope") // which leaves a message on the screen
	p.holdPhone(upright)
	p.reach("playing")
	p.touch(input.DispatchTouchEventTypeTouchStart, spot{".stick", 0.9, 0.5}, spot{"#keys button", 0.5, 0.5})
	p.run(10)
	p.touch(input.DispatchTouchEventTypeTouchEnd)
	p.run(30)
	p.pause()
	for _, size := range [][2]int64{upright, sideways} {
		p.holdPhone(size)
		p.shot(fmt.Sprint("phone-", size[0]))
		assert.Empty(t, p.outOfReach(), "%v", size)
		assert.EqualValues(t, size[0], browsertest.Eval[int](p.Tab, "document.documentElement.scrollWidth"))
	}
	inputs := inputsOf[duel.Input](t, p.replay(), 0)
	assert.True(t, slices.Contains(inputs, duel.Input{Right: true, Punch: true}))
	assert.Zero(t, inputs[len(inputs)-1], "the fingers were lifted")
}
