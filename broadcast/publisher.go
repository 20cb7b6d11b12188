package broadcast

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/server/broadcastwire"
)

const (
	defaultUpload = 512_000
	minUpload     = 32_000
	minPause      = 50 * time.Millisecond // between two pieces of a live match
	closeTimeout  = 10 * time.Second
)

// PublishConfig holds the settings of a [Publisher]. Zero values mean the defaults.
type PublishConfig struct {
	// Delay is how long the server holds everything back, so that a viewer cannot help
	// a player. By default there is none.
	Delay time.Duration
	// Secret owns the broadcast's name. With the same one, a rematch or a restarted game
	// publishes under that name again, and takes over. The default is a random one.
	Secret string
	// Token is a room token for the broadcast's name, if the server wants one.
	Token string
	// MaxUpload is the most bits a second that are sent while the match runs, so that
	// a large state does not crowd out the match's packets. It is at least 32,000. The
	// default is 512,000.
	MaxUpload int
}

// Publisher sends one match to a server. It is an io.Writer for Match.Record, and to
// keep a file as well, for io.MultiWriter. Its methods are safe for concurrent use.
//
// It sends from a goroutine of its own, and tries again for as long as the server is
// out of reach. If the server has lost the broadcast, it begins again at a keyframe.
type Publisher struct {
	remote remote
	claim  broadcastwire.Claim
	upload int
	cancel context.CancelFunc
	wake   chan struct{}
	done   chan struct{}

	mu      sync.Mutex // never held while waiting
	backlog backlog
	sent    int64
	trouble error
	err     error
}

// PublishStats is a publisher's figures at one moment.
type PublishStats struct {
	Sent    int64 // bytes that the server has taken
	Waiting int   // bytes that are still to be sent
	Skipped int   // keyframes that were left out, with their turns, because too much waited
	Trouble error // why the latest request failed and is being made again, if it did
}

// Publish claims the name in a URL such as https://example.com/broadcasts/final. The
// context bounds only that.
func Publish(ctx context.Context, url string, cfg PublishConfig) (*Publisher, error) {
	remote, err := newRemote(url)
	if err != nil {
		return nil, err
	}
	return publish(ctx, remote, cfg)
}

func publish(ctx context.Context, remote remote, cfg PublishConfig) (*Publisher, error) {
	switch {
	case cfg.Delay < 0:
		return nil, fmt.Errorf("%w: a broadcast's Delay is %v, which is negative", instep.ErrConfig, cfg.Delay)
	case cfg.MaxUpload != 0 && cfg.MaxUpload < minUpload:
		return nil, fmt.Errorf("%w: a broadcast's MaxUpload is %d bits a second, and must be at least %d", instep.ErrConfig, cfg.MaxUpload, minUpload)
	}
	p := &Publisher{
		remote: remote,
		claim:  broadcastwire.Claim{Secret: cmp.Or(cfg.Secret, rand.Text()), Token: cfg.Token, DelayMillis: cfg.Delay.Milliseconds()},
		upload: cmp.Or(cfg.MaxUpload, defaultUpload),
		wake:   make(chan struct{}, 1),
		done:   make(chan struct{}),
	}
	grant, err := remote.claim(ctx, p.claim)
	if err != nil {
		remote.courier.close()
		return nil, err
	}
	ctx, p.cancel = context.WithCancel(context.Background())
	go func() {
		defer close(p.done)
		defer remote.courier.close()
		p.fail(p.run(ctx, grant))
	}()
	return p, nil
}

// Write takes the next bytes of the replay. It never waits for the network, and never
// fails, so that a broadcast cannot disturb a match or its recording: see [Publisher.Err].
func (p *Publisher) Write(data []byte) (int, error) {
	p.mu.Lock()
	var err error
	if p.err == nil {
		err = p.backlog.write(data)
	}
	p.mu.Unlock()
	p.fail(err)
	p.notify()
	return len(data), nil
}

