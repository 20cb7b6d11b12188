//go:build !js

package rtc

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/lockstep"
	"github.com/instep-netcode/instep/transport/netsim"
)

// BenchmarkSnapshot is how long a native peer on wifi takes to load a megabyte from
// those who play, from when it is linked to them.
func BenchmarkSnapshot(b *testing.B) {
	program := compilePages(b)
	for _, players := range []struct{ browsers, native int }{{1, 0}, {3, 0}, {1, 1}} {
		b.Run(fmt.Sprintf("browsers=%d/native=%d", players.browsers, players.native), func(b *testing.B) {
			room := newServer(b).room()
			for range players.browsers {
				newPages(b, program).start("TestPagePlaysBallast", room).Await("globalThis.playing")
			}
			for range players.native {
				playBallastAside(b, mustJoin(b, room, Config{}))
			}

			c := newLossyNet(netsim.WiFi).join(b, room, Config{})
			until(b, "it is linked to all", func() bool { return len(c.Peers()) == players.browsers+players.native })
			began := time.Now()
			playBallast(b, c, func(s *lockstep.Session[uint8]) bool { return s.Confirmed() > 0 })
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(time.Since(began).Seconds(), "s")
		})
	}
}

// playBallastAside has a peer play until the benchmark ends, and returns once it does play.
func playBallastAside(b *testing.B, c *Conn) {
	var playing, over atomic.Bool
	var player sync.WaitGroup
	player.Go(func() {
		playBallast(b, c, func(s *lockstep.Session[uint8]) bool {
			playing.Store(s.Stats().Phase == instep.PhaseRunning)
			return over.Load()
		})
	})
	b.Cleanup(func() {
		over.Store(true)
		player.Wait()
	})
	until(b, "a native peer plays", playing.Load)
}
