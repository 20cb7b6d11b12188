package clocksync

import "time"

// Advance accounts for the time since the last update.
func (p *Pulse) Advance(elapsed time.Duration) {
	p.Now += elapsed
	if usual := p.Refresh; usual == 0 {
		p.Refresh = elapsed
	} else {
		p.Refresh += (min(elapsed, 2*usual+time.Millisecond) - usual) / 16
	}
}
