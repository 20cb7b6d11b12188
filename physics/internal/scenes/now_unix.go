//go:build unix

package scenes

import (
	"syscall"
	"time"
)

// now returns the CPU time of the process, which includes that of collecting garbage.
func now() time.Duration {
	var usage syscall.Rusage
	// It fails only for a bad argument.
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
