//go:build !js

package browsertest

import (
	"context"
	"errors"
	"os"
	"slices"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/internal/testkit/netns"
	"github.com/instep-netcode/instep/internal/testkit/testenv"
)

// Address is the one IPv4 address in the namespace besides loopback.
const Address = "192.0.2.2"

var errNotIsolated = errors.New("TestMain must call browsertest.Main")

// Main runs all of a package's tests in the namespace. Where none can be made it
// runs them as usual, and those that need one are skipped.
func Main(m *testing.M) {
	errNotIsolated = isolate()
	os.Exit(m.Run())
}

// NeedIsolation ends a test unless it runs in the namespace.
func NeedIsolation(tb testing.TB) {
	tb.Helper()
	if errNotIsolated != nil {
		testenv.Missing(tb, errNotIsolated.Error())
	}
}

// Need ends a test unless it can start a browser, and returns the browser's path.
func Need(tb testing.TB) string {
	tb.Helper()
	if testing.Short() {
		tb.Skip("a browser is too slow for -short")
	}
	NeedIsolation(tb)
	return chromiumPath(tb)
}

func chromiumPath(tb testing.TB) string {
	tb.Helper()
	return testenv.Tool(tb, "chromium", "chromium-browser", "google-chrome")
}

// OpenOn shows url in a headless Chromium on a host of a test's internet, until the
// test ends. The page cannot be driven, so the test watches what it does on the network.
func OpenOn(tb testing.TB, host *netns.Host, url string) {
	tb.Helper()
	path := chromiumPath(tb)
	profile, err := os.MkdirTemp("", "chromium")
	require.NoError(tb, err)
	// Its child processes outlive it by a moment, and may still be writing.
	tb.Cleanup(func() { _ = os.RemoveAll(profile) })
	flags := []string{
		"--headless", "--disable-gpu", "--no-first-run", "--no-proxy-server", "--disable-quic", "--disable-dev-shm-usage",
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--user-data-dir=" + profile,
		"--remote-debugging-port=0", // without which it ends once the page has loaded
	}
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox")
	}
	cmd := host.Command(path, append(flags, url)...)
	cmd.SysProcAttr = diesWithParent()
	require.NoError(tb, cmd.Start())
	tb.Cleanup(func() { _ = cmd.Wait() })
}

// Browser is a headless Chromium with a fresh profile.
type Browser struct {
	tb  testing.TB
	ctx context.Context
}

// Start runs a browser until the test ends. Its hidden tabs are throttled, as a
// player's are.
func Start(tb testing.TB) *Browser {
	tb.Helper()
	path := Need(tb)
	allocator, stop := chromedp.NewExecAllocator(context.Background(), slices.Concat(
		chromedp.DefaultExecAllocatorOptions[:],
		[]chromedp.ExecAllocatorOption{
			chromedp.ExecPath(path),
			chromedp.DisableGPU,
			chromedp.WindowSize(1280, 800),
			chromedp.WSURLReadTimeout(patience),
			chromedp.Flag("no-sandbox", os.Geteuid() == 0),
			chromedp.Flag("no-proxy-server", true),
			chromedp.Flag("disable-quic", true),
			chromedp.Flag("disable-component-update", true),
			chromedp.Flag("disable-features", "Translate,WebRtcHideLocalIpsWithMdns"),
			chromedp.Flag("disable-background-timer-throttling", false),
			chromedp.Flag("disable-backgrounding-occluded-windows", false),
			chromedp.Flag("disable-renderer-backgrounding", false),
		})...)
	tb.Cleanup(stop)
	ctx, cancel := chromedp.NewContext(allocator)
	tb.Cleanup(cancel)
	require.NoError(tb, chromedp.Do(ctx), "starting %s", path)
	return &Browser{tb: tb, ctx: ctx}
}
