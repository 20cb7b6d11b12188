package desync

import (
	"fmt"
	"reflect"
	"runtime"
	"strings"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/state"
)

// fault is the check that a match failed.
type fault uint8

const (
	misuse       fault = iota // the test is at fault, not the game
	crashed                   // the straight run panicked
	violated                  // Config.Invariant returned an error
	unrepeatable              // a second straight run differed
	keptInput                 // the state changed when the frame's slices did
	guessCrashed              // Step panicked on a guess
	rolledBack                // the run with rollbacks differed
	reloaded                  // the run from decoded states differed
	networked                 // real sessions differed
)

// failure is how a match failed a check.
type failure struct {
	fault     fault
	tick      int
	want, got []byte             // the states, if they differ; want is empty if the trace did not keep it
	others    []state.Difference // what differs besides, or as a session told it
	err       error
	crash     *crash
	model     model // of the sessions, if it is networked
	late      bool  // it showed only when the first match was played once more, after all others
}

// like reports whether f and other seem to come from the same bug.
func (f *failure) like(other *failure) bool {
	if f == nil || f.fault != other.fault {
		return false
	}
	return f.fault != crashed && f.fault != guessCrashed || f.crash.site() == other.crash.site()
}

// crash is a recovered panic.
type crash struct {
	value any
	calls []uintptr
}

// catch, when deferred, turns a panic into a failure of the fault and at the
// tick that progress holds by then.
func catch(result **failure, progress *failure) {
	if value := recover(); value != nil {
		calls := make([]uintptr, 64)
		calls = calls[:runtime.Callers(2, calls)]
		*result = &failure{fault: progress.fault, tick: progress.tick, crash: &crash{value, calls}}
	}
}

// stack returns the calls from the panic up to where the game was entered.
func (c *crash) stack() (lines []string) {
	ours := reflect.TypeFor[crash]().PkgPath() + "."
	sim := reflect.TypeFor[instep.Tick]().PkgPath() + ".(*Sim["
	for frames, more := runtime.CallersFrames(c.calls), true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if len(lines) > 0 && (strings.HasPrefix(frame.Function, ours) || strings.HasPrefix(frame.Function, sim)) {
			break
		}
		if !strings.HasPrefix(frame.Function, "runtime.") && !strings.HasPrefix(frame.Function, "internal/runtime/") {
			name := frame.Function[strings.LastIndex(frame.Function, "/")+1:]
			lines = append(lines, fmt.Sprintf("%s at %s:%d", name, frame.File, frame.Line))
		}
	}
	return lines
}

func (c *crash) site() string { return strings.Join(c.stack(), "\n") }
