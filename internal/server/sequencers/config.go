//go:build !js

package sequencers

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"net/url"
	"strings"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/server/roomtoken"
	"github.com/instep-netcode/instep/transport"
)

// Config configures a Service. Package sequencer/service describes the fields.
type Config struct {
	Limits

	Listen string
	Public []netip.Addr
	// PublicIP and PublicIPv6 stand in for Public, as in relay.Config.
	PublicIP, PublicIPv6 netip.Addr
	Allow                transport.Powers

	Replays      string
	ReportURL    string
	ReportSecret []byte

	Logger *slog.Logger
}

// Limits bounds what matches can make a node hold or do.
type Limits struct {
	Matches           int
	MatchesPerAddress int
	Links             int
	LinkRate          int // bytes a second, each way
	MaxState          int
	ReplaysBytes      int64
}

// DefaultLimits stands in for the zero fields of Limits.
var DefaultLimits = Limits{
	Matches:           2000,
	MatchesPerAddress: 16,
	Links:             10_000,
	LinkRate:          2 << 20,
	MaxState:          4 << 20,
	ReplaysBytes:      10 << 30,
}

func (c Config) withDefaults() Config {
	d := DefaultLimits
	c.Limits = Limits{
		Matches:           positiveOr(c.Matches, d.Matches),
		MatchesPerAddress: positiveOr(c.MatchesPerAddress, d.MatchesPerAddress),
		Links:             positiveOr(c.Links, d.Links),
		LinkRate:          positiveOr(c.LinkRate, d.LinkRate),
		MaxState:          min(positiveOr(c.MaxState, d.MaxState), instep.MaxState),
		ReplaysBytes:      positiveOr(c.ReplaysBytes, d.ReplaysBytes),
	}
	c.Listen = cmp.Or(c.Listen, "127.0.0.1:0")
	c.ReportURL = strings.TrimSpace(c.ReportURL)
	c.Logger = cmp.Or(c.Logger, slog.New(slog.DiscardHandler))
	return c
}

func positiveOr[T int | int64](value, fallback T) T { return cmp.Or(max(value, 0), fallback) }

// CheckReports returns an error unless reports can be sent as c says, or none are asked for.
func (c Config) CheckReports() error {
	address := strings.TrimSpace(c.ReportURL)
	if address == "" {
		return nil
	}
	// The URL is not shown, since it may hold a password.
	if u, err := url.Parse(address); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return errors.New("the URL for reports must be like https://example.com/results")
	}
	if len(c.ReportSecret) < roomtoken.MinSecret {
		return fmt.Errorf("reports need a secret of %d bytes or more; \"openssl rand -hex 32\" makes one", roomtoken.MinSecret)
	}
	return nil
}
