package main

// largeStates is what a tick costs with a huge state, or with many keys or pointers.
var largeStates = section{"large-states",
	[]run{{"state", "Keys|Scouts", "-benchtime 150x", 2}, {"internal/sim", "HugeState", "-benchtime 256x", 2}},
	[]namedTable{{"time", largeStateTime}}}

func largeStateTime(m *measures) table {
	beside := func(work, bench, other, otherBench string) row {
		ours, theirs := m.time(bench), m.time(otherBench)
		return row{work, duration(ours), other + ", " + duration(theirs), number(ours / theirs)}
	}
	return table{
		{"work", "time", "beside", "ratio"},
		beside("a tick of lockstep with 10 MB of state and `HashEvery: 8`", "HugeState/8", "every tick", "HugeState/1"),
		beside("with `HashEvery: 32`", "HugeState/32", "the same", "HugeState/1"),
		beside("save and hash a `state.Map` of 100,000 keys", "Keys/Map", "a `Pool`", "Keys/pool"),
		beside("after replacing 100 of them", "Keys/churn/Map", "a `Pool`", "Keys/churn/pool"),
		{"save 10,000 entities, each behind a pointer and with another in an interface", duration(m.time("Scouts/save"))},
		{"restore them", duration(m.time("Scouts/restore"))},
		{"hash them", duration(m.time("Scouts/hash"))},
	}
}
