//go:build !js

package rtc_test

import (
	"context"
	"fmt"
	"log"
	"net/http/httptest"
	"time"

	"github.com/instep-netcode/instep/transport/rtc"
	"github.com/instep-netcode/instep/transport/signal"
)

// Two peers meet through a signalling server in the same program.
func Example() {
	rooms := signal.NewServer(signal.ServerConfig{})
	server := httptest.NewServer(rooms)
	defer server.Close()
	defer rooms.Close()
	room := "ws://" + server.Listener.Addr().String() + "/rooms/friday"

	first, err := rtc.Join(context.Background(), room, rtc.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer first.Close()
	second, err := rtc.Join(context.Background(), room, rtc.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer second.Close()
	fmt.Println(second.Links()[0].State)

	for range time.Tick(time.Second / 60) { // a packet may be lost, so keep sending
		_ = second.Send(first.Self(), []byte("hello"))
		if packet, ok := first.Receive(); ok {
			fmt.Printf("%s\n", packet.Data)
			break
		}
	}
	// Output:
	// connected
	// hello
}
