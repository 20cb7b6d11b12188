//go:build !js

package relay

import (
	"net"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/pion/stun/v4"
	"github.com/pion/turn/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/internal/webrtc/udppath"
)

// The rules are tested as functions: no test in this file opens a socket.

var (
	ip      = netip.MustParseAddr
	ipPort  = netip.MustParseAddrPort
	network = netip.MustParsePrefix
)

func TestOnlyPublicAddressesArePermittedByDefault(t *testing.T) {
	for _, addr := range strings.Fields(`
		0.0.0.0 0.1.2.3 127.0.0.1 127.255.0.9 10.0.0.1 172.16.0.1 172.31.255.255 192.168.1.1
		169.254.169.254 100.64.0.1 100.100.100.200 168.63.129.16 192.0.0.192 198.18.0.1 203.0.113.1
		224.0.0.251 239.255.255.250 240.0.0.1 255.255.255.255
		:: ::1 fe80::1 fe80::1%eth0 fc00::1 fd00:ec2::254 fec0::1 ff02::1 ff0e::1 2001:db8::1 2001:db8::1%eth0
		::ffff:127.0.0.1 ::ffff:10.0.0.1 ::127.0.0.1 64:ff9b::a00:1 64:ff9b:1::1 2002:7f00:1:: 2001::1`) {
		assert.False(t, policy{}.permits(ip(addr)), addr)
	}
	assert.False(t, policy{}.permits(netip.Addr{}))
	for _, addr := range strings.Fields(`11.0.0.1 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 223.255.255.1 ::ffff:11.0.0.1 2a00::1 2001:200::1`) {
		assert.True(t, policy{}.permits(ip(addr)), addr)
	}
}

func TestDenyBeatsAllowAndAllowBeatsTheDefault(t *testing.T) {
	p := policy{
		allow: []netip.Prefix{network("10.0.0.0/8"), network("224.0.0.0/4")},
		deny:  []netip.Prefix{network("10.9.0.0/16"), network("12.0.0.0/8")},
		own:   []netip.Addr{ip("11.0.0.1")},
	}
	for addr, want := range map[string]bool{
		"10.0.0.1": true, "::ffff:10.0.0.1": true, "11.0.0.2": true,
		"10.9.0.1": false, "::ffff:12.0.0.1": false, "192.168.0.1": false, "224.0.0.1": false, "11.0.0.1": false,
	} {
		assert.Equal(t, want, p.permits(ip(addr)), addr)
	}
}

func TestOnThisMachineOnlyOtherRelaysAreInReach(t *testing.T) {
	a, err := newAllocator(Config{PublicIP: ip("11.0.0.1")}, netip.IPv6Unspecified())
	require.NoError(t, err)
	a.sockets[50000] = &socket{}

	to, ok := a.route(ipPort("11.0.0.1:50000"), a.public, a.local)
	assert.True(t, ok)
	assert.Equal(t, ipPort("127.0.0.1:50000"), to)
	from, ok := a.route(to, a.local, a.public)
	assert.True(t, ok)
	assert.Equal(t, ipPort("11.0.0.1:50000"), from)

	unplugged := &socket{allocator: a, UDPConn: &net.UDPConn{}} // an attempt to send fails
	send := func(to string) error {
		_, err := unplugged.WriteTo([]byte("x"), net.UDPAddrFromAddrPort(ipPort(to)))
		return err
	}
	for _, dropped := range []string{"11.0.0.1:53", "11.0.0.1:3478", "11.0.0.1:50001", "127.0.0.1:50000", "10.0.0.1:50000"} {
		assert.NoError(t, send(dropped), dropped)
	}
	assert.Error(t, send("11.0.0.2:50000"))
}

func TestThePublicAddressIsFoundOrAskedFor(t *testing.T) {
	var none netip.Addr
	everywhere := netip.IPv6Unspecified()
	rented := []netip.Addr{ip("127.0.0.1"), ip("10.0.0.2"), ip("11.0.0.1")}
	for _, c := range []struct {
		given, bound netip.Addr
		own          []netip.Addr
		want         netip.Addr
	}{
		{none, ip("127.0.0.1"), rented, ip("127.0.0.1")},
		{none, everywhere, rented, ip("11.0.0.1")},
		{ip("11.0.0.9"), ip("10.0.0.2"), rented, ip("11.0.0.9")},
		{none, everywhere, rented[:2], none},
		{ip("11.0.0.1"), ip("127.0.0.1"), rented, none},
		{ip("2a00::1"), ip("10.0.0.2"), rented, none},
		{ip("0.0.0.0"), everywhere, rented, none},
	} {
		got, err := publicAddr(c.given, c.bound, c.own)
		if c.want.IsValid() {
			assert.NoError(t, err)
			assert.Equal(t, c.want, got)
		} else {
			assert.ErrorIs(t, err, ErrPublicIP, "%+v", c)
		}
	}
}

