package narrow

import (
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/authority"
	"github.com/instep-netcode/instep/rollback"
	"github.com/instep-netcode/instep/transport"
	"github.com/instep-netcode/instep/transport/netsim"
)

// This file has the scenarios in which a line is the limit.

// aftermath is how long a match plays on after a download, so that a drop that
// the download caused is seen.
const aftermath = 8 * time.Second

// Hiccup has 16 peers on 1 Mbit/s, and holds one's packets for 400 ms. Took is
// from the end of the hold to full speed. Speed and Offered are from 5 s after it.
func Hiccup(o Options) Figures {
	const held = 400 * time.Millisecond
	m := newMatch(o, uplink(1_000_000), 16)
	players := m.rollback(16, 2)
	m.run(warmUp)
	m.room.Net.Hold(players[3].Self(), held, 0)
	m.run(held)
	m.recovery(players)
	return m.figures
}

// Stall has 8 peers on 700 kbit/s, and stops one's machine for a second. A packet
// costs 150 bytes more than its payload, as it does when SCTP acknowledges it. The
// figures are those of [Hiccup].
func Stall(o Options) Figures {
	link := uplink(700_000)
	link.Up.Overhead = 150
	m := newMatch(o, link, 8)
	players := m.rollback(8, 2)
	m.run(warmUp)
	m.room.Freeze(players[3].machine, time.Second)
	m.run(time.Second)
	m.recovery(players)
	return m.figures
}

// Crowd has 16 peers with automatic delay on 500 kbit/s, which is too little for a
// packet a tick to each. Speed and Offered are from the tenth second on.
func Crowd(o Options) Figures {
	m := newMatch(o, uplink(500_000), 16)
	players := m.rollback(16, instep.AutoDelay)
	m.run(10 * time.Second)
	m.measureFor(players, 15*time.Second)
	return m.figures
}

// LateJoin has a third player join a match of 1 MB, on 1 Mbit/s. Took is until it
// has started, and Speed and Offered are those of the other two meanwhile.
func LateJoin(o Options) Figures {
	m := newMatch(o, uplink(1_000_000), 2)
	m.ballast, m.terms.MaxPlayers = 1_000_000, 3
	return m.download(m.rollback(2, 2), 1, time.Minute)
}

// Spectators has 10 spectators load a match of two players and 300 KB at once, on
// 1 Mbit/s. Its figures are those of [LateJoin].
func Spectators(o Options) Figures {
	m := newMatch(o, uplink(1_000_000), 2)
	m.ballast = 300_000
	players := m.rollback(2, 2)
	m.terms.Spectate = true
	return m.download(players, 10, time.Minute)
}

// download has more peers come to the players' match, and waits for them to start.
func (m *match) download(players []*peer, more int, patience time.Duration) Figures {
	m.run(warmUp)
	m.measure(players, func() { m.await(patience, started(m.rollback(more, 2))) })
	m.run(aftermath)
	return m.figures
}

// Audience has 32 spectators watch two players and a tiny state, with no limit on
// the rate. Took is until all have started. Speed and Offered are from 5 s after that.
func Audience(o Options) Figures {
	m := newMatch(o, uplink(0), 2)
	players := m.rollback(2, 2)
	m.run(time.Second)
	m.terms.Spectate = true
	m.await(10*time.Second, started(m.rollback(32, 2)))
	m.run(warmUp)
	m.measureFor(players, 10*time.Second)
	return m.figures
}

// LargeInput has one of three players give one input of 5 KB, on 256 kbit/s with a
// queue of 100 ms. Took is until all have confirmed it. Speed and Offered are
// from 2 s after that.
func LargeInput(o Options) Figures {
	return largeInput(o, netsim.Narrow(256_000, 100*time.Millisecond))
}

// LargeInputInPackets is [LargeInput] with a queue that counts packets.
func LargeInputInPackets(o Options) Figures {
	return largeInput(o, inPackets(netsim.Narrow(256_000, 100*time.Millisecond)))
}

// inPackets returns the line with a queue that holds as many packets of any size
// as it held of the largest.
func inPackets(line netsim.Line) netsim.Line {
	largest := transport.MaxPacket + line.Overhead
	line.QueuePackets, line.QueueBytes = (line.QueueBytes+largest-1)/largest, 0
	return line
}

func largeInput(o Options, up netsim.Line) Figures {
	link := uplink(0)
	link.Up = up
	m := newMatch(o, link, 3)
	var text []byte // for the next player who is asked for an input
	var games []*mailbox
	players := m.several(3, func(p *peer) (instep.Session, error) {
		game, buttons := &mailbox{}, m.input(p)
		games = append(games, game)
		return rollback.New(game, func(seat instep.Player) letter {
			in := letter{buttons(seat), text}
			text = nil
			return in
		}, p, rollback.Config{Match: m.termsFor(p), InputDelay: 2})
	})
	m.run(warmUp)
	text = noise(5000)
	delivered := func(i int) bool { return games[i].Delivered > 0 && players[i].session.Confirmed() > games[i].Delivered }
	m.await(20*time.Second, func() bool { return delivered(0) && delivered(1) && delivered(2) })
	m.run(2 * time.Second)
	m.measureFor(players, 5*time.Second)
	return m.figures
}

// HostedStart has a host on 1 Mbit/s start a match of 100 KB with 15 clients. Took
// is until all have started. Speed and Offered are from 8 s after that.
func HostedStart(o Options) Figures { return hostedStart(o, uplink(1_000_000)) }

// HostedStartInPackets is [HostedStart] with a queue that counts packets.
func HostedStartInPackets(o Options) Figures {
	link := uplink(1_000_000)
	link.Up = inPackets(link.Up)
	return hostedStart(o, link)
}

func hostedStart(o Options, link netsim.Link) Figures {
	m := newMatch(o, link, 16)
	m.ballast = 100_000
	players := m.hosted(16)
	m.await(time.Minute, started(players))
	m.run(aftermath)
	m.measureFor(players, 5*time.Second)
	return m.figures
}

// TreesAfterSlice has a host and a client, with no limit on the rate. The state is
// a short slice whose length changes five times a second, and then 2,000 trees that
// never change. It fills Download, Speed and Offered.
func TreesAfterSlice(o Options) Figures {
	return forest(o, func() instep.Game[uint16] { return &sparksFirst{grove: newGrove()} })
}

// TreesBeforeSlice is [TreesAfterSlice] with the slice as the last field.
func TreesBeforeSlice(o Options) Figures {
	return forest(o, func() instep.Game[uint16] { return &sparksLast{grove: newGrove()} })
}

func forest(o Options, game func() instep.Game[uint16]) Figures {
	const measured = 10 * time.Second
	m := newMatch(o, uplink(0), 2)
	players := m.several(2, func(p *peer) (instep.Session, error) {
		return authority.New(game(), m.input(p), p, authority.Config{Match: m.termsFor(p), Host: p == m.peers[0]})
	})
	m.run(warmUp)
	host := players[0].machine.Conn
	before := host.Sent().Bytes
	m.measureFor(players, measured)
	m.figures.Download = float64(host.Sent().Bytes-before) / measured.Seconds()
	return m.figures
}
