//go:build !js

package broadcast

import (
	"sync"
	"time"

	"golang.org/x/sync/singleflight"
)

// cache keeps what was loaded lately, so that the store is asked once however many
// viewers want a thing. It holds two generations, and drops the older when the
// newer has grown to half of cacheBytes.
type cache[V any] struct {
	lifetime time.Duration
	loading  singleflight.Group

	mu           sync.Mutex
	newer, older map[string]cached[V]
	size         int // of newer
}

type cached[V any] struct {
	value   V
	expires time.Time
}

// get returns a key's value. If it must be loaded, all who ask meanwhile share the
// result. A failure is not kept.
func (c *cache[V]) get(key string, load func() (value V, size int, err error)) (V, error) {
	if value, ok := c.peek(key); ok {
		return value, nil
	}
	shared, err, _ := c.loading.Do(key, func() (any, error) {
		value, size, err := load()
		if err == nil {
			c.put(key, value, size)
		}
		return value, err
	})
	return shared.(V), err
}

func (c *cache[V]) peek(key string) (V, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	found, ok := c.newer[key]
	if !ok {
		found = c.older[key]
	}
	return found.value, time.Now().Before(found.expires)
}

func (c *cache[V]) put(key string, value V, size int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.newer == nil || c.size > cacheBytes/2 {
		c.newer, c.older, c.size = map[string]cached[V]{}, c.newer, 0
	}
	c.newer[key] = cached[V]{value, time.Now().Add(c.lifetime)}
	c.size += entryCost + len(key) + size
}

func (c *cache[V]) forget(key string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.newer, key)
	delete(c.older, key)
}
