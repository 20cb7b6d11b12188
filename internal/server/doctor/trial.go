//go:build !js

package doctor

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"time"

	"github.com/pion/stun/v4"

	"github.com/instep-netcode/instep/internal/server/connlimit"
	"github.com/instep-netcode/instep/internal/server/relay"
)

const resendWait = 200 * time.Millisecond

var (
	errNothingPasses = errors.New("it opens relays, but nothing passes between two of them")
	errNearby        = errors.New("relays serve only public addresses, so run the doctor from the internet to try these")
)

// wrongSource is an answer from another address than the one that was asked.
type wrongSource struct{ source netip.AddrPort }

func (e wrongSource) Error() string { return fmt.Sprintf("the answer came from %v", e.source) }

// trial is an attempt to use one endpoint. It gathers facts, and a diagnosis judges them.
type trial struct {
	endpoint
	cfg Config

	err    error // nil if the endpoint works
	took   time.Duration
	seenAs netip.AddrPort // this machine, by the server

	// The rest is for TURN.
	realm        string
	relay        netip.AddrPort
	allowsInside bool  // it is not Instep's, and grants a permission for a private address
	triedPorts   bool  // a packet was sent straight to the relay
	portsErr     error // and this came of it
}

func (t *trial) run(ctx context.Context) {
	if t.check != STUN {
		t.err = t.tryTURN(ctx)
		return
	}
	conn, err := net.ListenUDP("udp", nil)
	if err != nil {
		t.err = err
		return
	}
	defer conn.Close()
	began := time.Now()
	t.seenAs, t.err = t.askAddress(ctx, conn)
	t.took = time.Since(began)
}

// askAddress sends a binding request. Unlike pion's client, it minds the source of
// the answer, as a NAT does.
func (t *trial) askAddress(ctx context.Context, conn net.PacketConn) (netip.AddrPort, error) {
	request := stun.MustBuild(stun.TransactionID, stun.BindingRequest)
	var mapped stun.XORMappedAddress
	source, err := t.repeat(ctx, request.Raw, conn, t.addr, conn, func(packet []byte) bool {
		answer := &stun.Message{Raw: packet}
		return answer.Decode() == nil && answer.TransactionID == request.TransactionID && mapped.GetFrom(answer) == nil
	})
	if err == nil && source != t.addr {
		err = wrongSource{source}
	}
	return connlimit.AddrPort(&net.UDPAddr{IP: mapped.IP, Port: mapped.Port}), err
}

// tryTURN opens two relays, as two players would, and sends a packet between them.
func (t *trial) tryTURN(ctx context.Context) error {
	began := time.Now()
	near, err := t.allocate(ctx, t.cfg)
	if err != nil {
		return err
	}
	defer near.close()
	t.took, t.relay, t.realm = time.Since(began), near.address(), near.client.Realm().String()
	far, err := t.allocate(ctx, t.cfg)
	if err != nil {
		return err
	}
	defer far.close()

	// Closing the clients ends any request that the server leaves unanswered.
	ctx, cancel := context.WithTimeout(ctx, 3*t.cfg.Timeout)
	defer cancel()
	defer context.AfterFunc(ctx, near.close)()
	defer context.AfterFunc(ctx, far.close)()

	if far.client.CreatePermission(near.LocalAddr()) != nil {
		return errNothingPasses
	}
	if _, err := t.pass(ctx, near, far.address(), far); err != nil {
		return errNothingPasses
	}
	// No packet is sent there. Instep's server grants all, and drops the packets.
	t.allowsInside = t.realm != relay.Realm && near.client.CreatePermission(&net.UDPAddr{IP: net.IP{10, 0, 0, 1}, Port: 9}) == nil
	if t.check == TURNOverUDP && t.addr.Addr().Is4() == t.relay.Addr().Is4() {
		t.triedPorts, t.portsErr = true, t.tryPorts(ctx, near)
	}
	return nil
}

// tryPorts plays a player that has no relay of its own, and sends to another's.
func (t *trial) tryPorts(ctx context.Context, relayed *allocation) error {
	conn, err := net.ListenUDP("udp", nil)
	if err != nil {
		return err
	}
	defer conn.Close()
	t.seenAs, err = t.askAddress(ctx, conn)
	if err != nil {
		return err
	}
	if isLocal(t.seenAs.Addr()) {
		return errNearby
	}
	if err := relayed.client.CreatePermission(net.UDPAddrFromAddrPort(t.seenAs)); err != nil {
		return err
	}
	seenByRelay, err := t.pass(ctx, conn, t.relay, relayed)
	if err != nil {
		return err
	}
	source, err := t.pass(ctx, relayed, seenByRelay, conn)
	if err == nil && source != t.relay {
		return wrongSource{source}
	}
	return err
}

// pass gets one packet from sender to receiver, and returns the source that it has there.
func (t *trial) pass(ctx context.Context, sender net.PacketConn, to netip.AddrPort, receiver net.PacketConn) (netip.AddrPort, error) {
	sent := []byte(rand.Text())
	return t.repeat(ctx, sent, sender, to, receiver, func(packet []byte) bool { return bytes.Equal(packet, sent) })
}

// repeat sends a packet until receiver gets one that is wanted, and returns its source.
func (t *trial) repeat(ctx context.Context, packet []byte, sender net.PacketConn, to netip.AddrPort, receiver net.PacketConn, wanted func([]byte) bool) (netip.AddrPort, error) {
	ctx, cancel := context.WithTimeout(ctx, t.cfg.Timeout)
	defer cancel()
	buffer := make([]byte, 1<<16)
	for ctx.Err() == nil {
		if _, err := sender.WriteTo(packet, net.UDPAddrFromAddrPort(to)); err != nil {
			return netip.AddrPort{}, err
		}
		_ = receiver.SetReadDeadline(time.Now().Add(resendWait))
		for {
			n, source, err := receiver.ReadFrom(buffer)
			if err != nil {
				break
			}
			if wanted(buffer[:n]) {
				return connlimit.AddrPort(source), nil
			}
		}
	}
	return netip.AddrPort{}, ctx.Err()
}
