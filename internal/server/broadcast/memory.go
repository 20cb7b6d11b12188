//go:build !js

package broadcast

import (
	"container/list"
	"context"
	"sync"
	"time"
)

// memory is the Store of a node that works alone.
type memory struct {
	keep  time.Duration
	limit int64

	mu       sync.Mutex
	entries  map[string]*list.Element
	byAge    list.List // of *entry, the oldest first
	size     int64
	revision uint64
}

type entry struct {
	key      string
	value    []byte
	revision uint64
	written  time.Time
}

func (e *entry) size() int64 { return int64(entryCost + len(e.key) + len(e.value)) }

func newMemory(keep time.Duration, limit int64) *memory {
	return &memory{keep: keep, limit: limit, entries: map[string]*list.Element{}}
}

func (m *memory) Get(_ context.Context, key string) ([]byte, uint64, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	e := m.find(key)
	return e.value, e.revision, nil
}

func (m *memory) Put(_ context.Context, key string, value []byte, revision uint64) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	old := m.find(key)
	if old.revision != revision {
		return ErrConflict
	}
	e := &entry{key: key, value: value, revision: m.revision + 1, written: time.Now()}
	// A key that exists may always be rewritten, so that a full store still lets
	// publishers keep their names. Such values are small.
	if revision == 0 && m.size+e.size() > m.limit {
		return ErrFull
	}
	if revision != 0 {
		m.remove(m.entries[key])
	}
	m.entries[key] = m.byAge.PushBack(e)
	m.size += e.size()
	m.revision++
	return nil
}

// find forgets what is too old, and returns a key's entry or the zero one.
func (m *memory) find(key string) entry {
	for oldest := m.byAge.Front(); oldest != nil && time.Since(oldest.Value.(*entry).written) >= m.keep; oldest = m.byAge.Front() {
		m.remove(oldest)
	}
	if element := m.entries[key]; element != nil {
		return *element.Value.(*entry)
	}
	return entry{}
}

func (m *memory) remove(element *list.Element) {
	e := m.byAge.Remove(element).(*entry)
	delete(m.entries, e.key)
	m.size -= e.size()
}
