package narrow_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net"
	"net/http"
	"os"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/testkit/narrow"
	"github.com/instep-netcode/instep/internal/testkit/netns"
	"github.com/instep-netcode/instep/internal/testkit/testenv"
	"github.com/instep-netcode/instep/transport/signal"
)

// town is real processes that play over WebRTC. Each has a network namespace, with
// an uplink that the kernel's token bucket filter narrows, and is 40 ms from the
// others and back.
type town struct {
	tb        testing.TB
	internet  *netns.Internet
	rate      int  // bits a second
	part      part // of the processes that start from now on
	processes []*process
}

// process is one peer of a town.
type process struct {
	*os.Process
	host   *netns.Host
	latest atomic.Pointer[status]
}

func newTown(tb testing.TB, rate int, p part) *town {
	testenv.Tool(tb, "tc")
	t := &town{tb: tb, internet: netns.New(tb), rate: rate, part: p}
	server := t.internet.Server(netns.Line{})
	if output, err := server.Command("tc", "qdisc", "add", "dev", "lo", "root", "tbf", "rate", "1gbit", "burst", "1mb", "limit", "1mb").CombinedOutput(); err != nil {
		testenv.Missing(tb, "needs a kernel with the token bucket filter: "+string(output))
	}
	var listener net.Listener
	server.Do(func() (err error) {
		listener, err = net.Listen("tcp", server.IPv4.String()+":0")
		return err
	})
	rooms := signal.NewServer(signal.ServerConfig{})
	web := &http.Server{Handler: rooms, ReadHeaderTimeout: time.Minute}
	go func() { _ = web.Serve(listener) }() // a failure shows when joining
	tb.Cleanup(func() {
		_ = rooms.Close()
		_ = web.Close()
	})
	t.part.Room = fmt.Sprintf("ws://%s/rooms/narrow", listener.Addr())
	return t
}

// build returns processes that have their machines, and have yet to start.
func (t *town) build(count int) (processes []*process) {
	for range count {
		p := &process{host: t.internet.Server(netns.Line{Delay: 10 * time.Millisecond})}
		p.host.Sh("tc qdisc add dev wan root tbf rate %dbit burst 3000 latency 500ms", t.rate)
		p.latest.Store(&status{})
		processes = append(processes, p)
	}
	return processes
}

// start starts the processes, and returns a test of whether all of them hold the match.
func (t *town) start(processes []*process) (started func() bool) {
	self, err := os.Executable()
	require.NoError(t.tb, err)
	text, err := json.Marshal(t.part)
	require.NoError(t.tb, err)
	for _, p := range processes {
		cmd := p.host.Command(self)
		cmd.Env, cmd.Stderr = append(os.Environ(), partVariable+"="+string(text)), os.Stderr
		_, err := cmd.StdinPipe()
		require.NoError(t.tb, err)
		out, err := cmd.StdoutPipe()
		require.NoError(t.tb, err)
		require.NoError(t.tb, cmd.Start())
		t.tb.Cleanup(func() { _ = cmd.Wait() }) // the end of the test has killed it
		p.Process = cmd.Process
		go p.follow(json.NewDecoder(out))
	}
	t.processes = append(t.processes, processes...)
	return func() bool {
		return !slices.ContainsFunc(processes, func(p *process) bool { return !p.latest.Load().Started })
	}
}

func (p *process) follow(lines *json.Decoder) {
	for s := new(status); lines.Decode(s) == nil; s = new(status) {
		p.latest.Store(s)
	}
}

// await waits until done, or for at most d. It returns how long that took.
func await(d time.Duration, done func() bool) (took time.Duration, unfinished bool) {
	began := time.Now()
	for !done() {
		if time.Since(began) > d {
			return d, true
		}
		time.Sleep(100 * time.Millisecond)
	}
	return time.Since(began), false
}

// gather starts the players, and returns once they have played for a while.
func (t *town) gather() []*process {
	players := t.build(t.part.Players)
	_, unfinished := await(2*time.Minute, t.start(players))
	require.False(t.tb, unfinished, "the match has not started: %v", t.mishaps().Failures)
	time.Sleep(2 * time.Second)
	return players
}

// statuses is those of some processes at one moment.
type statuses []*status

func read(processes []*process) (all statuses) {
	for _, p := range processes {
		all = append(all, p.latest.Load())
	}
	return all
}

// speed returns that of the slowest, up to a later moment.
func (s statuses) speed(later statuses) float64 {
	speed := math.Inf(1)
	for i, then := range s {
		seconds := max(later[i].At.Sub(then.At), time.Millisecond).Seconds()
		speed = min(speed, float64(later[i].Confirmed-then.Confirmed)/seconds/instep.DefaultTickRate)
	}
	return speed
}

// speedOver returns the speed of the slowest in the time to come.
func speedOver(d time.Duration, processes []*process) float64 {
	before := read(processes)
	time.Sleep(d)
	return before.speed(read(processes))
}

// mishaps returns Drops, Restarts and Failures so far.
func (t *town) mishaps() (f narrow.Figures) {
	for _, s := range read(t.processes) {
		f.Drops, f.Restarts = max(f.Drops, s.Drops), f.Restarts+s.Restarts
		if s.Failure != "" {
			f.Failures = append(f.Failures, errors.New(s.Failure))
		}
	}
	return f
}

// overflow returns the greatest share of its packets that any uplink has dropped.
func overflow(tb testing.TB, processes []*process) (share float64) {
	for _, p := range processes {
		var queues []struct{ Packets, Drops float64 }
		require.NoError(tb, json.Unmarshal([]byte(p.host.Sh("tc -s -j qdisc show dev wan")), &queues))
		require.Len(tb, queues, 1)
		require.Positive(tb, queues[0].Packets)
		share = max(share, queues[0].Drops/(queues[0].Packets+queues[0].Drops))
	}
	return share
}
