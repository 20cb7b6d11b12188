//go:build js

package shell

import (
	"fmt"
	"syscall/js"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/examples/arcade/cabinet"
)

const (
	shownToasts   = 3
	shownProblems = 3
	shownFields   = 4 // of a desync
)

// toast shows a sentence for a few seconds. It is for news, and never for a problem.
func toast(sentence string) {
	if sentence == "" {
		return
	}
	list := element("toasts")
	list.add("li", sentence)
	list.trim(shownToasts)
}

// complain shows a problem until the player dismisses it. The error, which may be nil,
// is there for those who open its details.
func complain(trouble cabinet.Trouble, err error) {
	list := element("problems")
	for item := list.Get("firstElementChild"); item.Truthy(); item = item.Get("nextElementSibling") {
		if (node{item}).find("h2").Get("textContent").String() == trouble.What {
			item.Call("remove") // this one takes its place
			break
		}
	}
	item := node{list.Call("appendChild", element("problem").Get("content").Get("firstElementChild").Call("cloneNode", true))}
	item.find("h2").text(trouble.What)
	item.find("p").text(trouble.Advice)
	item.find("details").show(err != nil)
	item.find("code").text(fmt.Sprint(err))
	list.trim(shownProblems)
}

// wireMessages connects the buttons that dismiss, and clears away toasts that have faded.
func wireMessages() {
	element("dismiss").listen("click", func(js.Value) { element("desync").show(false) })
	element("toasts").listen("animationend", func(e js.Value) { e.Get("target").Call("remove") })
	element("problems").listen("click", func(e js.Value) {
		if target := e.Get("target"); target.Call("matches", "button").Bool() {
			target.Get("parentElement").Call("remove")
		}
	})
}

// showDesync opens the card that tells of one. The report may be nil.
func showDesync(game string, d cabinet.Desync, report []byte) {
	list := element("fields")
	list.text("")
	for _, field := range d.Fields[:min(len(d.Fields), shownFields)] {
		item := list.add("li", "")
		item.add("code", field.Path)
		item.add("span", fmt.Sprintf("%s here, %s there", field.A, field.B))
	}
	switch more := len(d.Fields) - shownFields; {
	case more > 0:
		list.add("li", fmt.Sprintf("and %d more", more))
	case len(d.Fields) == 0:
		list.add("li", "The other side's state is not at hand, so the fields cannot be named.")
	}
	if len(d.Fields) > 0 && d.Compared > d.Tick {
		list.add("li", "These are the values when it was noticed, some ticks later.")
	}
	element("report").show(report != nil)
	element("report").link(game+".desync", report)
	element("desync").show(true)
}

// wordDesync brings the ticks on the card up to date, for a match whose last tick is given.
func wordDesync(d cabinet.Desync, last instep.Tick) {
	element("desync-title").text(d.Headline(last))
	element("repair").text(d.Outcome(last))
}
