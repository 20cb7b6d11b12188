package rtc

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/transport"
)

func TestScopeFollowsTheRoomsHost(t *testing.T) {
	for host, want := range map[string]Scope{
		"localhost:7800": ScopeLoopback, "LOCALHOST.": ScopeLoopback, "game.localhost": ScopeLoopback,
		"127.0.0.1": ScopeLoopback, "127.8.9.10:1": ScopeLoopback, "[::1]:7800": ScopeLoopback, "[::ffff:127.0.0.1]": ScopeLoopback,
		"192.0.2.1:7800": ScopeNetwork, "notlocalhost": ScopeNetwork, "localhost.example.com": ScopeNetwork,
	} {
		cfg, err := Config{}.resolve("ws://" + host + "/rooms/a")
		require.NoError(t, err)
		assert.Equal(t, want, cfg.Scope, host)
	}
}

func TestBadConfigIsNamed(t *testing.T) {
	server := func(address string) Config { return Config{ICEServers: []ICEServer{{URLs: []string{address}}}} }
	for want, cfg := range map[string]Config{
		"ConnectTimeout is -1ns":              {ConnectTimeout: -1},
		"Topology is 9":                       {Topology: 9},
		"Scope is 9":                          {Scope: 9},
		`"example.com:3478" is not like`:      server("example.com:3478"),
		`"stun://example.com" is not like`:    server("stun://example.com"),
		`"stun:" is not like`:                 server("stun:"),
		`"turn:example.com" needs a Username`: server("turn:example.com"),
	} {
		_, err := cfg.resolve("ws://localhost/rooms/a")
		assert.ErrorContains(t, err, want)
	}
}

func TestOnlySoundServersInScopeAreUsed(t *testing.T) {
	own := []ICEServer{{URLs: []string{"stun:example.com", "stun:[::1]:3478"}}}
	offered := []ICEServer{{URLs: []string{"nonsense", "turn:127.0.0.1:3478?transport=udp"}, Username: "u", Credential: "c"}}
	for scope, want := range map[Scope][]string{
		ScopeLoopback: {"stun:[::1]:3478", "turn:127.0.0.1:3478?transport=udp"},
		ScopeNetwork:  {"stun:example.com", "stun:[::1]:3478", "turn:127.0.0.1:3478?transport=udp"},
	} {
		cfg, err := Config{Scope: scope, ICEServers: own}.resolve("")
		require.NoError(t, err)
		var got []string
		for _, server := range cfg.usableServers(offered) {
			got = append(got, server.URLs...)
		}
		assert.Equal(t, want, got)
	}
}

func TestFullInboxKeepsTheNewestPackets(t *testing.T) {
	var b inbox
	for i := range 3*maxWaiting + 5 {
		b.put(transport.Peer(i), []byte(strconv.Itoa(i)))
	}
	for i := 2*maxWaiting + 5; i < 3*maxWaiting+5; i++ {
		p, _ := b.take()
		require.Equal(t, transport.Packet{From: transport.Peer(i), Data: []byte(strconv.Itoa(i))}, p)
	}
	_, more := b.take()
	assert.False(t, more)
}
