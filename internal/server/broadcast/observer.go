//go:build !js

package broadcast

import "github.com/instep-netcode/instep/internal/server/broadcastwire"

// Observer is told what happens, for metrics. Its methods must not block.
type Observer interface {
	Published(bytes int)
	Served(bytes int)
	Refused(broadcastwire.Code)
}

type unobserved struct{}

func (unobserved) Published(int)              {}
func (unobserved) Served(int)                 {}
func (unobserved) Refused(broadcastwire.Code) {}
