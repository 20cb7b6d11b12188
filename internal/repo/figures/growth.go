package main

import (
	"fmt"
)

var growth = section{"growth",
	[]run{
		tickTimes,
		{"internal/p2p", "Tick/./^(8|16)$/wifi|StateSize", "-benchtime 100ms", 6},
		stateTimes, replayTimes, battleTimes,
	},
	[]namedTable{{"peers", growthWithPeers}, {"size", growthWithSize}}}

func growthWithPeers(m *measures) table {
	t := table{{"peers", "rollback tick", "per link", "lockstep tick", "per link"}}
	for _, peers := range []int{2, 4, 8, 16} {
		cells := row{fmt.Sprint(peers)}
		for _, mode := range []string{"rollback", "lockstep"} {
			ns := m.time(fmt.Sprintf("Tick/%s/%d/wifi", mode, peers))
			cells = append(cells, duration(ns), duration(ns/float64(peers-1)))
		}
		t = append(t, cells)
	}
	return t
}

func growthWithSize(m *measures) table {
	grown := func(what, work string, before, after float64) row {
		return row{what, work, duration(before), duration(after), number(after / before)}
	}
	return table{
		{"what grows", "work", "before", "after", "ratio"},
		grown("state, 10 KB to 100 KB", "a rollback tick of 2 peers on `lan`", m.time("StateSize/10KB"), m.time("StateSize/100KB")),
		grown("state, 100 KB to 1 MB", "the same", m.time("StateSize/100KB"), m.time("StateSize/1MB")),
		grown("units, 10,000 to 100,000", "save", m.time("Units/10000/save/state"), m.time("Units/100000/save/state")),
		grown("", "save by hand", m.time("Units/10000/save/hand"), m.time("Units/100000/save/hand")),
		grown("", "hash", m.time("Units/10000/hash/state"), m.time("Units/100000/hash/state")),
		grown("", "hash by hand", m.time("Units/10000/hash/hand"), m.time("Units/100000/hash/hand")),
		grown("units, 2,000 to 10,000", "a tick of skirmish in battle", battle(m, 2000), battle(m, 10000)),
		grown("match, 1 hour to 10", "verify its replay", m.time("Verify/hours=1"), m.time("Verify/hours=10")),
		grown("", "open it for playback", m.time("Open/hours=1"), m.time("Open/hours=10")),
		grown("", "slowest seek", slowest(m, "Seek/hours=1"), slowest(m, "Seek/hours=10")),
		{"", "memory allocated to verify it", in("B")(verifyBytes(m, 1)), in("B")(verifyBytes(m, 10)), number(verifyBytes(m, 10) / verifyBytes(m, 1))},
	}
}

func verifyBytes(m *measures, hours int) float64 {
	return m.least(fmt.Sprint("Verify/hours=", hours), "B/op")
}
