//go:build js

package shell

import (
	"fmt"
	"syscall/js"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/browser"
	"github.com/instep-netcode/instep/examples/arcade/cabinet"
	"github.com/instep-netcode/instep/replay"
)

// maxReplay is the largest file that the page reads.
const maxReplay = 64 << 20

type replayError struct{ error }

// viewer plays a replay, under a scrub bar.
type viewer[I any] struct {
	*replay.Playback[I]
	pad   *Pad
	shown instep.Tick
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
	unreadable := js.FuncOf(func(js.Value, []js.Value) any { toast("That file cannot be read."); return nil })
	a.on(picker, "change", func() {
		switch file := picker.Get("files").Index(0); {
		case !file.Truthy():
		case file.Get("size").Float() > maxReplay:
			toast(fmt.Sprintf("That file is over %d MiB, which is too large to open here.", maxReplay>>20))
		default:
			file.Call("arrayBuffer").Call("then", loaded, unreadable)
		}
		picker.Set("value", "")
	})

	on := func(id, event string, handle func(*viewer[I], node) error) {
		a.on(element(id), event, func() {
			if v, ok := a.source.(*viewer[I]); ok && a.err == nil {
				a.err = asReplayError(handle(v, element(id)))
			}
		})
	}
	on("scrub", "input", func(v *viewer[I], n node) error { return v.Seek(instep.Tick(n.number())) })
	on("speed", "change", func(v *viewer[I], n node) error { return v.SetSpeed(n.number()) })
	on("play", "click", func(v *viewer[I], _ node) error { return v.toggle() })
	on("back", "click", func(v *viewer[I], _ node) error { v.Pause(); return v.Seek(v.Tick() - 1) })
	on("step", "click", func(v *viewer[I], _ node) error { return v.Step() })
}

// watch leaves the match for a replay. A file that is none changes nothing.
func (a *app[W, I]) watch(file []byte) {
	world, playback, err := a.game.Open(file, instep.RepairOnDesync)
	if err != nil {
		toast("That replay cannot be played: " + err.Error())
		return
	}
	a.source.close()
	a.source = &viewer[I]{Playback: playback, pad: a.pad, shown: -1}
	a.show(cabinet.Peer[W]{World: world, Session: playback})
	flag("mode", "replay")
	element("variant").text("Replay")
	element("speed").Set("value", "1")
	element("scrub").Set("min", float64(playback.Info().First))
	element("scrub").Set("max", float64(playback.Info().Next))
}

func asReplayError(err error) error {
	if err == nil {
		return nil
	}
	return replayError{err}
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
	if v.pad.Pressed("Space", "KeyP", PadStart) {
		if err := v.toggle(); err != nil {
			return replayError{err}
		}
	}
	err := v.Update(r.Now)
	if tick := v.Tick(); tick != v.shown {
		v.shown = tick
		info := v.Info()
		clock := func(t instep.Tick) string {
			seconds := int(t) / info.TickRate
			return fmt.Sprintf("%d:%02d", seconds/60, seconds%60)
		}
		element("scrub").Set("value", float64(tick))
		element("position").text(clock(tick) + " / " + clock(info.Next))
	}
	return asReplayError(err)
}

func (v *viewer[I]) observe(instep.Event) {}

func (v *viewer[I]) status() status {
	if v.Paused() || v.atEnd() {
		return status{state: "stopped"}
	}
	return status{state: "replaying"}
}

func (v *viewer[I]) close() { v.Close() }
