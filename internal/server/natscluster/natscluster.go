//go:build !js

// Package natscluster lets several hubs share rooms through NATS.
//
// Each room's record is a key in a JetStream bucket, changed by compare-and-set,
// which makes peer numbers, capacity and passwords hold across hubs. News goes
// over a plain subject for each room, and one for the directory. The bucket is in
// memory: the hubs rebuild it if it is lost.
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
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/instep-netcode/instep/internal/server/directory"
	"github.com/instep-netcode/instep/internal/server/hub"
)

const (
	bucket           = "instep_rooms"
	roomSubjects     = "instep.rooms."
	nodesSubject     = "instep.nodes"
	directorySubject = "instep.directory"

	recordLifetime = 5 * time.Minute // after its last renewal
	requestTimeout = 3 * time.Second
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
	bus      *bus
	replicas int
	records  atomic.Pointer[jetstream.KeyValue]
	listener atomic.Pointer[func(directory.News)]
}

// Connect joins the cluster. From then on it reconnects for as long as it takes.
func Connect(ctx context.Context, cfg Config) (*Cluster, error) {
	b, err := openBus(cfg)
	if err != nil {
		return nil, err
	}
	c := &Cluster{bus: b, replicas: cfg.Replicas}
	if err := c.start(ctx, cfg.Secret); err != nil {
		b.close()
		return nil, err
	}
	return c, nil
}

func (c *Cluster) start(ctx context.Context, secret []byte) error {
	if err := c.openBucket(ctx); err != nil {
		return fmt.Errorf("cannot open the bucket %s; does NATS run with JetStream (nats-server -js)? %w", bucket, err)
	}

	// Hubs with different secrets would turn away each other's players for having
	// the wrong password, so find that out now.
	mac := hmac.New(sha256.New, secret)
	mac.Write([]byte(nodesSubject))
	proof := mac.Sum(nil)
	if answer, err := c.bus.conn().Request(nodesSubject, nil, requestTimeout); err == nil && !bytes.Equal(answer.Data, proof) {
		return errors.New("another node on this NATS has a different secret; give them all the same one")
	}
	if _, err := c.bus.subscribe(nodesSubject, func(m *nats.Msg) { _ = m.Respond(proof) }); err != nil {
		return err
	}
	if _, err := c.bus.subscribe(directorySubject, c.hearDirectory); err != nil {
		return err
	}
	return c.bus.conn().Flush()
}

func (c *Cluster) openBucket(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	records, err := c.bus.conn().stream.KeyValue(ctx, bucket)
	if errors.Is(err, jetstream.ErrBucketNotFound) {
		records, err = c.bus.conn().stream.CreateKeyValue(ctx, jetstream.KeyValueConfig{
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
		if err != nil && c.openBucket(ctx) == nil { // NATS may have restarted, or the connection be a new one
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
	return c.bus.conn().Publish(roomSubjects+token(room), data)
}

// Subscribe implements hub.Cluster.
func (c *Cluster) Subscribe(room string, deliver func(hub.News)) (cancel func(), err error) {
	return c.bus.subscribe(roomSubjects+token(room), func(m *nats.Msg) {
		var news hub.News
		if json.Unmarshal(m.Data, &news) == nil {
			deliver(news)
		}
	})
}

// Announce implements hub.Cluster.
func (c *Cluster) Announce(news directory.News) error {
	data, err := json.Marshal(news)
	if err != nil {
		return err
	}
	return c.bus.conn().Publish(directorySubject, data)
}

// Listen implements hub.Cluster.
func (c *Cluster) Listen(deliver func(directory.News)) { c.listener.Store(&deliver) }

func (c *Cluster) hearDirectory(m *nats.Msg) {
	var news directory.News
	if deliver := c.listener.Load(); deliver != nil && json.Unmarshal(m.Data, &news) == nil {
		(*deliver)(news)
	}
}

// Connected reports whether NATS is in reach.
func (c *Cluster) Connected() bool { return c.bus.conn().IsConnected() }

// Close sends what is pending and disconnects.
func (c *Cluster) Close() { c.bus.close() }