// Err returns the failure that has stopped the broadcast for good, if any.
func (p *Publisher) Err() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.err
}

// Stats returns the publisher's figures.
func (p *Publisher) Stats() PublishStats {
	p.mu.Lock()
	defer p.mu.Unlock()
	return PublishStats{Sent: p.sent, Waiting: p.backlog.waiting(), Skipped: p.backlog.skipped, Trouble: p.trouble}
}

// Close sends what is left, for at most 10 s, and returns Err. Close the session
// first. There is no need to wait for the delay: the server sees to that.
func (p *Publisher) Close() error {
	p.mu.Lock()
	p.backlog.ended = true
	p.mu.Unlock()
	p.notify()
	select {
	case <-p.done:
	case <-time.After(closeTimeout):
		cause := cmp.Or(p.Stats().Trouble, ErrOffline)
		p.fail(fmt.Errorf("%w; the end of the match was not sent within %v", cause, closeTimeout))
		<-p.done
	}
	p.cancel()
	return p.Err()
}

func (p *Publisher) notify() {
	select {
	case p.wake <- struct{}{}:
	default:
	}
}

// fail keeps the first error, and stops the sending. It ignores nil.
func (p *Publisher) fail(err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if err != nil && p.err == nil {
		p.err, p.backlog = err, backlog{skipped: p.backlog.skipped}
		p.cancel()
	}
}

// run sends pieces until the last.
func (p *Publisher) run(ctx context.Context, grant broadcastwire.Grant) error {
	for {
		piece, err := p.await(ctx)
		if err != nil {
			return err
		}
		body := []byte{}
		if piece != nil {
			piece.Number = grant.Next
			body = piece.Append(body)
		}
		err = p.persist(ctx, func() error { return p.remote.send(ctx, grant, body) })
		switch {
		case errors.Is(err, ErrNotFound):
			grant, err = p.beginAgain(ctx)
		case err == nil && piece != nil:
			grant.Next++
			live := p.count(len(body))
			if piece.Is(broadcastwire.Last) {
				return nil
			}
			if live {
				err = sleep(ctx, max(minPause, time.Duration(len(body))*8*time.Second/time.Duration(p.upload)))
			}
		}
		if err != nil {
			return err
		}
	}
}

// await returns the next piece, or nil when it is time to say that the publisher is
// still there. A piece is at most half a second's upload.
func (p *Publisher) await(ctx context.Context) (*broadcastwire.Piece, error) {
	quiet := time.After(broadcastwire.KeepAlive)
	for {
		p.mu.Lock()
		piece, ok := p.backlog.next(min(p.upload/16, broadcastwire.MaxData))
		p.mu.Unlock()
		if ok {
			return &piece, nil
		}
		select {
		case <-p.wake:
		case <-quiet:
			return nil, nil
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// count adds to the bytes sent, and reports whether the match is still running.
func (p *Publisher) count(bytes int) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.sent += int64(bytes)
	return !p.backlog.ended
}

// beginAgain claims the name anew, and goes back to the start of a chapter.
func (p *Publisher) beginAgain(ctx context.Context) (grant broadcastwire.Grant, err error) {
	if err := sleep(ctx, backoff(0)); err != nil {
		return grant, err
	}
	err = p.persist(ctx, func() (err error) {
		grant, err = p.remote.claim(ctx, p.claim)
		return err
	})
	p.mu.Lock()
	defer p.mu.Unlock()
	p.backlog.rewind()
	return grant, err
}

// persist makes a request until it succeeds, or fails for a reason that will not pass.
func (p *Publisher) persist(ctx context.Context, try func() error) error {
	for failures := 0; ; failures++ {
		trouble := try()
		if !passing(trouble) {
			p.setTrouble(nil)
			return trouble
		}
		p.setTrouble(trouble)
		if err := sleep(ctx, backoff(failures)); err != nil {
			return err
		}
	}
}

func (p *Publisher) setTrouble(err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.trouble = err
}
