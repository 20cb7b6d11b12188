package browser_test

import (
	"context"
	"log"
	"syscall/js"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/browser"
	"github.com/instep-netcode/instep/rollback"
	"github.com/instep-netcode/instep/transport/rtc"
)

type world struct{ Ticks int }

func (w *world) Step(instep.Frame[bool]) { w.Ticks++ }

func ExampleLoop() {
	ctx := context.Background()
	conn, err := rtc.Join(ctx, "ws://localhost:7800/rooms/friday", rtc.Config{})
	if err != nil {
		log.Fatal(err)
	}
	var w world
	session, err := rollback.New(&w, func(instep.Player) bool { return false }, conn, rollback.Config{})
	if err != nil {
		log.Fatal(err)
	}
	log.Fatal(browser.Loop(ctx, func(r browser.Refresh) error {
		err := session.Update(r.Now)
		for event := range session.Events() {
			log.Println(event)
		}
		if !r.Hidden {
			js.Global().Get("document").Get("body").Set("textContent", w.Ticks)
		}
		return err
	}))
}
