package checks

import (
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/instep-netcode/instep/transport/signal"
)

// Colours that the game draws.
const (
	gold = 0xffd24a // the title, and the item that is selected
	ink  = 0x1d1533 // the bars of the kill-cam
)

// A bot hosts a room in a tiny arena that only it has the file of. A guest enters by its
// code, gets ready with the mouse, and holds a key that walks it into the sea.
func TestTwoWindowsPlayToEqualHashes(t *testing.T) {
	needTools(t, "Xvfb", "xdotool")
	game := filepath.Join(t.TempDir(), "brawl")
	goTool(t, "build", "-ldflags=-s -w", "-o", game, ".")
	rooms := signal.NewServer(signal.ServerConfig{})
	server := httptest.NewServer(rooms)
	t.Cleanup(server.Close)
	t.Cleanup(func() { _ = rooms.Close() })
	address := "ws" + strings.TrimPrefix(server.URL, "http")

	host, guest := newDesktop(t), newDesktop(t)
	host.run(game, "-server", address, "-fps", "2", "-name", "Ann", "-host", "-auto", "-level", "testdata/raft.tmj", "-bots", "0", "-wins", "1")
	code := host.awaitLog(`in room (\S+)`)
	guest.run(game, "-server", address, "-fps", "2", "-name", "Bob", "-join", strings.ToLower(code), "-mute")
	guest.awaitLog(`in room (\S+)`)
	guest.awaitColor("lobby", gold, 2000)
	guest.xdotool("mousemove", "100", "74", "keydown", "d")
	var clicked time.Time
	guest.await("the match", func() bool {
		// The flag falls again if the room's settings arrive after the click.
		if time.Since(clicked) > 3*time.Second {
			guest.xdotool("click", "1")
			clicked = time.Now()
		}
		return strings.Contains(string(guest.read("log")), "match 1 starts")
	})

	host.awaitColor("host", ink, 20000)
	guest.awaitColor("guest", ink, 20000)
	const result = `match over at (tick \d+ with hash \w+)`
	assert.Equal(t, host.awaitLog(result), guest.awaitLog(result))
	assert.Contains(t, string(host.read("log")), "playing without sound")
}
