package main

// This file has the sections that run real processes in network namespaces.

const fieldTests = "transport/rtc/internal/field"

var tickCost = section{"tick",
	[]run{{fieldTests, "Tick", "-benchtime 1x", 3}},
	[]namedTable{{"cost", wholeTick}}}

func wholeTick(m *measures) table {
	return table{
		{"for one peer and one tick", "Instep", "a bare UDP program"},
		{"bytes on the wire", number(m.most("Tick", "wire-B/tick"))},
		{"allocations", number(m.most("Tick", "allocs/tick"))},
		{"CPU", duration(m.time("Tick")), duration(m.least("Tick", "bare-ns/tick"))},
		{"times the bare program's CPU, in the worst of three runs", number(m.most("Tick", "times-bare"))},
	}
}

var links = section{"links",
	[]run{{fieldTests, "Join|Move|Failure|Close", "-benchtime 1x", 1}},
	[]namedTable{{"times", linkTimes}}}

func linkTimes(m *measures) table {
	t := table{{"", "time"}}
	for _, scene := range [][2]string{
		{"`Join` through TURN, both behind strict NATs with three spare private addresses", "Join/40ms"},
		{"the same at 150 ms", "Join/150ms"},
		{"a change of network: native, direct", "Move/native/direct"},
		{"native, direct, at 150 ms", "Move/native/far"},
		{"native, through TURN", "Move/native/relayed"},
		{"native, when only the router's address changes", "Move/native/behind-router"},
		{"Chromium, direct", "Move/chromium/direct"},
		{"Chromium, through TURN", "Move/chromium/relayed"},
		{"both sides know that the guest's UDP is blocked", "Failure/udp-blocked"},
		{"both sides know that the host joined by `localhost`", "Failure/host-on-localhost"},
		{"`Close`, when a firewall drops TURN over TCP and signalling", "Close"},
	} {
		t = append(t, row{scene[0], in("s")(m.least(scene[1], "s"))})
	}
	return t
}

var star = section{"star",
	[]run{{fieldTests, "Star", "-benchtime 1x", 1}},
	[]namedTable{{"cost", starCost}}}

func starCost(m *measures) table {
	return table{
		{"200 clients on one host", ""},
		{"until all have joined", in("s")(m.least("Star", "s-to-join"))},
		{"ticks a second", number(m.least("Star", "ticks/s"))},
		{"the host's CPU for a tick, whole process", duration(1e3 * m.least("Star", "host-µs/tick"))},
	}
}
