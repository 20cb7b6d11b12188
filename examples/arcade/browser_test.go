//go:build !js

package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	duel "github.com/instep-netcode/instep/examples/duel/rules"
	orbit "github.com/instep-netcode/instep/examples/orbit/rules"
	skirmish "github.com/instep-netcode/instep/examples/skirmish/rules"
	"github.com/instep-netcode/instep/examples/skirmish/setup"
	"github.com/instep-netcode/instep/internal/testkit/browsertest"
	"github.com/instep-netcode/instep/replay"
	"github.com/instep-netcode/instep/state"
	"github.com/instep-netcode/instep/transport/rtc"
)

// inputsOf returns what a seat gave in each tick of a replay.
func inputsOf[I any](t *testing.T, file []byte, seat int) []I {
	reader, err := replay.NewReader(bytes.NewReader(file))
	require.NoError(t, err)
	var inputs []I
	for {
		entry, err := reader.Next()
		if errors.Is(err, io.EOF) || errors.Is(err, replay.ErrIncomplete) {
			return inputs
		}
		require.NoError(t, err)
		if entry.Kind == replay.TurnEntry && entry.Turn.Seats[seat].Held() {
			inputs = append(inputs, *new(I))
			value, err := state.Of(&inputs[len(inputs)-1])
			require.NoError(t, err)
			require.NoError(t, value.Decode(entry.Turn.Inputs[seat]))
		}
	}
}

func TestTwoBrowsersAndASpectatorEndAlike(t *testing.T) {
	a := start(t)
	const name = `<img src=x> & $(café)`
	room := "/duel/?variant=short&room=" + url.QueryEscape(name)
	blue := a.open(room)
	blue.reach("gathering")
	assert.Equal(t, name, blue.text("room"))
	assert.Contains(t, blue.text("command"), "/rooms/duel-%3Cimg%20src%3Dx%3E%20%26%20%24%28caf%C3%A9%29 -length short -repair")
	blue.shot("gathering")
	spectator := a.open(room + "&watch")
	spectator.reach("gathering")
	gold := a.open(strings.TrimPrefix(blue.text("invite"), a.url))
	blue.pause()
	gold.reach("paused")
	spectator.reach("paused")
	assert.Equal(t, "Paused by Blue", gold.text("headline"))
	gold.shot("paused")

	blue.slide("latency", 60)
	blue.key(input.DispatchKeyEventTypeKeyDown, "KeyD")
	gold.click("pause")
	gold.hold("ArrowDown", 0) // the button must not keep the focus
	spectator.reach("watching")
	blue.hold("KeyJ", 0)

	// The match cannot end unless the hidden tab goes on giving inputs.
	gold.Hide()
	proof := blue.proof()
	assert.Equal(t, proof, gold.proof())
	assert.Equal(t, proof, spectator.proof())
	assert.NotContains(t, blue.text("headline"), "forfeit")
	gold.Show()
	blue.shot("ended")

	file := spectator.replay()
	_, err := replay.Verify(duel.New(duel.Short()), bytes.NewReader(file))
	require.NoError(t, err)
	assert.Contains(t, inputsOf[duel.Input](t, file, 0), duel.Input{Right: true})
	assert.Contains(t, inputsOf[duel.Input](t, file, 0), duel.Input{Right: true, Punch: true})
	assert.Contains(t, inputsOf[duel.Input](t, file, 1), duel.Input{Down: true})

	blue.click("rematch")
	blue.reach("gathering")
	gold.click("rematch")
	blue.reach("playing")
}

