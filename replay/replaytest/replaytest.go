// Package replaytest makes a folder of replays a regression test:
//
//	func TestReplays(t *testing.T) { replaytest.Verify(t, "testdata/replays", NewWorld) }
//
// It is apart from package replay so that games do not link package testing.
package replaytest

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/replay"
)

// Verify runs [replay.Verify] on a new game for each replay in dir and the
// folders under it, and fails the test for each that this build plays
// differently, that is incomplete or damaged, or that makes Step panic.
//
// A replay is any file that starts as one, or whose name ends in ".replay" and
// does not start with a dot. A folder with none fails the test too.
func Verify[I any, G instep.Game[I]](t testing.TB, dir string, newGame func() G) {
	t.Helper()
	replays := 0
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		path := filepath.Join(dir, filepath.FromSlash(name))
		err = verify[I](path, newGame())
		if (errors.Is(err, replay.ErrForeign) || errors.Is(err, replay.ErrEmpty)) && !namedAsReplay(entry.Name()) {
			return nil
		}
		replays++
		if errors.Is(err, replay.ErrIncomplete) {
			t.Errorf(`%s: %v; to test as far as it goes, run "instep replay repair" on it`, path, err)
		} else if err != nil {
			t.Errorf("%s: %v", path, err)
		}
		return nil
	})
	if err != nil {
		t.Errorf("replaytest: reading the folder %s: %v", dir, err)
	} else if replays == 0 {
		t.Errorf("replaytest: %s holds no replay; record one there with Match.Record", dir)
	}
}

func namedAsReplay(name string) bool {
	return strings.EqualFold(filepath.Ext(name), ".replay") && !strings.HasPrefix(name, ".")
}

func verify[I any](path string, game instep.Game[I]) (err error) {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the game panicked: %v\n%s", cause, debug.Stack())
		}
	}()
	_, err = replay.Verify(game, file)
	return err
}
