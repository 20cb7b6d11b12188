//go:build js

package shell

import (
	"strconv"
	"syscall/js"
)

// node is an element of pages/play.html. Text goes in only as textContent, so what
// users and peers write is never taken for markup.
type node struct{ js.Value }

var document = js.Global().Get("document")

func element(id string) node { return node{document.Call("getElementById", id)} }

func (n node) text(s string)     { n.Set("textContent", s) }
func (n node) show(visible bool) { n.Set("hidden", !visible) }
func (n node) checked() bool     { return n.Get("checked").Bool() }

func (n node) number() float64 {
	x, _ := strconv.ParseFloat(n.Get("value").String(), 64) // a slider always holds one
	return x
}

// add appends a new child.
func (n node) add(tag, text string) node {
	child := node{n.Call("appendChild", document.Call("createElement", tag))}
	child.text(text)
	return child
}

// listen handles an event for as long as the page lives. handle must not block.
func (n node) listen(event string, handle func(event js.Value)) {
	n.Call("addEventListener", event, js.FuncOf(func(_ js.Value, args []js.Value) any {
		handle(args[0])
		return nil
	}), map[string]any{"passive": false})
}

// link makes an anchor download data, in place of what it offered before.
func (n node) link(name string, data []byte) {
	array := js.Global().Get("Uint8Array").New(len(data))
	js.CopyBytesToJS(array, data)
	urls := js.Global().Get("URL")
	urls.Call("revokeObjectURL", n.Get("href"))
	n.Set("href", urls.Call("createObjectURL", js.Global().Get("Blob").New([]any{array})))
	n.Set("download", name)
}

// flag sets a data attribute of the body, by which the style sheet shows and hides controls.
func flag(name, value string) { document.Get("body").Get("dataset").Set(name, value) }

// toast shows a sentence over the game for a few seconds.
func toast(sentence string) {
	if sentence == "" {
		return
	}
	list := element("toasts")
	list.add("li", sentence)
	if list.Get("childElementCount").Int() > 4 {
		list.Get("firstElementChild").Call("remove")
	}
}
