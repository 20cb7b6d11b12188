package sequencer

import (
	"errors"
	"slices"
	"time"

	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/sequenced"
	"github.com/instep-netcode/instep/internal/session/hello"
	"github.com/instep-netcode/instep/transport"
)

const (
	// rivalFor is how long another sequencer is remembered after its last packet.
	rivalFor = 5 * time.Second
	// beaconFor is how long what it says of its match is believed.
	beaconFor = 700 * time.Millisecond
	// maxQueued is the most packets that wait for the sequencer or its local player.
	maxQueued = 4096
)

// junction is the Conn that a sequencer's station uses. It marks what the sequencer sends.
// Marked packets that come are thus for a player in this process, or show another sequencer.
type junction struct {
	conn   transport.Conn
	now    time.Duration
	closed bool // the sequencer is
	out    []byte
	peers  []transport.Peer

	local  *localConn // nil until it is asked for
	queue  packetQueue
	rivals []rival
	beacon sequenced.Beacon // the one that is being sent
}

// rival is another sequencer in the room.
type rival struct {
	peer     transport.Peer
	seen     time.Duration
	beacon   sequenced.Beacon
	beaconAt time.Duration
}

func (j *junction) Self() transport.Peer { return j.conn.Self() }
func (j *junction) Close() error         { return j.conn.Close() }

func (j *junction) InBrowser(peer transport.Peer) bool {
	reporter, knows := j.conn.(transport.BrowserReporter)
	return knows && reporter.InBrowser(peer)
}

// Peers includes this peer itself, if it has a player.
func (j *junction) Peers() []transport.Peer {
	peers := j.conn.Peers()
	if j.local == nil || len(peers) == 0 && errors.Is(j.conn.Send(0, nil), transport.ErrClosed) {
		return peers
	}
	at, _ := slices.BinarySearch(peers, j.Self())
	j.peers = slices.Insert(append(j.peers[:0], peers...), at, j.Self())
	return j.peers
}

func (j *junction) Send(to transport.Peer, data []byte) error {
	j.out = append(append(j.out[:0], byte(wire.KindSequencer)), data...)
	if j.local != nil && to == j.Self() {
		j.local.queue.put(to, j.out)
		return nil
	}
	return j.conn.Send(to, j.out)
}

func (j *junction) Receive() (transport.Packet, bool) {
	if packet, waited := j.queue.take(); waited {
		return packet, true
	}
	return j.pull(maxQueued)
}

// pull returns the Conn's next packet for the sequencer. It sorts out up to so many others on the way.
func (j *junction) pull(most int) (transport.Packet, bool) {
	for range most {
		packet, ok := j.conn.Receive()
		if !ok || wire.KindOf(packet.Data) != wire.KindSequencer {
			return packet, ok
		}
		j.takeMarked(packet)
	}
	return transport.Packet{}, false
}

func (j *junction) takeMarked(packet transport.Packet) {
	at := slices.IndexFunc(j.rivals, func(r rival) bool { return r.peer == packet.From })
	if at < 0 && len(j.rivals) < hello.MaxContacts {
		at, j.rivals = len(j.rivals), append(j.rivals, rival{peer: packet.From})
	}
	inner := packet.Data[1:]
	isBeacon := wire.KindOf(inner) == wire.KindBeacon
	if j.local != nil && !isBeacon {
		j.local.queue.put(packet.From, packet.Data)
	}
	if at < 0 {
		return
	}
	r := &j.rivals[at]
	r.seen = j.now
	if body, sound := wire.Open(inner, 0); isBeacon && sound && sequenced.BeaconCodec.Decode(&r.beacon, body) == nil {
		r.beaconAt = j.now
	}
}

func (j *junction) isRival(peer transport.Peer) bool {
	return slices.ContainsFunc(j.rivals, func(r rival) bool { return r.peer == peer })
}

func (j *junction) forgetRivals() {
	j.rivals = slices.DeleteFunc(j.rivals, func(r rival) bool { return j.now-r.seen > rivalFor })
}

// strongest returns the other sequencer that has the best claim to a match, or of any if that is 0.
func (j *junction) strongest(match uint64) (best rival) {
	for _, r := range j.rivals {
		if (match == 0 || r.beacon.Match == match) && j.now-r.beaconAt < beaconFor && r.beacon.Compare(best.beacon) > 0 {
			best = r
		}
	}
	return best
}

// signal tells the other sequencers of this one's match.
func (j *junction) signal(beacon sequenced.Beacon, buf []byte) {
	j.beacon = beacon
	for _, r := range j.rivals {
		_ = j.Send(r.peer, wire.Pack(buf, wire.KindBeacon, 0, sequenced.BeaconCodec, &j.beacon)) // the next makes up for a loss
	}
}

func (j *junction) openLocal() transport.Conn {
	if j.local == nil {
		j.local = &localConn{junction: j}
	}
	return j.local
}
