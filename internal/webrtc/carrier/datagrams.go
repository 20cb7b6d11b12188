//go:build !js

package carrier

import (
	"bytes"
	"errors"
	"io"
	"net"
	"sync"
	"time"

	"github.com/pion/dtls/v3"

	"github.com/instep-netcode/instep/internal/webrtc/seal"
)

// greetInterval is the time between pings until the peer shows that it has the keys.
const greetInterval = 100 * time.Millisecond

// datagrams is the way between two native peers: one sealed datagram for each
// packet, written by the sender's goroutine and opened by the socket's. Nothing is
// queued, acknowledged or sent again.
type datagrams struct {
	listener Listener
	heard    chan struct{} // closed by the first datagram that opens
	pinged   chan struct{} // holds a token while a pong is owed

	sending sync.Mutex
	path    net.PacketConn
	sealer  *seal.Sealer

	receiving sync.Mutex
	opener    *seal.Opener // nil until the handshake is done
	early     []byte       // the last datagram that came before that
	opened    bool
}

func newDatagrams(listener Listener) *datagrams {
	return &datagrams{listener: listener, heard: make(chan struct{}), pinged: make(chan struct{}, 1)}
}

// run carries packets until DTLS is closed, by either side.
func (d *datagrams) run(path net.PacketConn, secure *dtls.Conn, client bool) error {
	state, ok := secure.ConnectionState()
	if !ok {
		return errors.New("DTLS has no keys")
	}
	material, err := state.ExportKeyingMaterial(seal.Label, nil, seal.MaterialSize)
	if err != nil {
		return err
	}
	sealer, opener, err := seal.New(material, client)
	if err != nil {
		return err
	}
	d.receiving.Lock()
	d.path, d.sealer, d.opener = path, sealer, opener
	d.open(d.early)
	d.receiving.Unlock()

	closed := make(chan struct{})
	defer close(closed)
	go d.greet(closed)
	go d.answer(closed)
	_, err = io.Copy(io.Discard, secure)
	return err
}

func (d *datagrams) greet(closed <-chan struct{}) {
	for {
		d.ping()
		select {
		case <-time.After(greetInterval):
		case <-d.heard:
			return
		case <-closed:
			return
		}
	}
}

// answer sends the pongs, since a socket's goroutine must never write. When ICE
// fails, the agent waits for those goroutines to end, and a write waits for the agent.
func (d *datagrams) answer(closed <-chan struct{}) {
	for {
		select {
		case <-d.pinged:
			d.write(seal.Pong, nil)
		case <-closed:
			return
		}
	}
}

// claim takes a datagram from any of the path's sockets, if it is a sealed one.
// Where it came from does not matter, since only the peer has the key.
func (d *datagrams) claim(datagram []byte) bool {
	if !seal.Is(datagram) {
		return false
	}
	d.receiving.Lock()
	defer d.receiving.Unlock()
	if d.opener == nil {
		d.early = bytes.Clone(datagram)
	} else {
		d.open(datagram)
	}
	return true
}

// open handles one datagram. d.receiving is held.
func (d *datagrams) open(datagram []byte) {
	kind, packet, ok := d.opener.Open(datagram)
	if !ok {
		return
	}
	if !d.opened {
		d.opened = true
		close(d.heard)
		d.listener.Opened()
	}
	switch kind {
	case seal.Packet:
		d.listener.Received(packet)
	case seal.Ping:
		d.listener.Heard()
		select {
		case d.pinged <- struct{}{}:
		default: // one pong answers them all
		}
	case seal.Pong:
		d.listener.Heard()
	}
}

func (d *datagrams) write(kind seal.Kind, payload []byte) {
	d.sending.Lock()
	defer d.sending.Unlock()
	if datagram, ok := d.sealer.Seal(kind, payload); ok {
		_, _ = d.path.WriteTo(datagram, nil) // like any datagram, it may be lost
	}
}

func (d *datagrams) send(packet []byte) { d.write(seal.Packet, packet) }
func (d *datagrams) ping()              { d.write(seal.Ping, nil) }

// hangUp has nothing to wait for, since every packet has left already.
func (d *datagrams) hangUp() { d.listener.Closed() }
