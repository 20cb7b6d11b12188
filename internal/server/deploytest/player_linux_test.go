package deploytest

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/internal/testkit/roomtest"
	"github.com/instep-netcode/instep/transport/rtc"
)

// The test binary doubles as a native player, in the room that this variable names.
const roomVariable = "GO_TEST_ROOM"

func TestMain(m *testing.M) {
	room := os.Getenv(roomVariable)
	if room == "" {
		os.Exit(m.Run())
	}
	if err := play(room, os.Getenv("GO_TEST_TOKEN")); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

// play sends packets to the other player until its input ends. It answers each
// line there with the kind of its link, once more packets have come.
func play(room, token string) error {
	conn, err := rtc.Join(context.Background(), room, rtc.Config{Token: token, ConnectTimeout: roomtest.Patience})
	if err != nil {
		return err
	}
	defer conn.Close()
	questions := make(chan struct{})
	go func() {
		defer close(questions)
		for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
			questions <- struct{}{}
		}
	}()

	awaited, asked := 0, time.Time{}
	for {
		select {
		case _, open := <-questions:
			if !open {
				return nil
			}
			awaited, asked = 5, time.Now()
		case <-time.After(20 * time.Millisecond):
		}
		for _, peer := range conn.Peers() {
			_ = conn.Send(peer, []byte("ping"))
		}
		for _, ok := conn.Receive(); ok; _, ok = conn.Receive() {
			awaited--
			if awaited == 0 {
				fmt.Println("relayed:", conn.Links()[0].Relayed)
			}
		}
		if awaited > 0 && time.Since(asked) > roomtest.Patience {
			return fmt.Errorf("no packets came over the links %+v", conn.Links())
		}
	}
}

// player is a process that runs play.
type player struct {
	questions io.WriteCloser
	answers   *bufio.Scanner
	wait      func() error
}

func (m *machine) join(room, token string) player {
	self, err := os.Executable()
	require.NoError(m.t, err)
	cmd := m.shell(`exec "$GO_TEST_BINARY"`)
	cmd.Env = append(cmd.Env, "GO_TEST_BINARY="+self, roomVariable+"="+room, "GO_TEST_TOKEN="+strings.TrimSpace(token))
	questions, err := cmd.StdinPipe()
	require.NoError(m.t, err)
	answers, err := cmd.StdoutPipe()
	require.NoError(m.t, err)
	require.NoError(m.t, cmd.Start())
	return player{questions, bufio.NewScanner(answers), cmd.Wait}
}

// pair is two players in one room.
type pair [2]player

// check requires that packets flow both ways, over a relay or not.
func (p pair) check(t *testing.T, relayed bool) pair {
	t.Helper()
	for _, one := range p {
		_, _ = fmt.Fprintln(one.questions) // a player that has failed says why below
	}
	for _, one := range p {
		one.answers.Scan()
		require.Equal(t, fmt.Sprint("relayed: ", relayed), one.answers.Text())
	}
	return p
}

func (p pair) leave() {
	for _, one := range p {
		_ = one.questions.Close()
	}
	for _, one := range p {
		_ = one.wait()
	}
}

// meet requires that two homes link through a relay.
func meet(room string, a, b home) {
	a.t.Helper()
	pair{a.join(room, ""), b.join(room, "")}.check(a.t, true).leave()
}
