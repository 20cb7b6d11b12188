//go:build !js

package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/testkit/roomtest"
	"github.com/instep-netcode/instep/internal/testkit/virtual"
	"github.com/instep-netcode/instep/rollback"
	"github.com/instep-netcode/instep/transport/rtc"
)

// troupeReading is how far a process's clients have come, on average.
type troupeReading struct {
	At    time.Time
	Ticks float64
}

// playInTroupe is a process with one client in each of some rooms, which play the standard
// workload. Its arguments are the players in a match, and the rooms. It answers each line of
// its input with a reading, and returns a failure for a desync or a player who drops out.
func playInTroupe(args []string) int {
	if err := runTroupe(args); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return 0
}

func runTroupe(args []string) error {
	players, err := strconv.Atoi(args[0])
	if err != nil {
		return err
	}
	var sessions []instep.Session
	for _, room := range args[1:] {
		conn, err := rtc.Join(context.Background(), room, rtc.Config{Topology: rtc.StarClient})
		if err != nil {
			return err
		}
		cfg := rollback.Config{Match: instep.Match{Players: players, Sequenced: true, Timeout: time.Minute}, InputDelay: 2}
		session, err := rollback.New(&virtual.Standard{}, virtual.StandardInput(uint64(conn.Self())), conn, cfg)
		if err != nil {
			return err
		}
		sessions = append(sessions, session)
	}
	asked := make(chan bool)
	go func() {
		for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
			asked <- true
		}
		close(asked)
	}()
	for refreshes := time.Tick(time.Second / 60); ; {
		select {
		case more := <-asked:
			if !more {
				return nil
			}
			reading := troupeReading{At: time.Now()}
			for _, s := range sessions {
				reading.Ticks += float64(s.Confirmed()) / float64(len(sessions))
			}
			_ = json.NewEncoder(os.Stdout).Encode(reading)
		case <-refreshes:
			if err := updateAll(sessions); err != nil {
				return err
			}
		}
	}
}

func updateAll(sessions []instep.Session) error {
	for _, s := range sessions {
		if err := s.Update(time.Now()); err != nil {
			return err
		}
		for event := range s.Events() {
			if left, ok := event.(instep.Left); ok {
				return fmt.Errorf("a player dropped out: %+v", left)
			}
		}
	}
	return nil
}

// troupe is a process that runs playInTroupe.
type troupe struct {
	ask      io.Writer
	readings *json.Decoder
}

func startTroupe(b *testing.B, players int, rooms []string) (c troupe, stop func()) {
	cmd := actor(b, "", "troupe", append([]string{strconv.Itoa(players)}, rooms...)...)
	cmd.Env, cmd.Stderr = append(cmd.Env, "GOMAXPROCS=1"), os.Stderr
	ask, err := cmd.StdinPipe()
	require.NoError(b, err)
	out, err := cmd.StdoutPipe()
	require.NoError(b, err)
	require.NoError(b, cmd.Start())
	return troupe{ask, json.NewDecoder(out)}, func() {
		require.NoError(b, ask.Close())
		require.NoError(b, cmd.Wait())
	}
}

func readAll(b *testing.B, troupes []troupe) []troupeReading {
	readings := make([]troupeReading, len(troupes))
	for i, c := range troupes {
		_, err := fmt.Fprintln(c.ask)
		require.NoError(b, err)
		require.NoError(b, c.readings.Decode(&readings[i]))
	}
	return readings
}

// BenchmarkSequencers plays the standard workload in real time through a server in a process
// of its own. Each seat's number has a process too, which holds that seat in every match.
// Once all are playing they settle for 5 s, and are measured for 20 s.
func BenchmarkSequencers(b *testing.B) {
	for _, size := range []struct{ matches, players int }{{1, 64}, {100, 4}} {
		b.Run(fmt.Sprintf("%dx%d", size.matches, size.players), func(b *testing.B) {
			for b.Loop() {
				measureSequencers(b, size.matches, size.players)
			}
		})
	}
}

func measureSequencers(b *testing.B, matches, players int) {
	const settle, measured = 5 * time.Second, 20 * time.Second
	s := startServer(b, "--clients-per-address=1000", "--rooms-per-address=1000", "--sequencers-per-address=1000", "--join-rate=1000")
	defer s.kill()
	emptySize, clients := s.metric(b, "process_resident_memory_bytes"), float64(matches*players)
	var rooms []string
	for i := range matches {
		rooms = append(rooms, s.room(strconv.Itoa(i)))
	}
	troupes := make([]troupe, players)
	for i := range troupes {
		var stop func()
		troupes[i], stop = startTroupe(b, players, rooms)
		defer stop()
	}
	roomtest.Until(b, "all are playing", func() bool {
		time.Sleep(time.Second)
		return s.metric(b, "instep_sequencer_started_total") == float64(matches) && s.metric(b, "instep_sequencer_players") == clients
	})
	time.Sleep(settle)

	since := func(metric string) func() float64 {
		start := s.metric(b, metric)
		return func() float64 { return s.metric(b, metric) - start }
	}
	before, began := readAll(b, troupes), time.Now()
	cpu, inputs, late := since("process_cpu_seconds_total"), since("instep_sequencer_inputs_total"), since("instep_sequencer_late_inputs_total")
	sent, received := since("instep_sequencer_sent_bytes_total"), since("instep_sequencer_received_bytes_total")
	time.Sleep(measured)
	seconds := time.Since(began).Seconds()
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(100*cpu()/seconds, "%core")
	b.ReportMetric(100*late()/inputs(), "%late")
	b.ReportMetric(8*sent()/clients/seconds/1e3, "down-kbit/s")
	b.ReportMetric(8*received()/clients/seconds/1e3, "up-kbit/s")
	b.ReportMetric((s.metric(b, "process_resident_memory_bytes")-emptySize)/clients/1024, "KiB/client")
	slowest := 2.0
	for i, after := range readAll(b, troupes) {
		slowest = min(slowest, (after.Ticks-before[i].Ticks)/after.At.Sub(before[i].At).Seconds()/instep.DefaultTickRate)
	}
	b.ReportMetric(100*slowest, "%speed")
}
