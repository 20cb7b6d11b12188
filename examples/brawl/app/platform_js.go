package app

import (
	"context"

	"github.com/instep-netcode/instep/browser"
)

// canQuit says whether the title page offers to quit.
const canQuit = false

// everyRefresh calls f about 60 times a second. A hidden tab slows Go's own timers to one a second.
func everyRefresh(ctx context.Context, f func()) error {
	return browser.Loop(ctx, func(browser.Refresh) error {
		f()
		return nil
	})
}
