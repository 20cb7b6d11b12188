//go:build !js

// Package natscluster lets several hubs share rooms through NATS.
//
// Each room's record is a key in a JetStream bucket, changed by compare-and-set,
// which makes peer numbers, capacity and passwords hold across hubs. News goes
// over a plain subject for each room. The bucket is in memory: the hubs rebuild
// it if it is lost.
package natscluster

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/instep-netcode/instep/internal/server/hub"
)

const (
	bucket       = "instep_rooms"
	roomSubjects = "instep.rooms."
	nodesSubject = "instep.nodes"

	recordLifetime = 5 * time.Minute // after its last renewal
	requestTimeout = 3 * time.Second
	maxPending     = 4 << 20 // bytes of one room's news
)

// Config configures a Cluster.
type Config struct {
	URL         string // one or more, separated by commas
	Credentials string // optional path of a .creds file
	Replicas    int    // of the bucket, if this hub creates it
	Secret      []byte // the hub's, which all must share
	Logger      *slog.Logger
}

// Cluster is a hub.Cluster.
type Cluster struct {
	conn     *nats.Conn
	stream   jetstream.JetStream
	replicas int
	records  atomic.Pointer[jetstream.KeyValue]
}

// Connect joins the cluster. From then on it reconnects for as long as it takes.
func Connect(ctx context.Context, cfg Config) (*Cluster, error) {
	options := []nats.Option{
		nats.Name("instep"),
		nats.NoEcho(),
		nats.MaxReconnects(-1),
		nats.ReconnectWait(500 * time.Millisecond),
		nats.ReconnectBufSize(-1), // fail at once, rather than deliver stale news later
		nats.PingInterval(5 * time.Second),
		nats.NoCallbacksAfterClientClose(),
		nats.DisconnectErrHandler(func(_ *nats.Conn, err error) { cfg.Logger.Warn("lost NATS", "error", err) }),
		nats.ReconnectHandler(func(*nats.Conn) { cfg.Logger.Info("NATS is back") }),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { cfg.Logger.Warn("NATS failed", "error", err) }),
	}
	if cfg.Credentials != "" {
		options = append(options, nats.UserCredentials(cfg.Credentials))
	}
	conn, err := nats.Connect(cfg.URL, options...)
	if err != nil {
		return nil, fmt.Errorf("cannot connect to NATS: %w", withoutURL(err))
	}
	c := &Cluster{conn: conn, replicas: cfg.Replicas}
	if err := c.start(ctx, cfg.Secret); err != nil {
		conn.Close()
		return nil, err
	}
	return c, nil
}

func (c *Cluster) start(ctx context.Context, secret []byte) (err error) {
	if c.stream, err = jetstream.New(c.conn); err != nil {
		return err
	}
	if err := c.openBucket(ctx); err != nil {
		return fmt.Errorf("cannot open the bucket %s; does NATS run with JetStream (nats-server -js)? %w", bucket, err)
	}

	// Hubs with different secrets would turn away each other's players for having
	// the wrong password, so find that out now.
	mac := hmac.New(sha256.New, secret)
	mac.Write([]byte(nodesSubject))
	proof := mac.Sum(nil)
	if answer, err := c.conn.Request(nodesSubject, nil, requestTimeout); err == nil && !bytes.Equal(answer.Data, proof) {
		return errors.New("another node on this NATS has a different secret; give them all the same one")
	}
	if _, err := c.conn.Subscribe(nodesSubject, func(m *nats.Msg) { _ = m.Respond(proof) }); err != nil {
		return err
	}
	return c.conn.Flush()
}

func (c *Cluster) openBucket(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	records, err := c.stream.KeyValue(ctx, bucket)
	if errors.Is(err, jetstream.ErrBucketNotFound) {
		records, err = c.stream.CreateKeyValue(ctx, jetstream.KeyValueConfig{
			Bucket:   bucket,
			TTL:      recordLifetime,
			Storage:  jetstream.MemoryStorage,
			Replicas: c.replicas,
		})
	}
	if err == nil {
		c.records.Store(&records)
	}
	return err
}

// token turns a room's name into one token of a subject, so that dots, spaces
// and wildcards in it mean nothing to NATS.
func token(room string) string { return base64.RawURLEncoding.EncodeToString([]byte(room)) }

// Update implements hub.Cluster.
func (c *Cluster) Update(ctx context.Context, room string, change func(*hub.Record) error) (hub.Record, error) {
	key := token(room)
	for try := 1; ; try++ {
		record, revision, err := c.load(ctx, key)
		if err != nil && c.openBucket(ctx) == nil { // NATS may have restarted
			record, revision, err = c.load(ctx, key)
		}
		if err != nil {
			return hub.Record{}, err
		}
		if err := change(&record); err != nil {
			return hub.Record{}, err
		}
		if err := c.store(ctx, key, record, revision); !errors.Is(err, jetstream.ErrKeyRevisionMismatch) {
			return record, err
		}
		time.Sleep(rand.N(time.Duration(min(try, 20)) * time.Millisecond))
	}
}

func (c *Cluster) load(ctx context.Context, key string) (record hub.Record, revision uint64, err error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	entry, err := (*c.records.Load()).Get(ctx, key)
	if errors.Is(err, jetstream.ErrKeyNotFound) {
		return hub.Record{}, 0, nil
	}
	if err != nil {
		return hub.Record{}, 0, err
	}
	if json.Unmarshal(entry.Value(), &record) != nil {
		record = hub.Record{} // as good as lost, and so rebuilt
	}
	return record, entry.Revision(), nil
}

func (c *Cluster) store(ctx context.Context, key string, record hub.Record, revision uint64) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	value, err := json.Marshal(record)
	if err != nil {
		return err
	}
	records := *c.records.Load()
	if revision != 0 {
		_, err = records.Update(ctx, key, value, revision)
	} else if _, err = records.Create(ctx, key, value); errors.Is(err, jetstream.ErrKeyExists) {
		err = jetstream.ErrKeyRevisionMismatch
	}
	return err
}

// Publish implements hub.Cluster.
func (c *Cluster) Publish(room string, news hub.News) error {
	data, err := json.Marshal(news)
	if err != nil {
		return err
	}
	return c.conn.Publish(roomSubjects+token(room), data)
}

// Subscribe implements hub.Cluster.
func (c *Cluster) Subscribe(room string, deliver func(hub.News)) (cancel func(), err error) {
	subscription, err := c.conn.Subscribe(roomSubjects+token(room), func(m *nats.Msg) {
		var news hub.News
		if json.Unmarshal(m.Data, &news) == nil {
			deliver(news)
		}
	})
	if err != nil {
		return nil, err
	}
	_ = subscription.SetPendingLimits(-1, maxPending) // fails only for a limit of 0
	return func() { _ = subscription.Unsubscribe() }, nil
}

// Connected reports whether NATS is in reach.
func (c *Cluster) Connected() bool { return c.conn.IsConnected() }

// Close sends what is pending and disconnects.
func (c *Cluster) Close() { c.conn.Close() }

// withoutURL keeps a password in a malformed URL out of the logs.
func withoutURL(err error) error {
	if _, ok := errors.AsType[*url.Error](err); ok {
		return errors.New("its URL is malformed; write it like nats://user:password@host:4222")
	}
	return err
}
