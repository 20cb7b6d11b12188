//go:build !js

package rtc

import (
	"fmt"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/pion/turn/v5"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/internal/testkit/browsertest"
	"github.com/instep-netcode/instep/internal/webrtc/oneport"
	"github.com/instep-netcode/instep/transport/netsim"
)

// pages runs the tests of browser_js_test.go, each in a tab of a new browser.
type pages struct {
	tb      testing.TB
	browser *browsertest.Browser
	program browsertest.Program
}

func compilePages(tb testing.TB) browsertest.Program {
	browsertest.Need(tb)
	return browsertest.CompileTests(tb, ".")
}

func newPages(tb testing.TB, program browsertest.Program) pages {
	return pages{tb, browsertest.Start(tb), program}
}

func (p pages) start(test, room string, flags ...string) *browsertest.Tab {
	return p.browser.Open(pageURL(p.program, test, room, flags...))
}

func pageURL(program browsertest.Program, test, room string, flags ...string) string {
	return program.URL(append(flags, "-test.v", "-test.run=^"+test+"$", "-room="+room)...)
}

func (p pages) pass(tabs ...*browsertest.Tab) {
	p.tb.Helper()
	for _, tab := range tabs {
		require.Zero(p.tb, tab.ExitCode())
		until(p.tb, "the page reports a test that ran", func() bool { return strings.Contains(tab.Console(), "--- PASS") })
	}
}

func awaitGreeted(tabs ...*browsertest.Tab) {
	for _, tab := range tabs {
		tab.Await("globalThis.greeted")
	}
}

func sendToAll(c *Conn, packet []byte) {
	for _, peer := range c.Peers() {
		_ = c.Send(peer, packet)
	}
}

// received reads packets until one holds text.
func received(c *Conn, text string) bool {
	for p, ok := c.Receive(); ok; p, ok = c.Receive() {
		if string(p.Data) == text {
			return true
		}
	}
	return false
}

// echo waits until a page has returned a packet of each lane.
func echo(t *testing.T, c *Conn) {
	for _, size := range []int{10, 1000} {
		text := fmt.Sprintf("%*d", size, time.Now().UnixNano())
		until(t, "an echo", func() bool {
			sendToAll(c, []byte(text))
			return received(c, text)
		})
	}
}

func TestBrowser(t *testing.T) {
	program := compilePages(t)
	run := func(name string, test func(t *testing.T, p pages, s *server)) {
		t.Run(name, func(t *testing.T) { test(t, newPages(t, program), newServer(t)) })
	}

	run("Conforms", func(_ *testing.T, p pages, s *server) {
		p.pass(p.start("TestPageConforms", s.rooms))
	})

	run("ThreeBrowsersMeetInAnyOrder", func(t *testing.T, p pages, s *server) {
		const test = "TestPageGreets"
		second, third := newPages(t, program), newPages(t, program)
		awaitGreeted(p.start(test, s.room()), second.start(test, s.room()), third.start(test, s.room()))
	})

	run("OffersToAndAnswersNativePeer", func(t *testing.T, p pages, s *server) {
		before := p.start("TestPageGreets", s.room())
		watcher := s.dial(t)
		until(t, "the page is in the room", func() bool { return len(watcher.Peers()) == 1 })
		require.NoError(t, watcher.Close())
		c := mustJoin(t, s.room(), patient)
		after := p.start("TestPageGreets", s.room())
		greet(t, c, 2)
		awaitGreeted(before, after)
		for _, peer := range c.Peers() {
			require.True(t, c.InBrowser(peer))
		}
	})

	run("HiddenTabLinksAndKeepsPackets", func(t *testing.T, p pages, s *server) {
		tab := p.start("TestPageHoldsPackets", s.room())
		tab.Await("globalThis.joined")
		tab.Hide()
		c := mustJoin(t, s.room(), patient)
		sent := 0
		until(t, "the page holds enough", func() bool {
			for range 10 {
				sent++
				sendToAll(c, fmt.Append(nil, sent))
			}
			return browsertest.Eval[bool](tab, "'exitCode' in globalThis")
		})
		p.pass(tab)
	})

	run("LinkIsReplacedAfterAChangeOfAddress", func(t *testing.T, p pages, s *server) {
		network := newLossyNet(netsim.Link{})
		c := network.join(t, s.room(), patient)
		tab := p.start("TestPageEchoes", s.room())
		echo(t, c)
		network.moves.Add(1)
		echo(t, c)
		tab.Await(`globalThis.link == "connected relayed=false"`)
	})

	run("RelayOnlyGoesThroughTURN", func(t *testing.T, p pages, s *server) {
		s.offer.Store(&[]ICEServer{startTURN(t, browsertest.Address)})
		cfg := patient
		cfg.Scope = ScopeNetwork
		c := mustJoin(t, s.room(), cfg)
		tab := p.start("TestPageEchoes", s.room(), "-relay")
		echo(t, c)
		tab.Await(`globalThis.link == "connected relayed=true"`)
		until(t, "the other end knows too", func() bool { return c.Links()[0].Relayed })
	})

	run("FirefoxMeetsChromiumAndNativePeer", func(t *testing.T, p pages, s *server) {
		cfg := patient
		cfg.Scope = ScopeNetwork // Firefox does not link with a peer on loopback
		c := mustJoin(t, s.room(), cfg)
		browsertest.OpenInFirefox(t, pageURL(program, "TestPageGreets", s.room()))
		until(t, "Firefox is linked", func() bool { return len(c.Peers()) == 1 })
		tab := p.start("TestPageGreets", s.room())
		greet(t, c, 2)
		awaitGreeted(tab)
	})

	run("ChromiumAndFirefoxLinkWithTheServersSequencer", func(t *testing.T, p pages, _ *server) {
		s := newSequencerServer(t, browsertest.Address, oneport.Config{})
		p.start("TestPageEchoes", s.room(), "-ask")
		browsertest.OpenInFirefox(t, pageURL(program, "TestPageEchoes", s.room(), "-ask"))
		until(t, "both have returned the sequencer's greeting", func() bool { return s.browsers.Load() == 2 })
	})

	run("NamesTheStepThatFailed", func(t *testing.T, p pages, s *server) {
		go answerWithNonsense(s.dial(t))
		p.pass(p.start("TestPageNamesTheStepThatFailed", s.room()))
	})
}

// startTURN runs a TURN server in the namespace, which hands out the given relay address.
func startTURN(t *testing.T, relay string) ICEServer {
	socket, err := net.ListenPacket("udp4", browsertest.Address+":0")
	require.NoError(t, err)
	server, err := turn.NewServer(turn.ServerConfig{
		Realm: "test",
		AuthHandler: func(r *turn.RequestAttributes) (string, []byte, bool) {
			return r.Username, turn.GenerateAuthKey(r.Username, r.Realm, "secret"), true
		},
		PacketConnConfigs: []turn.PacketConnConfig{{
			PacketConn:            socket,
			RelayAddressGenerator: &turn.RelayAddressGeneratorStatic{RelayAddress: net.ParseIP(relay), Address: browsertest.Address},
		}},
	})
	require.NoError(t, err)
	t.Cleanup(func() { _ = server.Close() })
	return ICEServer{URLs: []string{"turn:" + socket.LocalAddr().String()}, Username: "player", Credential: "secret"}
}
