//go:build !js

package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/transport/rtc"
)

// The test binary doubles as the program, and as one player of a match, so that
// tests can kill them and put them in network namespaces.
const roleVariable = "GO_TEST_INSTEP_ROLE"

func init() {
	switch os.Getenv(roleVariable) {
	case "instep":
		main()
	case "troupe":
		os.Exit(playInTroupe(os.Args[1:]))
	case "player":
		ctx, cancel := context.WithTimeout(context.Background(), matchPatience)
		result, err := playIn(ctx, os.Args[1], rtc.Config{}, &cue{})
		cancel()
		if err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		_ = json.NewEncoder(os.Stdout).Encode(result)
		os.Exit(0)
	}
}

// actor returns a command that plays a role, in a namespace if one is named.
func actor(tb testing.TB, namespace, role string, args ...string) *exec.Cmd {
	self, err := os.Executable()
	require.NoError(tb, err)
	cmd := exec.CommandContext(tb.Context(), self, args...)
	if namespace != "" {
		cmd = exec.CommandContext(tb.Context(), "ip", append([]string{"netns", "exec", namespace, self}, args...)...)
	}
	cmd.Env = []string{roleVariable + "=" + role, "SYSTEMROOT=" + os.Getenv("SYSTEMROOT")}
	return cmd
}

// served is a running "instep serve", with what it logged on starting.
type served struct {
	Msg, Rooms, TURN, Sequencer, Metrics string

	cmd  *exec.Cmd
	wait func() error
}

const (
	anyPort    = "127.0.0.1:0"
	someSecret = "0123456789abcdef0123456789abcdef"
)

// startServer runs a server on loopback, with more flags or overriding ones.
func startServer(tb testing.TB, flags ...string) *served {
	return launch(tb, "", append([]string{"--listen", anyPort, "--turn-listen", anyPort, "--sequencer-listen", anyPort, "--secret", someSecret}, flags...)...)
}

func launch(tb testing.TB, namespace string, flags ...string) *served {
	return launchCommand(tb, actor(tb, namespace, "instep", append([]string{"serve", "--log-format", "json"}, flags...)...))
}

func launchCommand(tb testing.TB, cmd *exec.Cmd) *served {
	logs, err := cmd.StderrPipe()
	require.NoError(tb, err)
	require.NoError(tb, cmd.Start())
	s := &served{cmd: cmd, wait: sync.OnceValue(cmd.Wait)}
	tb.Cleanup(s.kill)

	lines := bufio.NewScanner(logs)
	for s.Msg != "serving" {
		require.True(tb, lines.Scan(), "the server did not start")
		require.NoError(tb, json.Unmarshal(lines.Bytes(), s), lines.Text())
	}
	go io.Copy(io.Discard, logs) //nolint:errcheck // it ends with the process
	return s
}

func (s *served) kill() {
	_ = s.cmd.Process.Kill()
	_ = s.wait()
}

func (s *served) room(name string) string { return strings.TrimSuffix(s.Rooms, "NAME") + name }

func (s *served) address() string {
	return strings.TrimSuffix(strings.TrimPrefix(s.Rooms, "ws://"), "/rooms/NAME")
}

func (s *served) metric(tb testing.TB, name string) float64 {
	response, err := http.Get(s.Metrics)
	require.NoError(tb, err)
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	require.NoError(tb, err)
	_, sample, _ := strings.Cut(string(page), "\n"+name+" ")
	sample, _, _ = strings.Cut(sample, "\n")
	value, err := strconv.ParseFloat(sample, 64)
	require.NoError(tb, err, name)
	return value
}