func TestTheIPv6AddressIsFoundOnlyIfTheServerListensOnIt(t *testing.T) {
	var none netip.Addr
	own := []netip.Addr{ip("::1"), ip("fe80::1"), ip("fd00::1"), ip("11.0.0.1"), ip("2a00::1")}
	for bound, want := range map[string]netip.Addr{"::": ip("2a00::1"), "0.0.0.0": none, "11.0.0.1": none} {
		got, err := publicIPv6(none, ip(bound), own)
		assert.NoError(t, err)
		assert.Equal(t, want, got, bound)
	}
	_, err := publicIPv6(ip("2a00::1"), ip("11.0.0.1"), own)
	assert.ErrorIs(t, err, ErrPublicIP)
}

func TestRelaysReachTheSequencersPortAndNoOtherOfTheirMachine(t *testing.T) {
	seen := ipPort("11.0.0.1:7800")
	a, err := newAllocator(Config{PublicIP: seen.Addr(), Sequencers: Neighbour{Public: seen, Bound: ip("::")}}, ip("::"))
	require.NoError(t, err)
	to, ok := a.outward(seen)
	assert.True(t, ok)
	assert.Equal(t, ipPort("127.0.0.1:7800"), to)
	from, ok := a.inward(to)
	assert.True(t, ok)
	assert.Equal(t, seen, from)
	for _, other := range []string{"11.0.0.1:7801", "127.0.0.1:7800"} {
		_, ok = a.outward(ipPort(other))
		assert.False(t, ok, other)
	}
}

func TestAPathSurvivesItsTripThroughPion(t *testing.T) {
	for _, p := range []udppath.Path{
		{Remote: ipPort("11.0.0.2:9")},
		{Remote: ipPort("11.0.0.2:9"), Local: ip("11.0.0.1")},
		{Remote: ipPort("[2a00::2]:9"), Local: ip("2a00::1")},
		{Remote: ipPort("[fe80::2%eth0]:9"), Local: ip("fe80::1")},
	} {
		assert.Equal(t, p, pathOf(addrOf(p)))
	}
}

func TestExpiredCredentialsKeepARelayButOpenNone(t *testing.T) {
	expires := time.Unix(2_000_000_000, 0)
	username, password := Credentials(secret, "a:room-name", 7, network("192.0.2.1/32"), expires)
	assert.Regexp(t, `^2000000000:[0-9a-f]{16}-[0-9a-f]{16}$`, username)
	accepted := func(method stun.Method, after time.Duration) bool {
		_, key, ok := authenticate(secret, &turn.RequestAttributes{Username: username, Realm: "r", Method: method}, expires.Add(after))
		return ok && assert.Equal(t, turn.GenerateAuthKey(username, "r", password), key)
	}
	assert.True(t, accepted(stun.MethodAllocate, 0))
	assert.False(t, accepted(stun.MethodAllocate, time.Second))
	for _, method := range []stun.Method{stun.MethodRefresh, stun.MethodCreatePermission, stun.MethodChannelBind} {
		assert.True(t, accepted(method, maxOverrun))
		assert.False(t, accepted(method, maxOverrun+time.Second))
	}
}

func TestAPeerOverItsRateCostsItsNeighbourNothing(t *testing.T) {
	l := ledger{accounts: map[string]*account{}, quotas: Quotas{Quota{9, 10_000}, Quota{9, 15_000}, Quota{9, 18_000}}}
	greedy, neighbour, stranger := l.open("a-home"), l.open("b-home"), l.open("c-away")
	now := time.Unix(1, 0)
	passed := func(accounts []*account) (bytes int) {
		for range 100 {
			if spend(accounts, 1000, now) {
				bytes += 1000
			}
		}
		return bytes
	}
	assert.Equal(t, []int{10_000, 5000, 3000}, []int{passed(greedy), passed(neighbour), passed(stranger)})
	now = now.Add(time.Second / 2)
	assert.Equal(t, 5000, passed(greedy))

	l.close(greedy)
	l.close(neighbour)
	l.close(stranger)
	assert.Empty(t, l.accounts)
}

func TestRequestsAreLimitedForEachAddressButDataIsNot(t *testing.T) {
	f, now := newUDPFront(nil, nil), time.Unix(1, 0)
	request := stun.MustBuild(stun.TransactionID, stun.BindingRequest).Raw
	for range requestBurst {
		require.True(t, f.accepts(request, ip("192.0.2.1"), now))
	}
	assert.False(t, f.accepts(request, ip("192.0.2.1"), now))
	assert.True(t, f.accepts(request, ip("192.0.2.1"), now.Add(time.Second)))
	assert.True(t, f.accepts(stun.MustBuild(stun.TransactionID, stun.NewType(stun.MethodSend, stun.ClassIndication)).Raw, ip("192.0.2.1"), now))
	assert.True(t, f.accepts(append([]byte{0x40, 0}, request[2:]...), ip("192.0.2.1"), now), "channel data")
}
