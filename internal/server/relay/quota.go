//go:build !js

package relay

import (
	"strings"
	"time"

	"golang.org/x/time/rate"
)

// Quota bounds what one party may use. A peer needs a relay for each other peer
// and each way in which it reaches the server.
type Quota struct {
	Relays int
	Rate   int // bytes a second, both directions together
}

// Quotas apply all at once.
type Quotas struct{ Peer, Address, Server Quota }

// account is what one party is using.
type account struct {
	name   string
	relays int
	bytes  *rate.Limiter
}

// ledger has an account for each party with a relay.
type ledger struct {
	quotas   Quotas
	accounts map[string]*account
}

// parties returns the quota of everyone who is charged for user, by name.
func (l *ledger) parties(user string) map[string]Quota {
	peer, address, _ := strings.Cut(user, "-")
	return map[string]Quota{"peer " + peer: l.quotas.Peer, "address " + address: l.quotas.Address, "server": l.quotas.Server}
}

func (l *ledger) hasRoom(user string) bool {
	for name, quota := range l.parties(user) {
		if a := l.accounts[name]; a != nil && a.relays >= quota.Relays {
			return false
		}
	}
	return true
}

// open charges one relay to user.
func (l *ledger) open(user string) (charged []*account) {
	for name, quota := range l.parties(user) {
		a := l.accounts[name]
		if a == nil {
			a = &account{name: name, bytes: rate.NewLimiter(rate.Limit(quota.Rate), max(quota.Rate, maxDatagram))}
			l.accounts[name] = a
		}
		a.relays++
		charged = append(charged, a)
	}
	return charged
}

func (l *ledger) close(charged []*account) {
	for _, a := range charged {
		a.relays--
		if a.relays == 0 {
			delete(l.accounts, a.name)
		}
	}
}

// spend charges bytes to all the accounts or to none, so that what a peer sends
// over its own quota costs its neighbours nothing.
func spend(accounts []*account, bytes int, now time.Time) bool {
	for _, a := range accounts {
		if a.bytes.TokensAt(now) < float64(bytes) {
			return false
		}
	}
	for _, a := range accounts {
		a.bytes.ReserveN(now, bytes)
	}
	return true
}
