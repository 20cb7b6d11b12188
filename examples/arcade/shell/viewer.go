//go:build js

package shell

import (
	"fmt"
	"slices"
	"syscall/js"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/browser"
	"github.com/instep-netcode/instep/examples/arcade/cabinet"
	"github.com/instep-netcode/instep/replay"
)

// maxReplay is the largest file that the page reads.
const maxReplay = 64 << 20

// viewer plays a replay, under a scrub bar.
type viewer[I any] struct {
	*replay.Playback[I]
	game   string
	pad    *Pad
	result func() string
	shown  instep.Tick

	desyncs []cabinet.Desync
	passed  int // how many of those lie before the tick that is shown
}

// offerReplays connects the file picker and the viewer's controls.
func (a *app[W, I]) offerReplays() {
	picker := element("open")
	loaded := js.FuncOf(func(_ js.Value, args []js.Value) any {
		array := js.Global().Get("Uint8Array").New(args[0])
		data := make([]byte, array.Length())
		js.CopyBytesToGo(data, array)
		go a.later(func() { a.watch(data) })
		return nil
	})
	unreadable := js.FuncOf(func(js.Value, []js.Value) any {
		complain(cabinet.Trouble{What: "That file cannot be read", Advice: "It may have been moved. Choose it again."}, nil)
		return nil
	})
	a.on(picker, "change", func() {
		switch file := picker.Get("files").Index(0); {
		case !file.Truthy():
		case file.Get("size").Float() > maxReplay:
			complain(cabinet.Trouble{What: "That file is too large", Advice: fmt.Sprintf("The page opens replays of up to %d MiB.", maxReplay>>20)}, nil)
		default:
			file.Call("arrayBuffer").Call("then", loaded, unreadable)
		}
		picker.Set("value", "")
	})

	on := func(id, event string, handle func(*viewer[I], node) error) {
		a.on(element(id), event, func() {
			if v, ok := a.source.(*viewer[I]); ok && a.err == nil {
				a.err = handle(v, element(id))
			}
		})
	}
	on("scrub", "input", func(v *viewer[I], n node) error { return v.Seek(instep.Tick(n.number())) })
	on("speed", "change", func(v *viewer[I], n node) error { return v.SetSpeed(n.number()) })
	on("play", "click", func(v *viewer[I], _ node) error { return v.toggle() })
	on("back", "click", func(v *viewer[I], _ node) error { v.Pause(); return v.Seek(v.Tick() - 1) })
	on("step", "click", func(v *viewer[I], _ node) error { return v.Step() })
}

// watch leaves the match for a replay, if the player agrees. A file that is none
// changes nothing.
func (a *app[W, I]) watch(file []byte) {
	world, playback, err := a.game.Open(file, instep.RepairOnDesync)
	var desyncs []cabinet.Desync
	if err == nil {
		desyncs, err = a.game.Desyncs(file)
	}
	if err != nil {
		complain(cabinet.Explain(err), err)
		return
	}
	v := &viewer[I]{Playback: playback, game: a.game.Name, pad: a.pad, shown: -1, desyncs: desyncs}
	v.result = func() string { return a.game.Result(world) }
	a.leave("Leave and watch", func() {
		a.source.close()
		a.source = v
		a.show(cabinet.Peer[W]{World: world, Session: playback})
		v.begin()
	})
}

func (v *viewer[I]) begin() {
	flag("mode", "replay")
	element("problems").text("") // they were of what came before
	element("variant").text("Replay")
	element("speed").Set("value", "1")
	element("scrub").Set("min", float64(v.Info().First))
	element("scrub").Set("max", float64(v.Info().Next))
	if !v.whole() {
		complain(cabinet.Trouble{What: "This replay is not whole", Advice: v.cutShort()}, nil)
	}
}

func (v *viewer[I]) whole() bool { return v.Info().Ending == replay.Finished }

func (v *viewer[I]) cutShort() string {
	return "It stops at " + v.clock(v.Info().Next) + ", before the end of the match. It was saved during play, or the file is cut short."
}

func (v *viewer[I]) clock(t instep.Tick) string {
	seconds := int(t) / v.Info().TickRate
	return fmt.Sprintf("%d:%02d", seconds/60, seconds%60)
}

func (v *viewer[I]) atEnd() bool { return v.Tick() >= v.Info().Next }

func (v *viewer[I]) toggle() error {
	switch {
	case v.atEnd():
		v.Unpause()
		return v.Seek(v.Info().First)
	case v.Paused():
		v.Unpause()
	default:
		v.Pause()
	}
	return nil
}

func (v *viewer[I]) update(r browser.Refresh) error {
	if v.pad.take("Space", "KeyP", PadStart) {
		if err := v.toggle(); err != nil {
			return err
		}
	}
	err := v.Update(r.Now)
	if tick := v.Tick(); tick != v.shown {
		v.shown = tick
		element("scrub").Set("value", float64(tick))
		element("position").text(v.clock(tick) + " / " + v.clock(v.Info().Next))
		v.tellDesync()
	}
	return err
}

// tellDesync shows the latest desync before the tick that is shown. It goes by the
// position and not by events, so that scrubbing shows the same as playing.
func (v *viewer[I]) tellDesync() {
	passed := slices.IndexFunc(v.desyncs, func(d cabinet.Desync) bool { return d.Tick >= v.shown })
	if passed < 0 || v.atEnd() {
		passed = len(v.desyncs)
	}
	changed := passed != v.passed
	v.passed = passed
	if passed == 0 {
		element("desync").show(false)
		return
	}
	d, last := v.desyncs[passed-1], cabinet.Never
	if changed {
		showDesync(v.game, d, nil)
	}
	if d.Repaired > v.shown {
		d.Repaired = cabinet.Never
	}
	if v.whole() {
		last = v.Info().Next - 1
	}
	wordDesync(d, last)
}

// observe tells if the game leaves the recording. A playback says so at the next stored
// hash, also where it was the recorder that had desynced, which tellDesync covers.
func (v *viewer[I]) observe(event instep.Event) {
	e, ok := event.(instep.Desynced)
	if ok && !slices.ContainsFunc(v.desyncs, func(d cabinet.Desync) bool { return d.Tick <= e.Tick && e.Tick <= d.Repaired }) {
		complain(cabinet.Trouble{
			What:   "This replay does not play as it was recorded",
			Advice: "Near " + v.clock(e.Tick) + " it differs for a few seconds. The game may have changed since.",
		}, nil)
	}
}

func (v *viewer[I]) status() status {
	switch {
	case v.atEnd() && v.whole():
		return status{"stopped", v.result(), cabinet.Proof(instep.Ended{Tick: v.Tick() - 1, Hash: v.Stats().Hash})}
	case v.atEnd():
		return status{"stopped", "The replay stops here", v.cutShort()}
	case v.Paused():
		return status{state: "stopped"}
	}
	return status{state: "replaying"}
}

func (v *viewer[I]) loss() string { return "" }

func (v *viewer[I]) close() { v.Close() }
