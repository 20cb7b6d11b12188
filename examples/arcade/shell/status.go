//go:build js

package shell

import (
	"errors"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/transport/rtc"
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
	if s.state == "paused" {
		element("pause").text("Resume")
	} else {
		element("pause").text("Pause")
	}
}

func failure(err error) status {
	s := status{"failed", "The match cannot go on", err.Error()}
	if _, ok := errors.AsType[*instep.MismatchError](err); ok {
		s.headline = "This room plays another variant or version"
	}
	if _, ok := errors.AsType[*instep.DesyncError](err); ok {
		s.headline = "One desync too many: the match has stopped"
	}
	if _, ok := errors.AsType[replayError](err); ok {
		s.headline = "This replay cannot be played"
	}
	if errors.Is(err, rtc.ErrSignal) {
		s.headline = "The room cannot be entered"
	}
	if errors.Is(err, rtc.ErrICE) {
		s.headline = "The other players cannot be reached"
	}
	if errors.Is(err, instep.ErrFull) {
		s.state, s.headline, s.detail = "full", "Every seat is taken", "You can still watch."
	}
	return s
}
