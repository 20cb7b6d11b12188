package desync

import (
	"errors"
	"testing"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/desync/internal/spy"
)

// probe is a game whose rules a test supplies.
type probe[I any] struct {
	N    int64
	List []int64

	hidden int64                            `instep:"-"`
	rules  func(*probe[I], instep.Frame[I]) `instep:"-"`
}

func (w *probe[I]) Step(f instep.Frame[I]) { w.rules(w, f) }

func probeOf[I any](rules func(*probe[I], instep.Frame[I])) func() *probe[I] {
	return func() *probe[I] { return &probe[I]{rules: rules} }
}

type buttons struct{ A, B, C bool }

// below is the invariant that N stays under a limit.
func below[I any](limit int64) func(*probe[I]) error {
	return func(w *probe[I]) error {
		if w.N >= limit {
			return errors.New("N is too large")
		}
		return nil
	}
}

// failureOf returns the message with which Test fails, in the current folder.
func failureOf[W, I any, G Game[W, I]](t *testing.T, newWorld func() G, configs ...Config[W, I]) string {
	return spy.On(t, "TestGame", func(tb testing.TB) { Test(tb, newWorld, configs...) }).Failure
}

// inNewFolder keeps what the test saves out of the repository.
func inNewFolder(t *testing.T) { t.Chdir(t.TempDir()) }

// countsA adds one to N for each player who holds A.
func countsA(w *probe[buttons], f instep.Frame[buttons]) {
	for _, in := range f.Inputs {
		if in.A {
			w.N++
		}
	}
}

// leaksB has a bug that only a wrong guess shows, and no tick that is merely run twice.
func leaksB(w *probe[buttons], f instep.Frame[buttons]) {
	if f.Inputs[0].B {
		w.hidden = 1
	}
	w.N = w.hidden
}
