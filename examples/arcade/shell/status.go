//go:build js

package shell

import (
	"errors"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/examples/arcade/cabinet"
	"github.com/instep-netcode/instep/transport/signal"
)

// status is what the page says that the match is doing. With no headline, nothing
// covers the game.
type status struct {
	state            string // one word, for the badge and the style sheet
	headline, detail string
}

// tell brings the words on the page up to date.
func (a *app[W, I]) tell() {
	var s status
	if a.err != nil {
		s = failure(a.err)
	} else {
		s = a.source.status()
	}
	if s == a.said {
		return
	}
	a.said = s
	flag("state", s.state)
	element("state").text(s.state)
	element("headline").text(s.headline)
	element("detail").text(s.detail)
	element("notice").show(s.headline != "")
	if a.err != nil {
		element("cause").text(a.err.Error())
	}
	if s.state == "paused" {
		element("pause").text("Resume")
	} else {
		element("pause").text("Pause")
	}
}

// failure has a state of its own for each error that trying again would only repeat.
func failure(err error) status {
	trouble := cabinet.Explain(err)
	s := status{"failed", trouble.What, trouble.Advice}
	switch {
	case errors.Is(err, instep.ErrFull):
		s.state = "full"
	case errors.Is(err, signal.ErrNoRoom):
		s.state = "closed"
	}
	return s
}
