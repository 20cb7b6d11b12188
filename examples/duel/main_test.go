//go:build !js

package main

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/examples/duel/rules"
	"github.com/instep-netcode/instep/internal/testkit/testenv"
)

// process is the program, running with its output going to a file.
type process struct {
	t         *testing.T
	out       string
	stderr    strings.Builder
	status    chan int
	interrupt func()
}

func start(t *testing.T, args ...string) *process {
	out, err := os.Create(filepath.Join(t.TempDir(), "out"))
	require.NoError(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	p := &process{t: t, out: out.Name(), status: make(chan int, 1), interrupt: cancel}
	go func() {
		status := run(ctx, args, console{out, out}, &p.stderr)
		out.Close()
		p.status <- status
		close(p.status)
	}()
	t.Cleanup(func() { cancel(); <-p.status })
	return p
}

func (p *process) stdout() string {
	text, _ := os.ReadFile(p.out)
	return string(text)
}

// await waits for output that matches a pattern, and returns the match.
func (p *process) await(pattern string) string {
	re := regexp.MustCompile(pattern)
	require.Eventually(p.t, func() bool { return re.MatchString(p.stdout()) }, time.Minute, 20*time.Millisecond, pattern)
	return re.FindString(p.stdout())
}

// exits waits for the program to end with a status, and returns all that it wrote.
func (p *process) exits(status int) string {
	got := <-p.status
	output := p.stdout() + p.stderr.String()
	require.Equal(p.t, status, got, output)
	return output
}

var hashPattern = regexp.MustCompile(`\b[0-9a-f]{16}\b`)

func hashes(output string) []string { return hashPattern.FindAllString(output, -1) }

// room returns a host's room once it is in there, and so has the first seat.
func (p *process) room() string {
	p.await("Waiting for players")
	return p.await(`ws://\S+/rooms/duel`)
}

// The matches run in real time, so they all run at once.
func TestWholeMatches(t *testing.T) {
	testenv.Slow(t)
	file := filepath.Join(t.TempDir(), "match.replay")
	demo := start(t, "-record", file)
	lockstep := start(t, "-mode", "lockstep", "-net", "wifi")
	hosted := start(t, "-mode", "authority", "-net", "DSL")
	sequenced := start(t, "-sequenced", "-net", "good")
	host := start(t, "-host", "127.0.0.1:0", "-length", "short", "-net", "good")
	guest := start(t, "-join", host.room(), "-length", "short", "-net", "good")
	host.await("fight!")
	viewer := start(t, "-join", host.room(), "-length", "short", "-play", "watch")

	for _, p := range []*process{demo, lockstep, hosted, sequenced} {
		output := p.exits(0)
		found := hashes(output)
		require.Len(t, found, 2, output)
		assert.Equal(t, found[0], found[1])
		assert.Regexp(t, `peer +final tick +state hash +rollbacks +round trip +depth +dilation\nBlue +\d+ `, output)
		assert.NotContains(t, output, "\x1b")
	}

	want := hashes(host.exits(0))
	require.Len(t, want, 1)
	assert.Equal(t, want, hashes(guest.exits(0)))
	assert.Equal(t, want, hashes(viewer.exits(0)))

	story := regexp.MustCompile(`(?m)^ *[\d.]+s .*$`)
	replayed := start(t, "-replay", file).exits(0)
	assert.Equal(t, hashes(demo.stdout())[:1], hashes(replayed))
	assert.Equal(t, story.FindAllString(demo.stdout(), -1), story.FindAllString(replayed, -1))

	recording, err := os.ReadFile(file)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(file, recording[:len(recording)*2/3], 0o600))
	assert.Contains(t, start(t, "-replay", file).exits(statusFailed), "before the end of the match")
}

func TestAnInterruptedPlayerForfeits(t *testing.T) {
	testenv.Slow(t)
	host := start(t, "-host", "127.0.0.1:0", "-length", "short")
	guest := start(t, "-join", host.room(), "-length", "short")
	guest.await("fight!")
	guest.interrupt()
	guest.exits(statusInterrupted)
	assert.Contains(t, host.exits(0), "Blue wins by forfeit")
}