func TestBrowserAndNativeEndAlikeAndTheReplayScrubs(t *testing.T) {
	a := start(t)
	p := a.open("/skirmish/?variant=short&room=mixed")
	p.reach("gathering")
	var said strings.Builder
	done := make(chan error, 1)
	room := strings.Fields(p.text("command"))[4]
	go func() { done <- setup.Game.PlayBot(t.Context(), room, rtc.Config{}, "short", &said) }()

	// The orders are given in a pause, through its notice, or a slow machine could miss the match.
	p.pause()
	browsertest.Eval[string](p.Tab, `document.getElementById("notice").style.pointerEvents = "none"`)
	p.mouse(chromedp.MousePressed, input.MouseButtonLeft, 0.01, 0.08)
	p.mouse(chromedp.MouseReleased, input.MouseButtonLeft, 0.7, 0.95)
	p.mouse(chromedp.MousePressed, input.MouseButtonRight, 0.5, 0.9)
	p.mouse(chromedp.MouseReleased, input.MouseButtonRight, 0.5, 0.9)
	p.shot("selected")
	p.hold("KeyH", 0)
	p.redraw()
	p.hold("KeyP", 0)
	proof := p.proof()
	require.NoError(t, <-done)
	assert.Contains(t, said.String(), proof)

	file := p.replay()
	var orders []string
	for _, in := range inputsOf[skirmish.Input](t, file, 0) {
		for _, order := range in.Orders {
			orders = append(orders, fmt.Sprint(order.Verb, len(order.Units)))
		}
	}
	assert.Equal(t, []string{fmt.Sprint(skirmish.Attack, 60), fmt.Sprint(skirmish.Hold, 60)}, orders)

	winner := p.text("headline")
	p.upload([]byte("this is no replay at all"))
	p.hear("That file is not a replay")
	p.upload(file)
	p.reach("replaying")
	browsertest.Eval[bool](p.Tab, `!document.getElementById("speed").focus()`)
	p.hold("Space", 0)
	p.reach("stopped")
	p.slide("scrub", 200)
	p.Await(`document.getElementById("tick").textContent == 200`)
	p.click("step")
	p.Await(`document.getElementById("tick").textContent == 201`)
	p.shot("replay")
	p.slide("scrub", 1e6)
	p.Await(fmt.Sprintf(`%q.endsWith(document.getElementById("hash").textContent)`, proof))
	assert.Equal(t, []string{winner, proof}, []string{p.text("headline"), p.text("detail")})
}

func TestEachGamePlaysABotAndNamesAnInjectedDesync(t *testing.T) {
	for game, field := range map[string]string{"duel": "Clock", "skirmish": "Sides[0].Score", "orbit": "Moons[2].Radius"} {
		t.Run(game, func(t *testing.T) {
			p := start(t).open("/")
			p.shot("front")
			p.click(game + " .primary")
			p.reach("playing")
			p.click("autopilot")
			p.slide("latency", 30)
			p.slide("loss", 5)
			p.run(90)
			assert.Greater(t, browsertest.Eval[int](p.Tab, `(c => new Set(new Uint32Array(c.getContext("2d")
				.getImageData(0, 0, c.width, c.height).data.buffer)).size)(document.getElementById("screen"))`), 500, "colors on the screen")

			p.click("sabotage")
			p.Await(`document.getElementById("repair").textContent`)
			assert.Contains(t, p.text("fields"), field)
			_, err := replay.ReadReport(bytes.NewReader(p.fetch("report")))
			require.NoError(t, err)
			p.run(30)
			p.reach("playing")
			p.shot("desync-" + game)
			if game == "duel" {
				p.reviewDesync()
			}
		})
	}
}

// reviewDesync opens the replay of a running match that has had a desync.
func (p page) reviewDesync() {
	p.pause()
	title, repair, file := p.text("desync-title"), p.text("repair"), p.replay()
	p.upload(file)
	p.click("stay")
	p.reach("paused")
	p.upload(file)
	p.click("leave")
	p.hear("This replay is not whole")
	p.slide("scrub", 1e6)
	p.Await(`document.getElementById("headline").textContent == "The replay stops here"`)
	p.shot("replay-desync")
	assert.Equal(p.t, []string{title, repair}, []string{p.text("desync-title"), p.text("repair")})
	assert.Contains(p.t, p.text("fields"), "Clock")
}

