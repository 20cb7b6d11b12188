//go:build !js

package hub

import (
	"math/rand/v2"
	"net/http"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/internal/server/roomwire"
)

func TestEachLimitOnConnectionsRefusesClearlyUntilThereIsRoom(t *testing.T) {
	for name, c := range map[string]struct {
		limits        Limits
		first, second visit
		code          roomwire.Code
		reason        string
		unaffected    *visit
	}{
		"clients":             {Limits{Clients: 1}, visit{}, visit{address: "192.0.2.2"}, roomwire.ServerFull, "1 clients", nil},
		"rooms":               {Limits{Rooms: 1}, visit{}, visit{room: "other"}, roomwire.ServerFull, "1 rooms", &visit{}},
		"clients per address": {Limits{ClientsPerAddress: 1}, visit{}, visit{}, roomwire.AddressFull, "1 connections", &visit{address: "192.0.2.2"}},
		"rooms per address":   {Limits{RoomsPerAddress: 1}, visit{}, visit{room: "other"}, roomwire.AddressFull, "1 rooms", &visit{}},
		"an IPv6 /64": {
			Limits{ClientsPerAddress: 1}, visit{address: "2001:db8::1"}, visit{address: "2001:db8::2"},
			roomwire.AddressFull, "1 connections", &visit{address: "2001:db8:0:1::1"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			scenario(t, Config{Limits: c.limits}, func(t *testing.T, w *world) {
				present := []*guest{w.join(c.first)}
				assert.Contains(t, w.knock(c.second).refused(c.code), c.reason)
				if c.unaffected != nil {
					present = append(present, w.join(*c.unaffected))
				}
				for _, g := range present {
					g.say(roomwire.Message{Type: roomwire.Bye})
					g.heard()
				}
				w.join(c.second)
			})
		})
	}
}

func TestGuessingPasswordsIsSlowedAndTheAddressIsLaterForgotten(t *testing.T) {
	scenario(t, Config{Limits: Limits{JoinRate: 1}}, func(t *testing.T, w *world) {
		w.join(visit{address: "192.0.2.9"})
		for range burstSeconds {
			w.knock(withPassword("guess")).refused(roomwire.BadPassword)
		}
		w.knock(withPassword("guess")).refused(roomwire.TooFast)
		time.Sleep(time.Second)
		w.knock(withPassword("guess")).refused(roomwire.BadPassword)

		time.Sleep(time.Minute)
		w.join(visit{address: "192.0.2.9"})
		w.hub.mu.Lock()
		defer w.hub.mu.Unlock()
		assert.Len(t, w.hub.addresses, 1)
	})
}

func TestTheLargestMessagePassesAndALargerOneIsRefused(t *testing.T) {
	scenario(t, Config{}, func(t *testing.T, w *world) {
		a, b := w.join(visit{}), w.join(visit{})
		a.heard()
		largest := strings.Repeat("x", roomwire.MaxData)
		b.tell(a, largest)
		assert.Equal(t, messages{from(b, largest)}, a.heard())
		b.tell(a, largest+"x")
		assert.Contains(t, b.refused(roomwire.TooLarge), "16384")

		huge := w.connect(visit{})
		huge.write(make([]byte, 1<<20))
		huge.refused(roomwire.TooLarge)
	})
}

func TestAClientMayKeepToTheRateForEverButNotExceedIt(t *testing.T) {
	scenario(t, Config{Limits: Limits{MessageRate: 10}}, func(t *testing.T, w *world) {
		a, b := w.join(visit{}), w.join(visit{})
		a.heard()
		for range 500 {
			b.tell(a, "steady")
			time.Sleep(110 * time.Millisecond)
		}
		require.Len(t, a.heard(), 500)
		for range 10 {
			b.tell(a, strings.Repeat("x", roomwire.MaxData))
		}
		assert.Contains(t, b.refused(roomwire.TooFast), "10 messages or KiB")
		assert.Len(t, a.heard(), 100/22+1, "what fits the burst, then away")
	})
}

type dropCounter struct {
	unobserved
	count atomic.Int32
}

func (d *dropCounter) Dropped() { d.count.Add(1) }

func TestAClientThatDoesNotReadHoldsNobodyUp(t *testing.T) {
	largest, drops := strings.Repeat("x", roomwire.MaxData), &dropCounter{}
	scenario(t, Config{Observer: drops}, func(t *testing.T, w *world) {
		deaf := w.join(visit{deaf: true})
		a, b := w.join(visit{}), w.join(visit{})
		a.heard()
		began := time.Now()
		for range 40 {
			b.tell(deaf, largest)
		}
		b.tell(a, "next")
		assert.Equal(t, messages{from(b, "next")}, a.heard())
		assert.Zero(t, time.Since(began))
		assert.EqualValues(t, 40-maxQueue/len(from(b, largest).Encode()), drops.count.Load())

		time.Sleep(stepTimeout)
		assert.Equal(t, messages{about(roomwire.Away, deaf)}, a.heard())
	})
}

