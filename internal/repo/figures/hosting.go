package main

import "fmt"

var sequencers = section{"sequencers",
	[]run{{"cmd/instep", "Sequencers", "-benchtime 1x", 1}, {"cmd/instep", "Takeover", "-benchtime 5x", 1}},
	[]namedTable{{"load", sequencersLoad}, {"takeover", takeover}}}

func sequencersLoad(m *measures) table {
	const large, many = "Sequencers/1x64", "Sequencers/100x4"
	row := func(name, unit string, format func(float64) string) []string {
		return []string{name, format(m.least(large, unit)), format(m.least(many, unit))}
	}
	perCore := func(bench string, matches float64) string {
		return fmt.Sprintf("%.0f", 100*matches/m.least(bench, "%core"))
	}
	return table{
		{"", "one match of 64", "100 matches of 4"},
		row("the server's CPU time, as a share of one core", "%core", percent),
		{"such matches that one core carries, in proportion", perCore(large, 1), perCore(many, 100)},
		row("its resident memory per client", "KiB/client", in("KiB")),
		row("UDP payload to a client", "down-kbit/s", in("kbit/s")),
		row("UDP payload from a client", "up-kbit/s", in("kbit/s")),
		row("speed of the slowest process", "%speed", percent),
		row("inputs that were late", "%late", percent),
	}
}

func takeover(m *measures) table {
	row := func(name, bench string) []string {
		return []string{name, duration(m.time("Takeover/" + bench)), duration(1e9 * m.most("Takeover/"+bench, "s-longest"))}
	}
	return table{
		{"the sequencer is lost", "the match stands still for: mean", "longest"},
		row("a lone server is told to stop, and started again", "restart"),
		row("it is killed, and started again", "crash"),
		row("one of two nodes is killed, and another takes its address", "node"),
		row("it freezes, and a load balancer turns to the other at once", "frozen"),
	}
}

var viewers = section{"viewers",
	[]run{{"cmd/instep", "Viewers", "-benchtime 1x", 1}},
	[]namedTable{{"load", viewersLoad}}}

func viewersLoad(m *measures) table {
	row := func(name, unit string, format func(float64) string) []string {
		return []string{name, format(m.least("Viewers", unit))}
	}
	return table{
		{"with 5,000 viewers", "measured"},
		row("the server's CPU time, as a share of one core", "%core", percent),
		row("its resident memory per viewer", "KiB/viewer", in("KiB")),
		row("sent to a viewer, without HTTP's and TCP's headers", "bit/s/viewer", in("bit/s")),
		row("how far they are behind the match, the delay included", "s-behind", in("s")),
		row("viewers whose picture ever stood still", "stalled", number),
		row("refreshes that stood still, per viewer, of 300", "waits/viewer", number),
	}
}
