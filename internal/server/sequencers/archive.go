//go:build !js

package sequencers

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/instep-netcode/instep/sequencer/report"
)

const (
	maxReplay    = 256 << 20
	leastCost    = 4 << 10 // bytes that a file is taken to use, so that tiny ones are not free
	measureEvery = time.Minute

	replaySuffix = ".replay"
	reportSuffix = ".json"
	unsentSuffix = ".unsent" // of a report, until it is delivered
)

// archive is the folder of replays and reports. It deletes nothing but an empty replay,
// and notices when the operator has made room.
type archive struct {
	dir  string
	most int64
	used atomic.Int64
}

func openArchive(dir string, most int64) (*archive, error) {
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return nil, err
	}
	trial, err := os.CreateTemp(dir, ".trial")
	if err != nil {
		return nil, err
	}
	a := &archive{dir: dir, most: most}
	return a, errors.Join(trial.Close(), os.Remove(trial.Name()), a.measure())
}

func (a *archive) measure() error {
	entries, err := os.ReadDir(a.dir)
	var used int64
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			used += max(info.Size(), leastCost)
		}
	}
	a.used.Store(used)
	return err
}

func (a *archive) watch(ctx context.Context) {
	for ticks := time.Tick(measureEvery); ; {
		select {
		case <-ticks:
			_ = a.measure() // a folder that is gone shows when a file is made
		case <-ctx.Done():
			return
		}
	}
}

func (a *archive) spend(bytes int) error {
	if a.used.Add(int64(bytes)) > a.most {
		a.used.Add(-int64(bytes))
		return fmt.Errorf("the folder for replays is at its limit of %d MiB; move or delete some", a.most>>20)
	}
	return nil
}

func (a *archive) path(name string) string { return filepath.Join(a.dir, name) }

func (a *archive) open(name string) (*os.File, error) {
	return os.OpenFile(a.path(name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o640)
}

func (a *archive) create(id string) (*replayFile, error) {
	if err := a.spend(leastCost); err != nil {
		return nil, err
	}
	file, err := a.open(id + replaySuffix)
	if err != nil {
		return nil, err
	}
	return &replayFile{archive: a, file: file, sum: sha256.New()}, nil
}

// keep writes a report, under a name that says whether it is still to be sent.
func (a *archive) keep(r report.Report, unsent bool) error {
	text, _ := json.Marshal(r) // its time is the present
	if err := a.spend(max(len(text), leastCost)); err != nil {
		return err
	}
	name := r.ID + reportSuffix
	if unsent {
		name = r.ID + unsentSuffix
	}
	file, err := a.open(name)
	if err != nil {
		return err
	}
	_, err = file.Write(append(text, '\n'))
	return errors.Join(err, file.Close())
}

// markSent does nothing if the report could not be kept, or has been moved away.
func (a *archive) markSent(id string) {
	_ = os.Rename(a.path(id+unsentSuffix), a.path(id+reportSuffix))
}

// unsent returns the oldest reports that an earlier run could not deliver.
func (a *archive) unsent(most int) (reports []report.Report, err error) {
	entries, err := os.ReadDir(a.dir)
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), unsentSuffix) || len(reports) == most {
			continue
		}
		var r report.Report
		text, problem := os.ReadFile(a.path(entry.Name()))
		if problem == nil {
			problem = json.Unmarshal(text, &r)
		}
		if problem != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", entry.Name(), problem))
			continue
		}
		reports = append(reports, r)
	}
	return reports, err
}

// replayFile is a replay that is being written.
type replayFile struct {
	archive *archive
	file    *os.File
	sum     hash.Hash
	size    int64
}

func (f *replayFile) Write(data []byte) (int, error) {
	if f.size+int64(len(data)) > maxReplay {
		return 0, fmt.Errorf("a replay may have %d MiB", maxReplay>>20)
	}
	if err := f.archive.spend(len(data)); err != nil {
		return 0, err
	}
	n, err := f.file.Write(data)
	f.sum.Write(data[:n])
	f.size += int64(n)
	return n, err
}

// finish closes the file, and describes it unless it is empty.
func (f *replayFile) finish() (*report.Replay, error) {
	err := f.file.Close()
	if f.size == 0 {
		return nil, errors.Join(err, os.Remove(f.file.Name()))
	}
	return &report.Replay{File: filepath.Base(f.file.Name()), Bytes: f.size, SHA256: hex.EncodeToString(f.sum.Sum(nil))}, err
}
