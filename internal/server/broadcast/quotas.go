//go:build !js

package broadcast

import (
	"maps"
	"math"
	"net/netip"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/instep-netcode/instep/internal/server/broadcastwire"
)

const (
	burstSeconds = 10       // how much of RequestRate may be spent at once
	requestBytes = 16 << 10 // of an answer, that count as one more request
	maxAddresses = 1 << 18
	sweepEvery   = 10 * time.Second
)

// quotas counts what each address, and the whole node, is using.
type quotas struct {
	limits Limits

	mu        sync.Mutex
	addresses map[netip.Prefix]*address
	live      map[string]liveBroadcast
	viewers   int
	swept     time.Time
}

// address is what one address is using.
type address struct {
	requests, bytes     *rate.Limiter
	viewers, broadcasts int
}

// liveBroadcast is one that has been written through this node within the lease.
type liveBroadcast struct {
	from  *address
	heard time.Time
}

func newQuotas(limits Limits) *quotas {
	return &quotas{limits: limits, addresses: map[netip.Prefix]*address{}, live: map[string]liveBroadcast{}}
}

// admit counts a request, and returns the entry of its address.
func (q *quotas) admit(block netip.Prefix) (*address, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.sweep()
	a := q.addresses[block]
	if a == nil {
		if len(q.addresses) >= maxAddresses {
			return nil, refuse(broadcastwire.OverQuota, "the server is at its limit of %d addresses; try again later", maxAddresses)
		}
		l := q.limits
		a = &address{
			requests: rate.NewLimiter(rate.Limit(l.RequestRate), l.RequestRate*burstSeconds),
			bytes:    rate.NewLimiter(rate.Limit(float64(l.BytesPerAddress)/l.Keep.Seconds()), int(min(l.BytesPerAddress, math.MaxInt))),
		}
		q.addresses[block] = a
	}
	if !a.requests.Allow() {
		return nil, refuse(broadcastwire.OverQuota, "one address may make %d requests a second; try again shortly", q.limits.RequestRate)
	}
	return a, nil
}

// sweep now and then forgets the broadcasts that have fallen silent, and the
// addresses that are as good as new. q.mu is held.
func (q *quotas) sweep() {
	if time.Since(q.swept) < sweepEvery {
		return
	}
	q.swept = time.Now()
	for name, b := range q.live {
		if time.Since(b.heard) > lease {
			q.drop(name)
		}
	}
	full := func(l *rate.Limiter) bool { return l.Tokens() >= float64(l.Burst()) }
	maps.DeleteFunc(q.addresses, func(_ netip.Prefix, a *address) bool {
		return a.viewers == 0 && a.broadcasts == 0 && full(a.requests) && full(a.bytes)
	})
}

// watch counts a viewer until unwatch.
func (q *quotas) watch(a *address) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.viewers >= q.limits.Viewers {
		return refuse(broadcastwire.OverQuota, "the server is at its limit of %d viewers; try again later", q.limits.Viewers)
	}
	if a.viewers >= q.limits.ViewersPerAddress {
		return refuse(broadcastwire.OverQuota, "one address may have %d viewers; close one first", q.limits.ViewersPerAddress)
	}
	q.viewers++
	a.viewers++
	return nil
}

// unwatch charges a viewer's later requests for the bytes that it was sent.
func (q *quotas) unwatch(a *address, sent int) {
	a.requests.ReserveN(time.Now(), min(sent/requestBytes, a.requests.Burst()))
	q.mu.Lock()
	defer q.mu.Unlock()
	q.viewers--
	a.viewers--
}

// publish counts a broadcast as live, and the bytes that it adds to the store.
func (q *quotas) publish(a *address, name string, bytes int) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	b, known := q.live[name]
	switch l := q.limits; {
	case !known && len(q.live) >= l.Broadcasts:
		return refuse(broadcastwire.OverQuota, "the server is at its limit of %d broadcasts; try again later", l.Broadcasts)
	case b.from != a && a.broadcasts >= l.BroadcastsPerAddress:
		return refuse(broadcastwire.OverQuota, "one address may publish %d broadcasts; close one first", l.BroadcastsPerAddress)
	case !a.bytes.AllowN(time.Now(), bytes):
		return refuse(broadcastwire.OverQuota, "one address may publish %d KiB in %v; try again later", l.BytesPerAddress>>10, l.Keep)
	}
	q.drop(name)
	q.live[name] = liveBroadcast{from: a, heard: time.Now()}
	a.broadcasts++
	return nil
}

// finish stops counting a broadcast as live.
func (q *quotas) finish(name string) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.drop(name)
}

func (q *quotas) drop(name string) {
	if b, known := q.live[name]; known {
		b.from.broadcasts--
		delete(q.live, name)
	}
}

func (q *quotas) size() (broadcasts, viewers int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.sweep()
	return len(q.live), q.viewers
}
