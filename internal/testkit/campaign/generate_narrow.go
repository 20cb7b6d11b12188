package campaign

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"
)

const (
	ms = time.Millisecond
	// slowestLine is the least bits a second that are drawn. It passes the largest packet in 150 ms.
	slowestLine = 64_000
	// longestQueue is the longest that a drawn queue makes a packet wait, besides its own turn.
	longestQueue = 1500 * ms
	// longestStop is the longest hold or freeze.
	longestStop = time.Second
)

// narrowGenerator writes the script of a narrow match. It draws only what a sound
// session survives: every line has room for 10 small packets a second to or from
// each other peer, and the timeout outlasts the longest silence. Peer A never leaves.
type narrowGenerator struct {
	*generator
	tick     time.Duration
	trip     time.Duration // the longest; 0 for that of the standard link
	room     int           // for peers who come late
	others   int           // the most that one peer has to do with
	floor    int           // the least rate of any line; 0 if none has a limit
	queue    time.Duration // the longest
	heavy    bool          // Steps may take time
	radios   int           // that may yet be drawn
	settings map[string]string
}

// GenerateNarrow returns the script of a seed for equal peers on narrow lines and
// slow machines, with large states and inputs and long round trips.
func GenerateNarrow(seed uint64) string {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 4))}
	g.mode = pick(g, "rollback", "lockstep")
	return (&narrowGenerator{generator: g}).generate(seed)
}

// GenerateNarrowHosted is [GenerateNarrow] for a match with a host, whose name is A.
func GenerateNarrowHosted(seed uint64) string {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 5)), mode: "authority"}
	return (&narrowGenerator{generator: g}).generate(seed)
}

func (n *narrowGenerator) generate(seed uint64) string {
	g := n.generator
	players := n.drawMatch(seed)
	for i := range players {
		n.join(i == 0 && g.mode == "authority", false, true)
	}
	g.say("recover")
	for range pick(g, 1, 1, 1, 1, 2) {
		for range 1 + g.IntN(3) {
			n.fault()
			g.say("run %v", pick(g, 0, 100*ms, 600*ms))
		}
		g.say("recover")
	}
	if g.IntN(5) == 0 { // what was learnt on a bad day must not hold a match back on a good one
		g.say("tune all up=0 down=0 hold=0s step=0s\nlink good\nrecover")
	}
	if g.gentle {
		g.say("together")
	}
	if g.IntN(6) == 0 {
		g.say("end %s\nsettle", g.player())
	}
	return g.script.String()
}

// drawMatch draws the limits of all that follows, and returns how many start the match.
func (n *narrowGenerator) drawMatch(seed uint64) (players int) {
	g := n.generator
	players, n.room = pick(g, 2, 2, 2, 2, 3, 3, 4), pick(g, 0, 1, 1, 2)
	switch g.IntN(400) {
	case 0, 1, 2:
		players = pick(g, 6, 8, 8, 16)
		n.room = min(n.room, 16-players)
	case 3, 4, 5:
		n.room = 6
	}
	n.others = players + n.room - 1
	rate := pick(g, 60, 30, 30, 20, 20)
	n.tick, n.heavy, n.radios, g.gentle = time.Second/time.Duration(rate), g.IntN(4) == 0, pick(g, 0, 0, 0, 1, 2), g.IntN(5) > 0
	if g.IntN(4) == 0 {
		n.trip = pick(g, 120*ms, 120*ms, 120*ms, 300*ms, 300*ms, 600*ms, time.Second, 2*time.Second)
	}
	if g.IntN(8) > 0 {
		packets := pick(g, 10, 20, 40, 70, 120, 300) // a second, for each other peer
		n.floor, n.queue = max(packets*n.others*smallPacket, slowestLine), pick(g, 100*ms, 500*ms, 500*ms, longestQueue)
	}
	g.timeout = 2*time.Second + longestStop + n.trip + 2*n.queue
	n.settings = map[string]string{}
	g.say("match narrow mode=%s players=%d max=%d link=%s seed=%d timeout=%v rate=%d orders=%d ballast=%d desync=repair repairs=99",
		g.mode, players, players+n.room, n.link(), seed, g.timeout, rate, pick(g, 0, 0, 3), n.ballast())
	return players
}

// link returns a link that a match can keep up its speed on.
func (n *narrowGenerator) link() string {
	name := pick(n.generator, "lan", "good", "good", "wifi")
	if n.trip > 0 {
		return fmt.Sprintf("%s trip=%v", name, n.trip)
	}
	return name
}

// fitting returns at most so many bytes, and no more than the narrowest line passes in d.
func (n *narrowGenerator) fitting(bytes int, d time.Duration) int {
	if n.floor == 0 {
		return bytes
	}
	return min(bytes, int(float64(n.floor)/8*d.Seconds()))
}

// ballast is seldom the largest, because every tick copies and hashes it.
func (n *narrowGenerator) ballast() int {
	switch draw := n.IntN(2000); {
	case draw == 0:
		return n.fitting(1_000_000, 10*time.Second)
	case draw < 30:
		return n.fitting(100_000, 5*time.Second)
	case draw < 700:
		return n.fitting(pick(n.generator, 3000, 3000, 10_000, 10_000, 30_000), 2*time.Second)
	}
	return 0
}

