//go:build !js

package natscluster

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/time/rate"
)

const (
	retryWait     = 500 * time.Millisecond
	complaintWait = 30 * time.Second // between log lines that say the same
	maxPending    = 4 << 20          // bytes that wait in one subscription
)

// bus is a connection to NATS that never gives up. nats.go reconnects by itself
// after most faults, but closes for good on a protocol error that it does not
// expect. The bus then dials again, and renews its subscriptions.
type bus struct {
	cfg     Config
	ctx     context.Context // done once closed
	cancel  context.CancelFunc
	current atomic.Pointer[connection]

	mu            sync.Mutex
	subscriptions map[*subscription]bool
	complaint     string // the last one logged
	repeat        *rate.Sometimes
}

type connection struct {
	*nats.Conn
	stream jetstream.JetStream
}

type subscription struct {
	subject string
	handle  nats.MsgHandler
	active  *nats.Subscription
}

func openBus(cfg Config) (*bus, error) {
	b := &bus{cfg: cfg, subscriptions: map[*subscription]bool{}}
	b.ctx, b.cancel = context.WithCancel(context.Background())
	if err := b.dial(); err != nil {
		b.cancel()
		return nil, fmt.Errorf("cannot connect to NATS: %w", err)
	}
	return b, nil
}

func (b *bus) dial() error {
	conn, err := nats.Connect(b.cfg.URL, b.options()...)
	if _, malformed := errors.AsType[*url.Error](err); malformed {
		return errors.New("its URL is malformed; write it like nats://user:password@host:4222") // err would show the password
	}
	if err != nil {
		return err
	}
	stream, err := jetstream.New(conn)
	if err != nil {
		conn.Close()
		return err
	}

	b.mu.Lock()
	defer b.mu.Unlock()
	b.current.Store(&connection{conn, stream})
	if b.ctx.Err() != nil {
		conn.Close()
	}
	for s := range b.subscriptions {
		_ = s.start(conn) // it fails only if conn is closed, and the next one then tries again
	}
	return nil
}

func (b *bus) options() []nats.Option {
	options := []nats.Option{
		nats.Name("instep"),
		nats.NoEcho(),
		nats.MaxReconnects(-1),
		nats.IgnoreAuthErrorAbort(), // a refused login may be a mistake at NATS that is soon put right
		nats.ReconnectWait(retryWait),
		nats.ReconnectBufSize(-1), // fail at once, rather than deliver stale news later
		nats.PingInterval(5 * time.Second),
		nats.NoCallbacksAfterClientClose(),
		nats.DisconnectErrHandler(func(_ *nats.Conn, err error) { b.cfg.Logger.Warn("lost NATS", "error", err) }),
		nats.ReconnectErrHandler(func(_ *nats.Conn, err error) { b.complain(err) }),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { b.complain(err) }),
		nats.ReconnectHandler(func(*nats.Conn) { b.recovered() }),
		nats.ClosedHandler(func(conn *nats.Conn) { go b.redial(conn.LastError()) }),
	}
	if b.cfg.Credentials != "" {
		options = append(options, nats.UserCredentials(b.cfg.Credentials))
	}
	return options
}

func (b *bus) redial(cause error) {
	for {
		b.complain(cause)
		select {
		case <-b.ctx.Done():
			return
		case <-time.After(retryWait):
		}
		cause = b.dial()
		if cause == nil {
			b.recovered()
			return
		}
	}
}

// complain logs a fault at once if it is a new one, and otherwise now and then.
func (b *bus) complain(err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if text := fmt.Sprint(err); b.repeat == nil || !strings.EqualFold(text, b.complaint) {
		b.complaint, b.repeat = text, &rate.Sometimes{Interval: complaintWait}
	}
	b.repeat.Do(func() { b.cfg.Logger.Warn("NATS failed", "error", err) })
}

func (b *bus) recovered() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.repeat = nil
	b.cfg.Logger.Info("NATS is back")
}

func (b *bus) conn() *connection { return b.current.Load() }

func (b *bus) subscribe(subject string, handle nats.MsgHandler) (cancel func(), err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	s := &subscription{subject: subject, handle: handle}
	if err := s.start(b.conn().Conn); err != nil {
		return nil, err
	}
	b.subscriptions[s] = true
	return func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		delete(b.subscriptions, s)
		_ = s.active.Unsubscribe()
	}, nil
}

func (s *subscription) start(conn *nats.Conn) error {
	active, err := conn.Subscribe(s.subject, s.handle)
	if err != nil {
		return err
	}
	s.active = active
	_ = active.SetPendingLimits(-1, maxPending) // it fails only for a limit of 0, or if conn has closed
	return nil
}

func (b *bus) close() {
	b.mu.Lock()
	b.cancel()
	b.mu.Unlock()
	b.conn().Close()
}
