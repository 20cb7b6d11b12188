//go:build !js

package main

import (
	"log/slog"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/internal/server"
	"github.com/instep-netcode/instep/internal/server/hub"
	"github.com/instep-netcode/instep/internal/server/relay"
	"github.com/instep-netcode/instep/internal/server/sequencers"
	"github.com/instep-netcode/instep/internal/testkit/roomtest"
	"github.com/instep-netcode/instep/transport/signal"
)

func parseServe(t *testing.T, args ...string) (*kong.Kong, server.Config) {
	var command serveCommand
	parser := kong.Must(&command)
	_, err := parser.Parse(args)
	require.NoError(t, err)
	return parser, command.config(slog.Default())
}

func TestServeDefaultsToLoopbackAndTheLibrarysLimits(t *testing.T) {
	_, cfg := parseServe(t)
	assert.Equal(t, "127.0.0.1:7800", cfg.Listen)
	assert.Equal(t, "127.0.0.1:3478", cfg.Relay.Listen)
	assert.Equal(t, hub.DefaultLimits, cfg.Limits)
	assert.Equal(t, relay.DefaultQuotas, cfg.Relay.Quotas)
	assert.Equal(t, server.DefaultLifetime, cfg.ICE.Lifetime)
	assert.Equal(t, &sequencers.Config{Limits: sequencers.DefaultLimits}, cfg.Sequencers)
	assert.Empty(t, cfg.Relay.Allow)
	assert.Empty(t, cfg.ICE.URLs)
}

