package client

import (
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/hosted"
	"github.com/instep-netcode/instep/pace"
)

// visit is what the host has said of one admission to its match.
type visit struct {
	*visitor
	latest hosted.Update // without its News

	welcomed bool // the welcome has come, and with it the fields below
	seats    []instep.Player
	delay    time.Duration // of interpolation
	dilation pace.Dilation
}
