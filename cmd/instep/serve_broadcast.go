//go:build !js

package main

import (
	"errors"
	"time"

	"github.com/instep-netcode/instep/internal/server/broadcast"
)

// broadcastFlags are those of "instep serve" that concern broadcasts.
type broadcastFlags struct {
	Broadcast            bool          `env:"INSTEP_BROADCAST" default:"true" negatable:"" help:"Host broadcasts at /broadcasts/NAME."`
	BroadcastKeep        time.Duration `env:"INSTEP_BROADCAST_KEEP" default:"1h" help:"How long each piece is kept. A delay may be half as long."`
	BroadcastMiB         count         `env:"INSTEP_BROADCAST_MIB" name:"broadcast-mib" default:"1024" help:"MiB of broadcasts in memory, or in NATS."`
	BroadcastMiBPerAddr  count         `env:"INSTEP_BROADCAST_MIB_PER_ADDRESS" name:"broadcast-mib-per-address" default:"64" help:"MiB that one address may publish in that time."`
	Broadcasts           count         `env:"INSTEP_BROADCASTS" default:"1000" help:"Broadcasts being published through this node."`
	BroadcastsPerAddress count         `env:"INSTEP_BROADCASTS_PER_ADDRESS" default:"16" help:"Broadcasts that one address is publishing."`
	Viewers              count         `env:"INSTEP_VIEWERS" default:"20000" help:"Viewers on this node."`
	ViewersPerAddress    count         `env:"INSTEP_VIEWERS_PER_ADDRESS" default:"128" help:"Viewers from one address."`
	BroadcastRate        count         `env:"INSTEP_BROADCAST_RATE" default:"200" help:"Requests, or answers of 16 KiB, a second for one address."`
}

func (f *broadcastFlags) check() error {
	if f.BroadcastKeep < 10*time.Minute || f.BroadcastKeep > 24*time.Hour {
		return errors.New("--broadcast-keep must be from 10m to 24h")
	}
	return nil
}

// limits returns nil if broadcasts are off.
func (f *broadcastFlags) limits() *broadcast.Limits {
	if !f.Broadcast {
		return nil
	}
	return &broadcast.Limits{
		Keep:                 f.BroadcastKeep,
		Bytes:                int64(f.BroadcastMiB) << 20,
		BytesPerAddress:      int64(f.BroadcastMiBPerAddr) << 20,
		Broadcasts:           int(f.Broadcasts),
		BroadcastsPerAddress: int(f.BroadcastsPerAddress),
		Viewers:              int(f.Viewers),
		ViewersPerAddress:    int(f.ViewersPerAddress),
		RequestRate:          int(f.BroadcastRate),
	}
}
