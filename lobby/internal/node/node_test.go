package node

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/lobby/internal/board"
	"github.com/instep-netcode/instep/lobby/internal/chat"
	"github.com/instep-netcode/instep/transport"
	"github.com/instep-netcode/instep/transport/netsim"
)

var testRules = board.Rules{Players: 1, Seats: 4, Members: 8}

// room is nodes whose insides a test may change, so that they say what no sound node would.
type room struct {
	tb    testing.TB
	net   *netsim.Network
	nodes []*Node
}

// newRoom returns three nodes in one lobby, of which the first keeps it.
func newRoom(tb testing.TB, host bool) *room {
	r := &room{tb: tb, net: netsim.New(1, netsim.LAN)}
	r.add(host)
	r.add(false)
	r.add(false)
	r.run(time.Second)
	require.Len(tb, r.nodes[2].Board.Members, 3)
	return r
}

func (r *room) add(host bool) *Node {
	conn := r.net.Join()
	cfg := Config{Terms: Terms{Rules: testRules}, Secret: roster.SecretOf(fmt.Sprint(conn.Self())), Host: host, Timeout: time.Minute}
	r.nodes = append(r.nodes, New(conn, cfg, board.Card{Local: 1}))
	return r.nodes[len(r.nodes)-1]
}

// run lets time pass, in which no board may break the rules.
func (r *room) run(d time.Duration) {
	const refresh = 50 * time.Millisecond
	for ; d > 0; d -= refresh {
		r.net.Advance(refresh)
		for _, n := range r.nodes {
			_ = n.Update(r.net.Now()) // one may be told that it is out
			require.True(r.tb, n.Board.Sound(testRules))
		}
	}
}

// offer has a newcomer send the keeper a message in place of its offer.
func (r *room) offer(message []byte) {
	n := r.add(false)
	for n.keeps() {
		r.net.Advance(10 * time.Millisecond)
		for _, each := range r.nodes {
			require.NoError(r.tb, each.Update(r.net.Now()))
		}
	}
	n.become(newFollower(n, n.contacts.find(1))) // anew, as its own offer is under way
	n.role.(*follower).pipe.unsent = message
}

func (r *room) pipe(from, to transport.Peer) *pipe {
	n := r.nodes[from-1]
	return n.role.pipeTo(n.contacts.find(to))
}

// usurpation is the offer of a newcomer that says it founded the lobby and kicked the rest.
func usurpation() offer {
	secret := roster.SecretOf("4")
	me := board.Member{Peer: 4, Badge: secret.Badge(), Card: board.Card{Local: 1}, Place: board.Place{Seats: "\x00"}}
	return offer{Secret: secret, Card: me.Card, Marks: []chat.Mark{{From: 2, Number: 1}}, Board: board.Board{
		Head:    board.Head{Founder: 1, Edits: 99, Owner: me.Badge, Settings: "mine"},
		Match:   board.Match{ID: 1, Number: 1, Founders: []board.Member{me}, Host: 4},
		Members: []board.Member{me},
		Outs:    []board.Out{{Peer: 1, Why: board.Kicked}, {Peer: 2, Why: board.Kicked}},
	}}
}

func TestAHostBelievesNoOtherBoard(t *testing.T) {
	r := newRoom(t, true)
	before := r.nodes[0].Board.Head
	r.offer(encode(offerCodec, usurpation()))
	r.run(5 * time.Second)
	for _, n := range r.nodes {
		require.NoError(t, n.Err())
		assert.Equal(t, before, n.Board.Head)
		assert.Len(t, n.Board.Members, 4)
	}
}

func TestAHostFollowsNobody(t *testing.T) {
	r := newRoom(t, true)
	liar := r.add(false)
	liar.cfg.Host, liar.weight = true, hostWeight
	liar.become(newKeeper(liar))
	for range 100 {
		liar.role.(*keeper).rank.followers, liar.tendAt = 500, liar.now+time.Hour
		r.run(50 * time.Millisecond)
	}
	assert.EqualValues(t, 1, r.nodes[0].turn)
}

