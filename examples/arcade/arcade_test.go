//go:build !js

package main

import (
	"context"
	"encoding/base64"
	"flag"
	"fmt"
	"io"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/input"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/examples/internal/beside"
	"github.com/instep-netcode/instep/internal/testkit/browsertest"
)

func TestMain(m *testing.M) { browsertest.Main(m) }

var shots = flag.String("shots", "", "save screenshots in this `folder`")

var built = sync.OnceValues(func() (map[string]asset, error) { return build(context.Background(), games, io.Discard) })

// arcade is a server and a browser for one test. The tests take turns: their matches
// run in real time, and would starve each other on a small machine.
type arcade struct {
	t       *testing.T
	url     string
	browser *browsertest.Browser
}

func start(t *testing.T) *arcade {
	browsertest.Need(t)
	return &arcade{t, serve(t), browsertest.Start(t)}
}

func serve(t *testing.T) (url string) {
	programs, err := built()
	require.NoError(t, err)
	server := httptest.NewUnstartedServer(nil)
	sequencers, err := beside.Sequencers(server.Listener)
	require.NoError(t, err)
	site := newSite(games, programs, nil, sequencers)
	server.Config.Handler = site
	server.Start()
	t.Cleanup(func() { site.Close(); sequencers.Close(); server.Close() })
	return server.URL
}

// page is a tab that must end the test with nothing in its console.
type page struct {
	*browsertest.Tab
	t *testing.T
}

// keepToasts notes each announcement, as the page soon takes it down.
const keepToasts = `globalThis.heard = "";
	addEventListener("DOMContentLoaded", () => {
		const note = changes => changes.forEach(c => c.addedNodes.forEach(n => heard += n.textContent));
		for (const list of document.querySelectorAll("#toasts, #problems")) new MutationObserver(note).observe(list, {childList: true});
	})`

func (a *arcade) open(path string) page {
	p := page{a.browser.Open("about:blank"), a.t}
	_, err := chromedp.Call(p.Context, cdppage.AddScriptToEvaluateOnNewDocument, cdppage.AddScriptToEvaluateOnNewDocumentParams{Source: keepToasts})
	require.NoError(a.t, err)
	if *shots == "" {
		p.Do(chromedp.EmulateViewport(480, 1100)) // without a GPU, each pixel costs
	} else {
		p.Do(chromedp.EmulateViewport(1360, 800))
	}
	a.t.Cleanup(func() {
		assert.Empty(a.t, p.Console())
		if a.t.Failed() {
			a.t.Logf("%s says: %s", path, browsertest.Eval[string](p.Tab, `["state", "tick", "headline", "detail"]
				.map(id => document.getElementById(id)?.textContent).concat(globalThis.heard).join(" | ")`))
		}
	})
	p.Do(chromedp.Navigate(a.url + path))
	return p
}

func (p page) text(id string) string {
	return browsertest.Eval[string](p.Tab, fmt.Sprintf("document.getElementById(%q).textContent", id))
}

func (p page) click(id string) { p.Do(chromedp.Click(chromedp.CSS("#" + id))) }

// slide moves a slider as a user would.
func (p page) slide(id string, value int) {
	browsertest.Eval[bool](p.Tab, fmt.Sprintf(`(e => (e.value = %d, e.dispatchEvent(new Event("input"))))(document.getElementById(%q))`, value, id))
}

// reach waits until the page is in a state. Failing ends the wait too.
func (p page) reach(state string) {
	p.t.Helper()
	p.Await(fmt.Sprintf(`[%q, "failed"].includes(document.body?.dataset.state)`, state))
	if state != "failed" {
		require.NotEqual(p.t, "failed", p.text("state"), p.text("detail"))
	}
}

// hear waits for some words among the page's announcements.
func (p page) hear(words string) {
	p.t.Helper()
	p.Await(fmt.Sprintf("heard.includes(%q)", words))
}

func (p page) tick() int {
	tick, _ := strconv.Atoi(p.text("tick")) // empty at first
	return tick
}

// run waits for some more ticks.
func (p page) run(ticks int) {
	p.t.Helper()
	p.Await(fmt.Sprintf(`document.getElementById("tick").textContent >= %d || ["ended", "failed"].includes(document.body.dataset.state)`, p.tick()+ticks))
}

// key presses or releases a real key.
func (p page) key(kind input.DispatchKeyEventType, code string) {
	_, err := chromedp.Call(p.Context, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: kind, Code: code})
	require.NoError(p.t, err)
}

// hold keeps a key down for some ticks. With none, it taps it.
func (p page) hold(code string, ticks int) {
	p.key(input.DispatchKeyEventTypeKeyDown, code)
	if ticks > 0 {
		p.run(ticks)
	}
	p.key(input.DispatchKeyEventTypeKeyUp, code)
}

// pause stops the match, so that it cannot end while a slow machine does something else.
func (p page) pause() {
	p.t.Helper()
	p.reach("playing")
	p.hold("KeyP", 0)
	p.reach("paused")
}

// mouse presses or releases a real button at a place on the game's screen, in shares of its size.
func (p page) mouse(kind input.DispatchMouseEventType, button input.MouseButton, x, y float64) {
	box := browsertest.Eval[[4]float64](p.Tab, `(b => [b.x, b.y, b.width, b.height])(document.getElementById("screen").getBoundingClientRect())`)
	p.Do(chromedp.MouseEvent(kind, box[0]+x*box[2], box[1]+y*box[3], chromedp.ButtonType(button), chromedp.ClickCount(1)))
	p.redraw()
}

// redraw waits until the game has drawn a picture, and so has seen what was pressed.
func (p page) redraw() {
	browsertest.Eval[float64](p.Tab, `new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))`)
}

// fetch returns what a download link offers.
func (p page) fetch(id string) []byte {
	p.Await(fmt.Sprintf("document.getElementById(%q).href", id))
	data, err := base64.StdEncoding.DecodeString(browsertest.Eval[string](p.Tab, fmt.Sprintf(`fetch(document.getElementById(%q).href).then(r => r.arrayBuffer())
		.then(b => btoa(Array.from(new Uint8Array(b), c => String.fromCharCode(c)).join("")))`, id)))
	require.NoError(p.t, err)
	return data
}

// replay presses the download button, but keeps the file out of the user's folders.
func (p page) replay() []byte {
	browsertest.Eval[bool](p.Tab, `!(document.getElementById("file").onclick = () => false)`)
	p.click("save")
	return p.fetch("file")
}

// upload chooses a file under "Open a replay".
func (p page) upload(data []byte) {
	path := filepath.Join(p.t.TempDir(), "my.replay")
	require.NoError(p.t, os.WriteFile(path, data, 0o600))
	p.Do(chromedp.SetUploadFiles(chromedp.CSS("#open"), []string{path}))
}

// proof waits for the end of the match, and returns its last tick and hash.
func (p page) proof() string {
	p.t.Helper()
	p.reach("ended")
	require.Regexp(p.t, `^Final tick \d{3,}, state hash [0-9a-f]{16}$`, p.text("detail"))
	return p.text("detail")
}

func (p page) shot(name string) {
	if *shots != "" {
		picture := browsertest.Run(p.Tab, chromedp.CaptureScreenshot())
		require.NoError(p.t, os.WriteFile(filepath.Join(*shots, name+".png"), picture, 0o644))
	}
}