// lines returns the settings of a peer's lines.
func (n *narrowGenerator) lines() string {
	g := n.generator
	up, down := n.floor*pick(g, 1, 1, 1, 2, 0), n.floor*pick(g, 1, 2, 8, 0, 0, 0)
	packets := 0
	if n.floor > 0 && g.IntN(3) == 0 { // as many as the queue has time for, but room for a round of small ones
		packets = max(int(n.queue/passing(largePacket, n.floor)), n.others+2)
	}
	return fmt.Sprintf("up=%d down=%d queue=%v packets=%d", up, down, n.queue, packets)
}

// step returns the cost of a Step. Only a peer that never has to catch up, and
// that can slow the match, spends over half of its time in Steps.
func (n *narrowGenerator) step(founder bool) time.Duration {
	if !n.heavy {
		return 0
	}
	percent := pick(n.generator, 0, 10, 25, 48)
	if founder && n.gentle && n.mode != "authority" && n.IntN(4) == 0 {
		percent = pick(n.generator, 90, 120)
	}
	return (n.tick * time.Duration(percent) / 100).Round(100 * time.Microsecond)
}

func (n *narrowGenerator) join(hosts, watches, founder bool) {
	g, role := n.generator, "seats=1"
	name := g.newName()
	switch {
	case hosts:
		role = "host"
	case watches:
		role = "watch"
	case g.mode == "rollback":
		role = fmt.Sprint("delay=", pick(g, 0, 2, 2, 4, -1, -1))
	}
	if !watches {
		g.players = append(g.players, name)
	}
	radio := ""
	if n.radios > 0 && g.IntN(2) == 0 {
		n.radios--
		radio = fmt.Sprintf(" hold=%v every=%v", pick(g, 100*ms, 300*ms), 8*time.Second+4*n.trip+2*n.queue)
	}
	n.settings[name] = fmt.Sprintf("%s step=%v", n.lines(), n.step(founder))
	g.say("join %s %s hz=%d fast=%g %s%s", name, role, pick(g, 60, 30, 30), pick(g, 0, 0, 0.01, -0.005), n.settings[name], radio)
}

func (n *narrowGenerator) fault() {
	g := n.generator
	name, stop := g.player(), pick(g, 100*ms, 400*ms, 400*ms, longestStop)
	switch g.IntN(16) {
	case 0, 1:
		g.say("hold %s %v %v\nrun %v", name, stop, pick(g, 0, stop), stop+200*ms)
	case 2, 3:
		g.say("freeze %s %v\nrun %v", name, stop, stop+200*ms)
	case 4, 5:
		g.say("order %s %d", name, max(n.fitting(pick(g, 1500, 5000, 5000, 20_000, 60_000), 3*time.Second/time.Duration(n.others)), 1200))
	case 6, 7, 8, 9:
		for range min(n.room, pick(g, 1, 1, 6)) {
			n.room--
			n.join(false, g.IntN(2) == 0, false)
		}
	case 10: // somebody else uses the line for a while
		g.say("tune %s %s=%d queue=%v packets=0", name, pick(g, "up", "down"), max(10*n.others*smallPacket, slowestLine), max(n.queue, 100*ms))
		g.say("run %v\ntune %s %s", pick(g, 500*ms, 2*time.Second), name, n.settings[name])
	case 11: // or the machine
		g.say("tune %s step=%v\nrun %v\ntune %s %s", name, (n.tick * 6 / 5).Round(ms), pick(g, 500*ms, 2*time.Second), name, n.settings[name])
	case 12:
		n.settings[name] = fmt.Sprintf("%s step=%v", n.lines(), n.step(false))
		g.say("tune %s %s", name, n.settings[name])
	case 13:
		g.say("link bad burst=%d duplicate=%g\nrun 1s\nlink %s", pick(g, 1, 3), pick(g, 0, 0.1), n.link())
	case 14:
		g.say("pause A\nrun %v\nunpause A", stop)
	default:
		n.departure(name)
	}
	if !g.gentle && g.IntN(2) == 0 {
		n.rupture()
	}
}

// departure takes a player out, who may come back.
func (n *narrowGenerator) departure(name string) {
	g := n.generator
	if name == "A" {
		return
	}
	how := pick(g, "quit", "crash", "crash")
	g.say("%s %s", how, name)
	if how == "crash" && g.IntN(2) == 0 {
		n.settings[name] = fmt.Sprintf("%s step=%v", n.lines(), n.step(false))
		g.say("run %v\ntune %s %s\nrestart %s", pick(g, 500*ms, g.timeout+time.Second), name, n.settings[name], name)
		return
	}
	g.players = slices.DeleteFunc(g.players, func(other string) bool { return other == name })
}

// rupture is a fault that may part living players, or makes them send their states.
func (n *narrowGenerator) rupture() {
	g := n.generator
	switch name := g.player(); g.IntN(3) {
	case 0:
		g.say("corrupt %s %s\nrun 500ms", name, pick(g, "", "once"))
	case 1:
		g.say("%s %s %s\nrun %v\nheal", pick(g, "cut", "sever"), name, g.player(), pick(g, time.Second, 3*time.Second))
	case 2:
		g.say("split %s\nrun %v\nheal", name, pick(g, time.Second, g.timeout+time.Second))
	}
}
