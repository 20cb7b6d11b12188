package broadcast

import (
	"context"
	"errors"
	"syscall/js"
)

// fetchCourier calls the browser's fetch directly, because net/http adds megabytes to
// a game's download.
type fetchCourier struct{}

func newCourier() courier { return fetchCourier{} }

func (fetchCourier) do(ctx context.Context, r request) (int, []byte, error) {
	abort := js.Global().Get("AbortController").New()
	stop := context.AfterFunc(ctx, func() { abort.Call("abort") })
	defer stop()

	options := js.ValueOf(map[string]any{"signal": abort.Get("signal"), "credentials": "omit"})
	if r.body != nil {
		body := js.Global().Get("Uint8Array").New(len(r.body))
		js.CopyBytesToJS(body, r.body)
		options.Set("method", "POST")
		options.Set("body", body)
	}
	if r.pass != "" {
		options.Set("headers", map[string]any{"Authorization": "Bearer " + r.pass})
	}
	response, err := await(js.Global().Call("fetch", r.url, options))
	if err != nil {
		return 0, nil, err
	}
	body, err := readBody(response.Get("body"))
	if len(body) > maxAnswer {
		abort.Call("abort")
	}
	return response.Get("status").Int(), body, err
}

func (fetchCourier) close() {}

// readBody stops one byte after maxAnswer.
func readBody(stream js.Value) ([]byte, error) {
	if !stream.Truthy() {
		return nil, nil
	}
	var body []byte
	reader := stream.Call("getReader")
	for len(body) <= maxAnswer {
		result, err := await(reader.Call("read"))
		if err != nil || result.Get("done").Bool() {
			return body, err
		}
		chunk, had := result.Get("value"), len(body)
		body = append(body, make([]byte, min(chunk.Length(), maxAnswer+1-had))...)
		js.CopyBytesToGo(body[had:], chunk)
	}
	return body, nil
}

// await blocks until a promise is settled.
func await(promise js.Value) (value js.Value, err error) {
	settled := make(chan struct{})
	resolve := js.FuncOf(func(_ js.Value, args []js.Value) any {
		value = args[0]
		close(settled)
		return nil
	})
	defer resolve.Release()
	reject := js.FuncOf(func(_ js.Value, args []js.Value) any {
		// The browser does not say more, so that pages cannot probe the network.
		err = errors.New(js.Global().Call("String", args[0]).String() + "; the browser's console may say why")
		close(settled)
		return nil
	})
	defer reject.Release()
	promise.Call("then", resolve, reject)
	<-settled
	return value, err
}
