//go:build !unix

package cputime

import "time"

// Used returns the CPU time of the process so far, or 0 where the system does not tell.
func Used() time.Duration { return 0 }
