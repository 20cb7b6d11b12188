package browser

import (
	"context"
	"errors"
	"syscall/js"
	"time"
)

const (
	// hiddenInterval is the time between refreshes that the display does not pace.
	hiddenInterval = time.Second / 60
	// overdue is how long a page that claims to be visible may go without an
	// animation frame. Covered windows and frames that are scrolled away get none.
	overdue = 100 * time.Millisecond
)

// metronome is the worker. It answers a number of milliseconds after that long, so
// that beats cannot pile up behind a busy page.
const metronome = `onmessage = e => setTimeout(() => postMessage(0), e.data)`

// ErrNoWorker is returned by [Loop] if the page may not start a worker.
var ErrNoWorker = errors.New(`browser: cannot start a worker; add "worker-src blob:" to the page's Content-Security-Policy`)

// Refresh is one turn of a [Loop].
type Refresh struct {
	Now     time.Time     // for Session.Update; never before the last one
	Elapsed time.Duration // since the last refresh; 0 in the first
	Hidden  bool          // nothing drawn now would be seen
}

// Loop calls refresh once for each picture that the display shows, and about 60
// times a second while the page is hidden. It returns the first error of refresh,
// or the cause of ctx ending.
//
// The calls are made on the caller's goroutine, which must not be that of a js.Func.
func Loop(ctx context.Context, refresh func(Refresh) error) error {
	p, err := startPacer()
	if err != nil {
		return err
	}
	defer p.stop()

	var last time.Time
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-p.failed:
			return ErrNoWorker
		case r := <-p.due:
			if !last.IsZero() {
				r.Elapsed = max(r.Now.Sub(last), 0)
				r.Now = last.Add(r.Elapsed)
			}
			last = r.Now
			if err := refresh(r); err != nil {
				return err
			}
		}
	}
	return context.Cause(ctx)
}

// pacer turns animation frames and the worker's beats into refreshes.
type pacer struct {
	due    chan Refresh
	failed chan struct{}

	origin                   time.Time // at which performance.now() was 0
	shown                    time.Time // of the last animation frame
	worker, script, request  js.Value
	onFrame, onBeat, onError js.Func
}

func startPacer() (*pacer, error) {
	window := js.Global()
	p := &pacer{due: make(chan Refresh, 1), failed: make(chan struct{}, 1), shown: time.Now()}
	p.origin = p.shown.Add(-milliseconds(window.Get("performance").Call("now")))
	blob := window.Get("Blob").New([]any{metronome}, map[string]any{"type": "text/javascript"})
	p.script = window.Get("URL").Call("createObjectURL", blob)
	p.worker = newWorker(p.script)
	if p.worker.IsUndefined() {
		window.Get("URL").Call("revokeObjectURL", p.script)
		return nil, ErrNoWorker
	}

	p.onFrame = js.FuncOf(func(_ js.Value, args []js.Value) any { p.frame(args[0]); return nil })
	p.onBeat = js.FuncOf(func(js.Value, []js.Value) any { p.beat(); return nil })
	p.onError = js.FuncOf(func(js.Value, []js.Value) any { offer(p.failed, struct{}{}); return nil })
	p.worker.Set("onmessage", p.onBeat)
	p.worker.Set("onerror", p.onError)
	p.worker.Call("postMessage", 0)
	p.request = window.Call("requestAnimationFrame", p.onFrame)
	return p, nil
}

// newWorker returns undefined if the browser throws.
func newWorker(script js.Value) js.Value {
	defer func() { _ = recover() }()
	return js.Global().Get("Worker").New(script)
}

// frame uses the display's own time stamp, which is evenly spaced however late the
// callback runs.
func (p *pacer) frame(stamp js.Value) {
	p.request = js.Global().Call("requestAnimationFrame", p.onFrame)
	p.shown = time.Now()
	offer(p.due, Refresh{Now: p.origin.Add(milliseconds(stamp))})
}

func (p *pacer) beat() {
	now, next := time.Now(), overdue/2
	if js.Global().Get("document").Get("hidden").Truthy() || now.Sub(p.shown) > overdue {
		offer(p.due, Refresh{Now: now, Hidden: true})
		next = hiddenInterval
	}
	p.worker.Call("postMessage", next.Milliseconds())
}

func (p *pacer) stop() {
	js.Global().Call("cancelAnimationFrame", p.request)
	js.Global().Get("URL").Call("revokeObjectURL", p.script)
	p.worker.Set("onmessage", nil)
	p.worker.Set("onerror", nil)
	p.worker.Call("terminate")
	p.onFrame.Release()
	p.onBeat.Release()
	p.onError.Release()
}

// offer sends without blocking, which a js.Func must never do.
func offer[T any](c chan<- T, value T) {
	select {
	case c <- value:
	default:
	}
}

func milliseconds(v js.Value) time.Duration {
	return time.Duration(v.Float() * float64(time.Millisecond))
}
