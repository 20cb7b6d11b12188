// Figures runs the benchmarks and prints the tables of docs/performance.md, with
// each figure beside what it is compared with.
//
//	go run ./internal/repo/figures [-write] [section...]
package main

import (
	"errors"
	"flag"
	"fmt"
	"go/build"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// page is where the tables stand, from the module's root.
const page = "docs/performance.md"

func main() {
	write := flag.Bool("write", false, "also put the tables into "+page)
	flag.Usage = func() {
		fmt.Fprintf(os.Stderr, "usage: go run ./internal/repo/figures [-write] [section...]\nsections: %s\n", sectionNames())
		flag.PrintDefaults()
	}
	flag.Parse()
	if err := figures(flag.Args(), *write); err != nil {
		fmt.Fprintln(os.Stderr, "figures:", err)
		os.Exit(1)
	}
}

func figures(names []string, write bool) error {
	chosen, err := choose(names)
	if err != nil {
		return err
	}
	root, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/instep-netcode/instep").Output()
	if err != nil {
		return fmt.Errorf("finding the module: %w; run this inside Instep's repository", err)
	}
	dir := strings.TrimSpace(string(root))
	r := report{out: os.Stdout, bench: func(b run) (string, error) { return goTest(dir, b) }}
	if write {
		r.page = filepath.Join(dir, page)
	}
	return r.sections(chosen)
}

// choose returns the sections of these names, or all of them for no names.
func choose(names []string) (chosen []section, _ error) {
	if len(names) == 0 {
		return sections, nil
	}
	for _, name := range names {
		i := slices.IndexFunc(sections, func(s section) bool { return s.name == name })
		if i < 0 {
			return nil, fmt.Errorf("no section is called %q; give flags first, then any of: %s", name, sectionNames())
		}
		chosen = append(chosen, sections[i])
	}
	return chosen, nil
}

func sectionNames() string {
	var names []string
	for _, s := range sections {
		names = append(names, s.name)
	}
	return strings.Join(names, " ")
}

// inWasm is the flag that makes a run in WebAssembly, under Node.js.
const inWasm = "-exec=go_js_wasm_exec"

// goTest runs benchmarks, and says on standard error how.
func goTest(root string, b run) (string, error) {
	fmt.Fprintf(os.Stderr, "go test -C %s -run '^$' -bench '%s' %s", b.dir, b.pattern, b.flags)
	start := time.Now()
	defer func() { fmt.Fprintf(os.Stderr, " # x%d, %v\n", b.rounds, time.Since(start).Round(time.Second)) }()
	var all strings.Builder
	for range b.rounds {
		cmd := exec.Command("go", append([]string{"test", "-C", b.dir, "-run", "^$", "-bench", b.pattern}, strings.Fields(b.flags)...)...)
		cmd.Dir = root
		if strings.Contains(b.flags, inWasm) {
			runner := filepath.Join(build.Default.GOROOT, "lib", "wasm")
			cmd.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm", "PATH="+runner+string(filepath.ListSeparator)+os.Getenv("PATH"))
		}
		output, err := cmd.CombinedOutput()
		if err != nil {
			return "", fmt.Errorf("benchmarks of %s: %w\n%s", b.dir, err, output)
		}
		all.Write(output)
	}
	return all.String(), nil
}

// report turns sections into tables.
type report struct {
	bench   func(run) (output string, err error)
	out     io.Writer
	page    string         // the file to rewrite, if any
	outputs map[run]string // a run that two sections share happens once
}

// sections reports each in turn. One that fails keeps its old tables, and does not stop the rest.
func (r *report) sections(chosen []section) (failures error) {
	r.outputs = map[run]string{}
	for _, s := range chosen {
		if err := r.section(s); err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", s.name, err))
		}
	}
	return failures
}

func (r *report) section(s section) error {
	var m measures
	for _, b := range s.runs {
		if _, done := r.outputs[b]; !done {
			output, err := r.bench(b)
			if err != nil {
				return err
			}
			r.outputs[b] = output
		}
		m.parse(r.outputs[b])
	}
	blocks := s.blocks(&m)
	if len(m.missing) > 0 {
		return fmt.Errorf("no benchmark reported %v; make the tables and the benchmarks agree", m.missing)
	}
	for _, b := range blocks {
		fmt.Fprintln(r.out, b.text)
	}
	if r.page == "" {
		return nil
	}
	return rewrite(r.page, blocks)
}
