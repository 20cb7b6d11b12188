// Package spy runs code that is meant to fail a test, and returns what it said.
package spy

import (
	"fmt"
	"runtime"
	"testing"
)

// Result is what a function did to its test.
type Result struct {
	Failure string // empty if it passed
	Log     string
}

// On calls f with a stand-in for tb, under the given name.
func On(tb testing.TB, name string, f func(testing.TB)) Result {
	s := &standIn{TB: tb, name: name}
	done := make(chan struct{})
	go func() {
		defer close(done)
		f(s)
	}()
	<-done
	return s.result
}

type standIn struct {
	testing.TB
	name   string
	result Result
}

func (s *standIn) Name() string { return s.name }

func (s *standIn) Log(args ...any) { s.result.Log += fmt.Sprintln(args...) }

func (s *standIn) Logf(format string, args ...any) { s.Log(fmt.Sprintf(format, args...)) }

func (s *standIn) Errorf(format string, args ...any) {
	s.result.Failure += fmt.Sprintf(format, args...)
}

func (s *standIn) Fatalf(format string, args ...any) {
	s.Errorf(format, args...)
	runtime.Goexit()
}
