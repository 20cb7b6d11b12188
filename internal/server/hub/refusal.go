//go:build !js

package hub

import (
	"fmt"

	"github.com/instep-netcode/instep/internal/server/roomwire"
)

// refusal is an error that the client is told about.
type refusal struct {
	code   roomwire.Code
	reason string
}

func (r *refusal) Error() string { return r.reason }

func refuse(code roomwire.Code, format string, args ...any) error {
	return &refusal{code, fmt.Sprintf(format, args...)}
}

var (
	errShutdown = refuse(roomwire.Unavailable, "the server is shutting down; try again shortly")
	errCutOff   = refuse(roomwire.Unavailable, "the server cannot reach its rooms; try again shortly")
)
