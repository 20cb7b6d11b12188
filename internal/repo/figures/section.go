package main

import (
	"cmp"
	"fmt"
	"runtime"
)

// sections are in the order of the page.
var sections = []section{netplay, growth, state, largeStates, fixedPoint, physics, webRTC, tickCost, links, star, narrow, replays, desyncTesting, authority, hitboxes, server, sequencers, viewers, directory, games}

// section is the benchmarks and tables under one heading of the page.
type section struct {
	name   string
	runs   []run
	tables []namedTable
}

// run is a call of go test, for the benchmarks of a directory that match a pattern.
type run struct {
	dir, pattern, flags string
	// rounds is how often it is made. With -count instead, all the samples of one
	// benchmark could fall in the same busy second of a shared machine.
	rounds int
}

type namedTable struct {
	name string
	fill func(*measures) table
}

// blocks returns a line that says how the section was measured, and then its tables.
func (s section) blocks(m *measures) []block {
	blocks := []block{{s.name, fmt.Sprintf("`go run ./internal/repo/figures %s` on %s, %d cores, %s %s/%s.\n",
		s.name, cmp.Or(m.cpu, "an unnamed CPU"), runtime.NumCPU(), runtime.Version(), runtime.GOOS, runtime.GOARCH)}}
	for _, t := range s.tables {
		blocks = append(blocks, block{s.name + "/" + t.name, t.fill(m).markdown()})
	}
	return blocks
}

// peerYardstick is the nanoseconds of math.Sin on the machine that timed GekkoNet and FixPointCS.
const peerYardstick = 6.5
