package desync

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"
	"testing"

	"github.com/zeebo/xxh3"
)

const extension = ".replay"

// folder returns where the test keeps its replays.
func folder(tb testing.TB) string {
	levels := []string{"testdata", "desync"}
	for name := range strings.SplitSeq(tb.Name(), "/") {
		levels = append(levels, fileName(name))
	}
	return path.Join(levels...)
}

// replays returns the test's replays whose names have the prefix, in order.
func replays(tb testing.TB, prefix string) (files []string) {
	tb.Helper()
	entries, err := os.ReadDir(folder(tb))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		tb.Fatalf("desync: %v", err)
	}
	for _, entry := range entries {
		if name := entry.Name(); strings.HasPrefix(name, prefix) && strings.HasSuffix(name, extension) {
			files = append(files, path.Join(folder(tb), name))
		}
	}
	return files
}

// writeReplay returns the file's path. No later run finds it half written.
func writeReplay(tb testing.TB, name string, data []byte) (string, error) {
	file := path.Join(folder(tb), name+extension)
	if err := os.MkdirAll(folder(tb), 0o777); err != nil {
		return "", err
	}
	if err := os.WriteFile(file+".tmp", data, 0o666); err != nil {
		return "", errors.Join(err, os.Remove(file+".tmp"))
	}
	return file, os.Rename(file+".tmp", file)
}

// save writes a failing match, under a name that the same match always gets.
func (t *tester[I]) save(tb testing.TB, s *script[I]) (string, error) {
	meta := s.detoursMeta()
	data, err := t.record(s, meta, maxTicks)
	if err != nil {
		return "", err
	}
	id := fmt.Append(nil, s.match.Seed, s.seats, meta)
	for at := range s.inputs {
		id = t.input.Append(id, &s.inputs[at])
	}
	return writeReplay(tb, fmt.Sprintf("%s-%08x", t.label, uint32(xxh3.Hash(id))), data)
}

// rerunSaved ends the test if a match that failed before still does.
func (t *tester[I]) rerunSaved(tb testing.TB) {
	tb.Helper()
	for _, file := range replays(tb, t.label+"-") {
		s, err := t.loadSaved(file)
		if err != nil {
			tb.Fatalf("desync: cannot run %s: %v; delete the file if it is of no more use", file, err)
		}
		f := t.recheck(s)
		for _, m := range models {
			if f == nil && t.NetworkRuns > 0 {
				f = t.overNetwork(s, m)
			}
		}
		if f != nil {
			_, text := t.investigate(s, f, patience)
			tb.Fatalf("%sfound by running %s\nto repeat: %s", text, file, command(tb, ""))
		}
	}
}

func (t *tester[I]) loadSaved(file string) (*script[I], error) {
	src, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer src.Close()
	s, err := t.load(src)
	switch {
	case err != nil:
		return nil, err
	case s.origin.tick != 0:
		return nil, fmt.Errorf("it begins at tick %d, not 0", s.origin.tick)
	case s.width() != t.MaxPlayers:
		return nil, fmt.Errorf("it has %d seats, but Config.MaxPlayers is %d", s.width(), t.MaxPlayers)
	}
	s.reseat()
	return s, nil
}
