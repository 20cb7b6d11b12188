package lobby_test

import (
	"fmt"
	"log"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/lobby"
	"github.com/instep-netcode/instep/rollback"
	"github.com/instep-netcode/instep/transport"
	"github.com/instep-netcode/instep/transport/netsim"
)

type (
	Profile  struct{ Name string }
	Settings struct{ Goal int32 }
)

// Race is won by the first to take Goal steps.
type Race struct {
	Goal  int32
	Steps [4]int32
}

func (r *Race) Step(f instep.Frame[int32]) {
	for p, stride := range f.Inputs {
		r.Steps[p] += stride
		if r.Steps[p] >= r.Goal {
			f.End()
		}
	}
}

func stride(instep.Player) int32 { return 1 }

// App is one player's machine. All of its lobby is in enter and update.
type App struct {
	room    *lobby.Lobby[Profile, Settings]
	race    Race
	session instep.Session // nil in the lobby
	screen  []string
}

func (a *App) enter(conn transport.Conn, name string) (err error) {
	a.room, err = lobby.New(conn, lobby.Config[Profile, Settings]{Match: instep.Match{MaxPlayers: 4}, Profile: Profile{name}, Settings: Settings{Goal: 100}})
	return err
}

func (a *App) update(now time.Time) error {
	err := a.room.Update(now)
	for event := range a.room.Events() {
		switch e := event.(type) {
		case lobby.Said[Profile]:
			a.screen = append(a.screen, e.From.Profile.Name+": "+e.Text)
		case lobby.Started[Profile, Settings]:
			a.race = Race{Goal: e.Settings.Goal}
			if a.session, err = rollback.New(&a.race, stride, e.Conn, rollback.Config{Match: e.Match}); err != nil {
				return err
			}
			a.room.Track(a.session)
		case lobby.Ended:
			a.screen = append(a.screen, fmt.Sprint("result: ", a.race.Steps))
			_ = a.session.Close()
			a.session = nil
		}
	}
	if a.session != nil && (a.session.Update(now) != nil || a.session.Stats().Phase == instep.PhaseEnded) {
		a.room.Return()
	}
	return err
}

// Three friends chat and race. One leaves, and the other two have a shorter rematch.
func Example() {
	network := netsim.New(1, netsim.WiFi) // in a game: rtc.Join
	var ann, bob, cat App
	check(ann.enter(network.Join(), "Ann"))
	check(bob.enter(network.Join(), "Bob"))
	check(cat.enter(network.Join(), "Cat"))
	run := func(apps ...*App) {
		for range 6 * 60 {
			network.Advance(time.Second / 60)
			for _, app := range apps {
				check(app.update(network.Now()))
			}
		}
	}

	check(cat.room.Say("one race, then I must go"))
	bob.room.SetReady(true)
	cat.room.SetReady(true)
	run(&ann, &bob, &cat)
	check(ann.room.Start())
	run(&ann, &bob, &cat)

	cat.room.Close()
	check(ann.room.SetSettings(Settings{Goal: 50}))
	run(&ann, &bob)
	fmt.Println(ann.room.CanStart())
	bob.room.SetReady(true)
	run(&ann, &bob)
	check(ann.room.Start())
	run(&ann, &bob)

	for _, line := range bob.screen {
		fmt.Println(line)
	}
	// Output:
	// lobby: not every player is ready
	// Cat: one race, then I must go
	// result: [100 100 100 0]
	// result: [50 50 0 0]
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
