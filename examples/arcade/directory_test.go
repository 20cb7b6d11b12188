//go:build !js

package main

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"

	"github.com/instep-netcode/instep/internal/testkit/browsertest"
)

// enterCode types into the front page's form.
func (p page) enterCode(typed string) {
	browsertest.Eval[string](p.Tab, `document.getElementById("code").value = ""`)
	p.Do(chromedp.SendKeys(chromedp.CSS("#code"), typed))
	p.click("join button")
}

func TestPlayersMeetByACodeTheListAndQuickMatch(t *testing.T) {
	a := start(t)
	host := a.open("/duel/?new&variant=short")
	host.reach("gathering")
	host.click("listed")
	code := host.text("room")
	assert.Contains(t, host.text("detail"), "another tab", "a link to 127.0.0.1 is not for friends")

	guest := a.open("/")
	guest.Await(`document.getElementById("rooms").textContent == "Duel: One quick round1 of 2 seatsJoin"`)
	assert.Equal(t, host.text("invite"), browsertest.Eval[string](guest.Tab, `document.querySelector("#rooms a").href`))
	guest.enterCode("CCC-CCO")
	guest.Await(`document.getElementById("join-problem").textContent.includes("no code has 'O'")`)
	guest.shot("front")
	guest.enterCode(strings.ToLower(strings.ReplaceAll(code, "-", " ")))
	host.reach("playing")

	for _, p := range []page{host, guest} {
		p.Do(chromedp.Navigate(a.url + "/duel/?quick"))
	}
	host.reach("playing")
	guest.reach("playing")
	assert.Equal(t, host.text("room"), guest.text("room"))
	assert.NotEqual(t, code, host.text("room"))
}
