package main

import (
	"fmt"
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

func same(x float64) perLink { return perLink{x, x, x, x} }

func (p perLink) over(divisor float64) perLink {
	for i := range p {
		p[i] /= divisor
	}
	return p
}

func (p perLink) show(format func(float64) string) string {
	return eachLink(func(i int) string { return format(p[i]) })
}

// against is show with a target for each link.
func (p perLink) against(bound func(float64) goal, limits perLink, format func(float64) string) string {
	return eachLink(func(i int) string { return bound(limits[i]).show(p[i], format) })
}

func eachLink(cell func(link int) string) string {
	return strings.Join([]string{cell(0), cell(1), cell(2), cell(3)}, " / ")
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
	byteShare               float64 // our target is its bytes over this
	yardsticks, allocations float64
}{
	2: {perLink{42, 47, 50, 58}, 3, 290, 40},
	4: {perLink{46, 46, 50, 58}, 2, 650, 90},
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

// commonCounts returns the heading, and the rows that both modes have.
func commonCounts(m *measures, mode string, speed float64, gekkoSpeed string) table {
	t := table{{mode, "peers", "Instep", "GekkoNet", "target"}}
	t = append(t, byPeers("bytes sent per tick and link", func(peers int) row {
		g := gekko[peers]
		target := g.bytes.over(g.byteShare)
		return row{counted(m, mode, peers, "B/tick/link").against(atMost, target, number), g.bytes.show(number), target.show(number)}
	})...)
	t = append(t, byPeers("packets per tick and link", func(peers int) row {
		return row{counted(m, mode, peers, "packets/tick/link").against(atMost, same(1.1), number), "3.07", "1.1"}
	})...)
	return append(t, byPeers("match speed", func(peers int) row {
		return row{counted(m, mode, peers, "%speed").against(atLeast, same(speed), speedPercent), gekkoSpeed, number(speed) + "% or more"}
	})...)
}

func rollbackCounts(m *measures) table {
	reruns := perLink{0, 0, 0.087, 0.29}
	return append(commonCounts(m, "rollback", 99.9, "99.9% or more"),
		row{"ticks re-run per tick", "2", counted(m, "rollback", 2, "reruns/tick").against(atMost, reruns, number), reruns.show(number), "no more"},
		row{"", "4", counted(m, "rollback", 4, "reruns/tick").show(number)},
		row{"one clock 1% fast on `wifi`: re-runs of the worse-off peer over the other's", "2", atMost(1.25).show(m.least("Fairness", "ratio"), number), "2.5", "1.25"})
}

func lockstepCounts(m *measures) table {
	delays := perLink{3, 4, 6, 9}
	t := commonCounts(m, "lockstep", 99.8, "")
	t = append(t, byPeers("refreshes that wait", func(peers int) row {
		return row{counted(m, "lockstep", peers, "%waiting").against(under, same(0.1), percent), "under 0.1%", "under 0.1%"}
	})...)
	t = append(t, byPeers("input delay in ticks, mean", func(peers int) row {
		return row{counted(m, "lockstep", peers, "delay").against(atMost, delays, number), "1 / 3 / 5 / 8", delays.show(number)}
	})...)
	return append(t, byPeers("input delay, greatest", func(peers int) row {
		return row{counted(m, "lockstep", peers, "max-delay").against(atMost, delays, number), "", delays.show(number)}
	})...)
}

func tickTime(m *measures) table {
	// math.Sin's time depends on the loop around it. The least is the strictest.
	yardstick := min(m.time("Yardstick"), m.time("Sin/float64"))
	t := table{{"mode", "peers", "link", "time", "yardsticks of " + duration(yardstick), "GekkoNet", "target", "allocations", "GekkoNet", "target"}}
	for _, mode := range []string{"rollback", "lockstep"} {
		for _, peers := range peerCounts {
			for _, link := range []string{"lan", "wifi", "bad"} {
				bench, g := fmt.Sprintf("Tick/%s/%d/%s", mode, peers, link), gekko[peers]
				target := g.yardsticks / 5
				t = append(t, row{
					mode, fmt.Sprint(peers), "`" + link + "`", duration(m.time(bench)),
					atMost(target).show(m.time(bench)/yardstick, number), number(g.yardsticks), number(target),
					atMost(0).show(m.most(bench, "allocs/op"), number), number(g.allocations), "0",
				})
			}
		}
	}
	return t
}

// speedPercent keeps the four digits that go test prints.
func speedPercent(x float64) string { return fmt.Sprintf("%.4g%%", x) }
