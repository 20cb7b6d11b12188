package main

import "fmt"

// This file has the sections on what runs within one machine.

var (
	stateTimes = run{"state", "Small|Megabyte|Units", "-benchtime 10ms", 20}

	state = section{"state",
		[]run{stateTimes, {"internal/p2p", "Rollback1MB", "-benchtime 50x", 6}},
		[]namedTable{{"time", stateTime}}}
)

func stateTime(m *measures) table {
	beside := func(work, bench, other, otherBench string) row {
		ours, theirs := m.time(bench), m.time(otherBench)
		return row{work, duration(ours), other + ", " + duration(theirs), number(ours / theirs)}
	}
	reruns := number(m.least("Rollback1MB/update", "reruns/op"))
	return table{
		{"work", "Instep", "beside", "ratio"},
		beside("save 1 MB of flat state", "Megabyte/array/save", "`copy`", "Megabyte/copy"),
		beside("restore it", "Megabyte/array/restore", "`copy`", "Megabyte/copy"),
		beside("hash it", "Megabyte/array/hash", "xxh3", "Megabyte/xxh3"),
		beside("roll it back 8 ticks: one restore, eight saves", "Megabyte/array/rollback8", "`copy`", "Megabyte/copy"),
		beside("a session's whole `Update` that re-runs "+reruns+" ticks of it and runs a new one", "Rollback1MB/update", "`copy`", "Rollback1MB/copy"),
		beside("save 1 MB held in a slice", "Megabyte/slice/save", "`copy`", "Megabyte/copy"),
		beside("restore it", "Megabyte/slice/restore", "`copy`", "Megabyte/copy"),
		beside("hash it", "Megabyte/slice/hash", "xxh3", "Megabyte/xxh3"),
		beside("save 10,000 units", "Units/10000/save/state", "a hand-written deep copy", "Units/10000/save/hand"),
		beside("restore them", "Units/10000/restore/state", "the same", "Units/10000/save/hand"),
		beside("hash them", "Units/10000/hash/state", "a hand-written encoder and xxh3", "Units/10000/hash/hand"),
		{"save 64 bytes", duration(m.time("Small/save64"))},
		{"hash them", duration(m.time("Small/hash64"))},
		{"encode a `uint16` input", duration(m.time("Small/input/append"))},
		{"decode it", duration(m.time("Small/input/decode"))},
	}
}

var fixedPoint = section{"fixed",
	[]run{{"fixed", ".", "-benchtime 10ms", 12}},
	[]namedTable{{"functions", functionTime}, {"geometry", geometryTime}}}

func functionTime(m *measures) table {
	yardstick := m.time("Sin/float64")
	t := table{{"function", "timed on", "`fixed`", "`float64`", "ratio", "`fixed`, yardsticks", "FixPointCS, yardsticks", "shopspring/decimal"}}
	for _, f := range []struct {
		name, inputs string
		fixPointCS   float64 // nanoseconds, at commit be62a66
	}{
		{"Mul", "±1000", 0},
		{"Div", "±1000 by 1 to 1000", 6},
		{"Sqrt", "0 to 10^6", 176},
		{"Hypot", "±1000", 0},
		{"Sin", "±10", 3.3},
		{"Cos", "±10", 0},
		{"Tan", "±10", 0},
		{"Asin", "±1", 0},
		{"Atan2", "±1000", 13},
		{"Exp", "±10", 3},
		{"Log", "0.001 to 1000", 5.5},
		{"Pow", "0.1 to 10, to ±3", 12},
	} {
		ours, float := m.time(f.name+"/fixed"), m.time(f.name+"/float64")
		var peer, decimal string
		if f.fixPointCS > 0 {
			peer = number(f.fixPointCS / peerYardstick)
		}
		if f.name != "Hypot" && f.name != "Asin" { // which it lacks
			decimal = duration(m.time(f.name + "/decimal"))
		}
		t = append(t, row{
			"`" + f.name + "`", f.inputs, duration(ours), duration(float), number(ours / float),
			number(ours / yardstick), peer, decimal,
		})
	}
	return t
}

func geometryTime(m *measures) table {
	return table{
		{"geometry", "time"},
		{"`Vec2.Normalize`", duration(m.time("Normalize"))},
		{"`Ray3.CastBox`, hits and misses mixed", duration(m.time("RayCastBox3"))},
		{"`Circle.Sweep`, hits and misses mixed", duration(m.time("SweepCircle"))},
		{"fill and sort a `Grid` of 10,000 points", duration(m.time("Grid/fill"))},
		{"the same, then `Near` for each, with about 5 neighbours", duration(m.time("Grid/fill_and_query_all"))},
	}
}

var (
	replayTimes = run{"replay", "Verify|Open|Seek|Keyframe|Stream/hours=1$", "-benchtime 4x", 6}

	replays = section{"replays",
		[]run{replayTimes, {"replay", "RecordAnHour", "-benchtime 1x", 1}, {"replay", "WriterStep", "-benchtime 30ms", 6}},
		[]namedTable{{"cost", replayCost}}}
)

func replayCost(m *measures) table {
	kilobytes := func(everyHash string) float64 {
		return m.least("RecordAnHour/everyHash="+everyHash, "bytes/hour") / 1000
	}
	rate := in("million ticks a second")
	return table{
		{"", "measured"},
		{"size of an hour", in("KB")(kilobytes("false"))},
		{"the same with `RecordEveryHash`", in("KB")(kilobytes("true"))},
		{"verify", rate(m.most("Verify/hours=1", "Mticks/s"))},
		{"stream turns without a game", rate(m.most("Stream/hours=1", "Mticks/s"))},
		{"slowest seek in an hour", duration(slowest(m, "Seek/hours=1"))},
		{"record a tick, with its share of blocks and keyframes", duration(m.time("WriterStep/changing=true"))},
		{"the same when no input changes", duration(m.time("WriterStep/changing=false"))},
		{"slowest recorded tick with 1 MB of state", duration(slowest(m, "Keyframe"))},
	}
}

func slowest(m *measures, bench string) float64 { return 1e3 * m.least(bench, "slowest-µs") }

var desyncTesting = section{"desync",
	[]run{{"desync", "Test", "-benchtime 5x -cpu 1", 8}},
	[]namedTable{{"rate", desyncRate}}}

func desyncRate(m *measures) table {
	millions := func(bench, unit string) float64 { return m.most(bench, unit) / 1e6 }
	show := in("million")
	return table{
		{"config", "`Step` calls a second", "ticks a second"},
		{"default", show(millions("Test/default", "Steps/s")), show(millions("Test/default", "ticks/s"))},
		{"no matches in real sessions", show(millions("Test/offline", "Steps/s")), show(millions("Test/offline", "ticks/s"))},
	}
}

var (
	battleTimes = run{"examples/skirmish/rules", "Battle", "-benchtime 60x", 6}

	games = section{"games",
		[]run{battleTimes, {"examples/skirmish/rules", "Charge", "-benchtime 3x", 6}},
		[]namedTable{{"skirmish", skirmishTick}}}
)

func skirmishTick(m *measures) table {
	return table{
		{"tick", "2,000 units", "10,000 units"},
		{"all units in battle, median", duration(battle(m, 2000)), duration(battle(m, 10000))},
		{"all four armies ordered across the map at once, with no flow field cached", duration(m.time("Charge/2000")), duration(m.time("Charge/10000"))},
	}
}

func battle(m *measures, units int) float64 {
	return 1e6 * m.least(fmt.Sprint("Battle/", units), "median-ms")
}
