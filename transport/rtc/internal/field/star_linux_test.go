package field

import (
	"context"
	"errors"
	"regexp"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/authority"
	"github.com/instep-netcode/instep/internal/testkit/netns"
	"github.com/instep-netcode/instep/internal/testkit/virtual"
	"github.com/instep-netcode/instep/transport/rtc"
)

func as(topology rtc.Topology) rtc.Config {
	cfg := patient
	cfg.Topology = topology
	return cfg
}

// Any two of these homes could link directly, and in a mesh they do.
func TestAStarsClientsSendEachOtherNothing(t *testing.T) {
	t.Parallel()
	for name, topology := range map[string][2]rtc.Topology{"star": {rtc.StarHost, rtc.StarClient}, "mesh": {}} {
		t.Run(name, func(t *testing.T) {
			internet := newInternet(t)
			s := serve(t, internet)
			early, late := internet.Home(homeAt(netns.Ordinary, near)), internet.Home(homeAt(netns.Ordinary, near))
			early.Router.Sh(`nft 'table ip watch {
				chain in  { type filter hook prerouting priority raw; ip saddr %[1]s counter; }
				chain out { type filter hook prerouting priority raw; ip daddr %[1]s counter; }
			}'`, late.Router.IPv4)

			first := join(t, early.Host, s.room(), as(topology[1]))
			join(t, internet.Home(homeAt(netns.Ordinary, near)).Host, s.room(), as(topology[0]))
			links := join(t, late.Host, s.room(), as(topology[1])).echo().Links
			first.echo()
			packets := regexp.MustCompile(`packets [1-9]`).MatchString(early.Router.Sh("nft list table ip watch"))
			assert.Equal(t, name == "mesh", packets)
			assert.Equal(t, name == "mesh", links == 2)
		})
	}
}

// crowd is one process's part of an authority match in a star: the host, or clients
// that each have a Conn and a session of their own.
type crowd struct {
	Room     string
	Clients  int // 0 for the host
	AtOnce   int // how many of them join at a time
	Players  int
	TickRate int
}

// crowdReport covers every session of a process.
type crowdReport struct {
	JoinTime   time.Duration
	MostPeers  int
	Confirmed  instep.Tick // the least
	Departures int
	CPU        time.Duration
	At         time.Time
}

func (c *crowd) act(dismissed <-chan struct{}) error {
	began := time.Now()
	conns, err := c.join()
	if err != nil {
		return err
	}
	r := crowdReport{JoinTime: time.Since(began)}
	c.awaitEveryone(conns[0], &r)
	var sessions []instep.Session
	for i, conn := range conns {
		match := instep.Match{Players: c.Players, TickRate: c.TickRate, Timeout: time.Minute}
		session, err := authority.New(new(virtual.Standard), virtual.StandardInput(uint64(i)), conn, authority.Config{Match: match, Host: c.Clients == 0})
		if err != nil {
			return err
		}
		sessions = append(sessions, session)
	}
	for ticks := time.Tick(time.Second / time.Duration(c.TickRate)); ; {
		if err := r.update(sessions, conns); err != nil {
			return err
		}
		tell(r)
		select {
		case <-ticks:
		case <-dismissed:
			return nil
		}
	}
}

func (c *crowd) join() ([]*rtc.Conn, error) {
	if c.Clients == 0 {
		conn, err := rtc.Join(context.Background(), c.Room, as(rtc.StarHost))
		return []*rtc.Conn{conn}, err
	}
	conns, errs := make([]*rtc.Conn, c.Clients), make([]error, c.Clients)
	var joining sync.WaitGroup
	turns := make(chan struct{}, c.AtOnce)
	for i := range conns {
		turns <- struct{}{}
		joining.Go(func() {
			conns[i], errs[i] = rtc.Join(context.Background(), c.Room, as(rtc.StarClient))
			<-turns
		})
	}
	joining.Wait()
	return conns, errors.Join(errs...)
}

