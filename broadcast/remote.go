package broadcast

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/server/broadcastwire"
)

const (
	requestTimeout = broadcastwire.Hold + 15*time.Second
	maxAnswer      = max(broadcastwire.MaxPiece, broadcastwire.MaxJSON)
)

// request is one of HTTP. It is a GET if it has no body.
type request struct {
	url  string
	pass string
	body []byte
}

// courier makes requests in the way of its platform.
type courier interface {
	// do returns an answer's status, and at most one byte more than maxAnswer of its body.
	do(context.Context, request) (status int, body []byte, err error)
	close()
}

// remote is a broadcast on a server.
type remote struct {
	url     string
	courier courier
}

// newRemote also takes a URL that was made from a room's, with ws:// or wss://.
func newRemote(rawURL string) (remote, error) {
	schemes := map[string]string{"http": "http", "https": "https", "ws": "http", "wss": "https"}
	u, err := url.Parse(strings.TrimRight(strings.TrimSpace(rawURL), "/"))
	if err != nil || schemes[u.Scheme] == "" || u.Host == "" || !strings.Contains(u.Path, broadcastwire.Path) || u.RawQuery+u.Fragment != "" {
		return remote{}, fmt.Errorf("%w: a broadcast's URL is like https://example.com%sNAME, with no ? or #", instep.ErrConfig, broadcastwire.Path)
	}
	u.Scheme = schemes[u.Scheme]
	return remote{url: u.String(), courier: newCourier()}, nil
}

func (r remote) claim(ctx context.Context, claim broadcastwire.Claim) (broadcastwire.Grant, error) {
	body, _ := json.Marshal(claim) // it has only strings and numbers
	var grant broadcastwire.Grant
	answer, err := r.ask(ctx, request{url: r.url, body: body})
	if err == nil && (json.Unmarshal(answer, &grant) != nil || grant.Stream == "") {
		err = errStranger
	}
	return grant, err
}

// send adds an encoded piece to a stream. An empty one says that the publisher is still there.
func (r remote) send(ctx context.Context, grant broadcastwire.Grant, piece []byte) error {
	_, err := r.ask(ctx, request{url: r.url + "/" + url.PathEscape(grant.Stream), pass: grant.Pass, body: piece})
	return err
}

func (r remote) index(ctx context.Context) (broadcastwire.Index, error) {
	var index broadcastwire.Index
	answer, err := r.ask(ctx, request{url: r.url})
	if err == nil && (json.Unmarshal(answer, &index) != nil || index.Stream == "") {
		err = errStranger
	}
	return index, err
}

// piece waits a few seconds for a piece, and reports whether it is out.
func (r remote) piece(ctx context.Context, stream string, number int64) (piece broadcastwire.Piece, out bool, err error) {
	answer, err := r.ask(ctx, request{url: r.url + "/" + url.PathEscape(stream) + "/" + strconv.FormatInt(number, 10)})
	if err != nil || len(answer) == 0 {
		return piece, false, err
	}
	piece, err = broadcastwire.ParsePiece(answer)
	if err != nil || piece.Number != number {
		return piece, false, fmt.Errorf("%w: what the server sent is not piece %d", ErrDamaged, number)
	}
	return piece, true, nil
}

var errStranger = fmt.Errorf("%w: the answer is not that of an Instep server; check the URL", ErrRefused)

// ask returns the body of a good answer.
func (r remote) ask(ctx context.Context, req request) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	status, body, err := r.courier.do(ctx, req)
	var refusal broadcastwire.Refusal
	switch {
	case err != nil:
		return nil, fmt.Errorf("%w: %w", ErrOffline, err)
	case len(body) > maxAnswer:
		return nil, errStranger
	case status/100 == 2:
		return body, nil
	case json.Unmarshal(body, &refusal) == nil && refusal.Code != "":
		return nil, errorOf(refusal)
	case status/100 == 5 || status == 408 || status == 429: // from a proxy or a CDN
		return nil, fmt.Errorf("%w: the answer has the status %d", ErrOffline, status)
	}
	return nil, fmt.Errorf("%w: the answer has the status %d; check the URL, and that the server hosts broadcasts", ErrRefused, status)
}

// backoff returns the wait after some failures in a row. It is partly random, so
// that a crowd does not come back to a server all at once.
func backoff(failures int) time.Duration {
	longest := 250 * time.Millisecond << min(failures, 4)
	return longest/2 + rand.N(longest/2)
}

// sleep returns the context's error if that ends the wait.
func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
