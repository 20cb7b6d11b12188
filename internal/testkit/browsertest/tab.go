//go:build !js

package browsertest

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"
)

// patience bounds every wait. It allows for a heavily loaded machine.
const patience = 3 * time.Minute

// Tab is one page, in a window of its own so that it stays visible. Its methods
// fail the test on an error, and a failed test prints its console.
type Tab struct {
	// Context addresses the tab in calls to chromedp.
	Context context.Context

	tb      testing.TB
	mu      sync.Mutex
	console strings.Builder
}

// Open loads url in a new tab, which lasts until the test ends.
func (b *Browser) Open(url string) *Tab {
	b.tb.Helper()
	ctx, cancel := chromedp.NewContext(b.ctx, chromedp.WithNewWindow(true))
	tab := &Tab{Context: ctx, tb: b.tb}
	b.tb.Cleanup(func() {
		cancel()
		if b.tb.Failed() {
			b.tb.Logf("console of %s:\n%s", url, tab.Console())
		}
	})
	require.NoError(b.tb, chromedp.Do(ctx))
	messages := chromedp.Console(ctx)
	go func() {
		for message, err := range messages {
			if err != nil {
				return
			}
			tab.mu.Lock()
			fmt.Fprintln(&tab.console, message.Text)
			tab.mu.Unlock()
		}
	}()
	tab.Do(chromedp.Navigate(url))
	return tab
}

// Console returns what the page has logged and thrown so far.
func (t *Tab) Console() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.console.String()
}

// Run returns the result of an action, such as chromedp.CaptureScreenshot().
func Run[T any](t *Tab, action chromedp.Action[T]) T {
	t.tb.Helper()
	ctx, cancel := context.WithTimeout(t.Context, patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	require.NoError(t.tb, err)
	return result
}

// Do performs actions, such as chromedp.Click, in order.
func (t *Tab) Do(actions ...chromedp.Action[chromedp.Void]) {
	t.tb.Helper()
	Run(t, chromedp.Steps(actions...))
}

// Eval returns the value of a JavaScript expression, or of the promise that it gives.
func Eval[T any](t *Tab, expression string) T {
	t.tb.Helper()
	return Run(t, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
}

// Await waits until a JavaScript expression is truthy, in a hidden tab too. An error
// counts as not yet, since the tab may be on its way from one page to another.
func (t *Tab) Await(expression string) {
	t.tb.Helper()
	ctx, cancel := context.WithTimeout(t.Context, patience)
	defer cancel()
	var last error
	for ; ctx.Err() == nil; time.Sleep(50 * time.Millisecond) {
		done, err := chromedp.Run(ctx, chromedp.Evaluate[bool]("Boolean("+expression+")"))
		if done && err == nil {
			return
		}
		if ctx.Err() == nil {
			last = err
		}
	}
	t.tb.Fatalf("waiting for %s: %v (its last error: %v)", expression, ctx.Err(), last)
}

// Hide minimises the tab's window, which the page sees as a switch to another tab.
func (t *Tab) Hide() {
	t.tb.Helper()
	t.setWindow(browser.WindowStateMinimized)
	t.Await("document.hidden")
}

// Show undoes Hide.
func (t *Tab) Show() {
	t.tb.Helper()
	t.setWindow(browser.WindowStateNormal)
	t.Await("!document.hidden")
}

func (t *Tab) setWindow(state browser.WindowState) {
	t.tb.Helper()
	window, err := chromedp.Call(t.Context, browser.GetWindowForTarget, browser.GetWindowForTargetParams{})
	require.NoError(t.tb, err)
	_, err = chromedp.Call(t.Context, browser.SetWindowBounds, browser.SetWindowBoundsParams{
		WindowID: window.WindowID, Bounds: &browser.Bounds{WindowState: state},
	})
	require.NoError(t.tb, err)
}