func TestEveryServeFlagHasAVariableAndIsDocumented(t *testing.T) {
	var manual []byte
	for _, page := range []string{"deploy.md", "limits.md"} {
		text, err := os.ReadFile(filepath.Join("..", "..", "docs", page))
		require.NoError(t, err)
		manual = append(manual, text...)
	}
	parser, _ := parseServe(t)
	flags := parser.Model.Flags[1:] // after --help
	fields := 0
	for field := range reflect.TypeFor[serveCommand]().Fields() {
		if _, embedded := field.Tag.Lookup("embed"); embedded {
			fields += field.Type.NumField()
		} else {
			fields++
		}
	}
	require.Len(t, flags, fields)
	for _, flag := range flags {
		assert.Equal(t, []string{"INSTEP_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))}, flag.Envs)
		assert.Regexp(t, "--(no-)?"+flag.Name+"[` ]", string(manual))
	}
}

func TestServeFlagsBeatVariables(t *testing.T) {
	t.Setenv("INSTEP_ROOMS", "7")
	t.Setenv("INSTEP_CLIENTS", "8")
	t.Setenv("INSTEP_TURN", "false")
	t.Setenv("INSTEP_ORIGIN", "https://a.test/, *.b.test")
	_, cfg := parseServe(t, "--clients", "9")
	assert.Equal(t, []int{7, 9}, []int{cfg.Limits.Rooms, cfg.Limits.Clients})
	assert.Equal(t, []string{"https://a.test", "*.b.test"}, cfg.Origins)
	assert.Nil(t, cfg.Relay)
}

func TestServeNamesTheFlagThatIsWrong(t *testing.T) {
	for _, flags := range []string{
		"--listen=7800", "--listen=", "--turn-listen=:99999", "--rooms=0", "--clients=many", "--room-capacity=5000",
		"--relay-ports=9-1", "--relay-allow=10.0.0.0/33", "--proxy=nginx", "--origin=https://a.test/play", "--origin=[",
		"--ice-url=http://a.test", "--ice-url=turn:127.0.0.1", "--public-ip=a.test", "--idle-timeout=1ms", "--credential-ttl=100h",
		"--drain=-1s", "--log-level=loud", "--tls-cert=a.pem", "--turn-tls-listen=127.0.0.1:0", "--nats=nats://127.0.0.1:0",
		"--secret=hunter2", "--token-secret=hunter2", "--token-secret=",
		"--token-audience=duel", "--token-audience=", "--turn-host=a.test:3478", "--turn-host=https://a.test", "--public-ipv6=192.0.2.1",
		"--sequencer-listen=7800", "--sequencer-allow=cheat", "--sequencer-state-kib=70000", "--replays=kept --no-sequencer",
		"--report-url=http://127.0.0.1:9/", "--report-secret=hunter2 --report-url=http://127.0.0.1:9/", "--report-url=hunter2 --report-secret=" + someSecret,
		"--public-ip=192.0.2.1 --secret=" + someSecret + " --listen=" + anyPort + " --turn-listen=" + anyPort,
	} {
		got := invoke(t, "", append([]string{"serve"}, strings.Fields(flags)...)...)
		name, _, _ := strings.Cut(flags, "=")
		assert.Equal(t, statusUsage, got.status, flags)
		assert.Contains(t, got.stderr, name)
		assert.NotContains(t, got.stderr, "hunter2")
	}
}

func TestAnEmptyOrWeakSecretInTheEnvironmentIsRefused(t *testing.T) {
	for _, value := range []string{"", "hunter2"} {
		t.Setenv("INSTEP_TOKEN_SECRET", value)
		for _, args := range [][]string{{"serve"}, {"token", "friday"}} {
			got := invoke(t, "", args...)
			assert.Equal(t, statusUsage, got.status)
			assert.Contains(t, got.stderr, "--token-secret: a secret must have 32")
		}
	}
}

func TestServeSaysWhyItCannotStart(t *testing.T) {
	t.Setenv("INSTEP_LISTEN", anyPort)
	t.Setenv("INSTEP_SECRET", someSecret)
	other, missing := startServer(t), filepath.Join(t.TempDir(), "missing.pem")
	for want, flags := range map[string][]string{
		"signalling port":     {"--listen", other.address()},
		"--turn-listen":       {"--turn-listen", other.TURN},
		"--sequencer-listen":  {"--sequencer-listen", other.Sequencer},
		"cannot keep replays": {"--replays", filepath.Join(os.Args[0], "replays")},
		"missing.pem":         {"--tls-cert", missing, "--tls-key", missing},
	} {
		got := invoke(t, "", append([]string{"serve"}, flags...)...)
		assert.Equal(t, statusFailed, got.status)
		assert.Contains(t, got.stderr, want)
	}
}

func TestAMintedTokenAdmitsToItsRoomOnly(t *testing.T) {
	s := startServer(t, "--token-secret", someSecret)
	minted := invoke(t, "", "token", "friday", "--capacity", "1", "--token-secret", someSecret)
	require.Equal(t, statusOK, minted.status, minted.stderr)
	invited := signal.Config{Token: minted.stdout} // with its newline, as if read from a file

	_, err := signal.Dial(t.Context(), s.room("friday"), signal.Config{})
	assert.ErrorIs(t, err, signal.ErrToken)
	_, err = signal.Dial(t.Context(), s.room("saturday"), invited)
	assert.ErrorIs(t, err, signal.ErrToken)
	roomtest.Join(t, s.room("friday"), invited)
	_, err = signal.Dial(t.Context(), s.room("friday"), invited)
	assert.ErrorIs(t, err, signal.ErrRoomFull)
}

func TestAServerWithNoFlagsStopsGracefullyAndTakesItsClientsBack(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot send SIGTERM")
	}
	home := t.TempDir()
	start := func(address string) *served {
		cmd := actor(t, "", "instep", "serve", "--log-format=json", "--listen", address, "--turn-listen", anyPort)
		cmd.Env = append(cmd.Env, "HOME="+home)
		return launchCommand(t, cmd)
	}
	s := start(anyPort)
	a, b := roomtest.Join(t, s.room("friday"), signal.Config{}), roomtest.Join(t, s.room("friday"), signal.Config{})
	require.NoError(t, s.cmd.Process.Signal(syscall.SIGTERM))
	require.NoError(t, s.wait(), "exit status")

	start(s.address())
	roomtest.Await(t, a, signal.Online)
	roomtest.Await(t, b, signal.Online)
	roomtest.Converse(t, a, b)
}
