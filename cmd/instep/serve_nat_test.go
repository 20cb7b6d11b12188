//go:build !js

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/internal/testkit/testenv"
)

// twoHomes builds this out of network namespaces, with no way out of them, and
// returns the prefix of their names:
//
//	home0 -- router0 -- internet -- router1 -- home1
//	      192.168.0/24   198.51.100/24    192.168.1/24
func twoHomes(t *testing.T, masquerade string) (prefix string) {
	testenv.Tool(t, "ip")
	testenv.Tool(t, "nft")
	prefix = fmt.Sprintf("instep-%d-%s-", os.Getpid(), filepath.Base(t.Name()))
	for _, name := range []string{"internet", "router0", "router1", "home0", "home1"} {
		if output, err := exec.Command("ip", "netns", "add", prefix+name).CombinedOutput(); err != nil {
			testenv.Missing(t, "needs the right to make network namespaces: "+string(output))
		}
		t.Cleanup(func() { assert.NoError(t, exec.Command("ip", "netns", "delete", prefix+name).Run()) })
	}
	within := func(name, script string) {
		output, err := exec.Command("ip", "netns", "exec", prefix+name, "sh", "-ec", "ip link set lo up\n"+script).CombinedOutput()
		require.NoError(t, err, "%s", output)
	}

	within("internet", `
		ip link add core type bridge
		ip address add 198.51.100.1/24 dev core
		ip link set core up`)
	for _, n := range []string{"0", "1"} {
		fill := strings.NewReplacer("{n}", n, "{prefix}", prefix, "{masquerade}", masquerade).Replace
		within("internet", fill(`
			ip link add line{n} type veth peer name wan netns {prefix}router{n}
			ip link set line{n} master core up`))
		within("router"+n, fill(`
			ip link add lan type veth peer name eth0 netns {prefix}home{n}
			ip address add 198.51.100.1{n}/24 dev wan
			ip address add 192.168.{n}.1/24 dev lan
			ip link set wan up
			ip link set lan up
			echo 1 > /proc/sys/net/ipv4/ip_forward
			nft 'table ip home {
				chain out     { type nat hook postrouting priority srcnat; oifname wan {masquerade}; }
				chain in      { type filter hook input priority filter; iifname wan drop; }
				chain through { type filter hook forward priority filter; iifname wan ct state new drop; }
			}'`))
		within("home"+n, fill(`
			ip address add 192.168.{n}.2/24 dev eth0
			ip link set eth0 up
			ip route add default via 192.168.{n}.1`))
	}
	return prefix
}

func playFromHomes(t *testing.T, prefix, room string) (results [2]matchResult) {
	var players sync.WaitGroup
	for i := range results {
		player := actor(t, fmt.Sprint(prefix, "home", i), "player", room)
		players.Go(func() {
			output, err := player.CombinedOutput()
			if assert.NoError(t, err, "%s", output) {
				assert.NoError(t, json.Unmarshal(output, &results[i]), "%s", output)
			}
		})
	}
	players.Wait()
	requireSameEnd(t, results)
	return results
}

func TestAMatchBetweenTwoHomesBehindNAT(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	t.Run("ordinary", func(t *testing.T) { // the routers keep ports, so STUN is enough
		t.Parallel()
		prefix := twoHomes(t, "masquerade")
		stun := launch(t, prefix+"internet", "--listen", "198.51.100.1:0")
		launch(t, prefix+"internet", "--listen", ":7800", "--no-turn", "--ice-url", "stun:"+stun.TURN)
		results := playFromHomes(t, prefix, "ws://198.51.100.1:7800/rooms/friday")
		assert.False(t, results[0].Relayed || results[1].Relayed)
	})
	t.Run("strict", func(t *testing.T) { // each destination sees another port, so it takes TURN
		t.Parallel()
		prefix := twoHomes(t, "masquerade fully-random")
		launch(t, prefix+"internet", "--listen", ":7800", "--public-ip", "198.51.100.1")
		results := playFromHomes(t, prefix, "ws://198.51.100.1:7800/rooms/friday")
		assert.True(t, results[0].Relayed && results[1].Relayed)
	})
}
