package main

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// metric names a figure: a benchmark, without "Benchmark" in front, and a unit.
type metric struct{ bench, unit string }

// measures holds what benchmarks reported, with a sample for each run.
type measures struct {
	cpu     string
	samples map[metric][]float64
	missing []metric // asked for and never reported
}

var resultLine = regexp.MustCompile(`^Benchmark(\S+?)(?:-\d+)?\s+\d+\s+(.+)`)

// parse adds the output of go test -bench.
func (m *measures) parse(output string) {
	if m.samples == nil {
		m.samples = map[metric][]float64{}
	}
	for line := range strings.Lines(output) {
		if cpu, ok := strings.CutPrefix(line, "cpu:"); ok {
			m.cpu = strings.TrimSpace(cpu)
		}
		result := resultLine.FindStringSubmatch(line)
		if result == nil {
			continue
		}
		for pair := range slices.Chunk(strings.Fields(result[2]), 2) {
			if value, err := strconv.ParseFloat(pair[0], 64); err == nil && len(pair) == 2 {
				key := metric{result[1], pair[1]}
				m.samples[key] = append(m.samples[key], value)
			}
		}
	}
}

func (m *measures) all(bench, unit string) []float64 {
	key := metric{bench, unit}
	if samples, ok := m.samples[key]; ok {
		return samples
	}
	if !slices.Contains(m.missing, key) {
		m.missing = append(m.missing, key)
	}
	return []float64{math.NaN()}
}

func (m *measures) least(bench, unit string) float64 { return slices.Min(m.all(bench, unit)) }
func (m *measures) most(bench, unit string) float64  { return slices.Max(m.all(bench, unit)) }

// time returns the nanoseconds of the fastest run, which is the least disturbed.
func (m *measures) time(bench string) float64 { return m.least(bench, "ns/op") }
