package field

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/internal/testkit/netns"
)

// scriptVar makes a copy of the test binary an actor, and holds its script as JSON.
const scriptVar = "INSTEP_FIELD_SCRIPT"

// patience bounds every wait.
const patience = 2 * time.Minute

// script says what an actor does. Just one of its fields is set.
type script struct {
	Player *player
	Crowd  *crowd
	Ticker *ticker
}

func TestMain(m *testing.M) {
	if text := os.Getenv(scriptVar); text != "" {
		if err := act(text); err != nil {
			log.Fatal(err)
		}
		return
	}
	// The tests mostly wait, so more run at a time than there are cores, unless the
	// command line says otherwise.
	if err := flag.Set("test.parallel", "6"); err != nil {
		log.Fatal(err)
	}
	defer removePrograms()
	m.Run()
}

// act plays a script until it ends, or until standard input does.
func act(text string) error {
	var s script
	if err := json.Unmarshal([]byte(text), &s); err != nil {
		return err
	}
	dismissed := make(chan struct{})
	go func() {
		defer close(dismissed)
		_, _ = io.Copy(io.Discard, os.Stdin)
	}()
	switch {
	case s.Player != nil:
		return s.Player.act(dismissed)
	case s.Crowd != nil:
		return s.Crowd.act(dismissed)
	}
	return s.Ticker.act()
}

// tell gives the test an actor's latest report.
func tell[R any](report R) { _ = json.NewEncoder(os.Stdout).Encode(report) }

// actor is a process on a host, which reports in lines of JSON.
type actor[R any] struct {
	tb    testing.TB
	stdin io.Closer

	mu     sync.Mutex
	latest R
	ended  bool
}

func startActor[R any](tb testing.TB, host *netns.Host, s script) *actor[R] {
	self, err := os.Executable()
	require.NoError(tb, err)
	text, err := json.Marshal(s)
	require.NoError(tb, err)
	cmd := host.Command(self)
	cmd.Env = append(os.Environ(), fmt.Sprintf("%s=%s", scriptVar, text))
	return startProcess[R](tb, cmd)
}

// startProcess runs cmd until the test ends. A failed test shows its standard error.
func startProcess[R any](tb testing.TB, cmd *exec.Cmd) *actor[R] {
	stdin, err := cmd.StdinPipe()
	require.NoError(tb, err)
	stdout, err := cmd.StdoutPipe()
	require.NoError(tb, err)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	require.NoError(tb, cmd.Start())

	a := &actor[R]{tb: tb, stdin: stdin}
	var reading sync.WaitGroup
	reading.Go(func() { a.read(stdout) })
	tb.Cleanup(func() {
		reading.Wait()
		_ = cmd.Wait()
		if tb.Failed() {
			tb.Logf("%s last reported %+v, and logged:\n%s", cmd.Args[3], a.latest, stderr.Bytes()[max(0, stderr.Len()-4000):])
		}
	})
	return a
}

func (a *actor[R]) read(reports io.Reader) {
	for decoder := json.NewDecoder(reports); !a.ended; {
		var report R
		err := decoder.Decode(&report)
		a.mu.Lock()
		a.ended = err != nil
		if err == nil {
			a.latest = report
		}
		a.mu.Unlock()
	}
	_, _ = io.Copy(io.Discard, reports)
}

// await returns the first report that it sees of which done is true.
func (a *actor[R]) await(what string, done func(R) bool) (report R) {
	a.tb.Helper()
	until(a.tb, what, func() bool {
		a.mu.Lock()
		defer a.mu.Unlock()
		report = a.latest
		require.True(a.tb, done(report) || !a.ended, "the process ended before %s", what)
		return done(report)
	})
	return report
}

// dismiss tells the actor to finish.
func (a *actor[R]) dismiss() { require.NoError(a.tb, a.stdin.Close()) }

func until(tb testing.TB, what string, done func() bool) {
	tb.Helper()
	for began := time.Now(); !done(); time.Sleep(20 * time.Millisecond) {
		require.Less(tb, time.Since(began), patience, "waiting until %s", what)
	}
}
