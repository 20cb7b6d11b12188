//go:build !js

package icepath

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"strconv"
	"sync"
	"syscall"
	"time"

	"github.com/pion/dtls/v3"
	dtlsnet "github.com/pion/dtls/v3/pkg/net"
	"github.com/pion/logging"
	"github.com/pion/stun/v4"
	"github.com/pion/turn/v5"
)

const (
	lineQueue = 256                    // messages; more are dropped
	staleTime = 250 * time.Millisecond // after which a queued packet is worth nothing
	// streamBuffer is the bytes that TCP may hold. What waits there cannot be dropped.
	streamBuffer = 32 << 10
)

// line is a connection to a TURN server whose writes never wait.
type line struct {
	net.PacketConn        // splits conn into messages
	protocol       string // as ICE names it
	conn           net.Conn
	queue          chan queued
	closing        chan struct{}
	writing        sync.WaitGroup
}

type queued struct {
	message []byte
	at      time.Time
}

// dialLine connects over a network such as "udp4" or "tcp". It gives up with ctx,
// which matters where a firewall drops TCP: the system would try for two minutes.
func dialLine(ctx context.Context, network string, server *stun.URI, loggers logging.LoggerFactory) (*line, error) {
	conn, err := new(net.Dialer).DialContext(ctx, network, net.JoinHostPort(server.Host, strconv.Itoa(server.Port)))
	if err != nil {
		return nil, err
	}
	l := &line{conn: conn, queue: make(chan queued, lineQueue), closing: make(chan struct{})}
	if stream, ok := conn.(*net.TCPConn); ok {
		err = l.overStream(ctx, stream, server)
	} else {
		err = l.overDatagrams(ctx, conn, server, loggers)
	}
	if err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	l.writing.Go(l.write)
	return l, nil
}

func (l *line) overStream(ctx context.Context, conn *net.TCPConn, server *stun.URI) error {
	_ = conn.SetWriteBuffer(streamBuffer) // the system's default will do
	l.protocol, l.PacketConn = "tcp", turn.NewSTUNConn(conn)
	if !server.IsSecure() {
		return nil
	}
	secure := tls.Client(conn, &tls.Config{ServerName: server.Host})
	l.protocol, l.PacketConn = "tls", turn.NewSTUNConn(secure)
	return secure.HandshakeContext(ctx)
}

func (l *line) overDatagrams(ctx context.Context, conn net.Conn, server *stun.URI, loggers logging.LoggerFactory) error {
	l.protocol, l.PacketConn = "udp", dtlsnet.PacketConnFromConn(conn)
	if !server.IsSecure() {
		return nil
	}
	secure, err := dtls.ClientWithOptions(l.PacketConn, conn.RemoteAddr(), dtls.WithServerName(server.Host), dtls.WithLoggerFactory(loggers))
	if err != nil {
		return err
	}
	l.protocol, l.PacketConn = "dtls", dtlsnet.PacketConnFromConn(secure)
	return secure.HandshakeContext(ctx)
}

// RemoteAddr tells the TURN client whose messages to take.
func (l *line) RemoteAddr() net.Addr { return l.conn.RemoteAddr() }

// read passes on each message until the line ends.
func (l *line) read(deliver func(message []byte, from net.Addr)) {
	buffer := make([]byte, 64<<10)
	for {
		n, from, err := l.ReadFrom(buffer)
		switch {
		case err == nil:
			deliver(buffer[:n], from)
		case !l.survives(err):
			return
		}
	}
}

// survives reports whether err cost only one message. A UDP socket passes on what
// ICMP says about earlier packets, as during an outage.
func (l *line) survives(err error) bool {
	_, fromSystem := errors.AsType[syscall.Errno](err)
	return fromSystem && l.protocol == "udp"
}

// WriteTo queues a message for the server, or drops it. TURN repeats its requests.
func (l *line) WriteTo(message []byte, _ net.Addr) (int, error) {
	select {
	case l.queue <- queued{bytes.Clone(message), time.Now()}:
	default:
	}
	return len(message), nil
}

func (l *line) write() {
	for {
		select {
		case q := <-l.queue:
			l.send(q)
		case <-l.closing:
			for range len(l.queue) {
				l.send(<-l.queue)
			}
			return
		}
	}
}

func (l *line) send(q queued) {
	if time.Since(q.at) < staleTime {
		_, _ = l.PacketConn.WriteTo(q.message, l.conn.RemoteAddr()) // the reader notices a line that broke
	}
}

// Close sends what is queued, for staleTime at most. Call it once.
func (l *line) Close() error {
	cut := time.AfterFunc(staleTime, func() { _ = l.conn.Close() })
	defer cut.Stop()
	close(l.closing)
	l.writing.Wait()
	return l.PacketConn.Close()
}
