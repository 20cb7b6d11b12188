//go:build js

package shell

import (
	"fmt"
	"slices"
	"syscall/js"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/browser"
	"github.com/instep-netcode/instep/examples/arcade/canvas"
	"github.com/instep-netcode/instep/transport/netsim"
)

const (
	sampleEvery = 100 * time.Millisecond
	samples     = 100 // in a plot

	plotWidth, plotHeight = 280.0, 58.0 // with its heading
)

// sliders are the ids of the inputs that addedFaults reads.
var sliders = []string{"latency", "jitter", "loss"}

// addedFaults returns what the sliders add to each packet that reaches this page.
func addedFaults() netsim.Link {
	return netsim.Link{
		Delay:  time.Duration(element("latency").number()) * time.Millisecond,
		Jitter: time.Duration(element("jitter").number()) * time.Millisecond,
		Loss:   element("loss").number() / 100,
	}
}

// plot is the recent past of one figure.
type plot struct {
	name, format string
	color        canvas.Color
	low, high    float64 // the least range shown
	values       []float64
}

// panel shows what the netcode is doing.
type panel struct {
	canvas                                   *canvas.Canvas
	depth, dilation, rollback, trip, traffic plot

	// Since the last sample.
	elapsed, busy      time.Duration
	refreshes, deepest int
	sent               int64

	rate, load float64 // refreshes a second, and milliseconds of work in each
}

func newPanel() *panel {
	for _, id := range sliders {
		show := func(js.Value) { element(id + "-value").text(fmt.Sprint(element(id).number())) }
		element(id).listen("input", show)
		show(js.Undefined())
	}
	return &panel{
		canvas:   canvas.New(element("plots").Value, plotWidth, 5*plotHeight),
		depth:    plot{name: "Buffer depth", format: "%.1f ticks", color: 0x5ec8ffff, high: 4},
		dilation: plot{name: "Dilation", format: "×%.3f", color: 0xb79cffff, low: 0.95, high: 1.05},
		rollback: plot{name: "Rollback depth", format: "%.0f ticks", color: 0xff7d8fff, high: 8},
		trip:     plot{name: "Round trip", format: "%.0f ms", color: 0xffc857ff, high: 100},
		traffic:  plot{name: "Bytes sent", format: "%.0f B/s", color: 0x62e0a1ff, high: 2000},
	}
}

func (p *panel) plots() []*plot {
	return []*plot{&p.depth, &p.dilation, &p.rollback, &p.trip, &p.traffic}
}

func (p *panel) reset() {
	for _, plot := range p.plots() {
		plot.values = nil
	}
	p.sent = 0
}

// measure takes note of a refresh that kept the page busy for a time.
func (p *panel) measure(r browser.Refresh, session instep.Session, busy time.Duration) {
	stats := session.Stats()
	p.elapsed, p.busy, p.refreshes = p.elapsed+r.Elapsed, p.busy+busy, p.refreshes+1
	p.deepest = max(p.deepest, stats.LastRollback)
	if p.elapsed < sampleEvery {
		return
	}
	if len(stats.Peers) > 0 && stats.Phase != instep.PhaseEnded && stats.Phase != instep.PhaseFailed {
		var trip time.Duration
		for _, peer := range stats.Peers {
			trip = max(trip, peer.RoundTrip)
		}
		p.depth.add(stats.Depth)
		p.dilation.add(stats.Dilation)
		p.rollback.add(float64(p.deepest))
		p.trip.add(trip.Seconds() * 1000)
		p.traffic.add(float64(stats.BytesSent-p.sent) / p.elapsed.Seconds())
	}
	p.rate += (float64(p.refreshes)/p.elapsed.Seconds() - p.rate) / 5
	p.load += (p.busy.Seconds()*1000/float64(p.refreshes) - p.load) / 5
	p.elapsed, p.busy, p.refreshes, p.deepest, p.sent = 0, 0, 0, 0, stats.BytesSent

	element("tick").text(fmt.Sprint(session.Tick()))
	element("hash").text(fmt.Sprintf("%016x", stats.Hash))
	element("delay").text(fmt.Sprint(stats.InputDelay))
	element("rollbacks").text(fmt.Sprint(stats.Rollbacks))
	element("rate").text(fmt.Sprintf("%.0f/s, %.1f ms each", p.rate, p.load))
	if !r.Hidden {
		for i, plot := range p.plots() {
			plot.draw(p.canvas, float64(i)*plotHeight)
		}
		p.canvas.Flush()
	}
}

func (p *plot) add(value float64) {
	p.values = append(p.values[max(len(p.values)+1-samples, 0):], value)
}

func (p *plot) draw(c *canvas.Canvas, top float64) {
	const heading, height = 18, plotHeight - 24
	c.Text(p.name, 0, top+8, 11, canvas.Left, 0x9aa3bdff)
	c.Rect(0, top+heading, plotWidth, height, 4)
	c.Fill(0x0b0e18ff)
	if len(p.values) == 0 {
		return
	}
	c.Text(fmt.Sprintf(p.format, p.values[len(p.values)-1]), plotWidth, top+8, 11, canvas.Right, p.color)

	low, high := min(p.low, slices.Min(p.values)), max(p.high, slices.Max(p.values))
	margin := (high - low) / 10
	low, high = low-margin, high+margin
	bottom, left := top+heading+height, plotWidth*float64(samples-len(p.values))/(samples-1)
	trace := func() {
		for i, value := range p.values {
			c.LineTo(left+plotWidth*float64(i)/(samples-1), bottom-height*(value-low)/(high-low))
		}
	}
	c.MoveTo(left, bottom)
	trace()
	c.LineTo(plotWidth, bottom)
	c.Fill(p.color.Fade(0.16))
	trace()
	c.Stroke(p.color, 1.4)
}
