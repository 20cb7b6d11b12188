package browser_test

import (
	"context"
	"errors"
	"syscall/js"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/instep-netcode/instep/browser"
)

func needPage(t *testing.T) {
	if js.Global().Get("document").IsUndefined() {
		t.Skip("needs a page; TestLoopInChromium gives it one")
	}
}

func TestLoopEndsWithItsContext(t *testing.T) {
	needPage(t)
	ctx, cancel := context.WithCancel(t.Context())
	calls := 0
	err := browser.Loop(ctx, func(browser.Refresh) error {
		calls++
		if calls == 3 {
			cancel()
		}
		return nil
	})
	cancel()
	assert.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, 3, calls)
}

// With a hidden tab's own timers, 200 refreshes take longer than the driver waits.
func TestLoopGoesOnWhileHidden(t *testing.T) {
	needPage(t)
	enough, hidden := errors.New("enough"), 0
	var last time.Time
	err := browser.Loop(t.Context(), func(r browser.Refresh) error {
		if !last.IsZero() {
			assert.Equal(t, r.Now.Sub(last), r.Elapsed)
			assert.GreaterOrEqual(t, r.Elapsed, time.Duration(0))
		}
		last = r.Now
		switch {
		case !r.Hidden && hidden >= 200:
			return enough
		case !r.Hidden:
			js.Global().Set("wanted", "hide")
		case js.Global().Get("document").Get("hidden").Bool():
			hidden++
			if hidden == 200 {
				js.Global().Set("wanted", "show")
			}
		}
		return nil
	})
	assert.ErrorIs(t, err, enough)
}
