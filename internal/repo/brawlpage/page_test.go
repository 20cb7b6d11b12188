//go:build !js

package brawlpage

import (
	"bufio"
	"bytes"
	"flag"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/internal/testkit/browsertest"
)

var (
	wanted      = flag.Bool("brawl", false, "build the brawl, and play it in Chromium")
	screenshots = flag.String("screenshots", "", "write what the page shows into this `folder`")
)

const game = "../../../examples/brawl"

func TestMain(m *testing.M) { browsertest.Main(m) }

// serve runs the brawl's own server, and returns its URL.
func serve(t *testing.T) string {
	if !*wanted {
		t.Skip("needs the flag -brawl")
	}
	browsertest.Need(t)
	program := filepath.Join(t.TempDir(), "serve")
	out, err := exec.Command("go", "build", "-C", game, "-o", program, "./serve").CombinedOutput()
	require.NoError(t, err, "there is no network here, so run go mod download in %s first:\n%s", game, out)
	cmd := exec.CommandContext(t.Context(), program, "-listen", browsertest.Address+":0")
	cmd.Dir = game
	log, err := cmd.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if _, url, ok := strings.Cut(lines.Text(), "play at "); ok {
			return url
		}
		t.Log(lines.Text())
	}
	t.Fatal("the server has ended")
	return ""
}

// logged waits until a tab has logged a pattern, and returns its first group.
func logged(t *testing.T, tab *browsertest.Tab, pattern string) string {
	line := regexp.MustCompile(pattern)
	for start := time.Now(); !line.MatchString(tab.Console()); time.Sleep(100 * time.Millisecond) {
		require.NotContains(t, tab.Console(), "exit code")
		require.Less(t, time.Since(start), 8*time.Minute, "waiting for %s", pattern)
	}
	return line.FindStringSubmatch(tab.Console())[1]
}

// look checks that a tab is not blank, and keeps a screenshot.
func look(t *testing.T, tab *browsertest.Tab, name string) {
	file := browsertest.Run(tab, chromedp.CaptureScreenshot())
	picture, err := png.Decode(bytes.NewReader(file))
	require.NoError(t, err)
	size := picture.Bounds().Max
	assert.NotEqual(t, picture.At(size.X*3/4, size.Y/8), picture.At(size.X*3/4, size.Y*7/8), "the page is blank")
	if *screenshots != "" {
		require.NoError(t, os.WriteFile(filepath.Join(*screenshots, name+".png"), file, 0o644))
	}
}

// standIns puts a gamepad in the page, and listens to what the page plays.
const standIns = `
	globalThis.pad = {
		id: "stand-in", index: 0, connected: true, mapping: "standard", axes: [0, 0, 0, 0],
		buttons: Array.from({length: 17}, () => ({pressed: false, value: 0})),
		vibrationActuator: {playEffect() { globalThis.rumbled = true }},
	};
	navigator.getGamepads = () => [pad];
	globalThis.refreshes = async n => { while (n--) await new Promise(requestAnimationFrame) };
	globalThis.press = async button => {
		for (const value of [1, 0]) {
			pad.buttons[button] = {pressed: value > 0, value};
			await refreshes(4);
		}
		return true;
	};
	const copy = AudioBuffer.prototype.copyToChannel;
	AudioBuffer.prototype.copyToChannel = function(samples, ...rest) {
		globalThis.sounded ||= samples.some(s => Math.abs(s) > 0.05);
		copy.call(this, samples, ...rest);
	};
	true`

func TestAGamepadWorksTheMenuAndTheFighter(t *testing.T) {
	url := serve(t)
	tab := browsertest.Start(t).Open(url + "/?fps=4&wins=1&bots=1")
	tab.Await(`document.activeElement.tagName == "CANVAS"`)
	browsertest.Eval[bool](tab, standIns)
	browsertest.Eval[bool](tab, `refreshes(10).then(() => true)`)
	tab.Do(chromedp.MouseClickXY(1000, 50)) // a browser plays nothing before a click or a key
	browsertest.Eval[bool](tab, `press(0).then(() => press(0))`)
	browsertest.Eval[int](tab, `pad.axes[0] = -1`)
	tab.Await("rumbled") // as the fighter has run into the sea
	look(t, tab, "gamepad")

	ticks, err := strconv.Atoi(logged(t, tab, `match over at tick (\d+)`))
	require.NoError(t, err)
	assert.Less(t, ticks, 900)
	assert.True(t, browsertest.Eval[bool](tab, "globalThis.sounded === true"))
}

func TestAHiddenTabPlaysAMatchToTheSameHash(t *testing.T) {
	url, browser := serve(t)+"/?auto&fps=2&wins=1&", browsertest.Start(t)
	host := browser.Open(url + "host&name=Ann&utm_source=chat")
	code := logged(t, host, `in room (\S+)`)
	host.Hide()
	guest := browser.Open(url + "name=Bob&join=" + code)
	logged(t, guest, `match (\d+) starts`)

	look(t, guest, "guest")

	const result = `match over at (tick \d+ with hash \w+)`
	assert.Equal(t, logged(t, host, result), logged(t, guest, result))
	assert.True(t, browsertest.Eval[bool](host, "document.hidden"))
}
