//go:build js

package shell

import "syscall/js"

// wireLeaving has the link to the front page ask before it throws a match away.
func (a *app[W, I]) wireLeaving() {
	home := element("home")
	home.listen("click", func(e js.Value) {
		if e.Get("ctrlKey").Truthy() || e.Get("metaKey").Truthy() || e.Get("shiftKey").Truthy() {
			return // it opens in another tab
		}
		e.Call("preventDefault")
		go a.later(func() {
			a.leave("Leave", func() { js.Global().Get("location").Call("assign", home.Get("href")) })
		})
	})
	a.on(element("leave"), "click", func() { a.leaving() })
}

// leave calls then, but first asks if that would lose a match. The question is a dialog
// of the page, because the browser's own would stop the loop, and so the other players.
func (a *app[W, I]) leave(answer string, then func()) {
	loss := a.source.loss()
	if loss == "" || a.err != nil {
		then()
		return
	}
	a.leaving = then
	element("loss-of-leaving").text(loss)
	element("leave").text(answer)
	if dialog := element("question"); !dialog.Get("open").Bool() {
		dialog.Call("showModal")
	}
}
