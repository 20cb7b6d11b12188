//go:build !js

package app

import (
	"context"
	"time"
)

// canQuit says whether the title page offers to quit.
const canQuit = true

// everyRefresh calls f about 60 times a second.
func everyRefresh(ctx context.Context, f func()) error {
	for ctx.Err() == nil {
		time.Sleep(time.Second / 60)
		f()
	}
	return ctx.Err()
}
