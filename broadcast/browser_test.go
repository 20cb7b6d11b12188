//go:build !js

package broadcast_test

import (
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/broadcast"
	"github.com/instep-netcode/instep/internal/testkit/browsertest"
	"github.com/instep-netcode/instep/internal/testkit/roomtest"
)

func TestMain(m *testing.M) { browsertest.Main(m) }

// The page's side of this is in browser_js_test.go. The server has another origin than the page.
func TestABrowserPublishesAndWatches(t *testing.T) {
	browsertest.Need(t)
	server := httptest.NewServer(broadcast.NewServer(broadcast.ServerConfig{}))
	defer server.Close()
	tab := browsertest.Start(t).Open(browsertest.CompileTests(t, ".").URL("-test.v", "-server="+server.URL))
	require.Zero(t, tab.ExitCode())
	roomtest.Until(t, "the page reports its test", func() bool { return strings.Contains(tab.Console(), "--- PASS") })
}
