package rtc

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/internal/testkit/browsertest"
	"github.com/instep-netcode/instep/internal/testkit/testenv"
	"github.com/instep-netcode/instep/transport/signal"
)

// candidatesOf returns the addresses that a new Conn names to a peer in its room.
func candidatesOf(t *testing.T, cfg Config, enough func(addrs []string) bool) (addrs []string) {
	s := newServer(t)
	listener := s.dial(t)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	var joining sync.WaitGroup
	joining.Go(func() { _, _ = Join(ctx, s.room(), cfg) })
	defer joining.Wait()
	defer cancel()
	for {
		event, err := listener.Receive(ctx)
		if err != nil {
			return addrs
		}
		var msg message
		_ = json.Unmarshal(event.Data, &msg)
		for _, candidate := range msg.Candidates {
			for word := range strings.FieldsSeq(candidate) {
				if net.ParseIP(word) != nil {
					addrs = append(addrs, word)
				}
			}
		}
		if enough(addrs) {
			time.AfterFunc(200*time.Millisecond, cancel)
		}
	}
}

func TestScopeDecidesWhichAddressesAreUsed(t *testing.T) {
	browsertest.NeedIsolation(t)
	addrs := candidatesOf(t, Config{}, func(addrs []string) bool { return len(addrs) > 0 })
	require.NotEmpty(t, addrs)
	for _, addr := range addrs {
		assert.True(t, net.ParseIP(addr).IsLoopback(), addr)
	}
	onNetwork := func(addrs []string) bool { return slices.Contains(addrs, browsertest.Address) }
	assert.True(t, onNetwork(candidatesOf(t, Config{Scope: ScopeNetwork}, onNetwork)))
}

func TestHostOnLocalhostMeetsNeighbourOnTheSameMachine(t *testing.T) {
	browsertest.NeedIsolation(t)
	room := newServer(t).room()
	exchange(t, mustJoin(t, room, patient), mustJoin(t, room, Config{Scope: ScopeNetwork, ConnectTimeout: time.Minute}))
}

func TestRelayOnlyNamesNoAddressButTheRelays(t *testing.T) {
	browsertest.NeedIsolation(t)
	const relay = "198.51.100.7"
	cfg := Config{RelayOnly: true, Scope: ScopeNetwork, ICEServers: []ICEServer{startTURN(t, relay)}}
	addrs := candidatesOf(t, cfg, func(addrs []string) bool { return len(addrs) > 0 })
	assert.Contains(t, addrs, relay)
	assert.Subset(t, []string{relay, "0.0.0.0"}, addrs)
}

func runIP(t *testing.T, commands string) {
	cmd := exec.Command("ip", "-batch", "-")
	cmd.Stdin = strings.NewReader(commands)
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
}

// The second machine is this test again, in a network namespace at the far end of a cable.
func TestZeroConfigLinksTwoMachinesOnALAN(t *testing.T) {
	testenv.Slow(t)
	if room := os.Getenv(lanRoomVar); room != "" {
		until(t, "the cable is in", func() bool { _, err := net.InterfaceByName("lan1"); return err == nil })
		runIP(t, "link set lo up\naddress add 10.0.0.2/24 dev lan1\nlink set lan1 up\n")
		greet(t, mustJoin(t, room, Config{}), 1)
		return
	}
	browsertest.NeedIsolation(t)
	runIP(t, "link add lan0 type veth peer name lan1\naddress add 10.0.0.1/24 dev lan0\nlink set lan0 up\n")
	listener, err := net.Listen("tcp", "10.0.0.1:0")
	require.NoError(t, err)
	rooms := signal.NewServer(signal.ServerConfig{})
	defer rooms.Close()
	web := &httptest.Server{Listener: listener, Config: &http.Server{Handler: rooms}}
	web.Start()
	defer web.Close()
	room := "ws://" + listener.Addr().String() + "/rooms/lan"
	c := mustJoin(t, room, Config{})

	other := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	other.Env = append(os.Environ(), lanRoomVar+"="+room)
	other.Stdout, other.Stderr = t.Output(), t.Output()
	other.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET}
	require.NoError(t, other.Start())
	runIP(t, fmt.Sprintln("link set lan1 netns", other.Process.Pid))
	greet(t, c, 1)
	require.NoError(t, other.Wait())
	// The kernel takes a dead namespace down in its own time.
	until(t, "the cable is gone", func() bool { _, err := net.InterfaceByName("lan0"); return err != nil })
}
