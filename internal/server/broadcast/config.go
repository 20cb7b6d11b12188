//go:build !js

package broadcast

import (
	"cmp"
	"crypto/rand"
	"log/slog"
	"net/netip"
	"time"
)

// Config configures a Server. Every zero field has a safe default.
type Config struct {
	Limits

	// Secret hides the publishers' secrets. All nodes that share a Store must share it.
	Secret []byte
	// Origins are the web pages that may publish, as in hub.Config. Any page may watch.
	Origins []string
	// Proxies are the addresses whose X-Forwarded-For header is believed.
	Proxies []netip.Prefix
	// Authorize decides whether token lets its holder publish under a name.
	Authorize func(name, token string) error
	// Store holds the broadcasts. By default they are kept in memory.
	Store Store

	Observer Observer
	Logger   *slog.Logger
}

// Limits bounds what publishers and viewers can make a node hold or do.
type Limits struct {
	Keep                 time.Duration // how long a piece is stored; a delay may be half as long
	Bytes                int64         // in the store
	BytesPerAddress      int64         // that one address may add at once, and again in each Keep
	Broadcasts           int           // that are being published through this node
	BroadcastsPerAddress int
	Viewers              int // requests that are being answered at once
	ViewersPerAddress    int
	RequestRate          int // a second, for each address; each full 16 KiB of an answer counts once more
}

// DefaultLimits stands in for the zero fields of Limits.
var DefaultLimits = Limits{
	Keep:                 time.Hour,
	Bytes:                1024 << 20,
	BytesPerAddress:      64 << 20,
	Broadcasts:           1000,
	BroadcastsPerAddress: 16,
	Viewers:              20_000,
	ViewersPerAddress:    128,
	RequestRate:          200,
}

const (
	lease        = time.Minute            // of silence, after which a publisher counts as gone
	pollInterval = 250 * time.Millisecond // between looks at a record that viewers wait on
	storeTimeout = 3 * time.Second
	cacheBytes   = 64 << 20
	entryCost    = 256 // bytes that an entry of the store or a cache is taken to cost besides its value
)

// WithDefaults fills in the fields that are not above zero.
func (l Limits) WithDefaults() Limits {
	d := DefaultLimits
	return Limits{
		Keep:                 positiveOr(l.Keep, d.Keep),
		Bytes:                positiveOr(l.Bytes, d.Bytes),
		BytesPerAddress:      positiveOr(l.BytesPerAddress, d.BytesPerAddress),
		Broadcasts:           positiveOr(l.Broadcasts, d.Broadcasts),
		BroadcastsPerAddress: positiveOr(l.BroadcastsPerAddress, d.BroadcastsPerAddress),
		Viewers:              positiveOr(l.Viewers, d.Viewers),
		ViewersPerAddress:    positiveOr(l.ViewersPerAddress, d.ViewersPerAddress),
		RequestRate:          positiveOr(l.RequestRate, d.RequestRate),
	}
}

func (c Config) withDefaults() Config {
	c.Limits = c.WithDefaults()
	c.Observer = cmp.Or[Observer](c.Observer, unobserved{})
	c.Logger = cmp.Or(c.Logger, slog.New(slog.DiscardHandler))
	if len(c.Secret) == 0 {
		c.Secret = []byte(rand.Text())
	}
	if c.Store == nil {
		c.Store = newMemory(c.Keep, c.Bytes)
	}
	return c
}

func positiveOr[T int | int64 | time.Duration](value, fallback T) T {
	return cmp.Or(max(value, 0), fallback)
}
