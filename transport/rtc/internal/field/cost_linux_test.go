package field

import (
	"context"
	"log"
	"net"
	"net/netip"
	"os"
	"runtime"
	"runtime/pprof"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/internal/testkit/netns"
	"github.com/instep-netcode/instep/internal/testkit/virtual"
	"github.com/instep-netcode/instep/rollback"
	"github.com/instep-netcode/instep/transport/rtc"
)

// profileVar names a file for a CPU profile of the first peer of BenchmarkTick.
const profileVar = "INSTEP_PROFILE"

const (
	tickTime    = time.Second / 60
	warmUpTicks = 180
)

// ticker is one of two peers on loopback that measures its whole process. With a Room
// it plays the standard workload under rollback. Without, it only swaps one UDP packet
// a tick, which is the least that any netcode could cost.
type ticker struct {
	Room  string
	Index int // 0 or 1
	Ticks int
}

// tickerReport is given when the measuring starts, and again when it is Done.
type tickerReport struct {
	Started, Done bool
	// These are for each refresh.
	CPU, Elapsed time.Duration
	Allocations  float64
	Progress     float64 // ticks confirmed, or packets received
}

// loop is a program's work on each refresh, which returns its progress so far.
type loop func(now time.Time) (progress int64, err error)

func (t *ticker) act() error {
	start := t.playRollback
	if t.Room == "" {
		start = t.swapPackets
	}
	refresh, err := start()
	if err != nil {
		return err
	}
	// Peers on two machines do not wake each other at the moment of their own tick.
	time.Sleep(time.Until(time.Now().Truncate(tickTime).Add(tickTime + tickTime/2*time.Duration(t.Index))))
	ticks := time.Tick(tickTime)
	run := func(refreshes int) (progress int64) {
		for i := 0; i < refreshes && err == nil; i++ {
			progress, err = refresh(<-ticks)
		}
		return progress
	}

	progress := run(warmUpTicks)
	stopProfile := t.profile()
	tell(tickerReport{Started: true})
	mallocs, cpu, began := mallocCount(), cpuTime(), time.Now()
	progress = run(t.Ticks) - progress
	cpu, mallocs = cpuTime()-cpu, mallocCount()-mallocs
	stopProfile()
	tell(tickerReport{
		Started:     true,
		Done:        err == nil,
		CPU:         cpu / time.Duration(t.Ticks),
		Elapsed:     time.Since(began) / time.Duration(t.Ticks),
		Allocations: float64(mallocs) / float64(t.Ticks),
		Progress:    float64(progress) / float64(t.Ticks),
	})
	run(warmUpTicks) // the other peer may not be done
	return err
}

func (t *ticker) profile() (stop func()) {
	name := os.Getenv(profileVar)
	if name == "" || t.Room == "" || t.Index > 0 {
		return func() {}
	}
	file, err := os.Create(name)
	if err == nil {
		err = pprof.StartCPUProfile(file)
	}
	if err != nil {
		log.Fatal(err)
	}
	return pprof.StopCPUProfile
}

func (t *ticker) playRollback() (loop, error) {
	conn, err := rtc.Join(context.Background(), t.Room, patient)
	if err != nil {
		return nil, err
	}
	for len(conn.Peers()) == 0 {
		time.Sleep(tickTime)
	}
	session, err := rollback.New(new(virtual.Standard), virtual.StandardInput(uint64(t.Index)), conn, rollback.Config{InputDelay: 2})
	return func(now time.Time) (int64, error) {
		err := session.Update(now)
		for range session.Events() {
		}
		return int64(session.Confirmed()), err
	}, err
}

func (t *ticker) swapPackets() (loop, error) {
	address := func(index int) netip.AddrPort { return netip.AddrPortFrom(loopback, uint16(7000+index)) }
	socket, err := net.ListenUDP("udp", net.UDPAddrFromAddrPort(address(t.Index)))
	if err != nil {
		return nil, err
	}
	var received atomic.Int64
	go func() {
		for buffer := make([]byte, 1500); ; received.Add(1) {
			if _, _, err := socket.ReadFromUDPAddrPort(buffer); err != nil {
				return
			}
		}
	}()
	packet := make([]byte, 20)
	return func(time.Time) (int64, error) {
		_, err := socket.WriteToUDPAddrPort(packet, address(1-t.Index))
		return received.Load(), err
	}, nil
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only for a bad argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func mallocCount() uint64 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.Mallocs
}

// counter returns the sum of some of a host's network counters, named as nstat does.
func counter(tb testing.TB, host *netns.Host, names ...string) (sum int) {
	for line := range strings.Lines(host.Sh("nstat --ignore --noupdate --zeros %s", strings.Join(names, " "))) {
		if words := strings.Fields(line); len(words) > 1 {
			count, err := strconv.Atoi(words[1])
			require.NoError(tb, err)
			sum += count
		}
	}
	return sum
}

// tickCost is for one peer and one tick.
type tickCost struct {
	bytes, allocations float64
	cpu, bareCPU       time.Duration
}

// measureTicks runs two rollback peers and, at the same time, two bare ones.
func measureTicks(tb testing.TB, ticks int) (cost tickCost) {
	internet := newInternet(tb)
	s, bareHost := serve(tb, internet), internet.Server(netns.Line{})
	var peers, bare [2]*actor[tickerReport]
	for i := range peers {
		peers[i] = startActor[tickerReport](tb, s.Host, script{Ticker: &ticker{roomAt(loopback), i, ticks}})
		bare[i] = startActor[tickerReport](tb, bareHost, script{Ticker: &ticker{"", i, ticks}})
	}
	sent := func() (int, time.Time) { return counter(tb, s.Host, "IpExtOutOctets", "Ip6OutOctets"), time.Now() }
	done := func(r tickerReport) bool { return r.Done }

	peers[0].await("the warm-up is over", func(r tickerReport) bool { return r.Started })
	before, began := sent()
	time.Sleep(time.Duration(ticks) * tickTime) // so that the test does not wake the cores
	after, ended := sent()
	bytesPerSecond := float64(after-before) / 2 / ended.Sub(began).Seconds()
	for i := range peers {
		peer, least := peers[i].await("it is done", done), bare[i].await("it is done", done)
		require.Greater(tb, min(peer.Progress, least.Progress), 0.5, "the peers did not play")
		cost.bytes += bytesPerSecond * peer.Elapsed.Seconds() / 2
		cost.allocations += peer.Allocations / 2
		cost.cpu += peer.CPU / 2
		cost.bareCPU += least.CPU / 2
	}
	return cost
}

func TestATickTakesFewBytesAndAllocations(t *testing.T) {
	cost := measureTicks(t, 180)
	assert.Positive(t, cost.bytes)
	assert.Less(t, cost.bytes, 120.0)
	assert.Less(t, cost.allocations, 60.0)
}

func BenchmarkTick(b *testing.B) {
	cost := measureTicks(b, 600)
	b.ReportMetric(float64(cost.cpu.Nanoseconds()), "ns/op")
	b.ReportMetric(float64(cost.bareCPU.Nanoseconds()), "bare-ns/tick")
	b.ReportMetric(float64(cost.cpu)/float64(cost.bareCPU), "times-bare")
	b.ReportMetric(cost.bytes, "wire-B/tick")
	b.ReportMetric(cost.allocations, "allocs/tick")
}
