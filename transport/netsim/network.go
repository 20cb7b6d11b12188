// Package netsim is a network for tests, with delay, jitter, loss, duplicates,
// partitions and narrow lines that all follow from one seed.
//
// A [Network] runs in virtual time: nothing arrives until [Network.Advance]
// moves its clock, so an hour of play takes moments and every failure repeats.
// [Wrap] adds the same faults to a real connection, on the wall clock.
package netsim

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/instep-netcode/instep/transport"
)

// Network is one room in virtual time. It and its Conns belong to one goroutine.
// Methods that name peers panic on one that never joined.
type Network struct {
	rng      rand.PCG
	seed     uint64
	link     faults // of paths that are yet to be made
	up, down Line   // of peers that are yet to join
	elapsed  time.Duration
	conns    []*Conn // by Peer-1, closed ones too
}

// path is one direction between two peers.
type path struct {
	faults
	losing bool
	cut    bool
}

// New returns an empty network in which every path is like link, and every peer
// has its lines. The same seed and the same calls give the same packets at the
// same times, on every CPU.
func New(seed uint64, link Link) *Network {
	return &Network{rng: newRand(seed), seed: seed, link: link.faults(), up: link.Up, down: link.Down}
}

// Join adds a peer, which at once reaches and is reached by all the others.
// Peers are numbered from 1.
func (n *Network) Join() *Conn {
	c := &Conn{network: n, self: transport.Peer(len(n.conns) + 1)}
	c.paths = slices.Repeat([]path{{faults: n.link}}, len(n.conns)+1)
	for _, other := range n.conns {
		other.paths = append(other.paths, path{faults: n.link})
	}
	n.conns = append(n.conns, c)
	c.up.seed = n.seed<<16 + uint64(c.self)
	c.inbox.down.seed = c.up.seed
	n.SetLines(c.self, n.up, n.down)
	return c
}

var epoch = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

// Now returns the virtual time, which starts at the same instant in every network.
func (n *Network) Now() time.Time { return epoch.Add(n.elapsed) }

// Advance moves the clock on by d. It never goes back.
func (n *Network) Advance(d time.Duration) { n.elapsed += max(d, 0) }

// SetLink changes one direction between two peers, for packets sent from now on.
// It leaves their lines alone, which other paths share: see [Network.SetLines].
func (n *Network) SetLink(from, to transport.Peer, link Link) {
	n.path(from, to).faults = link.faults()
}

// SetLines changes a peer's uplink and downlink. Packets that are already in a
// queue pass when they would have.
func (n *Network) SetLines(peer transport.Peer, up, down Line) {
	c := n.conn(peer)
	c.up.set(up)
	c.downlink().set(down)
}

// Hold stops a peer's uplink and its downlink once, each for the time given.
// Packets that come meanwhile wait in the queue, as far as it has room.
func (n *Network) Hold(peer transport.Peer, up, down time.Duration) {
	c := n.conn(peer)
	c.up.hold(n.elapsed, up)
	c.downlink().hold(n.elapsed, down)
}

// Cut drops every packet that from sends to to, until Heal. As on a real network
// nobody is told: Send succeeds and Peers stays as it was. Packets that are
// already on their way arrive.
func (n *Network) Cut(from, to transport.Peer) { n.path(from, to).cut = true }

// Partition cuts both directions between peers of different groups. The peers
// that it does not name are one more group. Earlier cuts stay.
func (n *Network) Partition(groups ...[]transport.Peer) {
	side := make(map[*Conn]int)
	for i, group := range groups {
		for _, peer := range group {
			side[n.conn(peer)] = i + 1
		}
	}
	for _, from := range n.conns {
		for _, to := range n.conns {
			if side[from] != side[to] {
				n.Cut(from.self, to.self)
			}
		}
	}
}

// Heal undoes every Cut and Partition.
func (n *Network) Heal() {
	for _, c := range n.conns {
		for i := range c.paths {
			c.paths[i].cut = false
		}
	}
}

func (n *Network) joined(peer transport.Peer) bool {
	return peer != 0 && uint64(peer) <= uint64(len(n.conns))
}

func (n *Network) conn(peer transport.Peer) *Conn {
	if !n.joined(peer) {
		panic(fmt.Sprintf("netsim: peer %d never joined this network", peer))
	}
	return n.conns[peer-1]
}

func (n *Network) path(from, to transport.Peer) *path {
	return &n.conn(from).paths[n.conn(to).self-1]
}
