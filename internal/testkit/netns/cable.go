package netns

import (
	"bytes"
	"os"
	"sync"
	"testing"
	"time"
)

// inFlight is the most packets on a cable in one direction. More are dropped.
const inFlight = 1 << 14

// connect joins two hosts by a cable that delays each packet, because not every
// kernel has netem. Its ends are tun devices, so no ARP adds to a first round trip.
func connect(tb testing.TB, a *Host, nameAtA string, b *Host, nameAtB string, delay time.Duration) {
	tb.Helper()
	var carrying sync.WaitGroup
	tb.Cleanup(carrying.Wait)
	endA, endB := a.addTun(nameAtA), b.addTun(nameAtB)
	carrying.Go(func() { carry(endA, endB, delay) })
	carrying.Go(func() { carry(endB, endA, delay) })
}

func (h *Host) addTun(name string) (device *os.File) {
	h.tb.Helper()
	h.Do(func() (err error) {
		device, err = openTun(name)
		return err
	})
	h.tb.Cleanup(func() { _ = device.Close() })
	h.Sh("ip link set %s txqueuelen %d up", name, inFlight)
	return device
}

// carry passes packets on, in order, until from is closed.
func carry(from, to *os.File, delay time.Duration) {
	type packet struct {
		data []byte
		due  time.Time
	}
	queue := make(chan packet, inFlight)
	go func() {
		defer close(queue)
		buffer := make([]byte, 1<<16)
		for {
			n, err := from.Read(buffer)
			if err != nil {
				return
			}
			select {
			case queue <- packet{bytes.Clone(buffer[:n]), time.Now().Add(delay)}:
			default:
			}
		}
	}()
	for p := range queue {
		time.Sleep(time.Until(p.due))
		_, _ = to.Write(p.data) // an interface that is down loses it
	}
}
