//go:build !js

package report_test

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/replay"
	"github.com/instep-netcode/instep/sequencer/report"
	"github.com/instep-netcode/instep/sequencer/service"
	"github.com/instep-netcode/instep/transport/signal"
)

// Race is a game in which each player says how many steps to take.
type Race struct {
	Distance [2]int
	Winner   instep.Player
}

// Step ends the race when someone has gone 100 steps. Nobody takes more than 3 at once.
func (r *Race) Step(f instep.Frame[uint8]) {
	for seat, steps := range f.Inputs {
		r.Distance[seat] += int(min(steps, 3))
		if r.Distance[seat] >= 100 {
			r.Winner = instep.Player(seat)
			f.End()
		}
	}
}

// judge returns who has won, by the backend's own copy of the rules.
func judge(r report.Report, file []byte) (winner string, err error) {
	if r.Outcome != report.Finished || r.Replay == nil {
		return "", errors.New("the match did not finish, or has no replay")
	}
	// The first state comes from the players too, so it must be that of a new game.
	var race Race
	start, err := replay.Play(&race, bytes.NewReader(file), replay.Config{})
	if err != nil {
		return "", err
	}
	if start.Tick() != 0 || race != (Race{}) {
		return "", errors.New("the replay does not begin with a new game")
	}
	info, err := replay.Verify(&race, bytes.NewReader(file))
	if err != nil {
		return "", err
	}
	if info.Ending != replay.Finished || info.Resyncs > 0 {
		return "", errors.New("the replay stops early, or its state was replaced on the way")
	}
	for _, player := range r.Players {
		if player.Seats[0] == race.Winner {
			return player.Subject, nil
		}
	}
	return "", errors.New("the winner has left")
}

// A backend checks a result. Here it shares a process with the server and both players.
func Example() {
	secret := []byte("32 or more bytes that only the server and the backend know")
	verdicts := make(chan string, 1)
	backend := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		result, file, err := report.Read(r, secret)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		winner, err := judge(result, file)
		if err != nil {
			verdicts <- fmt.Sprintf("%s does not count: %v", result.Room, err)
			return
		}
		verdicts <- fmt.Sprintf("%s has won in %s", winner, result.Room)
	}))
	defer backend.Close()

	replays, err := os.MkdirTemp("", "replays")
	check(err)
	defer os.RemoveAll(replays)
	sequencers, err := service.Start(service.Config{Replays: replays, ReportURL: backend.URL, ReportSecret: secret})
	check(err)
	defer sequencers.Close()
	rooms := signal.NewServer(signal.ServerConfig{
		Sequencers: sequencers,
		Subject:    func(token string) string { return token }, // a real server checks tokens in Authorize
	})
	defer rooms.Close()
	server := httptest.NewServer(rooms)
	defer server.Close()

	race(server.URL+"/rooms/final", func() instep.Game[uint8] { return &Race{} })
	fmt.Println(<-verdicts)

	// Both players run a changed game, so their hashes agree. The backend's copy does not.
	race(server.URL+"/rooms/rigged", func() instep.Game[uint8] { return &rigged{} })
	fmt.Printf("%.21s\n", <-verdicts)

	// Output:
	// hare has won in final
	// rigged does not count
}