// awaitEveryone keeps the sessions from taking CPU from those who are still joining.
// The host waits for all its clients, and they for its first packet.
func (c *crowd) awaitEveryone(conn *rtc.Conn, r *crowdReport) {
	for range time.Tick(100 * time.Millisecond) {
		r.MostPeers = len(conn.Peers())
		tell(*r)
		if _, called := conn.Receive(); called || r.MostPeers == c.Players-1 {
			return
		}
	}
}

func (r *crowdReport) update(sessions []instep.Session, conns []*rtc.Conn) error {
	r.At, r.CPU = time.Now(), cpuTime()
	for i, session := range sessions {
		if err := session.Update(time.Now()); err != nil {
			return err
		}
		for event := range session.Events() {
			if _, left := event.(instep.Left); left {
				r.Departures++
			}
		}
		if i == 0 || session.Confirmed() < r.Confirmed {
			r.Confirmed = session.Confirmed()
		}
		r.MostPeers = max(r.MostPeers, len(conns[i].Peers()))
	}
	return nil
}

const starClients = 200

// star is where a host and its clients play.
type star struct {
	room    string
	host    *netns.Host
	clients []*netns.Host // each has an equal share of them
}

// play has 200 clients play with one host for some seconds. It returns how long
// they took to join, and the host's first and last reports of that time.
func (s star) play(tb testing.TB, atOnce, tickRate, seconds int) (joining time.Duration, first, last crowdReport) {
	part := crowd{Room: s.room, Players: 1 + starClients, TickRate: tickRate}
	host := startActor[crowdReport](tb, s.host, script{Crowd: &part})
	host.await("the host is in", func(r crowdReport) bool { return r.JoinTime > 0 })

	part.Clients, part.AtOnce = starClients/len(s.clients), atOnce/len(s.clients)
	var crowds []*actor[crowdReport]
	for _, machine := range s.clients {
		crowds = append(crowds, startActor[crowdReport](tb, machine, script{Crowd: &part}))
	}
	// On a loaded machine, all of them together may take longer than one wait allows.
	for linked := 20; linked <= starClients; linked += 20 {
		host.await("more clients are linked", func(r crowdReport) bool { return r.MostPeers >= linked })
	}
	reaches := func(tick instep.Tick) func(crowdReport) bool {
		return func(r crowdReport) bool { return r.Confirmed >= tick }
	}
	first = host.await("the match is under way", reaches(instep.Tick(2*tickRate)))
	end := first.Confirmed + instep.Tick(seconds*tickRate)
	last = host.await("the host has played", reaches(end))
	for _, clients := range crowds {
		r := clients.await("every client has played", reaches(end))
		require.Equal(tb, 1, r.MostPeers)
		require.Zero(tb, r.Departures)
		joining = max(joining, r.JoinTime)
	}
	require.Equal(tb, starClients, last.MostPeers)
	return joining, first, last
}

// This process carries every packet on a cable, and on a busy machine falls far behind
// with 200 links. So the test plays on loopback, and only the benchmark behind NATs.
func TestTwoHundredClientsPlayOnOneHost(t *testing.T) {
	s := serve(t, newInternetAlone(t), "--room-capacity", "256", "--clients-per-address", "256", "--join-rate", "256")
	star{roomAt(loopback), s.Host, []*netns.Host{s.Host, s.Host}}.play(t, 16, 10, 2)
}

func BenchmarkStar(b *testing.B) {
	internet := newInternet(b)
	at := star{room: serve(b, internet, "--room-capacity", "256").room(), host: internet.Server(netns.Line{})}
	for range 2 { // the server takes 128 clients from one address
		at.clients = append(at.clients, internet.Home(homeAt(netns.Ordinary, near)).Host)
	}
	joining, first, last := at.play(b, 32, 60, 5)
	ticks := float64(last.Confirmed - first.Confirmed)
	report(b, joining, "s-to-join")
	b.ReportMetric(ticks/last.At.Sub(first.At).Seconds(), "ticks/s")
	b.ReportMetric(float64((last.CPU-first.CPU).Microseconds())/ticks, "host-µs/tick")
}