func TestASavedMatchGoesOnWithTheSameFighters(t *testing.T) {
	testenv.Slow(t)
	file := filepath.Join(t.TempDir(), "match.save")
	blue := start(t, "-host", "127.0.0.1:0", "-token", "blue", "-save", file)
	gold := start(t, "-join", blue.room(), "-token", "gold")
	blue.await("fight!")
	blue.interrupt()
	gold.interrupt()
	tick := strings.TrimPrefix(regexp.MustCompile(`Saved at tick \d+`).FindString(blue.exits(statusInterrupted)), "Saved at ")
	require.NotEmpty(t, tick)
	assert.Contains(t, start(t, "-save", file).exits(statusFailed), "cannot -save")

	gold = start(t, "-host", "127.0.0.1:0", "-token", "gold")
	blue = start(t, "-join", gold.room(), "-token", "blue", "-resume", file)
	assert.Equal(t, "Blue goes on from "+tick, blue.await(`\w+ goes on from tick \d+`))
	assert.Equal(t, "Gold goes on from "+tick, gold.await(`\w+ goes on from tick \d+`))
}

func TestBothSidesGoOnUnderOneToken(t *testing.T) {
	testenv.Slow(t)
	file := filepath.Join(t.TempDir(), "match.save")
	both := start(t, "-token", "mine", "-length", "full", "-save", file)
	both.await("fight!")
	both.interrupt()
	both.exits(statusInterrupted)
	start(t, "-token", "mine", "-resume", file).await(`Blue goes on from tick \d+`)
}

func TestSidesWithDifferentFlagsAreToldSo(t *testing.T) {
	host := start(t, "-host", "127.0.0.1:0")
	guest := start(t, "-join", host.room(), "-mode", "lockstep")
	assert.Contains(t, guest.exits(statusFailed), "here: -mode lockstep")
}

func TestADesyncIsNamedAndFails(t *testing.T) {
	testenv.Slow(t)
	host := start(t, "-host", "127.0.0.1:0", "-mode", "lockstep")
	opts, err := parseOptions([]string{"-join", host.room(), "-mode", "lockstep"}, console{})
	require.NoError(t, err)
	faulty := newPeer(byBot, opts)
	require.NoError(t, faulty.connect(t.Context(), room{url: opts.join}, opts, instep.Match{}))
	defer faulty.close()
	for len(host.status) == 0 {
		time.Sleep(refresh)
		if faulty.session.Update(time.Now()) == nil && faulty.session.Tick() > 10 {
			faulty.world.Wins[1] = 1
		}
	}
	assert.Regexp(t, `desync at tick .*Wins\[1\]`, host.exits(statusFailed))
}

func TestPeersThatEndOnDifferentHashesFail(t *testing.T) {
	ending := func(hash uint64) *peer {
		return &peer{world: rules.New(rules.Short()), ended: &instep.Ended{Tick: 9, Hash: hash}}
	}
	var out strings.Builder
	assert.Error(t, report(&out, []*peer{ending(1), ending(2)}))
	assert.NotContains(t, out.String(), "agree")
}

func TestBadFlagsAreExplained(t *testing.T) {
	for args, want := range map[string]string{
		"-mode rolback":            "authority, lockstep, rollback",
		"-net 5g":                  "use one of lan, good, wifi, bad, dsl, mobile",
		"-host 7800":               "use localhost:7800",
		"-join localhost:7800":     "it looks like ws://",
		"-host :0 -join x":         "not both",
		"-play watch":              "need -host or -join",
		"-play keys":               "needs a terminal",
		"-ice turn:localhost:3478": "turn:USER:PASSWORD@HOST:PORT",
		"-replay a -mode lockstep": "leave out the other flags",
		"match.replay":             "a file with -replay",
		"-speed 2":                 "not defined: -speed",
	} {
		assert.Contains(t, start(t, strings.Fields(args)...).exits(statusUsage), want)
	}
	assert.Contains(t, start(t, "-help").exits(0), "-net lan|good|wifi|bad|dsl|mobile")
}

func TestAFileIsNeitherOverwrittenNorTakenForAReplay(t *testing.T) {
	file := filepath.Join(t.TempDir(), "notes.txt")
	require.NoError(t, os.WriteFile(file, []byte("notes that are worth keeping"), 0o600))
	assert.Contains(t, start(t, "-record", file).exits(statusFailed), "exists already")
	assert.Contains(t, start(t, "-replay", file).exits(statusFailed), "notes.txt: replay:")
	kept, err := os.ReadFile(file)
	require.NoError(t, err)
	assert.Equal(t, "notes that are worth keeping", string(kept))
}
