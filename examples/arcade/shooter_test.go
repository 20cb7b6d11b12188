//go:build !js

package main

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/examples/shooter/rules"
	"github.com/instep-netcode/instep/examples/shooter/setup"
	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/internal/testkit/browsertest"
	"github.com/instep-netcode/instep/replay"
)

// flip clicks one of a game's own switches.
func (p page) flip(label string) {
	browsertest.Eval[bool](p.Tab, fmt.Sprintf(`!Array.from(document.querySelectorAll("#switches label")).find(l => l.textContent == %q).click()`, label))
}

// lagsOf returns the rewinds that a replay of the shooter holds for a seat.
func lagsOf(t *testing.T, file []byte, seat instep.Player) (lags []fixed.Num) {
	reader, err := replay.NewReader(bytes.NewReader(file))
	require.NoError(t, err)
	for entry, err := reader.Next(); err == nil; entry, err = reader.Next() {
		if entry.Kind == replay.TurnEntry && entry.Turn.Seats[seat].Held() {
			lags = append(lags, 0)
			if len(entry.Turn.Lag) > 0 {
				lags[len(lags)-1] = entry.Turn.Lag[seat]
			}
		}
	}
	return lags
}

func TestAloneInTheShooterOneIsAClientWhoseSwitchesReachTheHost(t *testing.T) {
	const seat = 3 // after the bots'
	p := start(t).open("/")
	p.click("shooter .primary")
	p.reach("playing")
	p.slide("latency", 50)
	p.run(30)
	p.hold("KeyW", 20)
	p.mouse(chromedp.MousePressed, input.MouseButtonLeft, 0.5, 0.3)
	p.mouse(chromedp.MouseReleased, input.MouseButtonLeft, 0.5, 0.3)
	p.click("autopilot")
	for i := range 3 {
		p.run(70)
		p.shot(fmt.Sprint("shooter-", i))
	}
	p.flip("Show hitboxes")
	p.run(60)
	p.shot("shooter-hitboxes")
	for _, label := range []string{"Prediction", "Interpolation", "Lag compensation"} {
		p.flip(label)
	}
	p.run(300)
	p.hold("KeyP", 0)
	p.reach("paused")

	file := p.replay()
	inputs, lags := inputsOf[rules.Input](t, file, seat), lagsOf(t, file, seat)
	assert.True(t, slices.ContainsFunc(inputs, func(in rules.Input) bool { return in.Up }))
	assert.True(t, slices.ContainsFunc(inputs, func(in rules.Input) bool { return in.Fire }))
	assert.Greater(t, slices.Max(lags), 12*fixed.One, "100 ms of round trip and 100 of interpolation")
	assert.Zero(t, lags[len(lags)-1])
}

func TestABrowserHostsTheShooterForABrowserAndANativeBot(t *testing.T) {
	a := start(t)
	native := compile(t, "shooter")
	host := a.open("/shooter/?variant=short&room=r")
	host.pause()
	client := a.open("/shooter/?variant=short&room=r")
	native.join(host)
	native.awaitLink()
	client.Await(`!["starting", "connecting"].includes(document.body.dataset.state)`)
	host.click("pause")
	client.reach("playing")
	client.click("autopilot")
	assert.Nil(t, browsertest.Eval[*struct{}](client.Tab, `document.getElementById("save").offsetParent && {}`), "a client has no replay")

	assert.Equal(t, host.proof(), client.proof())
	native.endsLike(host)
	world, _, err := setup.Game.New("short")
	require.NoError(t, err)
	_, err = replay.Verify(world, bytes.NewReader(host.replay()))
	require.NoError(t, err)
	assert.True(t, world.Over)

	host.click("review")
	host.reach("replaying")
	assert.Equal(t, "Show hitboxes", browsertest.Eval[string](host.Tab, `document.getElementById("switches").innerText`))
	host.flip("Show hitboxes")
	host.slide("scrub", 700)
	host.shot("shooter-replay")
}
