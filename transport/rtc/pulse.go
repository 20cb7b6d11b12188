package rtc

import (
	"sync"
	"time"
)

const (
	// pingTime is the silence after which a peer is pinged.
	pingTime = 400 * time.Millisecond
	// quietTime is how long pings go unanswered before the link is in doubt.
	quietTime = 450 * time.Millisecond
	// renewTime is how long they go unanswered before a new pipe is tried.
	renewTime = 1900 * time.Millisecond
	// stallTime is the silence after which ICE is believed that the peer is gone.
	stallTime = 4500 * time.Millisecond
)

// pulse tells a pipe that is idle from one that is dead, well before ICE does. It
// costs nothing while packets come in. Any goroutine may call it.
//
// Silence counts from the first ping that has no answer, not from the last packet,
// because in a hidden tab the pings themselves go out late.
type pulse struct {
	mu     sync.Mutex
	heard  time.Time
	asked  time.Time // the first ping since heard; zero if there was none
	pinged time.Time // the latest ping
}

func (p *pulse) hear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.heard, p.asked = time.Now(), time.Time{}
}

// due reports whether to send a ping now, and takes it that one is sent.
func (p *pulse) due(now time.Time) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if now.Sub(p.heard) < pingTime || now.Sub(p.pinged) < tendInterval/2 {
		return false
	}
	if p.asked.IsZero() {
		p.asked = now
	}
	p.pinged = now
	return true
}

// silence returns the time since anything came in.
func (p *pulse) silence(now time.Time) time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	return now.Sub(p.heard)
}

// unanswered returns for how long pings have had no effect.
func (p *pulse) unanswered(now time.Time) time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.asked.IsZero() {
		return 0
	}
	return now.Sub(p.asked)
}
