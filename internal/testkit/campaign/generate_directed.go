package campaign

import (
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

// GenerateDirected is [Generate] with a game that also changes the speed, locks its
// seats, waits for its players, and saves and resumes.
func GenerateDirected(seed uint64) string {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 11))}
	g.mode = pick(g, "rollback", "lockstep")
	return g.directed(seed)
}

// GenerateDirectedHosted is [GenerateDirected] for a match with a host, whose name is A.
func GenerateDirectedHosted(seed uint64) string {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 12)), mode: "authority"}
	return g.directed(seed)
}

func (g *generator) directed(seed uint64) string {
	g.timeout = pick(g, time.Second, 2*time.Second)
	players, waits, patience := 2+g.IntN(3), g.IntN(4) == 0, pick(g, "", " patient")
	if waits {
		patience = " patient"
	}
	g.say("match mode=%s players=%d max=%d link=%s seed=%d timeout=%v rate=%d orders=%d ballast=%d desync=repair repairs=99%s", g.mode, players, players+g.IntN(3),
		g.link(), seed, g.timeout, pick(g, 60, 30, 30, 20), pick(g, 0, 3, 3, 600), pick(g, 0, 0, 3000, 20000), patience)
	if g.mode == "authority" {
		g.say("join %s host %s", g.newName(), pick(g, "watch", "seats=1"))
	}
	for range players {
		g.join(false)
	}
	g.say("run 3s")
	if waits {
		g.absences()
		return g.script.String()
	}

	for range 2 + g.IntN(7) {
		if g.IntN(2) == 0 {
			g.direct()
		} else {
			g.fault()
		}
		g.wait()
	}
	g.say("heal\nlink %s\nsettle", pick(g, "lan", "good", "wifi"))
	return g.script.String()
}

// director returns a peer that has a say.
func (g *generator) director() string {
	if g.mode == "authority" {
		return "A"
	}
	return g.player()
}

func (g *generator) direct() {
	switch g.IntN(7) {
	case 0, 1, 2:
		g.say("speed %s %g", g.director(), pick(g, 0.25, 0.5, 1, 1.3, 2, 4))
	case 3:
		g.say("%s %s", pick(g, "lock", "lock", "unlock"), g.director())
	case 4:
		silent := g.player()
		g.say("freeze %s %v\nrun %dms\nkick %s %s", silent, 3*g.timeout, g.IntN(800), g.director(), silent)
	default:
		g.resume()
	}
}

// resume has some of the players come back in another order. The rest may restart later.
func (g *generator) resume() {
	saver, names := g.director(), slices.Clone(g.players)
	g.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
	present := max(len(names)-g.IntN(2), 1)
	names, absent := names[:present], names[present:]
	if g.mode == "authority" {
		names = slices.Insert(slices.Clone(names), g.IntN(present+1), "A")
	}
	g.say("resume %s %s %s,%s", saver, strings.Join(names, ","), pick(g, names...), pick(g, names...))
	for _, name := range absent {
		g.wait()
		g.say("restart %s", name)
	}
}

// absences has one player after another away for longer than the timeout, from a game that waits.
func (g *generator) absences() {
	g.say("link %s\nsettle", pick(g, "lan", "good", "wifi"))
	for range 1 + g.IntN(3) {
		if g.IntN(3) == 0 {
			g.say("speed %s %g\nrun 1s", g.director(), pick(g, 0.5, 2.0))
		}
		name, away := g.player(), g.duration()+pick(g, 0, 3*g.timeout)
		switch g.IntN(3) {
		case 0:
			g.say("freeze %s %v\nrun %v", name, away, away)
		case 1:
			g.say("split %s\nrun %v\nheal", name, away)
		case 2:
			g.say("crash %s\nrun %v\nrestart %s", name, away, name)
		}
		g.say("run 6s\nrunning")
	}
	g.say("settle\ntogether\nintact")
}
