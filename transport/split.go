package transport

import (
	"encoding/binary"
	"hash/crc32"
	"sync"
)

// What a packet of a [Splitter] holds. It starts with a varint that has this in
// its low bits and the channel's number above them.
const (
	partWhole  = iota // a channel's packet
	partFirst         // the checksum and first half of one that leaves no room for the varint
	partSecond        // the checksum and second half
	partClosed        // nothing: the sender has closed the channel
	partBits   = 2
)

// Splitter carries several Conns, its channels, over one. Different goroutines may
// use different channels.
type Splitter struct {
	mu       sync.Mutex
	conn     Conn
	channels map[uint32]*channel
	halves   halves
	server   serverPeers
	out      []byte // the packet that is being built
	closed   bool
}

// Split returns a Splitter of conn, so that a lobby, chat or voice can run beside a
// session. Every peer must split its Conn, and send and receive only on channels.
//
// It starts no goroutine: Receive or Peers on any channel sorts the packets that wait.
// Once conn is closed every channel is, and its Send returns [ErrClosed].
func Split(conn Conn) *Splitter {
	finder, _ := conn.(SequencerFinder)
	return &Splitter{conn: conn, channels: map[uint32]*channel{}, server: serverPeers{finder: finder}, out: make([]byte, 0, MaxPacket)}
}

// Open returns the channel with a number, which exchanges packets with the channels
// of that number on other peers. Until it is opened, packets for it are dropped. If
// it is open already, Open returns the same Conn.
//
// A number below 32 adds one byte to each packet, and one below 4,096 two. A packet
// that has no room for them travels in two halves.
//
// Closing a channel takes this peer out of that channel's Peers on those who hear of
// it, for good, so do not open its number again. Closing the last one that is open
// closes the Splitter.
//
// A channel is a [BrowserReporter] and a [SequencerFinder], as far as the Conn under it
// is. A server's sequencer knows no channels, so it is a peer only of the one that asked last.
func (s *Splitter) Open(number uint32) Conn {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.channels[number] == nil {
		s.channels[number] = &channel{splitter: s, number: number}
	}
	return s.channels[number]
}

// Close closes every channel, and the Conn under them.
func (s *Splitter) Close() error {
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	return s.conn.Close()
}

// send sends a channel's packet, whole if it fits.
func (s *Splitter) send(to Peer, number uint32, data []byte) error {
	if s.server.has(to) {
		return s.conn.Send(to, data)
	}
	header := s.header(number, partWhole)
	if len(header)+len(data) <= MaxPacket {
		return s.conn.Send(to, append(header, data...))
	}
	sum, middle := crc32.ChecksumIEEE(data), len(data)/2
	header = binary.LittleEndian.AppendUint32(s.header(number, partFirst), sum)
	if err := s.conn.Send(to, append(header, data[:middle]...)); err != nil {
		return err
	}
	header = binary.LittleEndian.AppendUint32(s.header(number, partSecond), sum)
	return s.conn.Send(to, append(header, data[middle:]...))
}

func (s *Splitter) header(number uint32, part uint64) []byte {
	return binary.AppendUvarint(s.out[:0], uint64(number)<<partBits|part)
}

// sort moves one packet from the Conn to its channel, and reports whether there was one.
func (s *Splitter) sort() bool {
	packet, ok := s.conn.Receive()
	if !ok {
		return false
	}
	if s.server.has(packet.From) {
		if c := s.server.asker; !c.closed {
			c.inbox.put(packet.From, packet.Data)
		}
		return true
	}
	header, size := binary.Uvarint(packet.Data)
	number := uint32(header >> partBits)
	c := s.channels[number]
	if size <= 0 || len(packet.Data) > MaxPacket || uint64(number) != header>>partBits || c == nil {
		return true
	}
	switch part, body := header&(1<<partBits-1), packet.Data[size:]; part {
	case partWhole:
		c.inbox.put(packet.From, body)
	case partClosed:
		c.forget(packet.From)
	default:
		if whole, joined := s.halves.join(packet.From, number, part == partFirst, body); joined {
			c.inbox.put(packet.From, whole)
		}
	}
	return true
}
