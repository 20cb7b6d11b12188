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

func TestAHiddenTabPlaysAMatchToTheSameHash(t *testing.T) {
	if !*wanted {
		t.Skip("needs the flag -brawl")
	}
	browsertest.Need(t)
	url, browser := serve(t)+"/?auto&fps=2&wins=1&", browsertest.Start(t)
	host := browser.Open(url + "host&name=Ann&utm_source=chat")
	code := logged(t, host, `in room (\S+)`)
	host.Hide()
	guest := browser.Open(url + "name=Bob&join=" + code)
	logged(t, guest, `match (\d+) starts`)

	file := browsertest.Run(guest, chromedp.CaptureScreenshot())
	picture, err := png.Decode(bytes.NewReader(file))
	require.NoError(t, err)
	size := picture.Bounds().Max
	assert.NotEqual(t, picture.At(size.X*3/4, size.Y/8), picture.At(size.X*3/4, size.Y*7/8), "the page is blank")
	if *screenshots != "" {
		require.NoError(t, os.WriteFile(filepath.Join(*screenshots, "page.png"), file, 0o644))
	}

	const result = `match over at (tick \d+ with hash \w+)`
	assert.Equal(t, logged(t, host, result), logged(t, guest, result))
	assert.True(t, browsertest.Eval[bool](host, "document.hidden"))
}