func TestSilentClientsAreDroppedAndQuietOnesKept(t *testing.T) {
	scenario(t, Config{}, func(t *testing.T, w *world) {
		began := time.Now()
		assert.Contains(t, w.connect(visit{}).refused(roomwire.TooSlow), "no hello")
		assert.Equal(t, stepTimeout, time.Since(began))

		mute, quiet := w.join(visit{mute: true}), w.join(visit{})
		began = time.Now()
		mute.refused(roomwire.TooSlow)
		assert.InDelta(t, 35, time.Since(began).Seconds(), 5)
		time.Sleep(30 * time.Minute)
		assert.Equal(t, messages{about(roomwire.Away, mute)}, quiet.heard())
	})
}

func TestWhatIsNotTheProtocolIsRefusedByName(t *testing.T) {
	scenario(t, Config{}, func(t *testing.T, w *world) {
		for _, frame := range []string{"", "{", "[]", "null", `{"type":"signal"}`, `{"type":"hello","version":"1"}`, `{"type":"hello","peer":-1}`} {
			g := w.connect(visit{})
			g.write([]byte(frame))
			g.refused(roomwire.Malformed)
		}
		assert.Contains(t, w.knock(visit{hello: roomwire.Message{Version: 3}}).refused(roomwire.BadVersion), "version 3")
		for _, room := range []string{strings.Repeat("x", MaxRoomName+1), "a\nb", "a\x00", "\xff"} {
			w.knock(visit{room: room}).refused(roomwire.BadRoom)
		}
		assert.Contains(t, w.knock(visit{origin: "https://elsewhere.test"}).refused(roomwire.BadOrigin), "https://elsewhere.test")
	})
}

func TestDamagedMessagesHarmOnlyTheirSender(t *testing.T) {
	const seed = 1
	random := rand.New(rand.NewPCG(seed, 0))
	scenario(t, Config{}, func(t *testing.T, w *world) {
		a := w.join(visit{})
		for range 150 {
			g := w.join(visit{})
			frame := from(a, "offer").Encode()
			frame[random.IntN(len(frame))] = byte(random.Uint32())
			g.write(frame)
			_ = g.socket.CloseNow() // unless the hub was quicker
			for _, m := range a.heard() {
				require.Equal(t, g.peer, m.Peer, "seed %d", seed)
			}
		}
		assert.Len(t, w.join(visit{}).welcome.Peers, 1)
	})
}

func TestShutdownTellsClientsToComeBack(t *testing.T) {
	scenario(t, Config{}, func(t *testing.T, w *world) {
		a, unintroduced := w.join(visit{}), w.connect(visit{})
		w.join(visit{deaf: true})
		require.NoError(t, w.hub.Shutdown(t.Context()))
		for _, g := range []*guest{a, unintroduced, w.knock(visit{})} {
			assert.Contains(t, g.refused(roomwire.Unavailable), "shutting down")
		}
	})
}

func TestOrigins(t *testing.T) {
	for _, c := range []struct {
		patterns         []string
		allowed, refused []string
	}{
		{
			nil,
			[]string{"", "https://hub.test", "http://localhost:8080", "http://127.0.0.1:1", "http://[::1]:1"},
			[]string{"null", "https://game.test", "https://hub.test:444", "http://localhost.game.test", "http://127.0.0.1.game.test", "%"},
		},
		{
			[]string{"https://Game.test/", "*.arcade.test", "http://[::1]:80"},
			[]string{"", "https://hub.test", "https://game.test", "http://a.arcade.test", "http://[::1]:80"},
			[]string{"http://game.test", "https://game.test.evil.test", "https://arcade.test", "https://xarcade.test", "http://localhost"},
		},
		{[]string{"*"}, []string{"null", "https://any.test:8"}, nil},
	} {
		for _, origin := range c.allowed {
			assert.True(t, originAllowed(origin, "hub.test", c.patterns), "%q with %q", origin, c.patterns)
		}
		for _, origin := range c.refused {
			assert.False(t, originAllowed(origin, "hub.test", c.patterns), "%q with %q", origin, c.patterns)
		}
	}
}

func TestForwardedAddressesAreBelievedOnlyFromProxies(t *testing.T) {
	proxies := []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")}
	for _, c := range []struct {
		remote    string
		forwarded []string
		want      string
	}{
		{"192.0.2.1:1", []string{"198.51.100.1"}, "192.0.2.1"},
		{"10.0.0.1:1", nil, "10.0.0.1"},
		{"10.0.0.1:1", []string{"nonsense"}, "10.0.0.1"},
		{"10.0.0.1:1", []string{"198.51.100.1, 192.0.2.1"}, "192.0.2.1"},
		{"[::ffff:10.0.0.1]:1", []string{"198.51.100.1", "192.0.2.1:555, 10.0.0.2"}, "192.0.2.1"},
	} {
		r := &http.Request{RemoteAddr: c.remote, Header: http.Header{"X-Forwarded-For": c.forwarded}}
		assert.Equal(t, c.want, remoteAddr(r, proxies).String(), "%+v", c)
	}
}
