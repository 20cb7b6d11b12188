package campaign

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

// generator writes a script.
type generator struct {
	*rand.Rand
	script  strings.Builder
	mode    string
	timeout time.Duration
	// gentle scripts keep to faults that must part no living players: crashes, a
	// cut between two peers whom a third connects, and short freezes.
	gentle  bool
	names   []string // of all who have joined
	players []string // that the script has not stopped
	crashed []string
}

// Generate returns the script of a seed: a match with random settings, faults
// that overlap, and then a healed network on which it must settle.
func Generate(seed uint64) string {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 2))}
	g.mode, g.gentle = pick(g, "rollback", "lockstep"), g.IntN(3) == 0
	g.timeout = pick(g, time.Second, time.Second, 1500*time.Millisecond, 2*time.Second)
	if g.gentle {
		g.timeout = 3 * time.Second
	}
	peers := pick(g, 2, 2, 3, 3, 3, 4, 4, 5, 6)
	if g.IntN(100) == 0 {
		peers = pick(g, 8, 12)
	}
	double := g.IntN(5) == 0
	players := peers
	if double {
		players++
	}
	g.say("match mode=%s players=%d max=%d link=%s seed=%d timeout=%v rate=%d orders=%d ballast=%d desync=repair repairs=99", g.mode, players, players+g.IntN(3),
		g.link(), seed, g.timeout, pick(g, 60, 60, 30, 30, 20), pick(g, 0, 0, 3, 600), pick(g, 0, 0, 0, 3000))
	for i := range peers {
		g.join(double && i == 1)
		if g.IntN(4) == 0 {
			g.wait()
		}
	}
	if g.gentle || g.IntN(4) > 0 {
		g.say("run 1.5s")
	}
	for range 1 + g.IntN(7) {
		g.fault()
		g.wait()
	}
	g.say("heal\nlink %s\nsettle", pick(g, "lan", "good", "wifi"))
	if g.gentle {
		g.say("together")
	}
	if g.IntN(4) == 0 {
		g.say("end %s\nrun 1s\nsettle", g.player())
	}
	return g.script.String()
}

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) say(format string, args ...any) { fmt.Fprintf(&g.script, format+"\n", args...) }

func (g *generator) link() string   { return pick(g, "lan", "good", "wifi", "bad") }
func (g *generator) player() string { return pick(g, g.players...) }

// duration favours the moments around a timeout, when votes are under way.
func (g *generator) duration() time.Duration {
	spread := pick(g, 50*time.Millisecond, 400*time.Millisecond, 2*g.timeout)
	return (pick(g, 0, 0, g.timeout-50*time.Millisecond) + time.Duration(g.Int64N(int64(spread)))).Round(time.Millisecond)
}

func (g *generator) wait() { g.say("run %v", g.duration()) }

func (g *generator) newName() string {
	g.names = append(g.names, fmt.Sprintf("%c%s", 'A'+len(g.names)%26, strings.Repeat("'", len(g.names)/26)))
	return g.names[len(g.names)-1]
}

func (g *generator) join(double bool) {
	name, seats, delay := g.newName(), 1, 0
	if double {
		seats = 2
	}
	if g.mode == "rollback" {
		delay = pick(g, 0, 2, 2, 4, -1)
	}
	g.players = append(g.players, name)
	g.say("join %s seats=%d delay=%d hz=%d fast=%g", name, seats, delay, pick(g, 60, 60, 60, 30, 30, 144), pick(g, 0, 0, 0.01, -0.005))
}

// remove takes a player out, unless it is the last.
func (g *generator) remove(how string) {
	name := g.player()
	if len(g.players) > 1 {
		g.players = slices.DeleteFunc(g.players, func(n string) bool { return n == name })
		g.say("%s %s", how, name)
		if how == "crash" {
			g.crashed = append(g.crashed, name)
		}
	}
}

func (g *generator) fault() {
	a, b := g.player(), g.player()
	switch g.IntN(16) {
	case 0, 1:
		g.remove("crash")
	case 2:
		g.remove("quit")
	case 3:
		g.remove("crash")
		if len(g.crashed) > 0 {
			g.wait()
			g.say("restart %s", g.crashed[0])
			g.players, g.crashed = append(g.players, g.crashed[0]), g.crashed[1:]
		}
	case 4, 5:
		g.join(false)
	case 6:
		g.say("join %s watch hz=%d", g.newName(), pick(g, 30, 60))
	case 7:
		g.say("pause %s", a)
		g.wait()
		if g.IntN(2) == 0 {
			g.say("unpause %s", b)
		}
	case 8:
		g.say("link %s burst=%d duplicate=%g", g.link(), pick(g, 1, 3, 6), pick(g, 0, 0.1))
	case 9:
		g.say("delay %s %d\njump %s %v", a, pick(g, 2, 6, -1), b, pick(g, time.Hour, -time.Hour, -time.Second))
	default:
		g.networkFault(a, b)
	}
}

func (g *generator) networkFault(a, b string) {
	if g.gentle {
		// Holding different amounts of a dead peer's input is the hard case of the vote.
		if a != b && len(g.players) > 2 {
			g.players = slices.DeleteFunc(g.players, func(n string) bool { return n == a })
			g.say("cut %s %s\nrun %dms\ncrash %s", a, b, g.IntN(300), a)
		} else {
			g.say("freeze %s %dms\nrun 600ms", a, g.IntN(600))
		}
		return
	}
	switch g.IntN(11) {
	case 9, 10: // players come and go faster than they can be seated
		for range 2 + g.IntN(6) {
			g.join(false)
			g.say("run %dms", g.IntN(900))
			g.remove(pick(g, "quit", "quit", "crash"))
		}
	case 8:
		g.say("corrupt %s %s", pick(g, g.names...), pick(g, "", "once"))
	case 0:
		g.say("freeze %s %v", pick(g, g.names...), g.duration())
	case 1, 2:
		for range 1 + g.IntN(len(g.names)) {
			g.say("%s %s %s", pick(g, "cut", "sever"), pick(g, g.names...), pick(g, g.names...))
		}
	case 3, 4, 5:
		names := slices.Clone(g.names)
		g.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
		g.say("split %s", strings.Join(names[:1+g.IntN(len(names)-1)], ","))
	case 6:
		g.say("heal")
	case 7:
		g.say("kick %s %s", a, b)
	}
}
