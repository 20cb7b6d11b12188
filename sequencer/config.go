package sequencer

import (
	"cmp"
	"errors"
	"io"
	"log/slog"
	"math"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/session/terms"
	"github.com/instep-netcode/instep/transport"
)

// maxSpectators is the highest Config.MaxSpectators.
const maxSpectators = 256

// Config holds a sequencer's settings. Zero values mean the defaults. A match's own
// terms come from its players.
type Config struct {
	// Allow is what every player may do. By default that is nothing.
	Allow transport.Powers
	// Grant returns what a peer may do besides. It may be nil.
	Grant func(transport.Peer) transport.Powers

	// MaxPlayers is the highest Match.MaxPlayers that is served. The default is 256.
	MaxPlayers int
	// MaxSpectators is the most spectators, up to 256. If it is negative there are none.
	// The default is 32.
	MaxSpectators int
	// MaxTickRate is the highest Match.TickRate that is served. A change of speed that would
	// lead to more ticks a second has no effect. The default is 960, the most that a
	// match can reach.
	MaxTickRate int
	// MaxState is the most bytes of a state that is passed on, for a latecomer or to explain
	// a desync. Up to 8 are held at a time. The default is [instep.MaxState].
	MaxState int
	// MaxInputRate is the bytes a second that one seat's inputs may add to the log, after
	// a first [instep.MaxInput]. Further inputs wait their turn. The default is 16 KiB.
	MaxInputRate int
	// MaxBacklog is the most bytes of the log that are kept for clients who lag. One that
	// lags further loads the match again. The default is 4 MiB.
	MaxBacklog int
	// MaxUpload is the most bits a second that the sequencer sends, as in [instep.Match].
	MaxUpload int
	// MaxLatency is the round trip above which a peer is refused. By default there is no limit.
	MaxLatency time.Duration

	// Record is called when a match starts or is taken over, and returns where its replay
	// goes, or nil. The replay is written from Update and Close.
	Record func(Match) io.Writer
	// OnEnd is called when this sequencer's part in a match is over, and its replay complete.
	OnEnd func(Result)
	// Logger receives the sequencer's log. By default nothing is logged.
	Logger *slog.Logger
}

// resolve fills in the defaults, and names every setting that is out of range.
func (c *Config) resolve() error {
	const fastest = terms.MaxTickRate * instep.MaxSpeed
	c.MaxPlayers = cmp.Or(c.MaxPlayers, instep.MaxSequencedSeats)
	c.MaxSpectators = max(cmp.Or(c.MaxSpectators, 32), 0)
	c.MaxTickRate = cmp.Or(c.MaxTickRate, fastest)
	c.MaxState = cmp.Or(c.MaxState, instep.MaxState)
	c.MaxInputRate = cmp.Or(c.MaxInputRate, 16<<10)
	c.MaxBacklog = cmp.Or(c.MaxBacklog, 4<<20)
	if c.Logger == nil {
		c.Logger = slog.New(slog.DiscardHandler)
	}
	return errors.Join(
		terms.Within("Allow", c.Allow, 0, transport.AllPowers),
		terms.Within("MaxPlayers", c.MaxPlayers, 1, instep.MaxSequencedSeats),
		terms.Within("MaxSpectators", c.MaxSpectators, 0, maxSpectators),
		terms.Within("MaxTickRate", c.MaxTickRate, 1, fastest),
		terms.Within("MaxState", c.MaxState, 1, instep.MaxState),
		terms.Within("MaxInputRate", c.MaxInputRate, 256, 16<<20),
		terms.Within("MaxBacklog", c.MaxBacklog, 64<<10, instep.MaxState),
		terms.Within("MaxUpload", cmp.Or(c.MaxUpload, terms.MinUpload), terms.MinUpload, math.MaxInt32),
		terms.Within("MaxLatency", cmp.Or(c.MaxLatency, time.Second), time.Millisecond, time.Minute),
	)
}

func (c *Config) powersOf(peer transport.Peer) transport.Powers {
	if c.Grant == nil {
		return c.Allow
	}
	return c.Allow | c.Grant(peer)
}

// serves reports whether a match on some terms is within the limits.
func (c *Config) serves(t *terms.Terms) bool {
	return int(t.MaxPlayers) <= c.MaxPlayers && int(t.TickRate) <= c.MaxTickRate
}

// maxBlob returns the most bytes of a state together with what describes it.
func (c *Config) maxBlob() int { return c.MaxState + 256<<10 }
