package directory

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var seeds = flag.Uint64("seeds", 150, "how many clusters to put through faults")

// step is the time that passes in each of a cluster's steps.
const step = 50 * time.Millisecond

// cluster is some queues and their clients, in virtual time.
type cluster struct {
	rng     *rand.Rand
	now     time.Time
	steps   int
	nodes   []*node
	players []*player
	broken  []*player // hold the connections whose nodes have not noticed that they broke
	loss    float64   // of news, and of answers with their connections
}

type node struct {
	*Queue
	dead, cut bool
	inbox     []News
}

// player is one client's wish, through all its connections.
type player struct {
	wish      wish
	line      *connection // nil while it is not connected
	rooms     []answer    // those that it has been sent to
	mute      bool
	cancelled bool
}

type connection struct {
	node    *node
	ref     Ref
	probed  bool
	answers []answer
}

func (c *connection) Probe()    { c.probed = true }
func (c *connection) Replaced() {}
func (c *connection) Matched(code Code, players int, host bool) {
	c.answers = append(c.answers, answer{code, players, host})
}

func newCluster(seed uint64, nodes int) *cluster {
	c := &cluster{rng: rand.New(rand.NewPCG(seed, 0)), now: epoch}
	for range nodes {
		c.addNode()
	}
	return c
}

func (c *cluster) addNode() {
	c.nodes = append(c.nodes, &node{Queue: NewQueue(NodeID(fmt.Sprintf("%03d", len(c.nodes))))})
}

func (c *cluster) anyNode() *node {
	alive := slices.DeleteFunc(slices.Clone(c.nodes), func(n *node) bool { return n.dead })
	return alive[c.rng.IntN(len(alive))]
}

func (c *cluster) search(w wish) *player {
	w.ID, w.Nonce = fmt.Sprint(len(c.players)), "1"
	p := &player{wish: w}
	c.players = append(c.players, p)
	return p
}

func (c *cluster) connect(p *player, n *node) {
	p.line = &connection{node: n}
	p.line.ref = n.Add(c.now, NewSearch(c.now, "duel", "1", p.wish), p.line)
}

func (c *cluster) hangUp(p *player) {
	if p.line != nil {
		p.line.node.Remove(c.now, p.line.ref)
		p.line = nil
	}
}

func (c *cluster) run(d time.Duration) {
	for range d / step {
		c.now, c.steps = c.now.Add(step), c.steps+1
		for _, n := range c.nodes {
			c.work(n)
		}
		for _, p := range c.players {
			c.play(p)
		}
	}
}

// work has a node take some of its news, in order, and send its own.
func (c *cluster) work(n *node) {
	if n.dead {
		return
	}
	arrived := c.rng.IntN(len(n.inbox) + 1)
	for _, news := range n.inbox[:arrived] {
		n.Hear(c.now, news.From, news.Notes)
	}
	n.inbox = n.inbox[arrived:]
	if c.steps%5 == 0 {
		n.Tick(c.now)
	} else if n.Stirred() {
		n.Greet(c.now)
	}
	news := News{From: n.self, Notes: n.Flush()}
	for _, other := range c.nodes {
		if other != n && !other.dead && !n.cut && !other.cut && c.rng.Float64() >= c.loss {
			other.inbox = append(other.inbox, news)
		}
	}
}

func (c *cluster) play(p *player) {
	switch line := p.line; {
	case p.cancelled || p.mute:
	case line == nil && len(p.rooms) == 0:
		c.connect(p, c.anyNode())
	case line == nil:
	case line.node.dead:
		p.line = nil
	case len(line.answers) > 0:
		if c.rng.Float64() >= c.loss {
			p.rooms = append(p.rooms, line.answers...)
		}
		c.hangUp(p)
	case line.probed:
		line.probed = false
		line.node.Confirm(c.now, line.ref)
	}
}

var pair = wish{MinPlayers: 2, MaxPlayers: 2}

func TestGreetingEachNewcomerLeavesNoMatchForTheNextTick(t *testing.T) {
	for seed := range uint64(20) {
		q := NewQueue("alone")
		for _, w := range randomWishes(rand.New(rand.NewPCG(seed, 0)), 60) {
			w.MaxPlayers, w.Local = w.MinPlayers, 1
			q.Add(epoch, NewSearch(epoch, "duel", "1", w), new(connection))
			q.Greet(epoch)
		}
		made := len(q.matcher.offers)
		require.Positive(t, made, "seed %d", seed)
		q.Tick(epoch)
		assert.Len(t, q.matcher.offers, made, "seed %d", seed)
	}
}

