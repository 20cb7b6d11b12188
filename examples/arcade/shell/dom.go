//go:build js

package shell

import (
	"net/url"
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

func (n node) find(selector string) node { return node{n.Call("querySelector", selector)} }

// trim removes the first child, if there are more than most.
func (n node) trim(most int) {
	if n.Get("childElementCount").Int() > most {
		n.Get("firstElementChild").Call("remove")
	}
}

// share returns where a pointer's event lies, from 0 to 1 across and down n.
func (n node) share(event js.Value) (x, y float64) {
	box := n.Call("getBoundingClientRect")
	return (event.Get("clientX").Float() - box.Get("x").Float()) / box.Get("width").Float(),
		(event.Get("clientY").Float() - box.Get("y").Float()) / box.Get("height").Float()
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

// location returns a part of the page's address, such as "origin".
func location(part string) string { return js.Global().Get("location").Get(part).String() }

// setQuery changes the page's address without loading it.
func setQuery(query url.Values) {
	js.Global().Get("history").Call("replaceState", nil, "", "?"+query.Encode())
}
