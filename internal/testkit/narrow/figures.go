package narrow

import "time"

// FullSpeed is the share of the tick rate that counts as all of it.
const FullSpeed = 0.97

// Figures is what a scenario measured. Each scenario says which fields it fills
// besides Drops, Restarts and Failures.
type Figures struct {
	// Drops is how often a player timed out, or a peer had to load the match again.
	Drops int
	// Restarts is how often a download began again.
	Restarts int
	// Failures holds the errors that Update returned.
	Failures []error

	// Speed is the slowest player's confirmed ticks, as a share of the tick rate.
	Speed float64
	// Offered is the bits a second that the busiest player gave its uplink, overhead included.
	Offered float64
	// Took is how long the thing that the scenario waits for took.
	Took time.Duration
	// Unfinished says that it never happened. Took is then how long the scenario waited.
	Unfinished bool
	// Download is the bytes a second of payload that a host sent its client.
	Download float64
	// Refreshes is how many a second the slowest machine had.
	Refreshes float64
	// LongestUpdate is the longest that one call of Update took on any machine.
	LongestUpdate time.Duration
	// Guessed is the share of a client's inputs that came too late for the host.
	Guessed float64
}