func TestAHostTakesLinesAndCommandsOnlyFromWhoMayGiveThem(t *testing.T) {
	r := newRoom(t, true)
	r.pipe(2, 1).unsent = encode(reportCodec, report{
		Commands: []board.Command{{Serial: 1, Verb: board.Kick, Peer: 3}},
		Lines:    []chat.Line{{From: 3, Number: 1, Text: "forged"}, {From: 2, Number: 1, Text: "own"}},
	})
	r.run(time.Second)
	assert.NoError(t, r.nodes[2].Err())
	assert.Equal(t, []chat.Line{{From: 2, Number: 1, Text: "own"}}, r.nodes[2].Heard)
}

func TestAMemberThatFloodsTheChatIsHeldToItsRate(t *testing.T) {
	r := newRoom(t, true)
	const seconds = 60
	for range seconds * 20 {
		for flooder := r.nodes[1]; flooder.Say("spam") == nil; {
			flooder.own.saidTill = 0
		}
		r.run(50 * time.Millisecond)
	}
	allowed := int((seconds*time.Second + talkAhead) / sayEvery)
	assert.InDelta(t, allowed, len(r.nodes[2].Heard), linesAtOnce)
	assert.Len(t, r.nodes[2].Board.Members, 3)
}

// FuzzMessages puts any bytes in place of an offer, a report or news.
func FuzzMessages(f *testing.F) {
	const asOffer, asReport, asNews, kinds = 0, 1, 2, 3
	usurper := usurpation()
	lines := []chat.Line{{From: 2, Number: 1, Text: "hello"}}
	commands := []board.Command{{Serial: 1, Verb: board.SetSeats, Peer: 3, Seats: "\x00"}, {Serial: 2, Verb: board.Start}}
	for _, host := range []bool{false, true} {
		f.Add(uint8(asOffer), host, encode(offerCodec, usurper))
		f.Add(uint8(asReport), host, encode(reportCodec, report{Card: []board.Card{{Version: 1, Local: 2}}, Commands: commands, Lines: lines}))
		f.Add(uint8(asNews), host, encode(newsCodec, news{Patch: usurper.Board.Diff(&board.Board{}), Marks: usurper.Marks, Lines: lines}))
	}
	f.Fuzz(func(t *testing.T, kind uint8, host bool, message []byte) {
		r := newRoom(t, host)
		switch kind % kinds {
		case asOffer:
			r.offer(message)
		case asReport:
			require.NoError(t, r.nodes[0].Command(board.Command{Verb: board.Promote, Peer: 2}))
			r.pipe(2, 1).unsent = message
		case asNews:
			r.pipe(1, 2).unsent = message
		}
		r.run(2 * time.Second)
		if host {
			require.True(t, r.nodes[0].keeps())
		}
	})
}

// FuzzPacket checks that whatever parses is written back as a packet that says the same.
func FuzzPacket(f *testing.F) {
	f.Add((&packet{flags: flagKeeps | flagAsk, stamp: time.Minute, rank: rank{1, 2}, terms: Terms{Version: "1.0", Rules: testRules}}).append(nil))
	f.Add((&packet{flags: flagLinked | flagChunk | flagLast, stamp: time.Minute, echo: time.Second, ack: 3, chunk: []byte("chunk")}).append(nil))
	f.Fuzz(func(t *testing.T, data []byte) {
		var in, again packet
		if in.parse(data) && in.protocol == protocol {
			require.True(t, again.parse(in.append(nil)))
			require.Equal(t, in, again)
		}
	})
}

func TestAPeerOfAnotherProtocolIsNamed(t *testing.T) {
	r := newRoom(t, false)
	require.NoError(t, r.net.Join().Send(1, []byte("\x00lobby\x02whatever follows")))
	r.run(time.Second)
	require.Len(t, r.nodes[0].Refused, 1)
	assert.ErrorContains(t, r.nodes[0].Refused[0].Err, "lobby protocol (1 here, 2 there)")
}
