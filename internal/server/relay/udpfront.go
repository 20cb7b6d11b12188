//go:build !js

package relay

import (
	"hash/maphash"
	"net"
	"net/netip"
	"time"

	"github.com/pion/stun/v4"
	"golang.org/x/time/rate"

	"github.com/instep-netcode/instep/internal/server/connlimit"
	"github.com/instep-netcode/instep/internal/webrtc/udppath"
)

const (
	requestRate  = 200 // STUN and TURN requests a second from one address
	requestBurst = 2000
)

// udpFront is the socket that clients send to.
//
// It answers from the address that was asked, since a client's NAT drops anything
// else. Anyone can forge a request's source, so it also limits the answers that
// one address is sent. Addresses share a fixed number of limiters, so that forged
// ones cost no memory.
type udpFront struct {
	*net.UDPConn
	amend    amender
	control  [udppath.ControlSize]byte // used only by ReadFrom, which pion calls from one goroutine
	seed     maphash.Seed
	limiters [4096]*rate.Limiter
}

func newUDPFront(conn *net.UDPConn, amend amender) *udpFront {
	f := &udpFront{UDPConn: conn, amend: amend, seed: maphash.MakeSeed()}
	for i := range f.limiters {
		f.limiters[i] = rate.NewLimiter(requestRate, requestBurst)
	}
	return f
}

func (f *udpFront) ReadFrom(data []byte) (int, net.Addr, error) {
	for {
		n, p, err := udppath.Read(f.UDPConn, data, f.control[:])
		if err != nil {
			return 0, nil, err
		}
		if f.accepts(data[:n], p.Remote.Addr(), time.Now()) {
			return copy(data, f.amend(data[:n])), addrOf(p), nil
		}
	}
}

func (f *udpFront) WriteTo(data []byte, client net.Addr) (int, error) {
	return pathOf(client).On(f.UDPConn).Write(data)
}

func (f *udpFront) accepts(datagram []byte, from netip.Addr, now time.Time) bool {
	// Both class bits of a STUN request are zero (RFC 8489, section 5).
	if !stun.IsMessage(datagram) || datagram[0]&0xc1 != 0 || datagram[1]&0x10 != 0 {
		return true
	}
	slot := maphash.Comparable(f.seed, connlimit.Block(from)) % uint64(len(f.limiters))
	return f.limiters[slot].AllowN(now, 1)
}
