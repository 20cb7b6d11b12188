package main

import (
	"fmt"
	"slices"
	"strings"
)

var (
	tickTimes = run{"internal/p2p", "Yardstick|Tick/./^[24]$", "-benchtime 30ms", 15}

	netplay = section{"netplay",
		[]run{{"internal/p2p", "Netplay|Fairness", "-benchtime 1x", 1}, tickTimes, {"fixed", "Sin/float64", "-benchtime 10ms", 8}},
		[]namedTable{{"rollback", rollbackCounts}, {"lockstep", lockstepCounts}, {"time", tickTime}}}
)

// perLink is a figure on lan, good, wifi and bad.
type perLink [4]float64

func (p perLink) show(format func(float64) string) string {
	return strings.Join([]string{format(p[0]), format(p[1]), format(p[2]), format(p[3])}, " / ")
}

func counted(m *measures, mode string, peers int, unit string) (p perLink) {
	for i, link := range []string{"lan", "good", "wifi", "bad"} {
		p[i] = m.least(fmt.Sprintf("Netplay/%s/%d/%s", mode, peers, link), unit)
	}
	return p
}

// gekko is GekkoNet at commit b5c6528, by number of peers.
var gekko = map[int]struct {
	bytes                   perLink
	yardsticks, allocations float64
}{
	2: {perLink{42, 47, 50, 58}, 290, 40},
	4: {perLink{46, 46, 50, 58}, 650, 90},
}

var peerCounts = []int{2, 4}

// byPeers returns a row for each number of peers.
func byPeers(figure string, cells func(peers int) row) (t table) {
	for _, peers := range peerCounts {
		t = append(t, append(row{figure, fmt.Sprint(peers)}, cells(peers)...))
		figure = ""
	}
	return t
}

// onEachLink returns a row of one count for each number of peers, beside GekkoNet's.
func onEachLink(m *measures, mode, figure, unit string, format func(float64) string, theirs string) table {
	return byPeers(figure, func(peers int) row { return row{counted(m, mode, peers, unit).show(format), theirs} })
}

// commonCounts returns the heading, and the rows that both modes have.
func commonCounts(m *measures, mode, gekkoSpeed string) table {
	return slices.Concat(
		table{{mode, "peers", "Instep", "GekkoNet"}},
		byPeers("bytes sent per tick and link", func(peers int) row {
			return row{counted(m, mode, peers, "B/tick/link").show(number), gekko[peers].bytes.show(number)}
		}),
		onEachLink(m, mode, "packets per tick and link", "packets/tick/link", number, "3.07"),
		onEachLink(m, mode, "match speed", "%speed", speedPercent, gekkoSpeed))
}

func rollbackCounts(m *measures) table {
	return append(commonCounts(m, "rollback", "99.9% or more"),
		row{"ticks re-run per tick", "2", counted(m, "rollback", 2, "reruns/tick").show(number), "0 / 0 / 0.087 / 0.29"},
		row{"", "4", counted(m, "rollback", 4, "reruns/tick").show(number)},
		row{"one clock 1% fast on `wifi`: re-runs of the worse-off peer over the other's", "2", number(m.least("Fairness", "ratio")), "2.5"})
}

func lockstepCounts(m *measures) table {
	return slices.Concat(
		commonCounts(m, "lockstep", ""),
		onEachLink(m, "lockstep", "refreshes that wait", "%waiting", percent, "under 0.1%"),
		onEachLink(m, "lockstep", "input delay in ticks, mean", "delay", number, "1 / 3 / 5 / 8"),
		onEachLink(m, "lockstep", "input delay, greatest", "max-delay", number, ""))
}

func tickTime(m *measures) table {
	// math.Sin's time depends on the loop around it. The least is the strictest.
	yardstick := min(m.time("Yardstick"), m.time("Sin/float64"))
	t := table{{"mode", "peers", "link", "time", "yardsticks of " + duration(yardstick), "GekkoNet", "allocations", "GekkoNet"}}
	for _, mode := range []string{"rollback", "lockstep"} {
		for _, peers := range peerCounts {
			for _, link := range []string{"lan", "wifi", "bad"} {
				bench, g := fmt.Sprintf("Tick/%s/%d/%s", mode, peers, link), gekko[peers]
				t = append(t, row{
					mode, fmt.Sprint(peers), "`" + link + "`", duration(m.time(bench)),
					number(m.time(bench) / yardstick), number(g.yardsticks),
					number(m.most(bench, "allocs/op")), number(g.allocations),
				})
			}
		}
	}
	return t
}

// speedPercent keeps the four digits that go test prints.
func speedPercent(x float64) string { return fmt.Sprintf("%.4g%%", x) }
