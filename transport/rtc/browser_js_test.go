package rtc

import (
	"encoding/json"
	"flag"
	"fmt"
	"syscall/js"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/lockstep"
)

// These are the halves that run in a page. Those in browser_test.go start them.

var (
	roomFlag  = flag.String("room", "", "the URL of a room")
	relayFlag = flag.Bool("relay", false, "set RelayOnly")
	askFlag   = flag.Bool("ask", false, "be a star's client, and ask for the server's sequencer")
	hastyFlag = flag.Bool("hasty", false, "keep the default ConnectTimeout")
)

func room(t *testing.T) string {
	if *roomFlag == "" {
		t.Skip("runs in a browser, started by the native tests")
	}
	return *roomFlag
}

func TestPageConforms(t *testing.T) {
	prefix, count := room(t), 0
	conforms(t, func(*testing.T) string { count++; return fmt.Sprint(prefix, count) })
}

// TestPageGreets tells when it has heard from each of two other peers. A greeting
// can be lost, so it goes on until its tab closes.
func TestPageGreets(t *testing.T) {
	c := mustJoin(t, room(t), patient)
	greet(t, c, 2)
	js.Global().Set("greeted", true)
	for range time.Tick(50 * time.Millisecond) {
		sendGreetings(c)
	}
}

// TestPageHoldsPackets reads nothing until many packets wait.
func TestPageHoldsPackets(t *testing.T) {
	const heldPackets = 500
	c := mustJoin(t, room(t), patient)
	js.Global().Set("joined", true)
	until(t, "the packets wait", func() bool { return c.mesh.inbox.count >= heldPackets })
	seen := map[string]bool{}
	for p, ok := c.Receive(); ok; p, ok = c.Receive() {
		seen[string(p.Data)] = true
	}
	assert.GreaterOrEqual(t, len(seen), heldPackets)
}

// TestPageEchoes returns every packet until its tab closes.
func TestPageEchoes(t *testing.T) {
	cfg := patient
	if *hastyFlag {
		cfg = Config{}
	}
	if *askFlag {
		cfg.Topology = StarClient
	}
	if *relayFlag {
		cfg.RelayOnly, cfg.Scope = true, ScopeNetwork
	}
	c := mustJoin(t, room(t), cfg)
	for range time.Tick(10 * time.Millisecond) {
		if *askFlag && len(c.Peers()) == 0 {
			c.AskForSequencer()
		}
		for p, ok := c.Receive(); ok; p, ok = c.Receive() {
			_ = c.Send(p.From, p.Data)
		}
		if links := c.Links(); len(links) == 1 {
			js.Global().Set("link", fmt.Sprint(links[0].State, " relayed=", links[0].Relayed))
		}
	}
}

func TestPageNamesTheStepThatFailed(t *testing.T) {
	_, err := Join(t.Context(), room(t), patient)
	assert.ErrorIs(t, err, ErrNegotiation)
	assert.ErrorContains(t, err, "taking the answer: OperationError")
}

func TestPageRunsProbe(t *testing.T) {
	c := mustJoin(t, room(t), patient)
	peer := c.Peers()[0]
	js.Global().Set("joined", true)
	until(t, "given a probe", func() bool { return js.Global().Get("probe").Truthy() })
	var p probe
	require.NoError(t, json.Unmarshal([]byte(js.Global().Get("probe").String()), &p))
	text, err := json.Marshal(p.run(c, peer))
	require.NoError(t, err)
	js.Global().Set("reading", string(text))
}

func TestPagePlaysBallast(t *testing.T) {
	playBallast(t, mustJoin(t, room(t), patient), func(s *lockstep.Session[uint8]) bool {
		js.Global().Set("playing", s.Stats().Phase == instep.PhaseRunning)
		return false // until its tab is closed
	})
}
