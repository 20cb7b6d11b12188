//go:build !js

package browsertest

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/internal/testkit/testenv"
)

const firefoxPreferences = `
user_pref("media.peerconnection.ice.obfuscate_host_addresses", false);
user_pref("network.proxy.type", 0);
`

// OpenInFirefox shows url in a headless Firefox until the test ends. The page
// cannot be driven, so the test watches what it does on the network.
func OpenInFirefox(tb testing.TB, url string) {
	tb.Helper()
	NeedIsolation(tb)
	path := testenv.Tool(tb, "firefox-esr", "firefox")
	profile, err := os.MkdirTemp("", "firefox")
	require.NoError(tb, err)
	// Its child processes outlive it by a moment, and may still be writing.
	tb.Cleanup(func() { _ = os.RemoveAll(profile) })
	require.NoError(tb, os.WriteFile(filepath.Join(profile, "user.js"), []byte(firefoxPreferences), 0o600))

	cmd := exec.CommandContext(tb.Context(), path, "--headless", "--no-remote", "--profile", profile, url)
	cmd.Env = append(os.Environ(), "HOME="+profile)
	cmd.SysProcAttr = diesWithParent()
	require.NoError(tb, cmd.Start())
	tb.Cleanup(func() { _ = cmd.Wait() })
}
