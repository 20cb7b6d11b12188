//go:build race

package testenv

// Race reports whether the race detector is on, under which sync.Pool drops values at random.
const Race = true