func TestAPlayerDropsInWithAGamepad(t *testing.T) {
	a := start(t)
	first := a.open("/orbit/?room=r")
	first.reach("playing")
	first.run(30)
	second := a.open("/orbit/?room=r")
	second.reach("playing")

	// A gamepad cannot be plugged in here, so the page is shown one with X held.
	browsertest.Eval[bool](second.Tab, `navigator.getGamepads = () => [null, {axes: [-1, 0], buttons: [0, 0, 1].map(pressed => ({pressed: !!pressed}))}];
		dispatchEvent(new Event("gamepadconnected"))`)
	second.run(240)
	assert.Contains(t, inputsOf[orbit.Input](t, first.replay(), 1), orbit.Input{Left: true, Fire: true})
}

func TestAReloadWinsTheSeatBack(t *testing.T) {
	for _, game := range []string{"duel", "skirmish"} {
		t.Run(game, func(t *testing.T) {
			a := start(t)
			blue := a.open("/" + game + "/?room=r")
			blue.reach("gathering")
			gold := a.open("/" + game + "/?room=r")
			gold.reach("playing")
			gold.run(30)
			left := gold.tick()

			gold.Do(chromedp.Reload())
			blue.shot("reload-" + game)
			gold.hear("You are Gold")
			gold.run(10)
			assert.Greater(t, gold.tick(), left)
			blue.hear("Gold joined")
			blue.reach("playing")
		})
	}
}

func TestFailuresAreToldInWords(t *testing.T) {
	a := start(t)
	p := a.open("/duel/?variant=nope")
	p.hear(`Duel has no variant "nope"`)
	assert.Equal(t, "?variant=full", browsertest.Eval[string](p.Tab, "location.search"))
	p.Do(chromedp.Navigate(a.url + "/duel/?code=CCC-CCC"))
	p.reach("closed")
	p.shot("closed")

	p.Do(chromedp.Navigate(a.url + "/duel/?room=busy"))
	p.reach("gathering")
	deadRelay := rtc.ICEServer{URLs: []string{"turn:127.0.0.1:2"}, Username: "nobody", Credential: "listens"}
	_, err := rtc.Join(t.Context(), strings.Fields(p.text("command"))[4], rtc.Config{RelayOnly: true, ICEServers: []rtc.ICEServer{deadRelay}, ConnectTimeout: 2 * time.Second})
	require.Error(t, err)
	p.hear("Someone could not connect to you")
	p.click("problems button")
	assert.Empty(t, p.text("problems"))
	p.click("add-bot")
	p.pause()
	late := a.open("/duel/?room=busy&variant=short")
	late.reach("failed")
	assert.Equal(t, "This room plays another variant or version", late.text("headline"), late.text("detail"))
	late.Do(chromedp.Navigate(a.url + "/duel/?room=busy"))
	late.reach("full")
	late.shot("full")
	late.click("watch")
	late.reach("paused")
	p.click("pause")
	late.reach("watching")
}

func TestTheShellsOwnTestsPass(t *testing.T) {
	tab := browsertest.Start(t).Open(browsertest.CompileTests(t, "./shell").URL())
	assert.Zero(t, tab.ExitCode())
}

func TestAClickOutlastsAPictureThatIsLate(t *testing.T) {
	p := start(t).open("/skirmish/")
	p.reach("playing")
	browsertest.Eval[bool](p.Tab, `globalThis.onTime = requestAnimationFrame;
		new Promise(held => requestAnimationFrame = draw => { globalThis.late = draw; held(true); return 0 })`)
	p.run(10)
	p.hold("KeyE", 10)
	p.hold("KeyH", 10)
	browsertest.Eval[int](p.Tab, `requestAnimationFrame = onTime; requestAnimationFrame(late)`)
	p.redraw()
	p.run(120) // until the replay has it
	ordered := func(in skirmish.Input) bool { return len(in.Orders) > 0 }
	assert.True(t, slices.ContainsFunc(inputsOf[skirmish.Input](t, p.replay(), 0), ordered))
}
