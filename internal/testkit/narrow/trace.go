package narrow

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/wire"
)

// kinds is how many kinds of packet there can be. A packet's first byte is its
// kind, and all from 0x80 up are inputs: see docs/protocol.md.
const kinds = 0x80 + 1

var kindNames = map[int]string{
	1: "hello", 2: "follow", 3: "feed", 4: "ballot", 5: "forward", 6: "want", 7: "chunk", 8: "routes", 9: "relay",
	10: "join", 11: "command", 12: "update", 13: "news", 14: "part", 15: "bye", 0x80: "inputs",
}

func kindOf(packet []byte) int {
	if len(packet) == 0 {
		return 0
	}
	return min(int(wire.Unwrap(packet)[0]), kinds-1)
}

// trace prints how a match goes. With no out it does nothing.
type trace struct {
	match *match
	out   io.Writer
	last  []counts // a second ago, by peer
}

// tell prints something that happened to a peer.
func (t *trace) tell(p *peer, format string, args ...any) {
	if t.out != nil {
		fmt.Fprintf(t.out, "%6.2fs peer %d %s\n", t.match.room.Now().Seconds(), p.Self(), fmt.Sprintf(format, args...))
	}
}

// second prints the second that has just ended: the speed and refreshes of the
// slowest players, and the load on the busiest uplink.
func (t *trace) second() {
	if t.out == nil {
		return
	}
	peers := t.match.peers
	now := t.match.read(peers).counts
	then := append(t.last, make([]counts, len(now)-len(t.last))...)
	t.last = now

	offered := func(i int) int64 { return now[i].uplink.Offered.Bytes - then[i].uplink.Offered.Bytes }
	busiest, holding, ticks, refreshes := 0, 0, instep.Tick(-1), now[0].refreshes-then[0].refreshes
	for i, p := range peers {
		if offered(i) > offered(busiest) {
			busiest = i
		}
		if p.started {
			holding++
		}
		if made := max(now[i].confirmed-then[i].confirmed, 0); len(p.session.Local()) > 0 && (ticks < 0 || made < ticks) {
			ticks = made
		}
		refreshes = min(refreshes, now[i].refreshes-then[i].refreshes)
	}
	a, b := then[busiest], now[busiest]
	fmt.Fprintf(t.out, "%6.2fs started %d/%d, speed %3d%%, %2d refreshes; peer %2d queues %5v, drops %4d, offers %4d kbit/s:%s\n",
		t.match.room.Now().Seconds(), holding, len(peers), max(ticks, 0)*100/instep.DefaultTickRate, refreshes, peers[busiest].Self(),
		b.uplink.Wait.Round(time.Millisecond), b.uplink.Dropped.Packets-a.uplink.Dropped.Packets, kbit(offered(busiest)), byKind(a, b))
}

func byKind(then, now counts) string {
	var text strings.Builder
	for kind := range kinds {
		name, known := kindNames[kind]
		if !known {
			name = fmt.Sprint("kind", kind)
		}
		if bytes := now.sent[kind] - then.sent[kind]; bytes > 0 {
			fmt.Fprintf(&text, " %s %d", name, kbit(bytes))
		}
	}
	return text.String()
}

func kbit(bytes int64) int64 { return (bytes*8 + 500) / 1000 }
