package main

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const output = `goos: linux
cpu: Some CPU
BenchmarkSave/fill_all-8   	     100	      1500 ns/op	         7.5 Mticks/s
BenchmarkSave/fill_all-8   	     100	      1250 ns/op	         9.0 Mticks/s
BenchmarkCopy/1000         	     100	      1000 ns/op	        31.00 slowest-µs
BenchmarkCopy/no-broad-phase-2	       1	         0.0000648 reruns/tick
--- BENCH: BenchmarkSave-8
    save_test.go:9: 3 ns/op
PASS
`

func TestParsingKeepsEverySampleOfEveryUnit(t *testing.T) {
	var m measures
	m.parse(output)
	assert.Equal(t, "Some CPU", m.cpu)
	assert.Equal(t, map[metric][]float64{
		{"Save/fill_all", "ns/op"}:             {1500, 1250},
		{"Save/fill_all", "Mticks/s"}:          {7.5, 9},
		{"Copy/1000", "ns/op"}:                 {1000},
		{"Copy/1000", "slowest-µs"}:            {31},
		{"Copy/no-broad-phase", "reruns/tick"}: {0.0000648},
	}, m.samples)
	assert.Equal(t, 1250.0, m.time("Save/fill_all"))
	assert.Equal(t, 9.0, m.most("Save/fill_all", "Mticks/s"))
}

func TestNumbersKeepThreeDigits(t *testing.T) {
	for x, want := range map[float64]string{0: "0", 0.0000648: "0.0000648", 1.083: "1.08", 14: "14", 999.6: "1,000", 1234567: "1,234,567"} {
		assert.Equal(t, want, number(x))
	}
	for ns, want := range map[float64]string{2.34: "2.34 ns", 999.7: "1 µs", 40120: "40.1 µs", 1.8e6: "1.8 ms", 2e9: "2 s"} {
		assert.Equal(t, want, duration(ns))
	}
}

// saving is a section on the benchmarks in output.
func saving(name, bench string) section {
	return section{name, []run{{dir: name}}, []namedTable{{"time", func(m *measures) table {
		return table{
			{"work", "time", "ratio"},
			{"save", duration(m.time(bench)), number(m.time(bench) / m.time("Copy/1000"))},
			{"", duration(m.time("Copy/1000"))},
		}
	}}}}
}

const savingTable = `| work | time | ratio |
|---|---|---|
| save | 1.25 µs | 1.25 |
| | 1 µs | |
`

func places(name string) string {
	return "<!-- figures: " + name + " -->\nold\n<!-- end -->\nprose\n<!-- figures: " + name + "/time -->\nold\n<!-- end -->\n"
}

// reportInto reports sections into a page, and returns what becomes of the page.
func reportInto(t *testing.T, text string, chosen ...section) (string, error) {
	t.Helper()
	r := report{out: io.Discard, page: filepath.Join(t.TempDir(), "page.md"), bench: func(b run) (string, error) {
		if b.dir == "broken" {
			return output, errors.New("exit status 1")
		}
		return output, nil
	}}
	require.NoError(t, os.WriteFile(r.page, []byte(text), 0o600))
	failure := r.sections(chosen)
	data, err := os.ReadFile(r.page)
	require.NoError(t, err)
	return string(data), failure
}

func TestWritingReplacesOnlyTheChosenTables(t *testing.T) {
	text, err := reportInto(t, places("a")+places("b"), saving("a", "Save/fill_all"))
	require.NoError(t, err)
	assert.Regexp(t, "^<!-- figures: a -->\n\n`go run ./internal/repo/figures a` on Some CPU, .*go1.*\n\n<!-- end -->\nprose\n", text)
	assert.True(t, strings.HasSuffix(text, "prose\n<!-- figures: a/time -->\n\n"+savingTable+"\n<!-- end -->\n"+places("b")), text)

	again, err := reportInto(t, text, saving("a", "Save/fill_all"))
	require.NoError(t, err)
	assert.Equal(t, text, again)
}

func TestAFailedSectionKeepsItsTablesAndTheRestGoOn(t *testing.T) {
	unclosed := "<!-- figures: unclosed -->\nold\n<!-- end -->\n<!-- figures: unclosed/time -->\nprose\n"
	kept := places("broken") + places("renamed") + unclosed
	text, err := reportInto(t, kept+places("fine"),
		saving("broken", "Save/fill_all"), saving("renamed", "Gone"), saving("unclosed", "Save/fill_all"), saving("fine", "Save/fill_all"))
	assert.ErrorContains(t, err, "broken: exit status 1")
	assert.ErrorContains(t, err, "renamed: no benchmark reported [{Gone ns/op}]")
	assert.ErrorContains(t, err, `no place for "unclosed/time"`)
	assert.True(t, strings.HasPrefix(text, kept), text)
	assert.Contains(t, text, savingTable)
}

func TestASharedRunHappensOnce(t *testing.T) {
	var printed strings.Builder
	runs := 0
	r := report{out: &printed, bench: func(run) (string, error) { runs++; return output, nil }}
	require.NoError(t, r.sections([]section{saving("a", "Save/fill_all"), saving("a", "Copy/1000")}))
	assert.Equal(t, 1, runs)
	assert.Contains(t, printed.String(), savingTable)
}

func TestAnUnknownSectionIsRefusedWithTheChoices(t *testing.T) {
	_, err := choose([]string{"state", "netpaly"})
	assert.ErrorContains(t, err, `"netpaly"`)
	assert.ErrorContains(t, err, "netplay growth state")
}

func submatches(t *testing.T, glob, pattern string) (found []string) {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join("..", "..", "..", glob))
	require.NoError(t, err)
	for _, path := range paths {
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(string(data), -1) {
			found = append(found, match[1])
		}
	}
	return found
}

func TestThePageHasAPlaceForEachTable(t *testing.T) {
	var names []string
	for _, s := range sections {
		for _, b := range s.blocks(new(measures)) {
			names = append(names, b.name)
		}
	}
	assert.Equal(t, names, submatches(t, page, `<!-- figures: (\S+) -->`))
}

func TestTablesNameBenchmarksThatExist(t *testing.T) {
	for _, s := range sections {
		var declared []string
		for _, b := range s.runs {
			declared = slices.Concat(declared, submatches(t, b.dir+"/*_test.go", `func Benchmark(\w+)`))
		}
		var m measures
		s.blocks(&m)
		require.NotEmpty(t, m.missing)
		for _, wanted := range m.missing {
			name, _, _ := strings.Cut(wanted.bench, "/")
			assert.Contains(t, declared, name, "in section %s", s.name)
		}
	}
}
