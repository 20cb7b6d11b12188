//go:build !js

package main

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/internal/testkit/browsertest"
)

// patience bounds a native command's whole run, on a heavily loaded machine.
const patience = 4 * time.Minute

// command is a game's native program, with what it has printed.
type command struct {
	t            *testing.T
	game, binary string
	output       *os.File
	wait         func() error
}

// compile builds the program ahead of its match, which will not wait for it.
func compile(t *testing.T, game string) *command {
	browsertest.Need(t)
	c := newCommand(t, game, filepath.Join(t.TempDir(), game))
	said, err := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", c.binary, examples+game).CombinedOutput()
	require.NoError(t, err, "%s", said)
	return c
}

func newCommand(t *testing.T, game, binary string) *command {
	output, err := os.Create(filepath.Join(t.TempDir(), "output"))
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, output.Close()) })
	return &command{t: t, game: game, binary: binary, output: output}
}

// join runs the command line that a page shows.
func (c *command) join(p page, more ...string) {
	args, shown := strings.CutPrefix(p.text("command"), "go run ./examples/"+c.game+" ")
	require.True(c.t, shown, args)
	ctx, cancel := context.WithTimeout(c.t.Context(), patience)
	cmd := exec.CommandContext(ctx, c.binary, append(strings.Fields(strings.ReplaceAll(args, `"`, "")), more...)...)
	cmd.Stdout, cmd.Stderr = c.output, c.output
	c.t.Cleanup(cancel)
	require.NoError(c.t, cmd.Start())
	c.wait = sync.OnceValue(cmd.Wait)
	c.t.Cleanup(func() {
		_ = c.wait()
		if c.t.Failed() {
			c.t.Logf("%s printed:\n%s", c.game, c.said())
		}
	})
}

func (c *command) said() string {
	said, _ := os.ReadFile(c.output.Name()) // an error shows as missing words
	return string(said)
}

// awaitLink waits for a bot's first words, which come once it is linked.
func (c *command) awaitLink() {
	require.Eventually(c.t, func() bool { return c.said() != "" }, patience, 50*time.Millisecond)
}

// endsLike waits for the program to succeed, with the tick and hash that a page shows.
func (c *command) endsLike(p page) {
	c.t.Helper()
	require.NoError(c.t, c.wait())
	figures := regexp.MustCompile(`(\d+), state hash (\w+)`).FindStringSubmatch(p.proof())
	assert.Regexp(c.t, `\b`+figures[1]+`\b.*\b`+figures[2]+`\b`, c.said())
}

func TestTheTerminalDuelAndABrowserEndAlike(t *testing.T) {
	a := start(t)
	native := compile(t, "duel")
	p := a.open("/duel/?variant=short&new")
	p.reach("gathering")
	p.click("autopilot")
	native.join(p)
	native.endsLike(p)
	assert.NotContains(t, p.text("headline"), "forfeit")
}

func TestTheNativeOrbitDropsInOnABrowserAndEndsAlike(t *testing.T) {
	a := start(t)
	native := compile(t, "orbit")
	p := a.open("/orbit/?variant=short&room=mixed")
	p.pause()
	native.join(p)
	native.awaitLink()
	p.click("pause")
	native.endsLike(p)
	assert.Contains(t, native.said(), "Gold joined.")
}

func TestThirtyTwoShipsOfABrowserAndTwoProcessesEndAlikeThroughTheServersSequencer(t *testing.T) {
	a := start(t)
	first := compile(t, "orbit")
	second := newCommand(t, first.game, first.binary)
	p := a.open("/orbit/?variant=short-crowd&room=mixed")
	p.pause()
	first.join(p, "-seats", "16")
	second.join(p, "-seats", "15")
	first.awaitLink()
	second.awaitLink()
	p.click("pause")
	first.endsLike(p)
	second.endsLike(p)
	assert.Contains(t, first.said(), "Silver 4")
}
