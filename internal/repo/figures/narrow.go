package main

var narrow = section{"narrow",
	[]run{{"internal/testkit/narrow", "Narrow", "-benchtime 1x", 1}},
	[]namedTable{{"lines", narrowLines}, {"deltas", narrowDeltas}, {"machines", slowMachines}}}

func narrowLines(m *measures) table {
	t := table{{"case", "time", "speed", "offered", "drops", "downloads begun again"}}
	for _, c := range []struct{ bench, what, until string }{
		{"hiccup", "16 peers on 1 Mbit/s; one's packets are held for 400 ms", "to full speed"},
		{"stall", "8 peers on 700 kbit/s, 150 bytes more a packet; one stops for 1 s", "to full speed"},
		{"crowd", "16 peers on 500 kbit/s, automatic delay", ""},
		{"late-join", "a third player loads 1 MB, on 1 Mbit/s", "to start"},
		{"spectators", "10 spectators of 2 players load 300 KB each, on 1 Mbit/s", "to start"},
		{"audience", "32 spectators of 2 players and a tiny state, at any rate", ""},
		{"large-input", "one input of 5 KB among 3 peers, on 256 kbit/s with a queue of 100 ms", "to confirm"},
		{"large-input-in-packets", "the same with a queue of packets", "to confirm"},
		{"hosted-start", "a host on 1 Mbit/s starts 15 clients with 100 KB", "to start"},
		{"hosted-start-in-packets", "the same with a queue of packets", "to start"},
	} {
		bench := "Narrow/" + c.bench
		t = append(t, row{
			c.what, narrowWait(m, bench, c.until), narrowSpeed(m, bench), in("kbit/s")(m.most(bench, "kbit/s")),
			number(m.most(bench, "drops")), number(m.most(bench, "restarts")),
		})
	}
	return t
}

// narrowWait says how long a scenario waited until something, if it waits at all.
func narrowWait(m *measures, bench, until string) string {
	if until == "" {
		return ""
	}
	waited := duration(1e9*m.most(bench, "s-taken")) + " " + until
	if _, gaveUp := m.samples[metric{bench, "unfinished"}]; gaveUp {
		return "over " + waited
	}
	return waited
}

func narrowSpeed(m *measures, bench string) string { return number(m.least(bench, "%speed")) + "%" }

func narrowDeltas(m *measures) table {
	down := func(bench string) string { return in("B/s")(m.most("Narrow/"+bench, "down-B/s")) }
	return table{
		{"a host's payload to a client", "slice first", "slice last"},
		{"2,000 fixed trees, and a short slice whose length changes 5 times a second", down("trees-after-slice"), down("trees-before-slice")},
	}
}

func slowMachines(m *measures) table {
	t := table{{"case", "refreshes a second", "longest `Update`", "speed"}}
	for _, c := range []struct{ bench, what string }{
		{"heavy-rollback", "`Step` takes 8 ms, the round trip is 120 ms, and inputs change on every tick"},
		{"heavy-client", "the same on a host's client"},
		{"heavy-catch-up", "`Step` takes 15 ms in lockstep, and a late joiner catches up"},
	} {
		bench := "Narrow/" + c.bench
		t = append(t, row{c.what, number(m.least(bench, "refreshes/s")), duration(1e6 * m.most(bench, "ms-longest-update")), narrowSpeed(m, bench)})
	}
	return t
}