func TestAClientThatDoesNotAnswerIsInNoMatchUntilItDoes(t *testing.T) {
	c := newCluster(1, 2)
	mute := c.search(pair)
	mute.mute = true
	c.connect(mute, c.nodes[1])
	c.run(time.Second)
	a, b := c.search(pair), c.search(pair)
	c.run(offerTime + 2*time.Second)
	require.Len(t, a.rooms, 1)
	require.Len(t, b.rooms, 1)
	assert.Equal(t, a.rooms[0].code, b.rooms[0].code)

	late := c.search(pair)
	c.run(time.Minute)
	assert.Empty(t, late.rooms)
	mute.mute = false
	c.run(2 * time.Second)
	assert.Len(t, late.rooms, 1)
}

func TestAPartysMemberWhoseNodeIsLostAsItsMatchIsMadeStillGetsIt(t *testing.T) {
	c := newCluster(1, 2)
	party := wish{MinPlayers: 2, MaxPlayers: 2, Party: "us", PartySize: 2}
	first, second := c.search(party), c.search(party)
	c.connect(first, c.nodes[0])
	c.connect(second, c.nodes[1])
	for len(first.line.answers) == 0 && len(first.rooms) == 0 {
		require.Less(t, c.steps, 100)
		c.now, c.steps = c.now.Add(step), c.steps+1
		c.play(first)
		c.play(second)
		c.work(c.nodes[1])
		c.work(c.nodes[0])
	}
	c.nodes[1].dead = true
	c.run(time.Second)
	require.Len(t, second.rooms, 1)
	assert.Equal(t, first.rooms[0].code, second.rooms[0].code)

	again := &player{wish: second.wish}
	again.wish.Nonce = "2"
	c.connect(again, c.nodes[0])
	assert.Empty(t, again.line.answers, "the same player's next search is a new one")
}

// In one seed of three, news only comes late. In the others it is also lost, nodes are
// cut off and crash, and clients cancel and lose their connections.
func TestNobodyIsSentToTwoRoomsAndTheQueueRecoversFromFaults(t *testing.T) {
	const size = 3
	for seed := range *seeds {
		c, faulty := newCluster(seed, 3), seed%3 != 0
		for range 40 {
			c.search(wish{MinPlayers: size, MaxPlayers: size})
			if faulty {
				c.fault()
			}
			c.run(time.Duration(c.rng.IntN(10)) * step)
		}
		c.loss = 0
		for _, p := range c.broken {
			c.hangUp(p)
		}
		for _, n := range c.nodes {
			n.cut = false
		}
		c.run(searchLease + 10*time.Second)

		waiting, players, hosts := 0, map[Code]int{}, map[Code]int{}
		for _, p := range c.players {
			require.LessOrEqual(t, len(p.rooms), 1, "seed %d: a player was sent to two rooms", seed)
			if len(p.rooms) == 0 && !p.cancelled {
				waiting++
			}
			for _, room := range p.rooms {
				players[room.code]++
				if room.host {
					hosts[room.code]++
				}
			}
		}
		require.Less(t, waiting, size, "seed %d: a match was left unmade", seed)
		for code, count := range players {
			require.True(t, count <= size && hosts[code] <= 1, "seed %d: too many players or hosts", seed)
			require.True(t, faulty || count == size && hosts[code] == 1, "seed %d: a match is short with no fault", seed)
		}
		for _, n := range c.nodes {
			require.True(t, n.dead || len(n.matcher.known) == waiting, "seed %d: a node knows %d searches of %d", seed, len(n.matcher.known), waiting)
		}
	}
}

func (c *cluster) fault() {
	p := c.players[c.rng.IntN(len(c.players))]
	switch c.rng.IntN(12) {
	case 0:
		c.anyNode().dead = true
		c.addNode()
	case 1:
		n := c.anyNode()
		n.cut = !n.cut
	case 2:
		c.loss = c.rng.Float64() / 3
	case 3:
		c.hangUp(p)
		p.cancelled = true
	case 4:
		c.hangUp(p)
	case 5:
		c.broken = append(c.broken, &player{line: p.line})
		p.line = nil
	}
}
