package main

var physics = section{"physics",
	[]run{
		{"physics/compare", ".", "-benchtime 2x", 1},
		{"physics", "Step|Scale", "-benchtime 2x", 1},
		{"physics", "Sleepers|Save|Rollback|Query|Mover", "-benchtime 300x", 1},
		{"physics", "Rollback", "-benchtime 300x " + inWasm, 1},
	},
	[]namedTable{{"engines", physicsEngines}, {"costs", physicsCosts}}}

func physicsEngines(m *measures) table {
	yardstick := m.time("Yardstick")
	measured := func(name, engine string) row {
		pyramid, pile := "Pyramid/"+engine, "Pile/"+engine
		time := func(bench string) string {
			ns := m.least(bench, "ns/step")
			return number(ns/yardstick/1000) + " (" + duration(ns) + ")"
		}
		return row{
			name, time(pyramid), number(m.most(pyramid, "top-moved")), time(pile), number(m.most(pile, "overlap")),
			number(m.most(pyramid, "allocs/step")) + "; " + number(m.most(pile, "allocs/step")),
		}
	}
	return table{
		{"engine", "pyramid: a step, in thousands of yardsticks of " + duration(yardstick), "top box moves", "pile: a step", "overlap", "allocations per step"},
		measured("Instep", "instep"),
		measured("ByteArena/box2d", "bytearena"),
		{"Box2D, scalar", "35", "30", "111", "14"},
		{"Box2D, SSE2", "20", "30", "66", "14", "under 2"},
		{"Chipmunk", "58", "42", "165", "100"},
	}
}

func physicsCosts(m *measures) table {
	step := func(scene string) float64 { return m.least("Step/"+scene, "ns/step") }
	beside := func(work string, ns float64, other string, otherNS float64) row {
		return row{work, duration(ns), other, number(ns / otherNS)}
	}
	scale := func(work, scene, other string) row {
		return beside(work, m.least("Scale/"+scene, "ns/large-step"), other, m.least("Scale/"+scene, "ns/small-step"))
	}
	save := func(scene string) row {
		size := number(m.most("Save/"+scene+"/save", "bytes") / 1000)
		return beside("save the "+scene+", "+size+" KB", m.time("Save/"+scene+"/save"), "a step of it", step(scene))
	}
	return table{
		{"work", "time", "beside", "ratio"},
		scale("step ten pyramids", "pyramid", "one"),
		scale("step a pile ten times as wide", "pile", "the pile"),
		beside("step a pyramid beside ten that sleep", m.time("Sleepers/pyramids=10"), "it alone", m.time("Sleepers/pyramids=0")),
		save("pyramid"),
		save("pile"),
		beside("hash the pile", m.time("Save/pile/hash"), "a step of it", step("pile")),
		{"roll 200 awake bodies back 8 ticks", duration(m.time("Rollback/native"))},
		beside("the same in WebAssembly", m.time("Rollback/wasm"), "native", m.time("Rollback/native")),
		{"cast a ray into the pile", duration(m.time("Query/ray"))},
		{"find what a disc of radius 1 overlaps in it", duration(m.time("Query/overlap"))},
		{"move a walking capsule, in a level of 50,000 tiles", duration(m.time("Mover"))},
	}
}
