//go:build !js

package broadcast

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"time"
)

// httpCourier has connections of its own. The default client keeps only two to a
// host, so a process with more viewers would dial anew for each piece.
type httpCourier struct{ client http.Client }

func newCourier() courier {
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, IdleConnTimeout: time.Minute}
	return &httpCourier{http.Client{Transport: transport}}
}

func (c *httpCourier) do(ctx context.Context, r request) (int, []byte, error) {
	method := http.MethodGet
	if r.body != nil {
		method = http.MethodPost
	}
	req, err := http.NewRequestWithContext(ctx, method, r.url, bytes.NewReader(r.body))
	if err != nil {
		return 0, nil, err
	}
	if r.pass != "" {
		req.Header.Set("Authorization", "Bearer "+r.pass)
	}
	response, err := c.client.Do(req)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxAnswer+1))
	return response.StatusCode, body, err
}

func (c *httpCourier) close() { c.client.CloseIdleConnections() }
