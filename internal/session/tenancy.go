package session

import (
	"hash/maphash"
	"reflect"
	"sync/atomic"

	"github.com/instep-netcode/instep/transport"
)

// tenancy is one session's use of a Conn. It finds two sessions that are updated on
// the same one, and so take each other's packets.
//
// A Conn cannot be asked, and an earlier session that the game has merely dropped
// is no mistake. So each session keeps putting its tenancy in a slot that belongs
// to its Conn. If it finds another's there in between, both are alive. Conns that
// share a slot only delay that.
type tenancy struct {
	conn    uintptr // the address, which keeps nothing alive
	number  uint64  // a later session has a higher one
	slot    *atomic.Pointer[tenancy]
	renewed bool
}

var (
	tenancies     [256]atomic.Pointer[tenancy]
	tenancyCount  atomic.Uint64
	tenancyHashes = maphash.MakeSeed()
)

// newTenancy returns nil for a Conn that has no address of its own.
func newTenancy(conn transport.Conn) *tenancy {
	v := reflect.ValueOf(conn)
	if v.Kind() != reflect.Pointer || v.Type().Elem().Size() == 0 {
		return nil
	}
	slot := maphash.Comparable(tenancyHashes, v.Pointer()) % uint64(len(tenancies))
	return &tenancy{conn: v.Pointer(), number: tenancyCount.Add(1), slot: &tenancies[slot]}
}

// renew reports whether no earlier session has used the Conn since the last call.
func (t *tenancy) renew() bool {
	if t == nil {
		return true
	}
	last, first := t.slot.Swap(t), !t.renewed
	t.renewed = true
	return first || last.conn != t.conn || last.number >= t.number
}
