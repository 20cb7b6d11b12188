//go:build !js

package natscluster

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/instep-netcode/instep/internal/server/broadcast"
)

const broadcastBucket = "instep_broadcasts"

// broadcasts is a broadcast.Store in a bucket on disk. The bucket is opened when it is
// first needed, so that a NATS without room for it still serves the rooms.
type broadcasts struct {
	bus    *bus
	config jetstream.KeyValueConfig
	bucket atomic.Pointer[jetstream.KeyValue] // nil after a failure
}

// Broadcasts returns the store that the nodes share. Its bucket takes the Keep and
// Bytes of the node that opened it last.
func (c *Cluster) Broadcasts(limits broadcast.Limits) broadcast.Store {
	limits = limits.WithDefaults()
	return &broadcasts{bus: c.bus, config: jetstream.KeyValueConfig{
		Bucket:   broadcastBucket,
		TTL:      limits.Keep,
		MaxBytes: limits.Bytes,
		Storage:  jetstream.FileStorage,
		Replicas: c.replicas,
	}}
}

func (b *broadcasts) Get(ctx context.Context, key string) ([]byte, uint64, error) {
	bucket, err := b.open(ctx)
	if err != nil {
		return nil, 0, err
	}
	entry, err := bucket.Get(ctx, key)
	switch {
	case errors.Is(err, jetstream.ErrKeyNotFound):
		return nil, 0, nil
	case err != nil:
		b.bucket.Store(nil)
		return nil, 0, err
	}
	return entry.Value(), entry.Revision(), nil
}

func (b *broadcasts) Put(ctx context.Context, key string, value []byte, revision uint64) error {
	bucket, err := b.open(ctx)
	if err != nil {
		return err
	}
	_, err = bucket.Update(ctx, key, value, revision)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, jetstream.ErrKeyRevisionMismatch):
		return broadcast.ErrConflict
	case strings.Contains(err.Error(), "maximum bytes exceeded"): // its code is that of any failure to store
		return broadcast.ErrFull
	}
	b.bucket.Store(nil)
	return err
}

// open opens the bucket anew after a failure, since NATS may have lost it, or the
// connection be a new one.
func (b *broadcasts) open(ctx context.Context) (jetstream.KeyValue, error) {
	if bucket := b.bucket.Load(); bucket != nil {
		return *bucket, nil
	}
	bucket, err := b.bus.conn().stream.CreateOrUpdateKeyValue(ctx, b.config)
	if err != nil {
		return nil, fmt.Errorf("cannot open the bucket %s: %w", broadcastBucket, err)
	}
	b.bucket.Store(&bucket)
	return bucket, nil
}
