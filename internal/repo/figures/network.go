package main

import "fmt"

// This file has the sections on transports, hosts and the server.

var webRTC = section{"webrtc",
	[]run{
		{"transport/rtc", "Native/^(bad|jitter|outage3s|bulk)$", "-benchtime 1x", 1},
		{"transport/netsim", "Packet", "-benchtime 20ms", 6},
	},
	[]namedTable{{"native", nativeLink}, {"netsim", netsimCost}}}

func nativeLink(m *measures) table {
	// Each figure is that of the worse direction.
	lower := func(scenario, unit string) float64 {
		return min(m.least("Native/"+scenario, unit+"-in"), m.least("Native/"+scenario, unit+"-out"))
	}
	resumed := max(m.least("Native/outage3s", "ms-to-resume-in"), m.least("Native/outage3s", "ms-to-resume-out"))
	share := func(x float64) string { return number(x) + "%" }
	return table{
		{"native to native", "Instep", "pion with `MaxRetransmits` 0"},
		{"on time on `bad`, which loses 10%", share(lower("bad", "%on-time")), "66%"},
		{"on time with the jitter of `bad` and no loss", share(lower("jitter", "%on-time"))},
		{"first fresh input after a 3 s outage on `bad`", in("ms")(resumed), "0.7 s to over 8 s"},
		{"UDP datagrams per input on `bad`, acknowledgements included", number(m.least("Native/bad", "datagrams/packet")), "2.6"},
		{"delivered of 396 KB/s in 1,100-byte packets on `wifi`", in("KB/s")(lower("bulk", "KB/s"))},
		{"inputs on time beside that", share(lower("bulk", "%on-time"))},
	}
}

func netsimCost(m *measures) table {
	return table{
		{"`netsim`", "time", "allocations"},
		{"send, delay and receive a packet", duration(m.time("Packet")), number(m.most("Packet", "allocs/op"))},
	}
}

var authority = section{"authority",
	[]run{{"authority", "Host", "-benchtime 5x", 6}},
	[]namedTable{{"host", hostCost}}}

func hostCost(m *measures) table {
	t := table{{"players", "`Hide`", "host time per tick", "to a client", "from a client"}}
	for _, players := range []int{16, 64} {
		for i, hide := range []string{"no", "yes"} {
			bench := fmt.Sprintf("Host/players=%d/view=%t", players, i == 1)
			t = append(t, row{
				fmt.Sprint(players), hide, duration(1e3 * m.least(bench, "µs/tick")),
				in("KB/s")(m.least(bench, "down-B/s") / 1000), in("KB/s")(m.least(bench, "up-B/s") / 1000),
			})
		}
	}
	return t
}

var hitboxes = section{"hitboxes",
	[]run{{"hitbox", "Cast|Record", "-benchtime 20ms", 8}},
	[]namedTable{{"time", hitboxTime}}}

func hitboxTime(m *measures) table {
	return table{
		{"", "16 players", "64 players"},
		{"one shot", duration(m.time("Cast/16")), duration(m.time("Cast/64"))},
		{"the same with no broad phase", duration(m.time("Cast/16/no-broad-phase")), duration(m.time("Cast/64/no-broad-phase"))},
		{"recording everyone, per tick", "", duration(m.time("Record64"))},
	}
}

var directory = section{"directory",
	[]run{
		{"cmd/instep", "Directory", "-benchtime 1x", 1},
		{"internal/server/directory", "Round|Page", "-benchtime 20x", 3},
	},
	[]namedTable{{"time", directoryTime}}}

func directoryTime(m *measures) table {
	asked := func(bench string) string {
		return duration(1e6*m.least("Directory/"+bench, "p50-ms")) + ", " + duration(1e6*m.least("Directory/"+bench, "p99-ms"))
	}
	return table{
		{"with 10,000 listed or waiting", "as a client sees it: median, 99th percentile", "CPU time of the search itself"},
		{"a page of 50 rooms, the oldest of all", asked("list"), duration(m.time("Page"))},
		{"a match for two newcomers", asked("match")},
		{"a round over the whole queue, in which nobody fits", "", duration(m.time("Round/none"))},
		{"a round that matches a queue of mixed sizes, parties and ratings", "", duration(m.time("Round/all"))},
	}
}

var server = section{"server",
	[]run{{"cmd/instep", "Serve", "-benchtime 1x", 1}},
	[]namedTable{{"load", serverLoad}}}

func serverLoad(m *measures) table {
	joins := func(when string) string {
		return duration(1e6*m.least("Serve", when+"-p50-ms")) + ", " + duration(1e6*m.least("Serve", when+"-p99-ms"))
	}
	return table{
		{"", "measured"},
		{"resident memory per client, kernel socket buffers aside", in("KiB")(m.least("Serve", "KiB/client"))},
		{"one more join on the full server: median, 99th percentile", joins("late")},
		{"filling it, 32 joins at a time: median, 99th percentile", joins("rush")},
		{"joins a second while filling", number(m.least("Serve", "joins/s"))},
	}
}
